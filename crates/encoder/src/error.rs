//! What can go wrong with a model, and what to do about it.

use docent_base::shell_word;
use std::io;
use std::path::{Path, PathBuf};

use crate::ModelRole;

/// A model could not be found, fetched, read or reached.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message says what it and its fields mean")]
pub enum Error {
    #[error("the model {name} is not on this machine")]
    Missing { name: String },
    #[error("{name:?} is neither a folder nor a model's name on the Hugging Face hub")]
    BadName { name: String },
    #[error("the model folder {} has no {file}", folder.display())]
    Incomplete { folder: PathBuf, file: &'static str },
    #[error("cannot download {name}: HF_HUB_OFFLINE is set")]
    Offline { name: String },
    #[error("cannot download {file} of {name} from {host}: {reason}")]
    Download { name: String, file: String, host: String, reason: String },
    #[error("the model {name} is not supported: it has {what}")]
    Unsupported { name: String, what: String },
    #[error("the model {name} is not made for {wanted}")]
    WrongRole { name: String, wanted: ModelRole },
    #[error("the model file {} is damaged: {reason}", path.display())]
    Damaged { path: PathBuf, reason: String },
    #[error("cannot use {}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("DOCENT_KERNEL is {requested:?}, which is not a kernel that this processor runs")]
    Kernel { requested: String, available: Vec<&'static str> },
    #[error("the embeddings endpoint {url} {reason}")]
    Endpoint { url: String, reason: String },
}

impl Error {
    /// What the user can do next.
    pub fn hint(&self) -> Option<String> {
        Some(match self {
            Error::Missing { name } => {
                format!("run `docent models fetch {}`, or pass --allow-model-download", shell_word(name))
            }
            Error::BadName { .. } => "name a model as OWNER/NAME, or give the folder that holds its config.json".into(),
            Error::Incomplete { .. } => "a model folder needs config.json, tokenizer.json and model.safetensors".into(),
            Error::Offline { .. } => "unset HF_HUB_OFFLINE, or give a folder that holds the model".into(),
            Error::Download { .. } => {
                "check the name and the network, then try again; HF_ENDPOINT names a mirror, and HF_TOKEN opens a private model".into()
            }
            Error::Unsupported { .. } => {
                format!("use a BERT or XLM-R model, such as {}", crate::DEFAULT_EMBEDDING_MODEL)
            }
            Error::WrongRole { .. } => "`docent models list` shows what each model is for".into(),
            Error::Damaged { .. } => "delete the file and get it again, with `docent models fetch` for a hub model".into(),
            Error::Io { .. } => "check the free space and the permissions, then run it again".into(),
            Error::Kernel { available, .. } => format!("unset it, or choose from {}", available.join(", ")),
            Error::Endpoint { .. } => "check --embeddings-url, --model and the key, and that the server is running".into(),
        })
    }

    /// Whether the fault lies with a server that the user configured, and not with a local model.
    pub fn is_server(&self) -> bool {
        matches!(self, Error::Endpoint { .. })
    }

    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Error {
        move |cause| Error::Io { path: path.to_owned(), cause }
    }

    pub(crate) fn damaged(path: &Path, reason: impl ToString) -> Error {
        Error::Damaged { path: path.to_owned(), reason: reason.to_string() }
    }
}
