//! A folder of skills and a cache, for this crate's tests.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use crate::{Library, LibrarySettings, Search};

pub struct Shelf(tempfile::TempDir);

impl Shelf {
    pub fn new() -> Self {
        let shelf = Self(tempfile::tempdir().unwrap());
        fs::create_dir(shelf.path("root")).unwrap();
        shelf
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, relative: &str, text: &str) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// Writes a skill into the root.
    pub fn add(&self, id: &str, description: &str, body: &str) {
        let name = id.rsplit('/').next().unwrap();
        self.write(
            &format!("root/{id}/SKILL.md"),
            &format!("---\nname: {name}\ndescription: {description}\n---\n{body}"),
        );
    }

    /// Sets a skill's mtime to a moment long ago.
    pub fn backdate(&self, id: &str, second: u64) {
        let file = File::options().write(true).open(self.path(&format!("root/{id}/SKILL.md"))).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(second)).unwrap();
    }

    pub fn settings(&self) -> LibrarySettings {
        LibrarySettings {
            roots: vec![self.path("root")],
            cache: Some(self.path("cache")),
            ..LibrarySettings::default()
        }
    }

    pub fn open(&self) -> Library {
        Library::open(&self.settings(), None)
    }
}

pub fn ids(library: &Library) -> Vec<&str> {
    library.skills().iter().map(|skill| skill.id.as_str()).collect()
}

pub fn found(library: &Library, query: &str) -> Vec<String> {
    library.search_with(&Search::new(query, 10, None)).hits.iter().map(|hit| hit.skill.id.clone()).collect()
}
