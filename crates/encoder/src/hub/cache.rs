//! One model's place in the cache.
//!
//! `models--OWNER--NAME/` holds `blobs/HASH`, links to them in `snapshots/COMMIT/`, the latest commit in `refs/main`,
//! and in `.no_exist/COMMIT/` an empty file for each that the model is known to lack.

use std::fs;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use crate::error::Error;
use crate::source::Source;

pub(super) struct Repository {
    pub name: String,
    pub folder: PathBuf,
    pub locks: PathBuf,
    /// Names the commit that Docent has used. Python moves `refs/main` whenever it fetches a file of a newer one.
    record: PathBuf,
}

impl Repository {
    /// The name goes into a path and a URL, so it must be one that the hub allows.
    pub fn new(name: &str, cache: &Path, records: &Path) -> Result<Repository, Error> {
        if !name.splitn(2, '/').all(is_owner_or_name) {
            return Err(Error::BadName { name: name.to_owned() });
        }
        let folder = format!("models--{}", name.replace('/', "--"));
        let (locks, folder) = (cache.join(".locks").join(&folder), cache.join(folder));
        let record = records.join(format!("{:016x}.commit", xxh3_64(folder.as_os_str().as_encoded_bytes())));
        Ok(Repository { name: name.to_owned(), folder, locks, record })
    }

    /// The one used before, then the latest, then any other that has a snapshot.
    pub fn commits(&self) -> impl Iterator<Item = String> {
        let others = std::iter::once_with(|| {
            let folders = fs::read_dir(self.folder.join("snapshots")).into_iter().flatten().flatten();
            let mut names: Vec<_> = folders.filter_map(|folder| folder.file_name().into_string().ok()).collect();
            names.sort();
            names
        });
        commit_in(&self.record)
            .into_iter()
            .chain(self.latest())
            .chain(others.flatten().filter(|name| is_hash(name, 40)))
    }

    pub fn latest(&self) -> Option<String> {
        commit_in(&self.folder.join("refs").join("main"))
    }

    /// Without the record, an index still knows its weights by their hash.
    pub fn keep_to(&self, snapshot: &Source) {
        let commit = snapshot.folder.file_name().unwrap_or_default().to_string_lossy();
        if commit_in(&self.record).is_none_or(|kept| kept != commit) {
            fs::write(&self.record, commit.as_bytes()).ok();
        }
    }

    pub fn snapshot(&self, commit: &str) -> Source {
        Source { name: self.name.clone(), folder: self.folder.join("snapshots").join(commit) }
    }

    pub fn absence_mark(&self, commit: &str, file: &str) -> PathBuf {
        self.folder.join(".no_exist").join(commit).join(file)
    }
}

fn is_owner_or_name(part: &str) -> bool {
    let allowed = part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    allowed
        && (1..=96).contains(&part.len())
        && !part.starts_with(['.', '-'])
        && !part.contains("--")
        && !part.contains("..")
}

fn commit_in(file: &Path) -> Option<String> {
    let commit = fs::read_to_string(file).ok()?;
    is_hash(commit.trim(), 40).then(|| commit.trim().to_owned())
}

pub(super) fn is_hash(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
