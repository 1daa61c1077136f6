//! Which paths an ingest is about, and which the config leaves out.

use std::path::{Path, PathBuf};

use globset::GlobMatcher;

use crate::error::Result;
use crate::filter::glob;
use crate::index::Settings;

const ALL_FILES: &str = "*";

/// A file, or a folder with a depth and a glob.
#[derive(Clone)]
pub(super) struct Scope {
    /// Without links in it.
    pub path: PathBuf,
    pub recursive: bool,
    pub glob: String,
    matcher: Option<GlobMatcher>,
    /// Whether a person named it to `ingest`, which beats every rule that would leave the path itself out.
    pub is_named: bool,
}

impl Scope {
    pub fn new(path: PathBuf, recursive: bool, pattern: Option<&str>) -> Result<Self> {
        let pattern = pattern.unwrap_or(ALL_FILES);
        let anchored = if recursive { format!("**/{pattern}") } else { pattern.to_owned() };
        // Compiled as typed first, so that an error quotes what the user wrote.
        let matcher = (pattern != ALL_FILES).then(|| glob(pattern).and_then(|_| glob(&anchored))).transpose()?;
        Ok(Self { path, recursive, glob: pattern.to_owned(), matcher, is_named: true })
    }

    /// Whether a file at `path` is within the scope's folder, depth and glob.
    pub fn covers(&self, path: &Path) -> bool {
        path.strip_prefix(&self.path).is_ok_and(|below| match &self.matcher {
            Some(matcher) => matcher.is_match(below),
            None => self.recursive || below.components().count() <= 1,
        })
    }

    /// Whether a walk of it finds all that a walk of `other` would.
    pub fn includes(&self, other: &Self) -> bool {
        self.path == other.path && self.matcher.is_none() && (self.recursive || other.is_flat())
    }

    pub fn is_flat(&self) -> bool {
        !self.recursive && !self.glob.contains('/')
    }
}

/// The config's `exclude`.
pub(super) struct Exclusions {
    pub project_root: PathBuf,
    globs: Vec<GlobMatcher>,
}

impl Exclusions {
    /// As in a `.gitignore`, a pattern without a `/` inside matches at any depth.
    pub fn new(settings: &Settings) -> Result<Self> {
        let compile = |pattern: &String| match pattern.trim_end_matches('/') {
            path if path.contains('/') => glob(path.trim_start_matches("./").trim_start_matches('/')),
            name => glob(&format!("**/{name}")),
        };
        let globs = settings.exclude.iter().map(compile).collect::<Result<_>>()?;
        Ok(Self { project_root: settings.project_root.clone(), globs })
    }

    /// Whether `path`, or a folder above it, is excluded.
    pub fn cover(&self, path: &Path) -> bool {
        self.globs.iter().any(|glob| {
            let below = path.strip_prefix(&self.project_root).unwrap_or(path);
            below.ancestors().any(|path| !path.as_os_str().is_empty() && glob.is_match(path))
        })
    }

    /// Whether they would leave out everything at `path`, as `archive/**` does without matching `archive` itself.
    pub fn cover_all_of(&self, path: &Path) -> bool {
        self.cover(&path.join("\0"))
    }
}
