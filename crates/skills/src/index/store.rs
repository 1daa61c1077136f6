//! One root's folder in the cache.
//!
//! It holds a catalog, the segments that the catalog names, and a file of vectors for each model. Every file is
//! replaced whole and checked when opened, and what is missing is made again. So processes need no lock: the worst
//! that two writers do to each other is repeat some work.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use docent_rank::Blob;

/// How the name of a file of vectors ends.
pub(super) const VECTORS: &str = ".vectors";

/// How long a file that no catalog names is left alone, since another process may be about to name it.
const GRACE: Duration = Duration::from_secs(600);

/// A root's folder that has not been written for this long is probably that of a project that has gone.
const ABANDONED: Duration = Duration::from_secs(90 * 24 * 3600);

/// Without a folder, nothing is found and nothing is kept.
pub(crate) struct Store(pub(super) Option<PathBuf>);

impl Store {
    pub(super) fn load(&self, name: &str) -> Option<Blob> {
        Blob::open(&self.0.as_ref()?.join(name)).ok().filter(|blob| blob.verify().is_ok())
    }

    /// A cache that cannot be written only makes the next call slower, so that is no error.
    pub(super) fn save(&self, name: &str, blob: &Blob) {
        let Some(folder) = &self.0 else { return };
        if !folder.exists() {
            older_than(folder.parent(), ABANDONED).for_each(|entry| drop(fs::remove_dir_all(entry.path())));
        }
        let _ = fs::create_dir_all(folder).and_then(|()| blob.save(&folder.join(name)));
    }

    /// Removes the files that `is_needed` disowns.
    pub(super) fn sweep(&self, is_needed: impl Fn(&str) -> bool) {
        let unneeded =
            older_than(self.0.as_deref(), GRACE).filter(|entry| !is_needed(&entry.file_name().to_string_lossy()));
        unneeded.for_each(|entry| drop(fs::remove_file(entry.path())));
    }
}

fn older_than(folder: Option<&Path>, limit: Duration) -> impl Iterator<Item = fs::DirEntry> {
    let age = |entry: &fs::DirEntry| entry.metadata().ok()?.modified().ok()?.elapsed().ok();
    folder.into_iter().flat_map(fs::read_dir).flatten().flatten().filter(move |entry| age(entry) > Some(limit))
}
