//! The quiet ingest that precedes an `ask`: the search paths, and whatever was ingested before.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use docent_extract::Format;

use super::FileError;
use super::plan::was_removed;
use super::scope::Scope;
use super::update::{Job, Reason};
use super::walk::Walker;
use crate::error::{Error, Result};
use crate::index::Index;
use crate::records::{Ledger, RememberedScope};
use crate::sources::{Root, resolve};

/// Text takes milliseconds a file, so only a very large first refresh meets this.
const TEXT_BUDGET: Duration = Duration::from_secs(20);
const VECTOR_BUDGET: Duration = Duration::from_secs(1);

/// A place that the config asks to keep indexed.
#[derive(Clone, Debug)]
pub struct SearchScope {
    /// An absolute path, which need not exist.
    pub path: PathBuf,
    /// Whether its subfolders count.
    pub recursive: bool,
    /// Whether it may lie outside the project.
    pub trusted: bool,
}

/// What a refresh left undone.
#[derive(Debug, Default)]
pub struct Refreshed {
    /// Files that cannot be indexed.
    pub errors: Vec<FileError>,
    /// Files that there was no time for.
    pub files_unread: usize,
    /// Paths that lead out of the project without this machine's user having asked for it.
    pub untrusted: Vec<String>,
    /// The project that the index belongs to, if it is another; this one's search paths then stay out of it.
    pub other_project: Option<PathBuf>,
}

impl Index {
    /// Brings the text up to date, and the vectors as far as a short budget allows. Never waits for a long ingest.
    pub fn refresh(&self, search_scopes: &[SearchScope]) -> Result<Refreshed> {
        self.carry_over()?;
        let (root, ledger) = self.root_and_ledger()?;
        let mut refreshed = Refreshed::default();
        let scopes = self.scopes_to_refresh(&root, &ledger, search_scopes, &mut refreshed)?;
        let walker = Walker::new(self, &root)?;
        scopes.iter().filter(|scope| scope.path.exists()).for_each(|scope| walker.walk(scope));
        let reason = Reason::Refresh { deadline: Instant::now() + TEXT_BUDGET };
        let wanted_model = self.settings.required_model.as_ref();
        let outcome =
            self.update(&Job { root: &root, scopes: &scopes, found: &walker.finish(), wanted_model, reason })?;
        match self.embed_pending(self.name(), Duration::ZERO, Some(VECTOR_BUDGET)) {
            Ok(_) | Err(Error::Locked { .. }) => {
                Ok(Refreshed { errors: outcome.errors, files_unread: outcome.unread, ..refreshed })
            }
            Err(error) => Err(error),
        }
    }

    /// Whether [`Index::refresh`] would index the file at `path`, which is absolute. Writes nothing.
    pub fn refresh_reaches(&self, path: &Path, search_scopes: &[SearchScope]) -> Result<bool> {
        let (root, ledger) = self.root_and_ledger()?;
        let scopes = self.scopes_to_refresh(&root, &ledger, search_scopes, &mut Refreshed::default())?;
        let walker = Walker::new(self, &root)?;
        scopes.iter().filter(|scope| scope.covers(path)).for_each(|scope| walker.walk(scope));
        let source = root.source(path);
        Ok(walker.finish().files.contains_key(&source) && !was_removed(&ledger, &source))
    }

    fn root_and_ledger(&self) -> Result<(Root, Ledger)> {
        let reader = self.store.read()?;
        let root = self.root(reader.as_deref())?;
        Ok((root, reader.map(|reader| reader.ledger(self.name())).transpose()?.unwrap_or_default()))
    }

    /// What it leaves out goes into `refreshed`.
    fn scopes_to_refresh(
        &self,
        root: &Root,
        ledger: &Ledger,
        search_scopes: &[SearchScope],
        Refreshed { untrusted, other_project, .. }: &mut Refreshed,
    ) -> Result<Vec<Scope>> {
        let mut scopes = Vec::new();
        let is_inside = |path: &Path| path.starts_with(&self.settings.project_root);
        let mark = self.store.mark();
        for RememberedScope { source, recursive, glob, mark: marked } in &ledger.scopes {
            let named = root.path(source);
            let path = resolve(&named);
            if is_inside(&path) || *marked == mark && path == named {
                scopes.push(Scope::new(path, *recursive, Some(glob))?);
            } else {
                untrusted.push(root.source(&named));
            }
        }
        let is_foreign = root.0 != self.settings.project_root;
        *other_project = (is_foreign && !search_scopes.is_empty()).then(|| root.0.clone());
        for SearchScope { path: named, recursive, trusted } in search_scopes.iter().filter(|_| !is_foreign) {
            let mut scope = Scope::new(resolve(named), *recursive, None)?;
            scope.is_named = false;
            if scopes.iter().any(|other| other.includes(&scope)) {
                continue;
            }
            if is_inside(&scope.path) || *trusted { scopes.push(scope) } else { untrusted.push(root.source(named)) }
        }
        // A folder that is missing may be on a drive that is not there just now, so its documents stay.
        scopes.retain(|scope| scope.path.exists() || Format::of(&scope.path).is_some());
        Ok(scopes)
    }
}
