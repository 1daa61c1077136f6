//! Converts between paths on this machine and the `source` that names a document.

use std::path::{Component, Path, PathBuf};

/// The folder that sources are relative to.
#[derive(Clone, Debug)]
pub struct Root(pub PathBuf);

impl Root {
    /// The source for a resolved path: relative with `/`, absolute if outside, and empty for the root itself.
    pub fn source(&self, path: &Path) -> String {
        let text = path.strip_prefix(&self.0).unwrap_or(path).to_string_lossy();
        if cfg!(windows) { text.replace('\\', "/") } else { text.into_owned() }
    }

    pub fn path(&self, source: &str) -> PathBuf {
        self.0.join(source).components().collect()
    }

    /// The sources that `typed` may mean, likeliest first: from the root, as results print it, or from here.
    pub fn spellings(&self, typed: &str, current_folder: &Path) -> Vec<String> {
        let from = |base: &Path| self.source(&resolve(&base.join(typed)));
        let mut spellings = match Path::new(typed).components().next() {
            Some(Component::CurDir | Component::ParentDir) => vec![from(current_folder)],
            _ => vec![typed.to_owned(), from(&self.0), from(current_folder)],
        };
        spellings.dedup();
        spellings
    }
}

/// Whether `source` is `folder` or lies below it. Both are sources.
pub fn is_within(source: &str, folder: &str) -> bool {
    if folder.is_empty() { Path::new(source).is_relative() } else { Path::new(source).starts_with(folder) }
}

/// `source` and each folder that it [`is_within`], the nearest first.
pub fn ancestors(source: &str) -> impl Iterator<Item = &str> {
    Path::new(source).ancestors().filter_map(Path::to_str)
}

/// `path` with links, `.` and `..` resolved. The part that does not exist is taken as written.
pub fn resolve(path: &Path) -> PathBuf {
    let existing =
        path.ancestors().find_map(|above| Some((dunce::canonicalize(above).ok()?, path.strip_prefix(above).ok()?)));
    let (mut resolved, rest) = existing.unwrap_or((PathBuf::new(), path));
    for component in rest.components() {
        match component {
            Component::ParentDir => drop(resolved.pop()),
            Component::CurDir => {}
            other => resolved.push(other),
        }
    }
    resolved
}
