//! What a project takes from beyond its own folder: the repository's other projects, and the user's own notes.

use std::path::{Path, PathBuf};

use crate::config::SearchPath;
use crate::workspace::Workspace;

impl Workspace {
    /// The projects around this one, the nearest first.
    pub(crate) fn outer_roots(&self) -> impl Iterator<Item = &Path> {
        self.config.relatives.iter().map(|relative| relative.root.as_path()).filter(|root| self.root.starts_with(root))
    }

    /// The repository's other projects that share records and their numbers with this one.
    pub(crate) fn kindred_roots(&self) -> impl Iterator<Item = &Path> {
        self.config.relatives.iter().filter(|relative| !relative.stands_alone).map(|relative| relative.root.as_path())
    }

    /// Those of the outer projects, and of the packages within this one.
    pub(crate) fn related_skill_folders(&self) -> Vec<PathBuf> {
        let sharing = self.config.relatives.iter().filter(|relative| relative.shares_skills);
        sharing.map(|relative| relative.root.join(crate::workspace::PROJECT_SKILLS)).collect()
    }

    /// Documents to keep indexed besides the project's own.
    pub(crate) fn further_paths(&self) -> Vec<SearchPath> {
        let is_private = matches!(self.server(), Ok(None)) && !self.host.options.serves_others;
        let inherited = self.config.inherited_paths.iter().filter(|_| !self.sends_text_away());
        inherited.chain(self.config.personal_paths.iter().filter(|_| is_private)).cloned().collect()
    }
}
