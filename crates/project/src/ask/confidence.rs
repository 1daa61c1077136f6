//! How sure `ask` is. `scripts/fit_passages.py` shows what other thresholds would give.

use docent_documents::Hit;
use serde::Serialize;

const MEDIUM: f64 = 0.42;
/// Words alone give right and wrong passages less.
const MEDIUM_BY_WORDS: f64 = 0.37;
const HIGH: f64 = 0.55;
/// Where a passage from elsewhere comes closer than this, the first one is right hardly more often than not.
const CLEAR_LEAD: f64 = 0.06;

/// How likely the first citation is to hold the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    /// Very likely.
    High,
    /// Read it and see.
    Medium,
    /// The documents probably do not say.
    Low,
}

impl Confidence {
    /// `hits` are best first, without copies.
    pub(super) fn of(hits: &[&Hit]) -> Self {
        let Some((first, others)) = hits.split_first() else { return Self::Low };
        let is_close = |other: &&Hit| first.evidence - other.evidence < CLEAR_LEAD;
        match first.evidence {
            HIGH.. if !others.iter().any(is_close) => Self::High,
            MEDIUM.. => Self::Medium,
            MEDIUM_BY_WORDS.. if first.distance.is_none() => Self::Medium,
            _ => Self::Low,
        }
    }
}
