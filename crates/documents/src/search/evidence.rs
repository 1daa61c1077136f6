//! Weighs keywords and vectors into one absolute measure of how well a chunk answers a query.

use docent_rank::{Mode, Query};

use crate::error::Result;
use crate::records::{Collection, Located};
use crate::store::Candidate;

/// A chunk that was looked at closely.
pub(super) struct Judged {
    pub located: Located,
    pub cosine: Option<f32>,
    pub evidence: f32,
}

pub(super) struct Judge {
    mode: Mode,
    total_value: f32,
    vector_weight: f32,
}

impl Judge {
    pub fn new(
        _query: &Query,
        word_values: &[f32],
        mode: Mode,
        collection: &Collection,
        is_multilingual: bool,
    ) -> Self {
        let understood = if is_multilingual { 1.0 } else { 1.0 - 0.8 * collection.foreign_share() };
        Self {
            mode,
            total_value: word_values.iter().sum::<f32>().max(f32::MIN_POSITIVE),
            vector_weight: 0.5 * understood,
        }
    }

    /// At least the `count` best of `candidates`, in no order.
    pub fn best(
        &self,
        mut candidates: Vec<Candidate>,
        count: usize,
        locate: impl Fn(u64) -> Result<Located>,
    ) -> Result<Vec<Judged>> {
        let order =
            |row: &Candidate| row.cosine.filter(|_| self.mode == Mode::Vector).unwrap_or_else(|| self.evidence(row));
        candidates.sort_by(|a, b| order(b).total_cmp(&order(a)));
        let judge = |row: &Candidate| {
            Ok(Judged { located: locate(row.key)?, cosine: row.cosine, evidence: self.evidence(row) })
        };
        candidates.iter().take(count).map(judge).collect()
    }

    fn evidence(&self, row: &Candidate) -> f32 {
        let words = 1.0 - (-row.bm25 / self.total_value).exp();
        row.cosine.map_or(words, |cosine| self.vector_weight * cosine.max(0.0) + (1.0 - self.vector_weight) * words)
    }
}
