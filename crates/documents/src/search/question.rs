//! A query as the collection understands it: with guesses at the words that it lacks.

use docent_encoder::Embedder;
use docent_extract::Kind;
use docent_rank::{Bm25Params, Guess, Language, Lexicon, Mode, Phrases, Query, QueryWord, WordLookup, guess_words};
use docent_store::{Collection, Error as StoreError, Part, Reader};

use super::intent::Intent;
use crate::error::Result;

/// A much smaller project lacks most words, so that it means little if it lacks one.
const CHUNKS_WITH_MOST_WORDS: usize = 300;

pub(super) struct Question<'a> {
    pub text: &'a str,
    pub terms: Query,
    pub phrases: Phrases,
    pub intent: Intent,
    /// The language that it is in, where the collection has several.
    pub language: Option<Language>,
    guesses: Vec<Guess>,
}

struct Words<'a>(&'a dyn Reader, &'a Part);

impl Lexicon for Words<'_> {
    type Error = StoreError;

    fn counts(&self, words: &[QueryWord]) -> Result<Vec<usize>, StoreError> {
        self.0.word_counts(self.1, words)
    }

    fn entries(&self, lookups: &[WordLookup]) -> Result<Vec<Vec<String>>, StoreError> {
        self.0.entries(&self.1.name, lookups)
    }
}

impl<'a> Question<'a> {
    /// `parts` are those that will be searched.
    pub fn new(
        text: &'a str,
        parts: &[Collection],
        reader: &dyn Reader,
        embedder: Option<&Embedder>,
        mode: Mode,
    ) -> Result<Self> {
        let of_kind = |kind| parts.iter().find(|part| part.part.kind == kind);
        let languages = of_kind(Kind::Document).map(Collection::languages).unwrap_or_default();
        let mut terms = Query::new(text, languages.iter().copied());
        let is_in_code = |word: &str| {
            let counts = of_kind(Kind::Code).map(|code| reader.word_counts(&code.part, Query::new(word, []).words()));
            counts.and_then(Result::ok).is_some_and(|counts| counts.iter().any(|&chunks| chunks > 0))
        };
        // A model's vocabulary is a list of common words, which are no slips even where the project lacks them.
        let is_ordinary = |word: &str| embedder.is_some_and(|model| model.count_tokens(word) == 1) || is_in_code(word);
        let guesses = match of_kind(Kind::Document).filter(|_| mode != Mode::Vector) {
            Some(documents) => guess_words(&mut terms, text, &Words(reader, &documents.part), is_ordinary)?,
            None => Vec::new(),
        };
        let language = if languages.len() > 1 { Language::guess(text, &languages) } else { None };
        Ok(Self { text, terms, phrases: Phrases::of(text), intent: Intent::of(text), language, guesses })
    }

    /// The text for a model to read: each unknown word is replaced by the likeliest guess.
    pub fn as_meant(&self) -> String {
        let mut meant = String::new();
        for piece in self.text.split_inclusive(|c: char| !c.is_alphanumeric()) {
            let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
            let guess = self.guesses.iter().find(|guess| guess.typed == word.to_lowercase());
            meant.extend([guess.map_or(word, |guess| &guess.meant[0]), &piece[word.len()..]]);
        }
        meant
    }

    /// Tells the caller of each guess.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.guesses.iter().map(|Guess { typed, meant }| {
            format!("no document has \"{typed}\", so \"{}\" was searched for", meant.join("\" or \""))
        })
    }

    /// Each word's share of the query, by its rarity in all of `parts`, and the share of the words that none has.
    pub fn shares(&self, parts: &[Collection], reader: &dyn Reader) -> Result<(Vec<f32>, f32)> {
        let words = self.terms.words();
        let mut counts = vec![0; words.len()];
        for part in parts {
            counts.iter_mut().zip(reader.word_counts(&part.part, words)?).for_each(|(sum, count)| *sum += count);
        }
        let chunks = parts.iter().map(|part| part.chunk_count).sum();
        let values =
            words.iter().zip(&counts).map(|(word, &count)| word.weight * Bm25Params::PASSAGES.rarity(chunks, count));
        let shares = shares_of(&values.collect::<Vec<_>>());
        let unknown: f32 = shares.iter().zip(&counts).filter(|(_, count)| **count == 0).map(|(share, _)| share).sum();
        Ok((shares, unknown * chunks as f32 / (chunks + CHUNKS_WITH_MOST_WORDS) as f32))
    }
}

pub(super) fn shares_of(values: &[f32]) -> Vec<f32> {
    let total = values.iter().sum::<f32>().max(f32::MIN_POSITIVE);
    values.iter().map(|value| value / total).collect()
}
