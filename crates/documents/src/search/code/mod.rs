//! Ranks source code. BM25 gives the candidates; each is then read, with its names and its file, and its
//! [`signals`] are weighed by a fitted table. docs/code.md explains them.

mod signals;
mod weights;

use std::collections::HashMap;

use docent_extract::Role;
use docent_rank::{CodeQuery, Mode, VectorQuery};
use docent_store::{Candidate, Candidates, Filter, Part, Probe, Reader};

pub(super) use self::signals::is_comment;
use self::signals::{CodeCandidate, CodeIntent};
use super::evidence::Judged;
use crate::error::Result;

/// Tests repeat the words of what they test, so far more candidates are taken than are read.
const CANDIDATES: usize = 300;
const CLOSELY_READ: usize = 160;
const BY_VECTOR: usize = 40;
/// What is left of the BM25 of code that the question is not about, in choosing what to read.
const ASIDE_WORTH: f32 = 0.6;
/// Vectors count once this share of the candidates has one.
const MIN_SHARE_WITH_VECTOR: f32 = 0.9;
/// Each further passage of a file loses this much, so that five citations are seldom of one file.
const REPEAT_COST: f32 = 0.4;
/// Vendored and generated code stays below this many passages of the project's own.
const OWN_BEFORE_FOREIGN: usize = 5;

pub(super) struct CodeSearch<'a> {
    pub text: &'a str,
    pub vector: Option<&'a VectorQuery>,
    pub filter: &'a Filter,
    pub mode: Mode,
    /// The cosine that shows nothing.
    pub unrelated_cosine: f32,
}

impl CodeSearch<'_> {
    /// The best chunks of `part`, in no order.
    pub fn judge(&self, reader: &dyn Reader, part: &Part) -> Result<Vec<Judged>> {
        let (query, intent) = (CodeQuery::new(self.text), CodeIntent::of(self.text));
        let probe = Probe { keywords: &query.terms, vector: self.vector, filter: self.filter, depth: CANDIDATES };
        let candidates = reader.candidates(part, &probe)?;
        let with_vector = candidates.rows.iter().filter(|row| row.cosine.is_some() && row.bm25 > 0.0).count();
        let with_words = candidates.rows.iter().filter(|row| row.bm25 > 0.0).count();
        let has_vectors = self.vector.is_some() && with_vector as f32 >= MIN_SHARE_WITH_VECTOR * with_words as f32;
        let rows = worth_reading(&candidates, intent, has_vectors || self.mode == Mode::Vector)?;

        let cosine_floor = has_vectors.then_some(self.unrelated_cosine);
        let signals = signals::of(&rows, &query, &candidates.word_values, intent, cosine_floor);
        weights::record(self.text, &rows, &signals);
        let mut scores: Vec<f32> = signals.iter().map(|signals| weights::weigh(signals, has_vectors)).collect();
        spread_over_files(&rows, &mut scores);
        put_own_code_first(&rows, &mut scores);
        let judged = rows.into_iter().zip(scores).map(|(row, score)| Judged {
            is_aside: row.role >= Role::Test && !intent.is_about(row.role),
            located: row.located,
            cosine: row.cosine,
            includes_vector: has_vectors,
            evidence: weights::evidence(score),
        });
        Ok(judged.collect())
    }
}

/// In the order of their places, so that the order of ingest decides nothing.
fn worth_reading(candidates: &Candidates<'_>, intent: CodeIntent, by_vector: bool) -> Result<Vec<CodeCandidate>> {
    let mut by_cosine: Vec<f32> = candidates.rows.iter().filter_map(|row| row.cosine).collect();
    by_cosine.sort_by(|a, b| b.total_cmp(a));
    let least_cosine = by_cosine.iter().take(BY_VECTOR).next_back().copied().filter(|_| by_vector);
    let is_alike = |cosine: Option<f32>| cosine.zip(least_cosine).is_some_and(|(cosine, least)| cosine >= least);

    let mut by_words = candidates.rows.clone();
    by_words.sort_by(|a, b| b.bm25.total_cmp(&a.bm25));
    let mut rows = Vec::new();
    for (place, Candidate { key, bm25, cosine }) in by_words.into_iter().enumerate() {
        if place < CANDIDATES && bm25 > 0.0 || is_alike(cosine) {
            let located = (candidates.locate)(key)?;
            rows.push(CodeCandidate {
                role: Role::of(&located.document.source, &located.chunk),
                located,
                bm25,
                cosine,
            });
        }
    }
    rows.sort_by(|a, b| a.place().cmp(&b.place()));
    let promise = |row: &CodeCandidate| match intent.is_about(row.role) {
        _ if is_alike(row.cosine) => f32::INFINITY,
        true => row.bm25,
        false => row.bm25 * ASIDE_WORTH,
    };
    rows.sort_by(|a, b| promise(b).total_cmp(&promise(a)));
    rows.truncate(CLOSELY_READ + if by_vector { BY_VECTOR } else { 0 });
    rows.sort_by(|a, b| a.place().cmp(&b.place()));
    Ok(rows)
}

fn best_first(scores: &[f32]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..scores.len()).collect();
    order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    order
}

fn spread_over_files(rows: &[CodeCandidate], scores: &mut [f32]) {
    let mut costs: HashMap<&str, f32> = HashMap::new();
    for index in best_first(scores) {
        let cost = costs.entry(&rows[index].located.document.source).or_default();
        scores[index] -= *cost;
        *cost += REPEAT_COST;
    }
}

fn put_own_code_first(rows: &[CodeCandidate], scores: &mut [f32]) {
    let (foreign, own): (Vec<usize>, Vec<usize>) =
        best_first(scores).into_iter().partition(|&index| rows[index].role == Role::Foreign);
    let own = own.into_iter().filter(|&index| rows[index].bm25 > 0.0);
    if let (Some(&best_foreign), Some(last_own)) = (foreign.first(), own.take(OWN_BEFORE_FOREIGN).last()) {
        let excess = (scores[best_foreign] - scores[last_own] + REPEAT_COST).max(0.0);
        foreign.into_iter().for_each(|index| scores[index] -= excess);
    }
}
