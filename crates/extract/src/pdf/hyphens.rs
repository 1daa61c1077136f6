//! Hyphens at line ends: dropped from a word that was only divided, kept in a compound.

use std::borrow::Cow;
use std::collections::HashSet;

use super::Line;

const SOFT_HYPHEN: char = '\u{AD}';

/// The pairs of words that the document hyphenates within a line, in lower case.
pub(super) struct Hyphens(HashSet<(String, String)>);

impl Hyphens {
    pub fn of(pages: &[Vec<Line>]) -> Hyphens {
        let pairs = pages.iter().flatten().flat_map(|line| {
            line.text.match_indices('-').map(|(at, _)| words_around(&line.text[..at], &line.text[at + 1..]))
        });
        Hyphens(pairs.map(|(left, right)| (left.to_lowercase(), right.to_lowercase())).collect())
    }

    pub fn resolve<'a>(&self, line: &'a str) -> Cow<'a, str> {
        let mut parts = line.split(SOFT_HYPHEN);
        let mut before = parts.next().unwrap_or_default();
        let mut text = Cow::Borrowed(before);
        for after in parts {
            let (left, right) = words_around(before, after);
            if self.is_compound(left, right) {
                text.to_mut().push('-');
            }
            text.to_mut().push_str(after);
            before = after;
        }
        text
    }

    fn is_compound(&self, left: &str, right: &str) -> bool {
        let both = |case: fn(char) -> bool| left.ends_with(case) && right.starts_with(case);
        let may_be_one_word =
            both(char::is_alphabetic) && (both(char::is_uppercase) || !right.starts_with(char::is_uppercase));
        !may_be_one_word || self.0.contains(&(left.to_lowercase(), right.to_lowercase()))
    }
}

fn words_around<'a>(before: &'a str, after: &'a str) -> (&'a str, &'a str) {
    let separator = |c: char| !c.is_alphanumeric();
    (before.rsplit(separator).next().unwrap_or_default(), after.split(separator).next().unwrap_or_default())
}
