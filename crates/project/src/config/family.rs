//! The other projects of one git repository: those around a project, and those in its packages.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use super::places::UserDirs;

/// Every command pays for the search for packages, so it is bounded.
const MAX_DEPTH: usize = 3;
const MAX_ENTRIES: usize = 4000;
/// Folders that hold no package of the project's own.
const NO_PACKAGES: [&str; 14] = [
    "build",
    "dist",
    "doc",
    "docs",
    "fixtures",
    "node_modules",
    "out",
    "target",
    "test",
    "testdata",
    "tests",
    "third_party",
    "vendor",
    "venv",
];

/// The top of the repository that `folder` is in. A home folder's is for dotfiles, and does not count.
pub(super) fn repository_of<'a>(folder: &'a Path, dirs: &UserDirs) -> Option<&'a Path> {
    docent_base::checkout_of(folder).filter(|top| !dirs.is_home(top))
}

/// The nearest project around the one at `root`, within its repository.
pub(super) fn project_around<'a>(root: &'a Path, dirs: &UserDirs) -> Option<&'a Path> {
    let top = repository_of(root, dirs).filter(|top| *top != root && is_project(root))?;
    root.ancestors().skip(1).find(|above| *above == top || is_project(above))
}

/// The projects below `root`, by path. Links and other repositories are not entered.
pub(super) fn projects_within(root: &Path) -> Vec<PathBuf> {
    let (mut open, mut found, mut budget) = (VecDeque::from([(root.to_owned(), 1)]), Vec::new(), MAX_ENTRIES);
    while let Some((folder, depth)) = open.pop_front().filter(|_| budget > 0) {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten().take(budget) {
            budget -= 1;
            let name = entry.file_name();
            let may_be_package =
                name.to_str().is_some_and(|name| !name.starts_with('.') && !NO_PACKAGES.contains(&name));
            if !may_be_package || !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                continue;
            }
            let path = entry.path();
            let has_own = is_project(&path);
            if (has_own || depth < MAX_DEPTH) && !path.join(".git").exists() {
                found.extend(has_own.then(|| path.clone()));
                open.extend((depth < MAX_DEPTH).then_some((path, depth + 1)));
            }
        }
    }
    found.sort();
    found
}

fn is_project(folder: &Path) -> bool {
    folder.join(".docent").is_dir()
}
