//! Joins hits that follow each other in a file, so that one citation holds the whole answer.

use std::ops::Range;

use docent_extract::Kind;

use super::answers::combined;
use super::hit::{Hit, rounded};
use crate::error::Result;
use crate::freshness::Effort;
use crate::index::Index;
use crate::passage::{About, Passage};

/// A neighbour joins a hit if it has this share of the hit's evidence.
const MIN_SHARE: f64 = 0.65;
/// Chance matches in a row make no answer.
const MIN_EVIDENCE: f64 = 0.25;
const MAX_BYTES: usize = 1600;
/// A definition that was cut is longer than one chunk may be.
const MAX_CODE_BYTES: usize = 2600;
/// So many of the best hits may come first with their neighbours.
const CONTENDERS: usize = 5;

impl Index {
    /// Lets each of the first `count` of `hits` take in its neighbours among the later ones, except where one
    /// `stands_alone`.
    pub fn join_neighbours(
        &self,
        hits: &mut Vec<Hit>,
        count: usize,
        stands_alone: impl Fn(&Passage) -> bool,
    ) -> Result<()> {
        let mut lookup = None;
        let mut at = 0;
        while at < hits.len().min(count) {
            let (positions, taken) = run_around(hits, at, at == 0, &stands_alone);
            if !taken.is_empty() {
                let lookup = match &mut lookup {
                    Some(lookup) => lookup,
                    None => lookup.insert(self.lookup(Effort::Quick)?),
                };
                let old = &hits[at].passage;
                if let Some(joined) = lookup.widened(&old.id, positions)?.filter(|joined| joined.stale == old.stale) {
                    let About { section, context, detached, ocr, .. } = joined.about;
                    hits[at].passage =
                        Passage { about: About { section, context, detached, ocr, ..old.about.clone() }, ..joined };
                    // It keeps its place, which the standing of records may have given it.
                    let ceiling = hits[..at].last().map_or(1.0, |before| before.evidence.max(hits[at].evidence));
                    let evidence = evidence_of_run(hits, at, &taken).min(ceiling);
                    hits[at].score = rounded(hits[at].score + evidence - hits[at].evidence).min(1.0);
                    hits[at].evidence = evidence;
                    hits.retain(|hit| !taken.contains(&hit.passage.id));
                }
            }
            at += 1;
        }
        Ok(())
    }
}

/// Three short sections in a row that all match are a likelier answer than one passage that matches a little better.
pub(super) fn put_best_run_first(hits: &mut [Hit]) {
    let together = |at: usize| evidence_of_run(hits, at, &run_around(hits, at, true, |_| false).1);
    let best = (0..hits.len().min(CONTENDERS)).rev().max_by(|&a, &b| together(a).total_cmp(&together(b)));
    if let Some(best) = best {
        hits[..=best].rotate_right(1);
    }
}

fn evidence_of_run(hits: &[Hit], at: usize, taken: &[String]) -> f64 {
    let others = hits.iter().filter(|hit| taken.contains(&hit.passage.id));
    combined(others.chain([&hits[at]]).map(|hit| hit.evidence))
}

/// The positions that the hit at `at` would have, and the ids of the hits that it would take in.
fn run_around(
    hits: &[Hit],
    at: usize,
    is_first: bool,
    stands_alone: impl Fn(&Passage) -> bool,
) -> (Range<usize>, Vec<String>) {
    let own = &hits[at].passage;
    let (mut positions, mut bytes, mut taken) = (own.position..own.position + 1, own.text.len(), Vec::new());
    let max_bytes = if own.about.kind == Kind::Code { MAX_CODE_BYTES } else { MAX_BYTES };
    let others = hits[at + 1..].iter().filter(|hit| may_join(&hits[at], hit, is_first)).map(|hit| &hit.passage);
    let others: Vec<&Passage> = others.filter(|other| !stands_alone(other) && !stands_alone(own)).collect();
    while let Some(next) = others.iter().find(|other| {
        (other.position == positions.end || other.position + 1 == positions.start)
            && bytes + other.text.len() <= max_bytes
    }) {
        positions = positions.start.min(next.position)..positions.end.max(next.position + 1);
        bytes += next.text.len();
        taken.push(next.id.clone());
    }
    (positions, taken)
}

/// Only the best passage of a document is worth the bytes of the next section.
fn may_join(
    Hit { passage: own, evidence, .. }: &Hit,
    Hit { passage, evidence: theirs, .. }: &Hit,
    is_first: bool,
) -> bool {
    passage.metadata.source == own.metadata.source
        && *theirs >= MIN_EVIDENCE.max(evidence * MIN_SHARE)
        && (is_first && own.about.kind == Kind::Document || passage.about.section == own.about.section)
        && (&passage.about.date, passage.about.status, &passage.release)
            == (&own.about.date, own.about.status, &own.release)
}
