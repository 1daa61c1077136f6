//! The Hugging Face cache, laid out as Python's `huggingface_hub` does it, so that each can use the other's files.

mod cache;
mod download;
mod request;

use std::path::{Path, PathBuf};
use std::{env, fs};

use self::cache::Repository;
pub(crate) use self::download::Progress;
use self::request::Client;
use crate::error::Error;
use crate::source::Source;

pub(crate) struct Hub {
    cache: PathBuf,
    /// Docent's own folder, which no other program changes.
    records: PathBuf,
    endpoint: String,
    offline: bool,
    token: Option<String>,
    /// Where `hf auth login` keeps its token.
    token_file: Option<PathBuf>,
}

impl Hub {
    pub fn new(records: &Path, variable: &dyn Fn(&str) -> Option<String>) -> Hub {
        let home = env::home_dir().unwrap_or_default();
        let path = |name: &str| {
            variable(name).map(|path| path.strip_prefix("~/").map_or(PathBuf::from(&path), |rest| home.join(rest)))
        };
        let root = path("HF_HOME")
            .unwrap_or_else(|| path("XDG_CACHE_HOME").unwrap_or_else(|| home.join(".cache")).join("huggingface"));
        let is_on =
            |name| variable(name).is_some_and(|value| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase()));
        Hub {
            cache: path("HF_HUB_CACHE").unwrap_or_else(|| root.join("hub")),
            records: records.into(),
            endpoint: variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned()),
            offline: is_on("HF_HUB_OFFLINE"),
            token: variable("HF_TOKEN"),
            token_file: (!is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN"))
                .then(|| path("HF_TOKEN_PATH").unwrap_or_else(|| root.join("token"))),
        }
    }

    /// The model's files, if all that it needs are here.
    pub fn find(&self, name: &str) -> Result<Source, Error> {
        let repository = self.repository(name)?;
        let source =
            repository.commits().map(|commit| repository.snapshot(&commit)).find(|source| source.lacks().is_none());
        source.ok_or_else(|| Error::Missing { name: name.to_owned() })
    }

    /// From now on [`Hub::find`] gives this snapshot for as long as it is here, whatever else is downloaded.
    pub fn keep_to(&self, source: &Source) {
        if let Ok(repository) = self.repository(&source.name) {
            repository.keep_to(source);
        }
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
            false => download::download(Client::new(&self.endpoint, self.token()), &repository, progress),
        };
        // A model that another program fetched works without the settings files that we went to ask about.
        outcome.or_else(|error| self.find(name).map(drop).map_err(|_| error))
    }

    fn token(&self) -> Option<String> {
        let token = self.token.clone().or_else(|| fs::read_to_string(self.token_file.as_ref()?).ok())?;
        Some(token.trim().to_owned()).filter(|token| !token.is_empty())
    }

    fn repository(&self, name: &str) -> Result<Repository, Error> {
        Repository::new(name, &self.cache, &self.records)
    }
}
