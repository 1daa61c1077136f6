//! Whether and where `ask` brings the index up to date.

use std::path::Path;
use std::time::Duration;

use docent_documents::{DEFAULT_INDEX_FOLDER, Error as IndexError, Index, IngestRequest, SearchScope, Settings};
use docent_rank::Mode;

use super::advice::Advice;
use crate::{Error, SearchPath, Workspace};

/// Searched where the config names no `search_paths`, together with the documents directly in the root.
const DEFAULT_SEARCH_PATHS: [&str; 3] = [".docent", "docs", "doc"];
const REMEMBER_PATIENCE: Duration = Duration::from_secs(2);

impl Workspace {
    /// Returns whether writing is allowed. What could not be done goes into `advice`.
    pub(super) fn refresh_for_ask(&self, index: &Index, is_wanted: bool, advice: &mut Advice) -> Result<bool, Error> {
        if index.is_shared() {
            return Ok(false);
        }
        if let Some(reason) = self.reason_not_to_write(index.settings(), is_wanted) {
            advice.on_no_refresh(reason);
            return Ok(false);
        }
        let is_own = index.settings().collection == self.own_collection();
        match index.refresh(&if is_own { self.search_scopes() } else { Vec::new() }) {
            Ok(refreshed) => advice.on_refresh(&refreshed),
            Err(IndexError::Locked { holder, .. }) => advice.on_no_refresh(&format!("{holder} is writing to it")),
            Err(error @ (IndexError::Io { .. } | IndexError::Store(_))) => {
                advice.on_no_refresh(&format!("it cannot be written ({error})"));
                return Ok(false);
            }
            Err(error) => return Err(error.into()),
        }
        Ok(true)
    }

    /// Makes sure that the next `ask` finds the file at `path`, which is absolute, also outside the search paths.
    ///
    /// Returns whether the search paths cover it, so that every clone finds it.
    pub(crate) fn remember_for_refresh(&self, path: &Path) -> Result<bool, Error> {
        let covers = |scope: &SearchScope| {
            if scope.recursive { path.starts_with(&scope.path) } else { path.parent() == Some(&scope.path) }
        };
        let settings = Settings {
            mode: Mode::Keyword,
            required_model: None,
            lock_wait: REMEMBER_PATIENCE,
            ..self.index_settings()?
        };
        let is_covered = settings.collection == self.own_collection() && self.search_scopes().iter().any(covers);
        let index = Index::new(self.host.engine.clone(), Settings { default_model: Some(self.model()), ..settings })?;
        if !is_covered && !index.is_shared() && self.reason_not_to_write(index.settings(), true).is_none() {
            index.ingest(&IngestRequest { paths: vec![path.to_owned()], ..IngestRequest::default() })?;
        }
        Ok(self.search_scopes().iter().any(covers))
    }

    pub(crate) fn reason_not_to_write(&self, settings: &Settings, is_wanted: bool) -> Option<&'static str> {
        let folder = settings.index_folder.clone().unwrap_or_else(|| self.root.join(DEFAULT_INDEX_FOLDER));
        let is_read_only = || {
            folder
                .ancestors()
                .find_map(|above| above.metadata().ok())
                .is_some_and(|found| found.permissions().readonly())
        };
        if !is_wanted {
            Some("of --no-refresh")
        } else if !self.config.refresh {
            Some("the config has `refresh: false`")
        } else if settings.needs_approval {
            Some("DOCCTL_REQUIRE_WRITE_APPROVAL=1 asks for approval of every write")
        } else {
            (cfg!(unix) && is_read_only()).then_some("its folder is read-only")
        }
    }

    fn search_scopes(&self) -> Vec<SearchScope> {
        match &self.config.search_paths {
            Some(paths) => {
                let scope = |SearchPath { path, trusted }: &SearchPath| SearchScope {
                    path: path.clone(),
                    recursive: true,
                    trusted: *trusted,
                };
                paths.iter().map(scope).collect()
            }
            None => {
                let folders = DEFAULT_SEARCH_PATHS.map(|folder| (self.root.join(folder), true));
                let scope = |(path, recursive)| SearchScope { path, recursive, trusted: false };
                folders.into_iter().chain([(self.root.clone(), false)]).map(scope).collect()
            }
        }
    }
}
