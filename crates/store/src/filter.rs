//! Which documents a request is about.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;

use docent_extract::Status;
use globset::{Glob, GlobBuilder, GlobMatcher, GlobSet};

use crate::error::{Error, Result};
use crate::records::Document;
use crate::sources::{Root, ancestors};

const FEW_SPELLINGS: usize = 8;

/// Conditions, all of which must hold.
///
/// [`Filter::positions`] is what they mean. A store translates those that it can into a query of its own, so that
/// fewer documents need be looked at.
#[derive(Clone, Debug, Default)]
pub struct Filter(pub Vec<Condition>);

#[derive(Clone, Debug)]
pub enum Condition {
    DocId(String),
    Source(String),
    Title(String),
    Within(PathFilter),
    Outside(PathFilter),
    /// The frontmatter has one of these values. All are in lower case.
    Field {
        key: String,
        values: Vec<String>,
    },
    /// The passage has one of these statuses, or its frontmatter's `status` is one of these words.
    Status {
        any_of: Vec<Option<Status>>,
        words: Vec<String>,
        /// By source, the statuses of the chunks of documents that others have retired. The last stands for the rest.
        restated: BTreeMap<String, Vec<Option<Status>>>,
    },
    /// The passage has this date or a later one.
    Since(String),
    Until(String),
    IsRecord,
    HasWarnings,
}

impl From<Condition> for Filter {
    fn from(condition: Condition) -> Self {
        Self(vec![condition])
    }
}

impl Filter {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The runs of `document`'s chunks that pass.
    pub fn positions(&self, document: &Document) -> Vec<Range<usize>> {
        let mut passing: Vec<Range<usize>> = Vec::new();
        for (positions, date, status) in self.runs(document) {
            if self.0.iter().all(|condition| condition.holds(document, date, status)) {
                let start =
                    passing.pop_if(|last| last.end == positions.start).map_or(positions.start, |last| last.start);
                passing.push(start..positions.end);
            }
        }
        passing
    }

    /// [`Document::runs`], with the statuses that other records give it.
    fn runs<'a>(&self, document: &'a Document) -> Vec<(Range<usize>, Option<&'a str>, Option<Status>)> {
        let restated = self.0.iter().find_map(|condition| match condition {
            Condition::Status { restated, .. } => restated.get(&document.source),
            _ => None,
        });
        let Some(statuses) = restated else { return document.runs() };
        let chunks = document.runs().into_iter().flat_map(|(positions, date, _)| positions.map(move |at| (at, date)));
        chunks.map(|(at, date)| (at..at + 1, date, statuses.get(at).or(statuses.last()).copied().flatten())).collect()
    }

    /// Whether any of its chunks pass.
    pub fn admits(&self, document: &Document) -> bool {
        self.is_empty() || !self.positions(document).is_empty()
    }

    /// Whether the conditions on paths hold.
    pub(crate) fn admits_source(&self, source: &str) -> bool {
        self.0.iter().all(|condition| match condition {
            Condition::Within(paths) => paths.matches(source),
            Condition::Outside(paths) => !paths.matches(source),
            _ => true,
        })
    }

    /// Whether it asks about paths alone, and names no folder that they must lie in.
    pub(crate) fn tries_every_source(&self) -> bool {
        self.0.iter().all(|condition| match condition {
            Condition::Within(paths) => paths.folders().is_none(),
            other => matches!(other, Condition::Outside(_)),
        })
    }

    /// Whether a document's names are all that it asks about.
    pub(crate) fn is_about_names(&self) -> bool {
        let is_about_path = |condition: &Condition| matches!(condition, Condition::Within(_) | Condition::Outside(_));
        self.0.iter().all(|condition| condition.equality().is_some() || is_about_path(condition))
    }
}

impl Condition {
    fn holds(&self, document: &Document, date: Option<&str>, status: Option<Status>) -> bool {
        let has = |key: &str, wanted: &[String]| {
            document.facts.fields.get(key).is_some_and(|values| values.iter().any(|value| wanted.contains(value)))
        };
        match self {
            Self::DocId(id) => document.doc_id == *id,
            Self::Source(source) => document.source == *source,
            Self::Title(title) => document.title == *title,
            Self::Within(paths) => paths.matches(&document.source),
            Self::Outside(paths) => !paths.matches(&document.source),
            Self::Field { key, values } => has(key, values),
            Self::Status { any_of, words, .. } => any_of.contains(&status) || has("status", words),
            Self::Since(first) => date.is_some_and(|date| date >= first.as_str()),
            Self::Until(last) => date.is_some_and(|date| date <= last.as_str()),
            Self::IsRecord => document.is_record(),
            Self::HasWarnings => !document.warnings.is_empty(),
        }
    }

    /// The stored field and its value, if this asks for no more than that.
    pub(crate) fn equality(&self) -> Option<(&'static str, &String)> {
        match self {
            Self::DocId(value) => Some(("doc_id", value)),
            Self::Source(value) => Some(("source", value)),
            Self::Title(value) => Some(("title", value)),
            _ => None,
        }
    }
}

/// A folder, file or glob that sources must match.
#[derive(Clone, Debug)]
pub struct PathFilter {
    spellings: BTreeSet<String>,
    globs: GlobSet,
}

impl PathFilter {
    /// A glob without a `/` matches a name at any depth. What is no valid glob can still be a name.
    pub fn new(typed: &str, root: &Root, current_folder: &Path) -> Self {
        let mut spellings = root.spellings(typed, current_folder);
        spellings.retain(|spelling| spelling.len() == 1 || !spelling.ends_with('/'));
        let mut patterns = Vec::new();
        if typed.contains(['*', '?', '[', '{']) {
            patterns.extend(spellings.iter().cloned());
            patterns.extend((!typed.contains('/')).then(|| format!("**/{typed}")));
        }
        // What lies below a folder that matches, matches too.
        let patterns = patterns.iter().flat_map(|pattern| [parse_glob(pattern), parse_glob(&format!("{pattern}/**"))]);
        Self { globs: GlobSet::new(patterns.flatten()).unwrap_or_default(), spellings: spellings.into_iter().collect() }
    }

    /// These very sources, and all below them.
    pub fn of(sources: impl IntoIterator<Item = String>) -> Self {
        Self { spellings: sources.into_iter().collect(), globs: GlobSet::empty() }
    }

    /// The sources that it matches with all below them, if it is no more than that.
    pub fn folders(&self) -> Option<&BTreeSet<String>> {
        (self.globs.is_empty() && !self.spellings.iter().any(String::is_empty)).then_some(&self.spellings)
    }

    pub fn matches(&self, source: &str) -> bool {
        // Taking a path apart costs more than a look at how it begins.
        let may_be_below = || {
            self.spellings.len() > FEW_SPELLINGS || self.spellings.iter().any(|spelling| source.starts_with(spelling))
        };
        self.globs.is_match(source) || may_be_below() && ancestors(source).any(|above| self.spellings.contains(above))
    }
}

/// A glob in which `*` stays within one folder and `**` crosses them.
pub fn glob(pattern: &str) -> Result<GlobMatcher> {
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
