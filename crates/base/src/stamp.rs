//! Telling that a file has not changed, without reading it.

use std::fs::Metadata;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use xxhash_rust::xxh3::xxh3_64;

/// File systems stamp times from a coarse clock, so a second edit this soon after the first may leave no trace.
const CLOCK_TICK: Duration = Duration::from_millis(20);
/// The same, where times have whole seconds only.
const COARSE_CLOCK_TICK: Duration = Duration::from_secs(2);
const UNSETTLED: u64 = 0;

/// What a file's metadata says about its content, and the drive that it is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub version: u64,
    pub device: u64,
}

impl Stamp {
    /// Take it before reading the file, so that an edit in between is noticed next time.
    pub fn of(metadata: &Metadata) -> Self {
        let since_epoch = |time: SystemTime| time.duration_since(UNIX_EPOCH).unwrap_or_default();
        let modified = since_epoch(metadata.modified().unwrap_or(UNIX_EPOCH));
        // The change time shows an edit whose author put the modification time back, as `cp -p` does.
        #[cfg(unix)]
        let (changed, device) = {
            use std::os::unix::fs::MetadataExt;
            (Duration::new(metadata.ctime().unsigned_abs(), metadata.ctime_nsec() as u32), metadata.dev())
        };
        #[cfg(not(unix))]
        let (changed, device) = (modified, 0);
        let tick = if changed.subsec_nanos() == 0 { COARSE_CLOCK_TICK } else { CLOCK_TICK };
        let facts = [metadata.len(), modified.as_nanos() as u64, changed.as_nanos() as u64];
        let is_settled = since_epoch(SystemTime::now()).abs_diff(changed) > tick;
        Self {
            version: if is_settled { xxh3_64(facts.map(u64::to_le_bytes).as_flattened()) } else { UNSETTLED },
            device,
        }
    }

    /// Whether the content is certain to be what it was at `earlier_version`.
    pub fn is_still(self, earlier_version: u64) -> bool {
        self.version != UNSETTLED && self.version == earlier_version
    }
}
