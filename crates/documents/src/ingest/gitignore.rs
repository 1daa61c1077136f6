//! The `.gitignore` files in force during a walk.
//!
//! The walker could find them itself, but it follows links, and one to a device that never ends would take all memory.
//! Like git, this reads only a regular file.

use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;

/// The folders from the top down to where the walk is.
#[derive(Default)]
pub(super) struct Gitignores(Vec<Level>);

struct Level {
    folder: PathBuf,
    rules: Gitignore,
    /// Rules from further up do not reach into a repository.
    is_repository: bool,
}

impl Gitignores {
    /// For a walk that begins at `start`. Rules count from the top of its repository, or else of the project.
    pub fn at(start: &Path, project_root: &Path) -> Self {
        let repository = start.ancestors().find(|above| above.join(".git").exists());
        let top = repository.unwrap_or(if start.starts_with(project_root) { project_root } else { start });
        let folders: Vec<_> = start.ancestors().take_while(|above| above.starts_with(top)).collect();
        let mut gitignores = Self::default();
        folders.into_iter().rev().for_each(|folder| gitignores.enter(folder));
        gitignores
    }

    pub fn enter(&mut self, folder: &Path) {
        let file = folder.join(".gitignore");
        let is_regular = file.symlink_metadata().is_ok_and(|metadata| metadata.is_file());
        let rules = if is_regular { Gitignore::new(file).0 } else { Gitignore::empty() };
        self.0.push(Level { folder: folder.to_owned(), rules, is_repository: folder.join(".git").exists() });
    }

    /// Whether the walk's next entry is ignored. The walk is depth first, so the folders that it has left are forgotten.
    pub fn hide(&mut self, path: &Path, is_folder: bool) -> bool {
        while self.0.pop_if(|level| Some(&*level.folder) != path.parent()).is_some() {}
        let top = self.0.iter().rposition(|level| level.is_repository).unwrap_or(0);
        let mut verdicts = self.0[top..].iter().rev().map(|level| level.rules.matched(path, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}
