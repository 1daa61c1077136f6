//! Which hits are worth citing, and how sure that makes us.

use std::collections::HashSet;

use docent_documents::Hit;
use docent_rank::for_each_term;
use serde::Serialize;

/// Below this evidence a hit is noise.
const NOISE: f64 = 0.2;
/// Without a vector to speak against it, a word that matches by chance scores more.
const KEYWORD_NOISE: f64 = 0.26;
const MEDIUM: f64 = 0.35;
const HIGH: f64 = 0.48;
/// Where another document comes closer than this, the first citation is right hardly more often than not.
const CLEAR_LEAD: f64 = 0.05;
/// A hit this much weaker than the best only dilutes the answer.
const MIN_SHARE_OF_BEST: f64 = 0.55;
/// Two passages that have this share of their word pairs in common say the same.
const DUPLICATE_OVERLAP: f32 = 0.8;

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

/// The hits that `ask` cites.
pub(crate) struct Selection<'a> {
    pub hits: Vec<&'a Hit>,
    /// The sources whose hits were good enough, but are no longer in their files.
    pub stale_sources: Vec<&'a str>,
    pub confidence: Confidence,
}

impl<'a> Selection<'a> {
    /// `ranked` is best first.
    pub fn new(ranked: &'a [Hit], limit: usize) -> Self {
        let (mut hits, mut stale_sources, mut wordings) = (Vec::<&Hit>::new(), Vec::new(), Vec::new());
        for hit in ranked {
            let noise = if hit.distance.is_some() { NOISE } else { KEYWORD_NOISE };
            let floor = hits.first().map_or(noise, |best| noise.max(best.evidence * MIN_SHARE_OF_BEST));
            let source = hit.passage.metadata.source.as_str();
            if hit.evidence < floor || hits.len() >= limit && rival(&hits).is_some() {
                continue;
            }
            if hit.passage.stale == Some(true) {
                stale_sources
                    .extend(Some(source).filter(|source| hits.len() < limit && !stale_sources.contains(source)));
                continue;
            }
            let wording = word_pairs(&hit.passage.text);
            if !wordings.iter().any(|other| overlap(&wording, other) >= DUPLICATE_OVERLAP) {
                wordings.push(wording);
                hits.push(hit);
            }
        }
        let evidence = hits.first().map_or(0.0, |best| best.evidence);
        let confidence = match evidence {
            HIGH.. if rival(&hits).is_none_or(|rival| evidence - rival.evidence >= CLEAR_LEAD) => Confidence::High,
            MEDIUM.. => Confidence::Medium,
            _ => Confidence::Low,
        };
        hits.truncate(limit);
        Self { hits, stale_sources, confidence }
    }
}

/// The best hit from another document than the first.
fn rival<'a>(hits: &[&'a Hit]) -> Option<&'a Hit> {
    hits.iter().copied().find(|hit| hit.passage.metadata.source != hits[0].passage.metadata.source)
}

fn word_pairs(text: &str) -> HashSet<(u64, u64)> {
    let (mut pairs, mut previous) = (HashSet::new(), 0);
    for_each_term(text, None, |term| {
        pairs.insert((std::mem::replace(&mut previous, term.hash()), previous));
    });
    pairs
}

fn overlap(a: &HashSet<(u64, u64)>, b: &HashSet<(u64, u64)>) -> f32 {
    let shared = a.intersection(b).count();
    shared as f32 / (a.len() + b.len() - shared).max(1) as f32
}
