//! What can go wrong with an index, and what to do about it.

use std::io;
use std::path::{Path, PathBuf};

use docent_base::shell_word;

use crate::ingest::FileError;

/// A result with this crate's error.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failed operation on an index.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant means")]
pub enum Error {
    #[error("path does not exist: {}", .0.display())]
    MissingPath(PathBuf),
    #[error("unsupported file type: {}", .0.display())]
    UnsupportedFile(PathBuf),
    #[error("no supported files found in {}", .path.display())]
    NoFiles { path: PathBuf, recursive: bool },
    #[error("nothing indexed matches {0}")]
    NotIndexed(String),
    #[error("{}: {}", .0.file, .0.error)]
    BadFile(FileError),
    #[error("invalid glob `{pattern}`: {reason}")]
    BadGlob { pattern: String, reason: String },
    #[error("{}: {reason}", .path.display())]
    BadArchive { path: PathBuf, reason: String },
    #[error("no index at {0}")]
    NoIndex(String),
    #[error("there is no collection `{name}`")]
    NoCollection { name: String, known: Vec<String> },
    #[error("write approval is required, because DOCCTL_REQUIRE_WRITE_APPROVAL=1")]
    ApprovalRequired,
    #[error("there is already an index at {0}")]
    TargetExists(String),
    #[error("{0} holds files that are not an index")]
    TargetIsNoIndex(String),
    #[error("the index is still locked after {seconds} s, by {holder}")]
    Locked { holder: String, seconds: u64 },
    #[error("{what} was written by a newer Docent: its format is version {found}, and this one reads up to {known}")]
    TooNew { what: String, found: i64, known: i64 },
    #[error("the collection `{0}` is empty")]
    EmptyCollection(String),
    #[error("chunk not found: {0}")]
    NoChunk(String),
    #[error(transparent)]
    Model(#[from] docent_encoder::Error),
    #[error("the collection `{collection}` is embedded with {has}, not {wanted}")]
    OtherModel { collection: String, has: String, wanted: String },
    #[error("{model} now gives vectors of {found} dimensions, but the collection's have {expected}")]
    OtherWidth { model: String, found: usize, expected: usize },
    #[error("invalid collection name `{0}`")]
    BadCollectionName(String),
    #[error("on a server a collection needs a name of its own, so that two projects never meet in `default`")]
    UnnamedCollection,
    #[error("the server {address} {reason}")]
    Server { address: String, reason: String, hint: &'static str },
    #[error("{0}")]
    BadRequest(String),
    #[error("{} is a symbolic link", .0.display())]
    LinkedIndex(PathBuf),
    #[error("the index's store is damaged: {0}")]
    Damaged(String),
    #[error("the index's store failed: {0}")]
    Store(String),
    #[error("{}: {source}", .path.display())]
    Io { path: PathBuf, source: io::Error },
}

pub(crate) fn how_to_switch_to(model: &str) -> String {
    format!("switch it with `docent ingest PATH --model {} --force`", shell_word(model))
}

impl Error {
    /// What the user can do next.
    pub fn hint(&self) -> Option<String> {
        let formats = || format!("Docent reads .{}", docent_extract::EXTENSIONS.join(", ."));
        Some(match self {
            Self::MissingPath(_) => {
                "check the spelling; `docent remove PATH` takes a deleted path out of the index".into()
            }
            Self::UnsupportedFile(_) => formats(),
            Self::NoFiles { recursive: false, .. } => format!("add --recursive to look in subfolders; {}", formats()),
            Self::NoFiles { .. } => format!("check --glob, .gitignore and the config's `exclude`; {}", formats()),
            Self::NotIndexed(_) => "`docent catalog` lists the indexed sources".into(),
            Self::BadFile(failure) => return failure.hint.clone(),
            Self::BadGlob { .. } => "write a literal [, { or * in brackets, as in [{]".into(),
            Self::BadArchive { .. } => "a snapshot is a .zip file made by `docent export` or `docctl export`".into(),
            Self::NoIndex(_) | Self::EmptyCollection(_) => "run `docent ingest PATH` first".into(),
            Self::NoCollection { name, known } => {
                format!(
                    "name one that exists ({}), or make this one with `docent ingest PATH --collection {name}`",
                    known.join(", ")
                )
            }
            Self::ApprovalRequired => "run it again with --approve-write".into(),
            Self::TargetExists(_) => {
                "add --replace to replace it, or choose another --index-path or, on a server, --collection".into()
            }
            Self::TargetIsNoIndex(_) => "choose a new or empty folder with --index-path".into(),
            Self::Locked { .. } => "try again when it has finished, or set DOCENT_LOCK_WAIT to more seconds".into(),
            Self::TooNew { .. } => "upgrade Docent; nothing was changed".into(),
            Self::NoChunk(_) => "a chunk's id changes with its text, so search again".into(),
            Self::Model(error) => return error.hint(),
            Self::OtherModel { wanted, .. } => {
                format!("{}, or leave out --model and DOCCTL_EMBEDDING_MODEL", how_to_switch_to(wanted))
            }
            Self::OtherWidth { .. } => {
                "give the changed model a new name, and switch with `docent ingest PATH --model NAME --force`".into()
            }
            Self::BadCollectionName(_) => {
                "use 3 to 512 of A-Z a-z 0-9 . _ -, with a letter or digit at both ends".into()
            }
            Self::UnnamedCollection => "add --collection NAME, or `collection: NAME` to .docent/config.yaml".into(),
            Self::Server { hint, .. } => (*hint).into(),
            Self::BadRequest(_) => return None,
            Self::LinkedIndex(_) => "delete the link, or name the folder that it points to with --index-path".into(),
            Self::Damaged(_) => {
                "move the index folder aside, then run `docent ingest PATH` or `docent import SNAPSHOT.zip`".into()
            }
            Self::Store(_) | Self::Io { .. } => "check the free space and the permissions, then run it again".into(),
        })
    }

    /// For `map_err`: an I/O error at `path`.
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self + '_ {
        |source| Self::Io { path: path.to_owned(), source }
    }
}
