//! How sure `ask` is. `scripts/fit_passages.py` shows what other thresholds would give.

use docent_documents::{Hit, odds};
use serde::Serialize;

/// From this evidence on, the first passage is about as likely to be the answer as that there is none.
const MEDIUM: f64 = 0.52;
/// The chance that it is the answer, and neither another passage nor none.
const HIGH: f64 = 0.68;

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

/// The odds of all the passages that could be the answer, and of there being none.
#[derive(Clone, Copy)]
pub(super) struct AllOdds(f64);

impl AllOdds {
    /// `hits` have no copies.
    pub fn of<'a>(hits: impl IntoIterator<Item = &'a Hit>) -> Self {
        Self(1.0 + hits.into_iter().map(|hit| odds(hit.evidence)).sum::<f64>())
    }

    /// How likely one of them is to be the answer.
    pub fn chance(self, hit: &Hit) -> f64 {
        odds(hit.evidence) / self.0
    }

    pub fn confidence(self, first: Option<&Hit>) -> Confidence {
        match first {
            Some(first) if self.chance(first) >= HIGH => Confidence::High,
            Some(first) if first.evidence >= MEDIUM => Confidence::Medium,
            _ => Confidence::Low,
        }
    }
}
