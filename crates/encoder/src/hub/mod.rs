//! The Hugging Face cache, laid out as Python's `huggingface_hub` does it, so that each can use the other's files.
//!
//! `models--OWNER--NAME/` holds `blobs/HASH`, links to them in `snapshots/COMMIT/`, the commit in `refs/main`,
//! and in `.no_exist/COMMIT/` an empty file for each that the model is known to lack.

mod download;
mod request;

use std::path::PathBuf;
use std::{env, fs};

use crate::Error;
use crate::source::Source;

/// Hears of a file, the bytes of it that have come, and its size if that is known.
pub(crate) type Progress<'a> = &'a dyn Fn(&str, u64, Option<u64>);

pub(crate) struct Hub {
    cache: PathBuf,
    endpoint: String,
    offline: bool,
    token: Option<String>,
}

impl Hub {
    pub fn new(variable: &dyn Fn(&str) -> Option<String>) -> Hub {
        let home = env::home_dir().unwrap_or_default();
        let path = |name: &str| {
            variable(name).map(|path| path.strip_prefix("~/").map_or(PathBuf::from(&path), |rest| home.join(rest)))
        };
        let root = path("HF_HOME")
            .unwrap_or_else(|| path("XDG_CACHE_HOME").unwrap_or_else(|| home.join(".cache")).join("huggingface"));
        let is_true = |value: String| ["1", "on", "yes", "true"].contains(&value.to_lowercase().as_str());
        Hub {
            cache: path("HF_HUB_CACHE").unwrap_or_else(|| root.join("hub")),
            endpoint: variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned()),
            offline: variable("HF_HUB_OFFLINE").is_some_and(is_true),
            token: variable("HF_TOKEN").map(|token| token.trim().to_owned()),
        }
    }

    /// The model's files, if all that it needs are here.
    pub fn find(&self, name: &str) -> Result<Source, Error> {
        let repository = self.repository(name)?;
        let source = repository.commit().map(|commit| repository.snapshot(&commit));
        source.filter(|source| source.lacks().is_none()).ok_or_else(|| Error::Missing { name: name.to_owned() })
    }

    /// Every model that has a folder in the cache, in order.
    pub fn names(&self) -> Vec<String> {
        let folders = fs::read_dir(&self.cache).into_iter().flatten().flatten();
        let name =
            |folder: fs::DirEntry| Some(folder.file_name().to_str()?.strip_prefix("models--")?.replace("--", "/"));
        let mut names: Vec<String> = folders.filter_map(name).collect();
        names.sort();
        names
    }

    pub fn fetch(&self, name: &str, progress: Progress) -> Result<(), Error> {
        let repository = self.repository(name)?;
        let outcome = match self.offline {
            true => Err(Error::Offline { name: name.to_owned() }),
            false => download::download(self, &repository, progress),
        };
        // A model that another program fetched works without the settings files that we went to ask about.
        outcome.or_else(|error| self.find(name).map(drop).map_err(|_| error))
    }

    /// The name goes into a path and a URL, so it must be one that the hub allows.
    fn repository(&self, name: &str) -> Result<Repository, Error> {
        let is_part = |part: &str| {
            let allowed = part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
            allowed
                && (1..=96).contains(&part.len())
                && !part.starts_with(['.', '-'])
                && !part.contains("--")
                && !part.contains("..")
        };
        if !name.splitn(2, '/').all(is_part) {
            return Err(Error::BadName { name: name.to_owned() });
        }
        let folder = format!("models--{}", name.replace('/', "--"));
        Ok(Repository {
            name: name.to_owned(),
            locks: self.cache.join(".locks").join(&folder),
            folder: self.cache.join(folder),
        })
    }
}

/// One model's place in the cache.
struct Repository {
    name: String,
    folder: PathBuf,
    locks: PathBuf,
}

impl Repository {
    fn commit(&self) -> Option<String> {
        let commit = fs::read_to_string(self.folder.join("refs").join("main")).ok()?;
        is_hash(commit.trim(), 40).then(|| commit.trim().to_owned())
    }

    fn snapshot(&self, commit: &str) -> Source {
        Source { name: self.name.clone(), folder: self.folder.join("snapshots").join(commit) }
    }

    fn absence_mark(&self, commit: &str, file: &str) -> PathBuf {
        self.folder.join(".no_exist").join(commit).join(file)
    }
}

fn is_hash(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
