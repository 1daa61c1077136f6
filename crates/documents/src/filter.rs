//! Which documents a request is about.

use std::path::Path;

use globset::{Glob, GlobBuilder, GlobMatcher, GlobSet};

use crate::error::{Error, Result};
use crate::sources::{Root, is_within};

/// Conditions on a document, all of which must hold.
#[derive(Clone, Debug, Default)]
pub(crate) struct Filter {
    pub doc_id: Option<String>,
    pub source: Option<String>,
    pub title: Option<String>,
    pub path: Option<PathFilter>,
}

impl Filter {
    pub fn is_empty(&self) -> bool {
        self.doc_id.is_none() && self.source.is_none() && self.title.is_none() && self.path.is_none()
    }

    pub fn doc_id(doc_id: &str) -> Self {
        Self { doc_id: Some(doc_id.to_owned()), ..Self::default() }
    }

    pub fn source(source: &str) -> Self {
        Self { source: Some(source.to_owned()), ..Self::default() }
    }
}

/// A folder, file or glob that sources must match.
#[derive(Clone, Debug)]
pub(crate) struct PathFilter {
    spellings: Vec<String>,
    globs: GlobSet,
}

impl PathFilter {
    /// A glob without a `/` matches a name at any depth. What is no valid glob can still be a name.
    pub fn new(typed: &str, root: &Root, current_folder: &Path) -> Self {
        let spellings = root.spellings(typed, current_folder);
        let mut patterns = Vec::new();
        if typed.contains(['*', '?', '[', '{']) {
            patterns.extend(spellings.iter().cloned());
            patterns.extend((!typed.contains('/')).then(|| format!("**/{typed}")));
        }
        // What lies below a folder that matches, matches too.
        let patterns = patterns.iter().flat_map(|pattern| [parse_glob(pattern), parse_glob(&format!("{pattern}/**"))]);
        Self { globs: GlobSet::new(patterns.flatten()).unwrap_or_default(), spellings }
    }

    /// The sources that it matches with all below them, if it is no more than that.
    pub fn folders(&self) -> Option<&[String]> {
        (self.globs.is_empty() && !self.spellings.iter().any(String::is_empty)).then_some(&self.spellings)
    }

    pub fn matches(&self, source: &str) -> bool {
        self.globs.is_match(source) || self.spellings.iter().any(|folder| is_within(source, folder))
    }
}

/// A glob in which `*` stays within one folder and `**` crosses them.
pub(crate) fn glob(pattern: &str) -> Result<GlobMatcher> {
    Ok(parse_glob(pattern)?.compile_matcher())
}

/// Refuses what is no glob, without the cost of compiling it.
pub fn check_glob(pattern: &str) -> Result<()> {
    parse_glob(pattern).map(drop)
}

fn parse_glob(pattern: &str) -> Result<Glob> {
    let parsed = GlobBuilder::new(pattern).literal_separator(true).build();
    parsed.map_err(|error| Error::BadGlob { pattern: pattern.to_owned(), reason: error.kind().to_string() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_a_folder_a_file_or_a_glob() {
        let folder = tempfile::tempdir().unwrap();
        let root = Root(dunce::canonicalize(folder.path()).unwrap());
        let sources = ["README.md", "docs/a.md", "docs/deep/b.pdf", "docs2/{.md"];
        let matching = |typed, from| {
            let filter = PathFilter::new(typed, &root, &root.path(from));
            sources.into_iter().filter(|source| filter.matches(source)).collect::<Vec<_>>()
        };
        assert_eq!(matching("./docs/", ""), ["docs/a.md", "docs/deep/b.pdf"]);
        assert_eq!(matching("docs/*.md", ""), ["docs/a.md"]);
        assert_eq!(matching("*.pdf", ""), ["docs/deep/b.pdf"]);
        assert_eq!(matching("de*", ""), ["docs/deep/b.pdf"]);
        assert_eq!(matching("doc?/**", ""), ["docs/a.md", "docs/deep/b.pdf"]);
        assert_eq!(matching("docs2/{.md", ""), ["docs2/{.md"]);
        assert_eq!(matching(".", "docs"), ["docs/a.md", "docs/deep/b.pdf"]);
        assert_eq!(matching("deep", "docs"), ["docs/deep/b.pdf"]);
        assert_eq!(matching(".", ""), sources);
    }
}
