//! Turns text into the terms that are indexed and asked for.

mod language;
mod query;
mod tokens;

use std::fmt;

use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub use language::Language;
pub(crate) use language::Stemming;
pub use query::{Query, QueryWord};
pub(crate) use tokens::{Kind, for_each_token};

/// Raised whenever a text would give other terms. Terms that were stored under another number must be written again.
pub const ANALYSIS_VERSION: u32 = 2;

/// What the index holds for a token: a word's stem in one language, or a literal string.
///
/// Stems of different languages never meet, so a query can try each word in every language of a collection
/// without counting a match twice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    stemming: Option<Stemming>,
    text: String,
}

impl Term {
    pub(crate) fn new(token: &str, kind: Kind, stemming: Stemming) -> Self {
        if !kind.is_stemmed() {
            return Self { stemming: None, text: token.to_owned() };
        }
        let stem = stemming.stem(token);
        // Accents go after stemming, which needs them; people often leave them out of a query.
        let text = if stem.is_ascii() {
            stem.into_owned()
        } else {
            stem.nfd().filter(|c| !('\u{300}'..='\u{36f}').contains(c)).collect()
        };
        Self { stemming: Some(stemming), text }
    }

    /// What the index knows it by.
    pub fn hash(&self) -> u64 {
        xxh3_64_with_seed(self.text.as_bytes(), self.stemming.map_or(0, Stemming::seed))
    }
}

/// One token without white space, for an engine that is handed terms ready-made.
impl fmt::Display for Term {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.stemming.map_or("", Stemming::code), self.text)
    }
}

/// Splits `text` after each full stop, question mark or the like, and at blank lines.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let ends_here = |&(at, mark): &(usize, &str)| {
            let after = &rest[at + mark.len()..];
            match mark {
                "\n" => after.trim_start_matches([' ', '\r']).starts_with('\n'),
                "." | "?" | "!" => {
                    after.starts_with(char::is_whitespace) && !after.trim_start().starts_with(char::is_lowercase)
                }
                _ => true,
            }
        };
        let end = rest.match_indices(['.', '?', '!', '\n', '。', '？', '！', '।', '؟']).find(ends_here);
        let (sentence, after) = rest.split_at(end.map_or(rest.len(), |(at, mark)| at + mark.len()));
        rest = after;
        (!sentence.is_empty()).then_some(sentence)
    })
}

/// Calls `visit` with each term of `text`, in order. Text of no known language is stemmed as English.
/// Returns the length that BM25 takes `text` to have.
pub fn for_each_term(text: &str, language: Option<Language>, mut visit: impl FnMut(Term)) -> usize {
    let stemming = Stemming::of(language);
    let mut length = 0;
    for_each_token(text, |token, kind| {
        length += usize::from(matches!(kind, Kind::Word | Kind::Gram));
        visit(Term::new(token, kind, stemming));
    });
    length
}
