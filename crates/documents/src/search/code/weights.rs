//! What each signal counts. `scripts/fit_code.py` writes the table.

use std::io::Write;
use std::sync::LazyLock;

use serde_json::json;

use super::signals::CodeCandidate;
use crate::search::weights::{Signals, Weights};

/// A signal, its weight without vectors and its weight with them, in the order of the signals.
static WEIGHTS: LazyLock<Weights<2>> = LazyLock::new(|| Weights::parse(include_str!("weights.tsv")));
/// The score that is evidence of one half, and how slowly evidence grows around it.
const MIDDLE: f32 = 9.0;
const SPREAD: f32 = 8.0;
/// Names a file to which each search adds its candidates' signals, for fitting.
const RECORD_VARIABLE: &str = "DOCENT_CODE_SIGNALS";

pub(super) fn weigh(signals: &Signals, has_vectors: bool) -> f32 {
    debug_assert_eq!(signals.len(), WEIGHTS.rows());
    WEIGHTS.weigh(signals, usize::from(has_vectors))
}

/// From 0 to 1, on about the scale that documents have.
pub(super) fn evidence(score: f32) -> f32 {
    1.0 / (1.0 + ((MIDDLE - score) / SPREAD).exp())
}

pub(super) fn record(query: &str, rows: &[CodeCandidate], signals: &[Signals]) {
    let Some(path) = std::env::var_os(RECORD_VARIABLE) else { return };
    let line = json!({
        "query": query,
        "signals": Vec::from_iter(signals.iter().take(1).flatten().map(|(name, _)| name)),
        "places": Vec::from_iter(rows.iter().map(|row| (row.place().0, row.located.chunk.lines))),
        "values": Vec::from_iter(signals.iter().map(|row| Vec::from_iter(row.iter().map(|(_, value)| value)))),
    });
    if let Ok(mut file) = std::fs::File::options().create(true).append(true).open(path) {
        let _ = file.write_all(format!("{line}\n").as_bytes());
    }
}
