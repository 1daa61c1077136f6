//! How surely a prompt calls for a skill, on a scale that does not depend on the prompt.

use docent_rank::{Bm25, Query};

pub(super) const THRESHOLD: f32 = 0.5;

pub(super) struct Evidence<'a> {
    summary: &'a Bm25<'a>,
    whole: &'a Bm25<'a>,
}

impl<'a> Evidence<'a> {
    pub fn new(_query: &'a Query, summary: &'a Bm25<'a>, whole: &'a Bm25<'a>) -> Self {
        Self { summary, whole }
    }

    pub fn of(&self, key: u64, cosine: Option<f32>) -> f32 {
        let words = (self.summary.of(key) + self.whole.of(key)) / (self.whole.rows() as f32 + 1.0).ln();
        let margin = cosine.map_or(words - 4.0, |cosine| 10.0 * (cosine + 0.03 * words.min(10.0) - 0.4));
        1.0 / (1.0 + (-margin).exp())
    }
}
