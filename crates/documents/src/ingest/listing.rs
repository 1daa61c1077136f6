//! What a walk would find, for those who only want to look.

use std::time::{Duration, Instant};

use docent_store::Kinds;
use docent_store::sources::Root;

use super::rules::Rules;
use super::scope::Scope;
use super::walk::walk;
use crate::error::Result;
use crate::index::Index;
use crate::settings::SearchScope;

/// Past this, what was found so far has to do.
const BUDGET: Duration = Duration::from_secs(3);

impl Index {
    /// The sorted sources of the project's files that neither git nor the config leaves out. Opens no store.
    pub fn project_files(&self, kinds: Kinds) -> Result<Vec<String>> {
        let path = self.settings.project_root.clone();
        self.files_in(&[&SearchScope { path, recursive: true, glob: None, kinds, trusted: false }])
    }

    /// The same, of the documents that `scopes` hold.
    pub fn documents_in(&self, scopes: &[SearchScope]) -> Result<Vec<String>> {
        self.files_in(&Vec::from_iter(scopes.iter().filter(|scope| scope.kinds != Kinds::Code)))
    }

    fn files_in(&self, scopes: &[&SearchScope]) -> Result<Vec<String>> {
        let scopes = scopes.iter().map(|scope| Scope::configured(scope)).collect::<Result<Vec<_>>>()?;
        let root = Root(self.settings.project_root.clone());
        Ok(walk(&root, &Rules::new(self)?, &scopes, Some(Instant::now() + BUDGET)).files.into_keys().collect())
    }
}
