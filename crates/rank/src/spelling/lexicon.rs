//! What a store keeps of a collection's words, and what it is asked about them.
//!
//! An *entry* is a plain word without its accents. A long word of a language with compounds has a second one, its stem
//! backwards and then the word, so that a search for beginnings also finds endings.

use super::distance::MAX_LETTERS;
use crate::text::{Language, QueryWord, Stemming, Term, TokenKind, for_each_stemmed, without_accents};

/// A lookup gives no more entries than this: the first in the order of their bytes.
pub const MAX_ENTRIES: usize = 256;
pub(super) const MIN_LETTERS: usize = 4;
const MIN_COMPOUND_LETTERS: usize = 7;
const BACKWARDS: char = '<';

/// The entries to find.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WordLookup {
    /// Those that begin with these letters.
    Beginning(String),
    /// Those that have the word's first letter, and are at most `edits` slips away from it.
    Near { word: String, edits: u8 },
}

impl WordLookup {
    pub(super) fn ending(stem: &str) -> Self {
        Self::Beginning(backwards(stem))
    }
}

/// A collection's words. Each call asks all its questions at once, as it may be a trip to a server.
pub trait Lexicon {
    type Error;

    /// For each word, how many rows hold any of its [`QueryWord::counted_terms`].
    fn counts(&self, words: &[QueryWord]) -> Result<Vec<usize>, Self::Error>;

    /// The entries for each lookup. They may include words of deleted rows.
    fn entries(&self, lookups: &[WordLookup]) -> Result<Vec<Vec<String>>, Self::Error>;
}

/// Calls `visit` with the entries for each word of `text`, for an engine that keeps its own dictionary.
pub fn for_each_entry(text: &str, language: Option<Language>, mut visit: impl FnMut(String)) {
    for_each_stemmed(text, language, |token, kind, stemming| entries_of(token, kind, stemming, &mut visit));
}

/// Identifiers have none, so that no word is taken for a misspelling of one; nor has anything with a digit, so that no
/// key or token is kept in the clear.
pub(crate) fn entries_of(token: &str, kind: TokenKind, stemming: Stemming, mut visit: impl FnMut(String)) {
    if !matches!(kind, TokenKind::Word | TokenKind::Part) || token.contains(char::is_numeric) {
        return;
    }
    let word = without_accents(token);
    let letters = word.chars().count();
    if (MIN_LETTERS..=MAX_LETTERS).contains(&letters) {
        if stemming.joins_compounds() && letters >= MIN_COMPOUND_LETTERS {
            visit(format!("{}{BACKWARDS}{word}", backwards(Term::new(token, kind, stemming).text())));
        }
        visit(word.into_owned());
    }
}

pub(super) fn word_of(entry: &str) -> &str {
    entry.rsplit(BACKWARDS).next().unwrap_or(entry)
}

fn backwards(stem: &str) -> String {
    std::iter::once(BACKWARDS).chain(stem.chars().rev()).collect()
}
