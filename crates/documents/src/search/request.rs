//! What a search asks for, and its limits.

use crate::error::{Error, Result};
use crate::filters::Filters;

/// The most hits, and the most candidates for reranking.
pub const MAX_HITS: usize = 100;
/// The longest query.
pub const MAX_QUERY_BYTES: usize = 256 << 10;
const DEFAULT_HITS: usize = 5;
const DEFAULT_RERANK_CANDIDATES: usize = 20;

/// A search.
#[derive(Clone, Debug)]
pub struct SearchRequest {
    /// Any text.
    pub query: String,
    /// How many hits to return.
    pub top_k: usize,
    /// Which documents to search.
    pub filters: Filters,
    /// The lowest `score` to accept, before reranking.
    pub min_score: Option<f64>,
    /// Whether a cross-encoder orders the hits.
    pub rerank: bool,
    /// How many candidates it chooses from.
    pub rerank_candidates: Option<usize>,
}

impl SearchRequest {
    /// A search for `query` with the defaults.
    pub fn new(query: impl Into<String>) -> Self {
        let (query, filters) = (query.into(), Filters::default());
        Self { query, top_k: DEFAULT_HITS, filters, min_score: None, rerank: false, rerank_candidates: None }
    }

    /// Refuses numbers out of range and a query past the limit.
    pub fn check(&self) -> Result<()> {
        let (top_k, candidates) = (self.top_k, self.rerank_candidates.unwrap_or(self.top_k));
        let fault = if self.query.len() > MAX_QUERY_BYTES {
            format!("the query has {} bytes, and the limit is {MAX_QUERY_BYTES}", self.query.len())
        } else if !(1..=MAX_HITS).contains(&top_k) {
            format!("the number of hits must be from 1 to {MAX_HITS}, not {top_k}")
        } else if !(top_k..=MAX_HITS).contains(&candidates) {
            format!("rerank candidates must be from the number of hits ({top_k}) to {MAX_HITS}, not {candidates}")
        } else if self.min_score.is_some_and(|floor| !(0.0..=1.0).contains(&floor)) {
            "the minimum score must be from 0 to 1".to_owned()
        } else {
            return self.filters.check();
        };
        Err(Error::BadRequest(fault))
    }

    /// How many hits are looked at before the cut to `top_k`.
    pub fn depth(&self) -> usize {
        if self.rerank {
            self.rerank_candidates.unwrap_or(DEFAULT_RERANK_CANDIDATES).max(self.top_k)
        } else {
            self.top_k
        }
    }
}
