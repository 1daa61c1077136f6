//! Telling that a file or folder has not changed, without reading it.

use std::fs::Metadata;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// File times move in ticks, so a second edit within one leaves them as they were. Kernels tick at least every 16 ms.
const FINE_TICK: Duration = Duration::from_millis(20);
/// The tick of FAT, the coarsest of the file systems that keep whole seconds.
const COARSE_TICK: Duration = Duration::from_secs(2);

/// A digest of what moves when a file or folder changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Stamp(u64);

impl Stamp {
    /// A file's mtime and size; `place` tells it from another that a link once led to.
    ///
    /// There is no stamp while the file could still change unnoticed. `now` must be from before it was looked at.
    pub fn of_file(metadata: &Metadata, place: u64, now: SystemTime) -> Option<Self> {
        Self::new(metadata.modified().ok()?, metadata.len(), place, now)
    }

    /// Like [`Stamp::of_file`], but by ctime where there is one: unpacking an archive sets a folder's mtime back.
    pub fn of_folder(metadata: &Metadata, place: u64, now: SystemTime) -> Option<Self> {
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            let changed = Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?);
            Self::new(UNIX_EPOCH + changed, metadata.mtime() as u64 ^ metadata.mtime_nsec() as u64, place, now)
        }
        #[cfg(not(unix))]
        Self::of_file(metadata, place, now)
    }

    fn new(time: SystemTime, detail: u64, place: u64, now: SystemTime) -> Option<Self> {
        let between = |a: SystemTime, b| a.duration_since(b).unwrap_or_else(|error| error.duration());
        let since_epoch = between(time, UNIX_EPOCH);
        let tick = if since_epoch.subsec_nanos() == 0 { COARSE_TICK } else { FINE_TICK };
        let words = [since_epoch.as_nanos() as u64, detail, place].map(u64::to_le_bytes);
        (between(now, time) > tick).then(|| Self(xxh3_64(words.as_flattened())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_within_a_tick_of_now_is_not_trusted() {
        let at = |millis| UNIX_EPOCH + Duration::from_millis(millis);
        let is_trusted = |time, now| Stamp::new(at(time), 0, 0, at(now)).is_some();
        assert!(!is_trusted(5_001, 5_010) && is_trusted(5_001, 5_100));
        assert!(!is_trusted(5_000, 6_900) && is_trusted(5_000, 7_100));
        assert!(is_trusted(900_000, 5_000), "a file from the future is not read again for ever");
    }
}
