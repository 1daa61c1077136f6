//! Which hits are worth citing, and how sure that makes us.

use docent_documents::Hit;
use docent_extract::Status;

use super::confidence::{AllOdds, Confidence};
use super::likeness::{Fingerprint, Likeness};

/// Below this evidence a hit is noise.
const NOISE: f64 = 0.22;
/// Without a vector to speak against it, a word that matches by chance scores more.
const KEYWORD_NOISE: f64 = 0.33;
/// A hit this much weaker than the best only dilutes the answer.
const MIN_SHARE_OF_BEST: f64 = 0.55;
/// One that comes this close to the best is cited with it, however weak both are: it may be the best one's successor.
const SAFE_SHARE_OF_BEST: f64 = 0.8;
/// So many hits bear on the confidence, however few are cited.
const WEIGHED: usize = 12;
/// Copies of a passage that differ in a fact show that there is doubt. More of them would show no more.
const MAX_VARIANTS: usize = 2;

/// The hits that `ask` cites.
pub(crate) struct Selection<'a> {
    pub hits: Vec<&'a Hit>,
    /// The sources whose hits were good enough, but are no longer in their files.
    pub stale_sources: Vec<&'a str>,
    pub confidence: Confidence,
    pub(super) odds: AllOdds,
    /// Pairs of citations that may disagree, the one that is cited first before the other.
    pub disputes: Vec<[String; 2]>,
}

impl<'a> Selection<'a> {
    /// `ranked` is best first.
    pub fn new(ranked: &'a [Hit], limit: usize) -> Self {
        let (mut hits, mut stale_sources, mut fingerprints) = (Vec::<&Hit>::new(), Vec::new(), Vec::new());
        let mut variants = Vec::new();
        for hit in ranked {
            let noise = if ranked[0].distance.is_some() { NOISE } else { KEYWORD_NOISE };
            let floor = hits.first().map_or(noise, |best| {
                noise.clamp(best.evidence * MIN_SHARE_OF_BEST, best.evidence * SAFE_SHARE_OF_BEST)
            });
            let source = hit.passage.metadata.source.as_str();
            if hit.evidence < floor || hits.len() >= limit.max(WEIGHED) && rival(&hits).is_some() {
                continue;
            }
            if hit.passage.stale == Some(true) {
                stale_sources
                    .extend(Some(source).filter(|source| hits.len() < limit && !stale_sources.contains(source)));
                continue;
            }
            let fingerprint = Fingerprint::of(&hit.passage);
            let like = |wanted| fingerprints.iter().position(|other| fingerprint.compare(other) == wanted);
            let variant_of = like(Likeness::Variant);
            if like(Likeness::Copy).is_none() && (variant_of.is_none() || variants.len() < MAX_VARIANTS) {
                variants.extend(variant_of.map(|at| [hits[at].passage.citation.clone(), hit.passage.citation.clone()]));
                fingerprints.push(fingerprint);
                hits.push(hit);
            }
        }
        let odds = AllOdds::of(hits.iter().copied());
        let confidence = odds.confidence(hits.first().copied());
        // One file does not get all the places.
        if let Some(other) = rival(&hits).filter(|_| limit > 2 && hits.len() > limit && rival(&hits[..limit]).is_none())
        {
            hits[limit - 1] = other;
        }
        hits.truncate(limit);
        Self { hits, stale_sources, confidence, odds, disputes: Vec::new() }.with_disputes(variants)
    }

    /// Adds those of `disputes` that are about its hits. No answer is sure that is disputed, or does not hold.
    pub fn with_disputes(mut self, disputes: Vec<[String; 2]>) -> Self {
        for dispute in disputes {
            if self.hits.iter().any(|hit| hit.passage.citation == dispute[0]) && !self.disputes.contains(&dispute) {
                self.disputes.push(dispute);
            }
        }
        let is_in_doubt = |first: &&Hit| {
            !Status::is_current(first.passage.about.status)
                || self.disputes.iter().any(|[one, _]| *one == first.passage.citation)
        };
        if self.confidence == Confidence::High && self.hits.first().is_some_and(is_in_doubt) {
            self.confidence = Confidence::Medium;
        }
        self
    }
}

/// The best hit from another document than the first.
fn rival<'a>(hits: &[&'a Hit]) -> Option<&'a Hit> {
    hits.iter().copied().find(|hit| hit.passage.metadata.source != hits[0].passage.metadata.source)
}
