//! Weighs keywords and vectors into one absolute measure of how well a chunk answers a query.
//!
//! Nothing is scaled to the query's best hit, so a score means the same for every query, and `ask` can tell that
//! there is no answer.

use docent_rank::{Mode, Query};

use super::wording::Wording;
use docent_store::{Candidate, Result};
use docent_store::{Collection, Located};

const VECTOR_WEIGHT: f32 = 0.42;
/// What is left of that weight for text in a language that the model does not know: names and loan words.
const FOREIGN_WORTH: f32 = 0.2;
/// The parts of the keywords' evidence.
const BM25_WEIGHT: f32 = 0.7;
const SENTENCE_WEIGHT: f32 = 0.15;
const SURROUNDINGS_WEIGHT: f32 = 0.15;
/// So many chunks have their wording read, however many hits were asked for, so that a longer list starts the same.
const CLOSELY_READ: usize = 16;
/// Chunks that tie with the last of those are read too, up to this many.
const MAX_CLOSELY_READ: usize = 100;

/// A chunk that may become a hit.
pub(super) struct Judged {
    pub located: Located,
    pub cosine: Option<f32>,
    pub evidence: f32,
}

/// What is known of the embedding model.
#[derive(Clone, Copy, Default)]
pub(super) struct ModelTraits {
    pub is_multilingual: bool,
    /// The cosine that shows nothing.
    pub unrelated_cosine: f32,
}

pub(super) struct Judge<'a> {
    query: &'a Query,
    mode: Mode,
    /// Each query word's share of what the query is worth.
    shares: Vec<f32>,
    total_value: f32,
    vector_weight: f32,
    unrelated_cosine: f32,
}

impl<'a> Judge<'a> {
    pub fn new(query: &'a Query, word_values: &[f32], mode: Mode, collection: &Collection, model: ModelTraits) -> Self {
        let total_value = word_values.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        let shares: Vec<f32> = word_values.iter().map(|value| value / total_value).collect();
        let foreign = if model.is_multilingual { 0.0 } else { collection.foreign_share() };
        // A model hardly tells `.env` from `env`, or one error code from the next.
        let literal: f32 = query.words().iter().zip(&shares).filter(|(word, _)| word.is_literal).map(|(_, s)| s).sum();
        let vector_weight = VECTOR_WEIGHT * (1.0 - (1.0 - FOREIGN_WORTH) * foreign) * (1.0 - literal);
        Self { query, mode, shares, total_value, vector_weight, unrelated_cosine: model.unrelated_cosine }
    }

    /// At least the `count` best of `candidates`, in no order.
    pub fn best(
        &self,
        mut candidates: Vec<Candidate>,
        count: usize,
        locate: impl Fn(u64) -> Result<Located>,
    ) -> Result<Vec<Judged>> {
        let promise = |row: &Candidate| {
            row.cosine.filter(|_| self.mode == Mode::Vector).unwrap_or_else(|| self.evidence(row, 0.0, 0.0))
        };
        candidates.sort_by(|a, b| promise(b).total_cmp(&promise(a)));
        // Ties go together, so that the order of ingest decides nothing.
        let with_ties = |count: usize| match candidates.get(count.saturating_sub(1)) {
            Some(last) => candidates.partition_point(|row| promise(row) >= promise(last)),
            None => candidates.len(),
        };
        let close = with_ties(CLOSELY_READ).min(MAX_CLOSELY_READ);
        let taken = &candidates[..with_ties(count).max(close)];
        let located = taken.iter().map(|row| locate(row.key)).collect::<Result<Vec<_>>>()?;

        let wordings: Vec<_> = located[..close].iter().map(|row| Wording::of(row, self.query, &self.shares)).collect();
        let evidence = |(index, row): (usize, &Candidate)| match wordings.get(index) {
            Some(wording) => self.evidence(row, wording.best_sentence, wording.surroundings(&wordings, &self.shares)),
            None => self.evidence(row, 0.0, 0.0),
        };
        let evidence: Vec<f32> = taken.iter().enumerate().map(evidence).collect();
        let rows = located.into_iter().zip(taken).zip(evidence);
        Ok(rows.map(|((located, row), evidence)| Judged { located, cosine: row.cosine, evidence }).collect())
    }

    fn evidence(&self, row: &Candidate, sentence: f32, surroundings: f32) -> f32 {
        let bm25 = 1.0 - (-row.bm25 / self.total_value).exp();
        let words = BM25_WEIGHT * bm25 + SENTENCE_WEIGHT * sentence + SURROUNDINGS_WEIGHT * surroundings;
        row.cosine.map_or(words, |cosine| {
            let likeness = (cosine - self.unrelated_cosine) / (1.0 - self.unrelated_cosine);
            self.vector_weight * likeness.max(0.0) + (1.0 - self.vector_weight) * words
        })
    }
}
