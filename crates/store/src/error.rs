//! What can go wrong with a store, and what to do about it.

use std::io;
use std::path::{Path, PathBuf};

use docent_base::shell_word;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("invalid glob `{pattern}`: {reason}")]
    BadGlob { pattern: String, reason: String },
    #[error("the index is still locked after {seconds} s, by {holder}")]
    Locked { holder: String, seconds: u64 },
    #[error("{what} was written by a newer Docent: its format is version {found}, and this one reads up to {known}")]
    TooNew { what: String, found: i64, known: i64 },
    #[error("the collection `{collection}` is embedded with {has}, not {wanted}")]
    OtherModel { collection: String, has: String, wanted: String },
    #[error("{model} now gives vectors of {found} dimensions, but the collection's have {expected}")]
    OtherWidth { model: String, found: usize, expected: usize },
    #[error("{model} now has other weights than those that made the collection's vectors")]
    OtherWeights { model: String, is_shared: bool },
    #[error("on a server a collection needs a name of its own, so that two projects never meet in `default`")]
    UnnamedCollection,
    #[error("the server {address} {reason}")]
    Server { address: String, reason: String, hint: &'static str },
    #[error("{} is a symbolic link", .0.display())]
    LinkedIndex(PathBuf),
    #[error("the index's store is damaged: {0}")]
    Damaged(String),
    #[error("the index's store failed: {0}")]
    Failed(String),
    #[error("{}: {source}", .path.display())]
    Io { path: PathBuf, source: io::Error },
}

pub fn how_to_switch_to(model: &str) -> String {
    format!("switch it with `docent ingest PATH --model {} --force`", shell_word(model))
}

impl Error {
    /// What the user can do next.
    pub fn hint(&self) -> String {
        match self {
            Self::BadGlob { .. } => "write a literal [, { or * in brackets, as in [{]".into(),
            Self::Locked { .. } => "try again when it has finished, or set DOCENT_LOCK_WAIT to more seconds".into(),
            Self::TooNew { .. } => "upgrade Docent; nothing was changed".into(),
            Self::OtherModel { wanted, .. } => {
                format!("{}, or leave out --model and DOCCTL_EMBEDDING_MODEL", how_to_switch_to(wanted))
            }
            Self::OtherWidth { .. } => {
                "give the changed model a new name, and switch with `docent ingest PATH --model NAME --force`".into()
            }
            Self::OtherWeights { is_shared: false, .. } => "`docent ingest --force` makes the vectors again".into(),
            Self::OtherWeights { .. } => {
                "use the same copy of the model as your team, or drop the collection and ingest it again".into()
            }
            Self::UnnamedCollection => "add --collection NAME, or `collection: NAME` to .docent/config.yaml".into(),
            Self::Server { hint, .. } => (*hint).into(),
            Self::LinkedIndex(_) => "delete the link, or name the folder that it points to with --index-path".into(),
            Self::Damaged(_) => {
                "move the index folder aside, then run `docent ingest PATH` or `docent import SNAPSHOT.zip`".into()
            }
            Self::Failed(_) | Self::Io { .. } => "check the free space and the permissions, then run it again".into(),
        }
    }

    /// For `map_err`: an I/O error at `path`.
    pub fn io(path: &Path) -> impl FnOnce(io::Error) -> Self + '_ {
        |source| Self::Io { path: path.to_owned(), source }
    }
}
