//! A path as people spell it in a config. It means the same in every key.

use std::path::{Component, Path, PathBuf};

use super::places::UserDirs;
use crate::files;

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// A place, and what must match below it.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Spelt {
    /// Absolute, and without `.` or `..`.
    pub path: PathBuf,
    pub glob: Option<String>,
}

pub(super) fn read(typed: &str, root: &Path, dirs: &UserDirs) -> Spelt {
    // A config is shared between systems, so a Windows separator is one everywhere.
    let typed = typed.replace('\\', "/");
    let whole = absolute(&typed, root, dirs);
    let Some(wildcard) = typed.find(WILDCARDS).filter(|_| !whole.exists()) else {
        return Spelt { path: whole, glob: None };
    };
    let (folder, glob) = typed.split_at(typed[..wildcard].rfind('/').map_or(0, |slash| slash + 1));
    let depth = if is_bare_name(&typed) { "**/" } else { "" };
    Spelt { path: absolute(folder, root, dirs), glob: Some(format!("{depth}{}", glob.trim_end_matches('/'))) }
}

/// As in a `.gitignore`, a pattern without a `/` inside matches at any depth.
pub(super) fn is_bare_name(typed: &str) -> bool {
    let name = typed.trim_end_matches(['/', '\\']);
    !name.contains(['/', '\\']) && ![".", "..", "~", ""].contains(&name)
}

fn absolute(typed: &str, root: &Path, dirs: &UserDirs) -> PathBuf {
    let path = files::normalize(&root.join(dirs.expand(typed)));
    if path.starts_with(root) {
        return path;
    }
    // The root has no links in it, and the user may know it by a name that has.
    let is_root = |above: &&Path| dunce::canonicalize(above).is_ok_and(|real| real == root);
    if let Some(below) = path.ancestors().find(is_root).and_then(|alias| path.strip_prefix(alias).ok()) {
        return files::normalize(&root.join(below));
    }
    // `/docs`, as a `.gitignore` writes it.
    let from_root = files::normalize(&root.join(typed.trim_start_matches('/')));
    let first = Path::new(typed).components().find(|part| matches!(part, Component::Normal(_)));
    let is_anchored = first.is_none_or(|first| from_root.exists() || !Path::new("/").join(first).exists());
    if typed.starts_with('/') && is_anchored { from_root } else { path }
}

impl Spelt {
    /// A glob of sources: from `./` within `root`, and absolute outside it.
    pub fn pattern(&self, root: &Path) -> String {
        // Files are indexed under their real paths.
        let real = dunce::canonicalize(&self.path).ok().filter(|_| self.glob.is_some() || !self.path.is_symlink());
        let path = real.as_ref().unwrap_or(&self.path);
        let place = path
            .strip_prefix(root)
            .map_or_else(|_| path.to_string_lossy().replace('\\', "/"), |below| format!("./{}", files::slashed(below)));
        let place: String = place
            .trim_end_matches('/')
            .chars()
            .map(|c| if "*?[]{}".contains(c) { format!("[{c}]") } else { c.into() })
            .collect();
        match &self.glob {
            Some(glob) => format!("{place}/{glob}"),
            None if path == root => "./**".into(),
            None => place,
        }
    }
}
