//! One root's folder in the cache.
//!
//! It holds a catalog, the segments that the catalog names, and a file of vectors for each model. Every file is
//! replaced whole and checked when opened, and what is missing is made again. So processes need no lock: the worst
//! that two writers do to each other is repeat some work.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use docent_rank::Blob;

/// How long a file that no catalog names is left alone, since another process may be about to name it.
const GRACE: Duration = Duration::from_secs(600);

/// Without a folder, nothing is found and nothing is kept.
pub(crate) struct Store(pub(super) Option<PathBuf>);

impl Store {
    pub(super) fn load(&self, name: &str) -> Option<Blob> {
        Blob::open(&self.0.as_ref()?.join(name)).ok().filter(|blob| blob.verify().is_ok())
    }

    /// A cache that cannot be written only makes the next call slower, so that is no error.
    pub(super) fn save(&self, name: &str, blob: &Blob) {
        if let Some(folder) = &self.0 {
            let _ = fs::create_dir_all(folder).and_then(|()| blob.save(&folder.join(name)));
        }
    }

    /// Removes the files that `is_needed` disowns.
    pub(super) fn sweep(&self, is_needed: impl Fn(&str) -> bool) {
        for entry in self.0.iter().flat_map(fs::read_dir).flatten().flatten() {
            let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
            if !is_needed(&entry.file_name().to_string_lossy()) && age().is_some_and(|age| age > GRACE) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}
