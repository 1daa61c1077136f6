//! What made a set of vectors. A model's name is not enough: its files or its server can change under it.

use serde::{Deserialize, Serialize};

use crate::names::has_word;

/// Its vector tells models apart where their files cannot be seen.
pub(crate) const PROBE: &str = "width";
const PROBE_NUMBERS: usize = 96;
/// Between two runs of one model, which may round its weights differently.
const MIN_PROBE_COSINE: f32 = 0.9;
/// A word of a model's name, and the prompts that its authors require for queries and for passages.
const KNOWN_PROMPTS: [(&str, &str, &str); 2] =
    [("e5", "query: ", "passage: "), ("nomic", "search_query: ", "search_document: ")];

/// Kept with a collection, so the serialised form is part of the stored formats.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Provenance {
    /// The hash of a model on this machine. An endpoint does not show its weights.
    pub weights: Option<String>,
    /// The start of the vector of a fixed word.
    pub probe: Vec<i8>,
    pub prompts: Prompts,
}

/// What is put before each text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Prompts {
    pub query: String,
    pub passage: String,
}

impl Prompts {
    /// For an endpoint, whose protocol does not tell them.
    pub fn for_model(name: &str) -> Self {
        let known = KNOWN_PROMPTS.into_iter().find(|(word, ..)| has_word(name, word));
        known.map(|(_, query, passage)| Self { query: query.into(), passage: passage.into() }).unwrap_or_default()
    }

    /// Those behind vectors that have no provenance, as in format 1.
    pub fn unrecorded(name: &str) -> Self {
        if has_word(name, "e5") { Self::for_model(name) } else { Self::default() }
    }
}

pub(crate) fn probe_of(vector: &[f32]) -> Vec<i8> {
    let start = &vector[..vector.len().min(PROBE_NUMBERS)];
    let largest = start.iter().fold(f32::MIN_POSITIVE, |largest, value| value.abs().max(largest));
    start.iter().map(|value| (value / largest * 127.0).round() as i8).collect()
}

pub(crate) fn probes_agree(a: &[i8], b: &[i8]) -> bool {
    let dot = |a: &[i8], b: &[i8]| a.iter().zip(b).map(|(&a, &b)| f32::from(a) * f32::from(b)).sum::<f32>();
    a.len() == b.len() && dot(a, b) >= MIN_PROBE_COSINE * (dot(a, a) * dot(b, b)).sqrt()
}
