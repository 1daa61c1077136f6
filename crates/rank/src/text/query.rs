//! A query as the weighted terms to look up. Any string is a query.

use foldhash::HashMap;

use super::grams::{is_chinese_stop_word, without_question_words};
use super::language::Language;
use super::numbers::in_words_or_digits;
use super::stemming::Stemming;
use super::term::Term;
use super::tokens::{TokenKind, for_each_token};

/// Words past this many different ones are left out, which bounds the cost of a pasted log.
const MAX_WORDS: usize = 1024;
/// A word that a pasted log repeats has new neighbours each time.
const MAX_RESPELLINGS: usize = 16;
/// Pieces of an identifier and its literal spelling repeat what its words already say.
const ECHO_WEIGHT: f32 = 0.5;
/// The stop words that end a compound: `log in`, `set up`.
const PARTICLES: [&str; 7] = ["in", "up", "out", "on", "off", "over", "down"];

/// How near a term is to the word that was typed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Likeness {
    /// The word, or another form of it.
    Exact,
    /// Another way to write it: `wifi` for `Wi-Fi`.
    Respelt,
    /// A word that may have been meant.
    Guessed,
}

impl Likeness {
    /// What a match counts, where an exact one counts 1.
    pub fn worth(self) -> f32 {
        match self {
            Self::Exact => 1.0,
            Self::Respelt => 0.85,
            Self::Guessed => 0.6,
        }
    }
}

/// One distinct token of a query.
#[derive(Clone, Debug)]
pub struct QueryWord {
    /// The token as typed, case-folded.
    pub text: String,
    /// How much a match counts; 1 for an ordinary word that occurs once.
    pub weight: f32,
    /// Whether it is a spelling with punctuation, such as `node.js` or `--force`.
    pub is_literal: bool,
    /// Its term in each language where it is not a stop word.
    pub terms: Vec<Term>,
    /// Its term in the languages where it is a stop word. These never score, but show how common the word is.
    pub stopped: Vec<Term>,
    /// Other terms that stand for it.
    pub variants: Vec<(Term, Likeness)>,
}

impl QueryWord {
    /// All the terms that score for it. A row gets the score of the best one that it holds.
    pub fn forms(&self) -> impl Iterator<Item = (&Term, Likeness)> {
        let variants = self.variants.iter().map(|(term, likeness)| (term, *likeness));
        self.terms.iter().map(|term| (term, Likeness::Exact)).chain(variants)
    }

    /// The terms whose rows show how common it is.
    pub fn counted_terms(&self) -> impl Iterator<Item = &Term> {
        self.forms().map(|(term, _)| term).chain(&self.stopped)
    }

    pub(crate) fn add_variants(&mut self, terms: impl IntoIterator<Item = Term>, likeness: Likeness) {
        for term in terms {
            if !self.counted_terms().any(|known| *known == term) {
                self.variants.push((term, likeness));
            }
        }
    }
}

/// An analysed query.
#[derive(Clone, Debug)]
pub struct Query {
    words: Vec<QueryWord>,
    /// For words in Latin script; English is the first.
    stemmings: Vec<Stemming>,
    has_english: bool,
    is_all_stop_words: bool,
}

impl Query {
    /// Analyses `text` for rows in any of `languages`, or of no known language. A query is too short to show its own.
    ///
    /// Stop words count only in a query that has nothing else.
    pub fn new(text: &str, languages: impl IntoIterator<Item = Language>) -> Self {
        let of_language = |language| Language::stemming(Some(language)).for_latin_script();
        let mut stemmings: Vec<_> = languages.into_iter().map(of_language).collect();
        let has_english = stemmings.is_empty() || stemmings.contains(&Stemming::ENGLISH);
        stemmings.push(Stemming::ENGLISH);
        stemmings.sort_unstable();
        stemmings.dedup();
        let mut query = Self { words: Vec::new(), stemmings, has_english, is_all_stop_words: false };
        query.read(&without_question_words(text));
        if query.words.is_empty() {
            query.read(text);
        }

        query.is_all_stop_words = query.words.iter().all(|word| word.terms.is_empty());
        if query.is_all_stop_words {
            query.words.iter_mut().for_each(|word| word.terms = std::mem::take(&mut word.stopped));
        }
        query.words.retain(|word| !word.terms.is_empty());
        query
    }

