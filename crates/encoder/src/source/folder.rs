//! The files in one model's folder.

use std::fs;
use std::io::{ErrorKind, Read};
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::Xxh3;

use crate::Error;

pub(crate) const CONFIG: &str = "config.json";
pub(crate) const MODULES: &str = "modules.json";
pub(crate) const POOLING: &str = "1_Pooling/config.json";
pub(crate) const DENSE_CONFIG: &str = "2_Dense/config.json";
pub(crate) const DENSE_WEIGHTS: &str = "2_Dense/model.safetensors";
pub(crate) const SENTENCE_CONFIG: &str = "sentence_bert_config.json";
pub(crate) const PROMPTS: &str = "config_sentence_transformers.json";
pub(crate) const TOKENIZER_CONFIG: &str = "tokenizer_config.json";
pub(crate) const TOKENIZER: &str = "tokenizer.json";
/// What older BERT models have in place of [`TOKENIZER`].
pub(crate) const WORD_LIST: &str = "vocab.txt";
pub(crate) const WEIGHTS: &str = "model.safetensors";
/// The files that a model can do without.
pub(crate) const OPTIONAL: [&str; 7] =
    [MODULES, POOLING, DENSE_CONFIG, DENSE_WEIGHTS, SENTENCE_CONFIG, PROMPTS, TOKENIZER_CONFIG];

/// The folder of one model.
pub(crate) struct Source {
    pub name: String,
    pub folder: PathBuf,
}

impl Source {
    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.join(file)
    }

    pub fn has(&self, file: &str) -> bool {
        self.path(file).is_file()
    }

    /// The first file that is needed and not there.
    pub fn lacks(&self) -> Option<&'static str> {
        let lacking = [CONFIG, WEIGHTS, TOKENIZER].into_iter().find(|file| !self.has(file));
        lacking.filter(|file| *file != TOKENIZER || !self.has(WORD_LIST))
    }

    fn files(&self) -> impl Iterator<Item = Option<fs::Metadata>> {
        let files = [CONFIG, WEIGHTS, TOKENIZER, WORD_LIST].into_iter().chain(OPTIONAL);
        files.map(|file| fs::metadata(self.path(file)).ok())
    }

    pub fn bytes(&self) -> u64 {
        self.files().flatten().map(|file| file.len()).sum()
    }

    /// Changes when any of the files does, without reading them.
    pub fn identity(&self) -> u64 {
        let mut hash = Xxh3::new();
        for file in self.files() {
            let modified = file.as_ref().and_then(|file| file.modified().ok()?.duration_since(UNIX_EPOCH).ok());
            hash.update(&modified.unwrap_or_default().as_nanos().to_le_bytes());
            hash.update(&file.map_or(u64::MAX, |file| file.len()).to_le_bytes());
        }
        hash.digest()
    }

    /// Reads them whole. Which other files a copy has depends on who fetched it, so only their effect counts.
    pub fn hash_of_weights(&self, usage: &str) -> Result<u64, Error> {
        let (mut hash, mut buffer) = (Xxh3::new(), vec![0; 1 << 18]);
        hash.update(usage.as_bytes());
        for path in [WEIGHTS, DENSE_WEIGHTS].into_iter().filter(|file| self.has(file)).map(|file| self.path(file)) {
            let mut file = fs::File::open(&path).map_err(Error::io(&path))?;
            while let length @ 1.. = file.read(&mut buffer).map_err(Error::io(&path))? {
                hash.update(&buffer[..length]);
            }
        }
        Ok(hash.digest())
    }

    /// The file's text, or `None` if the model has no such file.
    pub fn text(&self, file: &str) -> Result<Option<String>, Error> {
        match fs::read_to_string(self.path(file)) {
            Ok(text) if text.starts_with('\u{feff}') => Ok(Some(text[3..].to_owned())),
            Ok(text) => Ok(Some(text)),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::io(&self.path(file))(error)),
        }
    }

    pub fn json<T: DeserializeOwned>(&self, file: &str) -> Result<Option<T>, Error> {
        let parsed = self.text(file)?.map(|text| serde_json::from_str(&text));
        parsed.transpose().map_err(|error| Error::damaged(&self.path(file), error))
    }

    pub fn unsupported(&self, what: impl Into<String>) -> Error {
        Error::Unsupported { name: self.name.clone(), what: what.into() }
    }
}
