//! What a project need not write down, because it is looked up each time.

use std::path::{Path, PathBuf};

use crate::document_folders::contains;
use crate::files;

pub(super) const SKILL_FOLDERS: [&str; 8] = [
    ".agents/skills",
    ".claude/skills",
    ".codex/skills",
    ".cursor/skills",
    ".gemini/skills",
    ".github/skills",
    ".opencode/skills",
    "skills",
];

/// The usual folders of skills that the project at `root` has. One that is a link out of it is not its own.
pub(crate) fn skill_folders(root: &Path) -> Vec<PathBuf> {
    let is_own =
        |folder: &PathBuf| folder.is_dir() && dunce::canonicalize(folder).is_ok_and(|real| real.starts_with(root));
    let folders = SKILL_FOLDERS.into_iter().map(|name| root.join(name)).filter(is_own);
    folders.filter(|folder| contains(folder, 4, &|name| name == "SKILL.md")).collect()
}

/// The groups of bundled skills that the project has no use for.
pub(crate) fn unfitting_groups(root: &Path) -> Vec<&'static str> {
    let is_github = |line: &str| line.trim_start().starts_with("url") && line.to_lowercase().contains("github");
    let groups = match git_config(root) {
        None => vec!["git", "github"],
        Some(text) if text.lines().any(is_github) => Vec::new(),
        Some(_) => vec!["github"],
    };
    let has_own = |group: &str| {
        [".docent/skills"].iter().chain(&SKILL_FOLDERS).any(|folder| root.join(folder).join(group).exists())
    };
    groups.into_iter().filter(|group| !has_own(group)).collect()
}

/// The repository's config, if there is a repository. It is read, because running git would obey it.
fn git_config(root: &Path) -> Option<String> {
    let read = |path: &Path| files::read_text(path).ok().flatten();
    let top = docent_base::checkout_of(root)?;
    let mut git = top.join(".git");
    // In a worktree or submodule, `.git` is a file that names the real folder.
    if let Some(pointer) = read(&git) {
        git = top.join(pointer.trim_start_matches("gitdir:").trim());
    }
    if let Some(common) = read(&git.join("commondir")) {
        git.push(common.trim());
    }
    Some(read(&git.join("config")).unwrap_or_default())
}
