//! What can be wrong with a skill file or a library.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// The file or folder cannot be used.
    Error,
    /// It is used, but perhaps not as its author meant.
    Warning,
}

/// One thing that is wrong, and where.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Problem {
    #[serde(serialize_with = "lossy")]
    pub path: PathBuf,
    /// Counted from 1, where one line is at fault.
    pub line: Option<usize>,
    /// Whether the file is left out for it.
    pub level: Level,
    /// The cause, and what to do about it.
    pub message: String,
}

impl Problem {
    pub(crate) fn error(path: &Path, line: Option<usize>, message: impl Into<String>) -> Self {
        Self { path: path.to_owned(), line, level: Level::Error, message: message.into() }
    }

    pub(crate) fn warning(path: &Path, line: Option<usize>, message: impl Into<String>) -> Self {
        Self { level: Level::Warning, ..Self::error(path, line, message) }
    }

    pub(crate) fn unreadable(path: &Path, cause: &std::io::Error) -> Self {
        Self::error(path, None, format!("cannot be read: {cause}"))
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(out, "{}:{line}: {}", self.path.display(), self.message),
            None => write!(out, "{}: {}", self.path.display(), self.message),
        }
    }
}

impl std::error::Error for Problem {}

fn lossy<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}
