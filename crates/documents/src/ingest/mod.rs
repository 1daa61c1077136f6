//! Brings a collection in line with files on disk: walk, compare, read what changed, and then embed.

mod gitignore;
mod plan;
mod read;
mod refresh;
mod scope;
mod update;
mod vectors;
mod walk;

use std::path::{Path, PathBuf};

use docent_extract::Format;
use serde::Serialize;

pub use self::refresh::{Refreshed, SearchScope};
use self::scope::Scope;
use self::update::{Job, Reason};
use self::walk::Walker;
use crate::error::{Error, Result};
use crate::index::Index;
use crate::sources::resolve;

/// What to ingest.
#[derive(Clone, Debug, Default)]
pub struct IngestRequest {
    /// Files and folders.
    pub paths: Vec<PathBuf>,
    /// Whether to look in subfolders.
    pub recursive: bool,
    /// Which files of a folder to take; all if `None`.
    pub glob: Option<String>,
    /// Read unchanged files again, and allow a switch of model.
    pub force: bool,
    /// The embedding model, by its canonical name.
    pub model: Option<String>,
    /// The approval that `DOCCTL_REQUIRE_WRITE_APPROVAL` asks for.
    pub approve_write: bool,
}

/// What an ingest did.
#[derive(Debug, Serialize)]
#[allow(missing_docs, reason = "the manual describes these keys")]
pub struct IngestReply {
    pub collection: String,
    pub index_path: String,
    pub embedding_model: String,
    pub files_discovered: usize,
    pub files_indexed: usize,
    pub files_skipped: usize,
    pub files_removed: usize,
    pub units_indexed: usize,
    pub chunks_indexed: usize,
    pub chunks_embedded: usize,
    pub passed_over: Vec<PassedOver>,
    pub errors: Vec<FileError>,
    pub warnings: Vec<String>,
}

/// Files or folders that a walk left out, for one reason.
#[derive(Debug, Serialize)]
pub struct PassedOver {
    /// Why.
    pub reason: String,
    /// How many.
    pub count: usize,
}

/// A file that could not be indexed.
#[derive(Clone, Debug, Serialize)]
pub struct FileError {
    /// Its source.
    pub file: String,
    /// The cause.
    pub error: String,
    /// What to do about it.
    #[serde(skip)]
    pub hint: Option<String>,
    /// Whether it could be read, and held no text.
    #[serde(skip)]
    pub has_no_text: bool,
}

impl FileError {
    fn new(source: &str, cause: impl Into<String>) -> Self {
        Self { file: source.to_owned(), error: cause.into(), hint: None, has_no_text: false }
    }
}

impl Index {
    /// Indexes the files at `paths`, and drops the documents there whose files are gone.
    ///
    /// Fails, changing nothing, if there is no file that can be read and nothing to drop.
    pub fn ingest(&self, request: &IngestRequest) -> Result<IngestReply> {
        self.check_approval(request.approve_write)?;
        let scopes = request.paths.iter().map(|path| self.named_scope(path, request)).collect::<Result<Vec<_>>>()?;
        self.carry_over()?;
        let root = self.root(self.store.read()?.as_deref())?;
        let walker = Walker::new(self, &root)?.counting_ignored();
        scopes.iter().for_each(|scope| walker.walk(scope));
        let found = walker.finish();

        let wanted_model = request.model.as_ref().or(self.settings.required_model.as_ref());
        let reason = Reason::Ingest { force: request.force };
        let outcome = self.update(&Job { root: &root, scopes: &scopes, found: &found, wanted_model, reason })?;
        if outcome.indexed + outcome.skipped + outcome.removed == 0 {
            let path = request.paths.first().cloned().unwrap_or_default();
            let no_files = Error::NoFiles { path, recursive: request.recursive };
            return Err(outcome.errors.into_iter().next().map_or(no_files, Error::BadFile));
        }

        let chunks_embedded = self.embed_pending(self.name(), self.settings.lock_wait, None)?;
        let mut warnings = [found.warnings, outcome.warnings].concat();
        warnings.extend(self.missing_model_warning(&outcome.model));
        warnings.extend(self.other_model_warning(&outcome.model).filter(|_| request.force && wanted_model.is_none()));
        if outcome.indexed > 0 {
            warnings.extend(self.language_advice(self.name())?);
        }
        Ok(IngestReply {
            collection: self.name().to_owned(),
            index_path: self.settings.index_path.clone(),
            embedding_model: outcome.model,
            files_discovered: found.files.len(),
            files_indexed: outcome.indexed,
            files_skipped: outcome.skipped,
            files_removed: outcome.removed,
            units_indexed: outcome.units,
            chunks_indexed: outcome.chunks,
            chunks_embedded,
            passed_over: found.passed_over.into_iter().map(|(reason, count)| PassedOver { reason, count }).collect(),
            errors: outcome.errors,
            warnings,
        })
    }

    fn named_scope(&self, typed: &Path, request: &IngestRequest) -> Result<Scope> {
        let path = resolve(&self.settings.current_folder.join(typed));
        if !path.try_exists().map_err(Error::io(typed))? || typed.as_os_str().is_empty() {
            return Err(Error::MissingPath(typed.into()));
        }
        if path.is_dir() {
            return Scope::new(path, request.recursive, request.glob.as_deref());
        }
        if !path.is_file() || Format::of(&path).is_none() {
            return Err(Error::UnsupportedFile(typed.into()));
        }
        Scope::new(path, false, None)
    }
}
