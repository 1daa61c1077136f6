//! What the config keeps indexed.

use docent_documents::{Kinds, SearchScope};

use crate::config::{DEFAULT_SEARCH_PATHS, SearchPath};
use crate::workspace::Workspace;

impl Workspace {
    pub(crate) fn search_scopes(&self) -> Vec<SearchScope> {
        match &self.config.search_paths {
            Some(paths) => {
                let scope = |SearchPath { path, trusted }: &SearchPath| SearchScope {
                    path: path.clone(),
                    recursive: true,
                    kinds: Kinds::Document,
                    trusted: *trusted,
                };
                paths.iter().map(scope).collect()
            }
            None => {
                let folders = DEFAULT_SEARCH_PATHS.map(|folder| (self.root.join(folder), true));
                let scope = |(path, recursive)| SearchScope { path, recursive, kinds: Kinds::Document, trusted: false };
                folders.into_iter().chain([(self.root.clone(), false)]).map(scope).collect()
            }
        }
    }
}
