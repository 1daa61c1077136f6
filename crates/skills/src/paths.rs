//! Paths below a root of skills.

use std::path::{Path, PathBuf};

pub(crate) const PASSED_OVER: [&str; 2] = [".git", "node_modules"];

/// `relative`, which has `/` between its segments, below `root` in the platform's spelling.
pub(crate) fn join(root: &Path, relative: &str) -> PathBuf {
    let mut path = root.to_owned();
    path.extend(relative.split('/').filter(|segment| !segment.is_empty()));
    path
}