    fn read(&mut self, text: &str) {
        let mut positions: HashMap<String, usize> = HashMap::default();
        // For each token but aliases, its word and its kind.
        let mut typed: Vec<(usize, TokenKind)> = Vec::new();
        for_each_token(text, |token, kind| {
            if let TokenKind::Alias { covers, .. } = kind {
                return self.respell(&typed[typed.len().saturating_sub(covers)..], token, kind);
            }
            let position = *positions.entry(token.to_owned()).or_insert(self.words.len());
            if position == self.words.len() && position < MAX_WORDS {
                self.words.push(self.word(token, kind));
            }
            typed.push((position, kind));
            if let Some(joined) = typed.last_chunk().and_then(|&pair| self.as_one_word(pair)) {
                self.respell(&typed[typed.len() - 2..], &joined, TokenKind::Word);
            }
        });
        let mut repeats = vec![0u32; MAX_WORDS + 1];
        typed.iter().for_each(|&(position, _)| repeats[position] += 1);
        for (word, repeats) in self.words.iter_mut().zip(repeats) {
            word.weight *= 1.0 + (repeats as f32).ln() / 2.0;
        }
    }

    pub(crate) fn word(&self, token: &str, kind: TokenKind) -> QueryWord {
        let mut word = QueryWord {
            text: token.to_owned(),
            weight: if matches!(kind, TokenKind::Part | TokenKind::Literal) { ECHO_WEIGHT } else { 1.0 },
            is_literal: kind == TokenKind::Literal,
            terms: Vec::new(),
            stopped: Vec::new(),
            variants: Vec::new(),
        };
        let in_english = Stemming::ENGLISH.is_stop_word(token);
        for term in self.terms_of(token, kind) {
            let is_stop_word = match term.stemming().unwrap_or(Stemming::ENGLISH) {
                _ if kind == TokenKind::Gram => is_chinese_stop_word(token),
                // Rows of no known language are stemmed as English, but are probably in the collection's own.
                Stemming::ENGLISH if !self.has_english => self.stemmings.iter().any(|other| other.is_stop_word(token)),
                stemming => in_english || stemming.is_stop_word(token),
            };
            if is_stop_word { &mut word.stopped } else { &mut word.terms }.push(term);
        }
        if let Some(number) = in_words_or_digits(token).filter(|_| kind == TokenKind::Word) {
            word.add_variants(self.terms_of(number, kind), Likeness::Guessed);
        }
        word
    }

    /// A token's term in each language that a row can have it in.
    pub(crate) fn terms_of(&self, token: &str, kind: TokenKind) -> Vec<Term> {
        match Stemming::of_script(token).or((!kind.is_stemmed()).then_some(Stemming::ENGLISH)) {
            Some(only) => vec![Term::new(token, kind, only)],
            None => self.stemmings.iter().map(|&stemming| Term::new(token, kind, stemming)).collect(),
        }
    }

    /// `healthcheck` for `health check`, and `utf8` for `utf 8`.
    fn as_one_word(&self, [(first, first_kind), (second, second_kind)]: [(usize, TokenKind); 2]) -> Option<String> {
        let (first, second) = (self.words.get(first)?, self.words.get(second)?);
        let are_words = [first_kind, second_kind].iter().all(|kind| matches!(kind, TokenKind::Word | TokenKind::Name));
        let are_telling = first.stopped.is_empty() && (second.stopped.is_empty() || PARTICLES.contains(&&*second.text));
        let joins_digits = first.text.ends_with(char::is_numeric) && second.text.starts_with(char::is_numeric);
        (are_words && are_telling && !joins_digits).then(|| format!("{}{}", first.text, second.text))
    }

    fn respell(&mut self, typed: &[(usize, TokenKind)], spelling: &str, kind: TokenKind) {
        let has_room = |word: &QueryWord| word.variants.len() < MAX_RESPELLINGS;
        for &(position, _) in typed {
            if self.words.get(position).is_some_and(has_room) {
                let terms = self.terms_of(spelling, kind);
                self.words[position].add_variants(terms, Likeness::Respelt);
            }
        }
    }

    pub(crate) fn words_mut(&mut self) -> &mut Vec<QueryWord> {
        &mut self.words
    }

    /// Whether the words count only because the query has no others.
    pub fn is_all_stop_words(&self) -> bool {
        self.is_all_stop_words
    }

    /// The words that can score, in the order typed.
    pub fn words(&self) -> &[QueryWord] {
        &self.words
    }

    /// Whether `text`, such as one word of a result, holds any term of the query.
    pub fn matches(&self, text: &str) -> bool {
        let mut found = false;
        for_each_token(text, |token, kind| {
            let terms = self.terms_of(token, kind);
            found |= self.words.iter().flat_map(QueryWord::forms).any(|(form, _)| terms.contains(form));
        });
        found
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
