//! Whether a file is still what was indexed.

use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use xxhash_rust::xxh3::xxh3_64;

use crate::ids;
use crate::records::Document;

/// File systems stamp times from a coarse clock, so a second edit this soon after the first may leave no trace.
const CLOCK_TICK: Duration = Duration::from_millis(20);
/// The same, where times have whole seconds only.
const COARSE_CLOCK_TICK: Duration = Duration::from_secs(2);
const UNSETTLED: u64 = 0;

/// What a file's metadata says about its content, and the drive that it is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fingerprint {
    pub version: u64,
    pub device: u64,
}

impl Fingerprint {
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
        Self { version: if is_settled { xxh3_64(bytemuck::cast_slice(&facts)) } else { UNSETTLED }, device }
    }

    /// Whether the content is certain to be what it was at `earlier_version`.
    pub fn is_still(self, earlier_version: u64) -> bool {
        self.version != UNSETTLED && self.version == earlier_version
    }
}

/// Whether the file at `path` has changed or gone since it was indexed; `None` for a detached document.
pub(crate) fn is_stale(document: &Document, path: &Path) -> Option<bool> {
    let Some(metadata) = fs::metadata(path).ok().filter(Metadata::is_file) else {
        return document.seen.map(|_| true);
    };
    if document.seen.is_some_and(|seen| Fingerprint::of(&metadata).is_still(seen.version)) {
        return Some(false);
    }
    let is_same = metadata.len() <= docent_extract::MAX_FILE_BYTES
        && fs::read(path).is_ok_and(|bytes| ids::content_hash(&bytes) == document.content_hash);
    Some(!is_same)
}

/// Whether the file at `path` was deleted, as opposed to being there or on a drive that is not mounted.
pub(crate) fn is_gone(path: &Path, seen: Fingerprint) -> bool {
    match fs::metadata(path) {
        // A link in its place is indexed under its target's name, if at all.
        Ok(metadata) => !metadata.is_file() || dunce::canonicalize(path).is_ok_and(|resolved| resolved != path),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            let Some(above) = path.ancestors().skip(1).find(|above| above.symlink_metadata().is_ok()) else {
                return false;
            };
            let Ok(metadata) = above.metadata() else { return false };
            let is_empty = || above.read_dir().is_ok_and(|mut entries| entries.next().is_none());
            Fingerprint::of(&metadata).device == seen.device || !is_empty()
        }
        Err(_) => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_mount_point_is_not_a_deletion() {
        let folder = tempfile::tempdir().unwrap();
        let here = Fingerprint::of(&folder.path().metadata().unwrap());
        let elsewhere = Fingerprint { device: here.device + 1, ..here };
        let path = folder.path().join("manuals/a.md");
        assert!(is_gone(&path, here));
        assert!(!is_gone(&path, elsewhere));
    }
}
