//! Whether a file is still what was indexed.

use docent_base::Stamp;
use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::path::Path;

use crate::ids;
use crate::records::Document;

/// Whether the file at `path` has changed or gone since it was indexed; `None` for a detached document.
pub(crate) fn is_stale(document: &Document, path: &Path) -> Option<bool> {
    let Some(metadata) = fs::metadata(path).ok().filter(Metadata::is_file) else {
        return document.seen.map(|_| true);
    };
    if document.seen.is_some_and(|seen| Stamp::of(&metadata).is_still(seen.version)) {
        return Some(false);
    }
    let is_same = metadata.len() <= docent_extract::MAX_FILE_BYTES
        && fs::read(path).is_ok_and(|bytes| ids::content_hash(&bytes) == document.content_hash);
    Some(!is_same)
}

/// Whether the file at `path` was deleted, as opposed to being there or on a drive that is not mounted.
pub(crate) fn is_gone(path: &Path, seen: Stamp) -> bool {
    match fs::metadata(path) {
        // A link in its place is indexed under its target's name, if at all.
        Ok(metadata) => !metadata.is_file() || dunce::canonicalize(path).is_ok_and(|resolved| resolved != path),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            let Some(above) = path.ancestors().skip(1).find(|above| above.symlink_metadata().is_ok()) else {
                return false;
            };
            let Ok(metadata) = above.metadata() else { return false };
            let is_empty = || above.read_dir().is_ok_and(|mut entries| entries.next().is_none());
            Stamp::of(&metadata).device == seen.device || !is_empty()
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
        let here = Stamp::of(&folder.path().metadata().unwrap());
        let elsewhere = Stamp { device: here.device + 1, ..here };
        let path = folder.path().join("manuals/a.md");
        assert!(is_gone(&path, here));
        assert!(!is_gone(&path, elsewhere));
    }
}
