//! One result of a search.

use serde::Serialize;

use crate::passage::Passage;

/// A passage and its standing.
#[derive(Clone, Debug, Serialize)]
pub struct Hit {
    /// The passage.
    #[serde(flatten)]
    pub passage: Passage,
    /// From 1.
    pub rank: usize,
    /// Absolute evidence, from 0 to 1.
    pub score: f64,
    /// `2 - 2cos`, where there is a vector.
    pub distance: Option<f64>,
    /// The cross-encoder's logit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rerank_score: Option<f64>,
    /// The rank before reranking.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vector_rank: Option<usize>,
    /// The same as `score`, except in `vector` mode, where that has docctl's scale.
    #[serde(skip)]
    pub evidence: f64,
}

impl Hit {
    /// A passage that is cited for another reason than its words.
    pub fn unranked(passage: Passage, rank: usize, evidence: f64) -> Self {
        Self { passage, rank, score: evidence, distance: None, rerank_score: None, vector_rank: None, evidence }
    }
}

/// Six decimals, which is all that 32-bit arithmetic has to give.
pub(super) fn rounded(value: f64) -> f64 {
    (value * 1e6).round() / 1e6
}
