//! A query as the weighted terms to look up. There is no syntax: any string is a query.

use foldhash::HashMap;

use super::language::is_chinese_stop_word;
use super::{Kind, Language, Stemming, Term, for_each_token};

/// Words past this many different ones are left out, which bounds the cost of a pasted log.
const MAX_WORDS: usize = 1024;
/// Pieces of an identifier and its literal spelling repeat what its words already say.
const ECHO_WEIGHT: f32 = 0.5;

const PREFIX_BYTES: usize = 3;

/// One distinct token of a query.
#[derive(Clone, Debug)]
pub struct QueryWord {
    /// The token as typed, case-folded.
    pub text: String,
    /// How much a match counts; 1 for an ordinary word that occurs once.
    pub weight: f32,
    /// Whether it is a spelling with punctuation, such as `node.js` or `--force`.
    pub is_literal: bool,
    /// Its term in each language where it is not a stop word. A row holds at most one of them.
    pub terms: Vec<Term>,
    /// Its term in the languages where it is a stop word. These never score, but show how common the word is.
    pub stopped: Vec<Term>,
}

/// An analysed query.
#[derive(Clone, Debug)]
pub struct Query {
    words: Vec<QueryWord>,
    stemmings: Vec<Stemming>,
    is_all_stop_words: bool,
    /// How the words and their terms begin, sorted.
    beginnings: Vec<[u8; PREFIX_BYTES]>,
}

impl Query {
    /// Analyses `text` for rows in any of `languages`, or of no known language. A query is too short to show its own.
    ///
    /// Stop words count only in a query that has nothing else.
    pub fn new(text: &str, languages: impl IntoIterator<Item = Language>) -> Self {
        let mut stemmings: Vec<_> = languages.into_iter().map(|language| Stemming::of(Some(language))).collect();
        let has_english = stemmings.is_empty() || stemmings.contains(&Stemming::ENGLISH);
        stemmings.push(Stemming::ENGLISH);
        stemmings.sort_unstable();
        stemmings.dedup();

        let mut words: Vec<QueryWord> = Vec::new();
        let mut positions: HashMap<String, usize> = HashMap::default();
        let mut repeats: Vec<u32> = Vec::new();
        for_each_token(text, |token, kind| {
            if let Some(&position) = positions.get(token) {
                repeats[position] += 1;
            } else if words.len() < MAX_WORDS {
                positions.insert(token.to_owned(), words.len());
                words.push(QueryWord::new(token, kind, &stemmings, has_english));
                repeats.push(1);
            }
        });
        for (word, repeats) in words.iter_mut().zip(repeats) {
            word.weight *= 1.0 + (repeats as f32).ln() / 2.0;
        }

        let is_all_stop_words = words.iter().all(|word| word.terms.is_empty());
        if is_all_stop_words {
            words.iter_mut().for_each(|word| word.terms = std::mem::take(&mut word.stopped));
        }
        words.retain(|word| !word.terms.is_empty());
        let spellings = words.iter().flat_map(|word| word.terms.iter().map(|term| &term.text).chain([&word.text]));
        let mut beginnings: Vec<_> = spellings.map(|spelling| beginning(spelling)).collect();
        beginnings.sort_unstable();
        Self { words, stemmings, is_all_stop_words, beginnings }
    }

    /// Whether the words count only because the query has no others.
    pub fn is_all_stop_words(&self) -> bool {
        self.is_all_stop_words
    }

    /// The words that can score, in the order typed.
    pub fn words(&self) -> &[QueryWord] {
        &self.words
    }

    /// Calls `visit` with the index in [`Query::words`] of each match in `text`.
    pub fn for_each_match(&self, text: &str, language: Option<Language>, mut visit: impl FnMut(usize)) {
        let stemming = Stemming::of(language);
        for_each_token(text, |token, kind| {
            // Stemming is the slow part, and leaves the beginning of a word as it is, accents aside.
            let has_accent = kind.is_stemmed() && !token.as_bytes()[..token.len().min(PREFIX_BYTES)].is_ascii();
            if has_accent || self.beginnings.binary_search(&beginning(token)).is_ok() {
                let term = Term::new(token, kind, stemming);
                if let Some(index) = self.words.iter().position(|word| word.terms.contains(&term)) {
                    visit(index);
                }
            }
        });
    }

    /// Whether `text`, such as one word of a result, holds any term of the query.
    pub fn matches(&self, text: &str) -> bool {
        let mut found = false;
        for_each_token(text, |token, kind| {
            found |= self.stemmings.iter().any(|&stemming| {
                let term = Term::new(token, kind, stemming);
                self.words.iter().any(|word| word.terms.contains(&term))
            });
        });
        found
    }
}

fn beginning(token: &str) -> [u8; PREFIX_BYTES] {
    std::array::from_fn(|index| token.as_bytes().get(index).copied().unwrap_or(0))
}

impl QueryWord {
    fn new(token: &str, kind: Kind, stemmings: &[Stemming], has_english: bool) -> Self {
        let weight = if matches!(kind, Kind::Part | Kind::Literal) { ECHO_WEIGHT } else { 1.0 };
        let is_literal = kind == Kind::Literal;
        let mut word = Self { text: token.to_owned(), weight, is_literal, terms: Vec::new(), stopped: Vec::new() };
        let in_english = Stemming::ENGLISH.is_stop_word(token);
        let stemmings = if kind.is_stemmed() { stemmings } else { &stemmings[..1] };
        for &stemming in stemmings {
            // Rows of no known language are stemmed as English, but are probably in the collection's own.
            let is_stop_word = match stemming {
                _ if kind == Kind::Gram => is_chinese_stop_word(token),
                Stemming::ENGLISH if !has_english => stemmings.iter().any(|other| other.is_stop_word(token)),
                _ => in_english || stemming.is_stop_word(token),
            };
            if is_stop_word { &mut word.stopped } else { &mut word.terms }.push(Term::new(token, kind, stemming));
        }
        word
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str, codes: &[&str]) -> Vec<String> {
        let query = Query::new(text, codes.iter().filter_map(|code| Language::from_code(code)));
        query.words().iter().map(|word| word.text.clone()).collect()
    }

    #[test]
    fn stop_words_count_only_alone() {
        assert_eq!(words("How are the backups kept?", &[]), ["backups", "kept"]);
        assert_eq!(words("to be or not", &[]), ["to", "be", "or", "not"]);
        assert_eq!(words("合約 什么", &["zh"]), ["合", "約", "合約", "什"]);
    }

    #[test]
    fn a_stop_word_of_one_language_still_counts_in_another() {
        assert_eq!(words("die Sicherung", &["de"]), ["sicherung"]);
        assert_eq!(words("workers die", &["de", "en"]), ["workers", "die"]);
    }

    #[test]
    fn matches_other_forms_of_a_word() {
        let query = Query::new("retained cafe Häuser", Language::from_code("de"));
        assert!(["retaining", "Café,", "Haus"].iter().all(|word| query.matches(word)));
        assert!(!query.matches("retail"));
    }
}
