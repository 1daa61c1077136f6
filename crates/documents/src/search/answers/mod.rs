//! Puts documents and code on one scale, by what the question asks for and by a closer look at the best candidates.
//!
//! The scale is that of log odds: see [`odds`].

mod signals;
mod source;

use std::sync::{Arc, LazyLock};

use docent_encoder::{DEFAULT_EMBEDDING_MODEL, Embedder, Reranker, default_reranker};
use docent_extract::{Kind, path_words, push_plain_words};
use docent_rank::{Language, Mode, VectorQuery};
use docent_store::Collection;

use self::signals::Candidates;
use super::evidence::{Judged, embed_the_pending};
use super::question::Question;
use super::weights::{Signals, Weights, bounded, record};
use crate::error::Result;
use crate::index::Index;

/// Its columns are for a candidate without a vector, with one that its evidence lacks, and with one that it includes.
static WEIGHTS: LazyLock<Weights<3>> = LazyLock::new(|| Weights::parse(include_str!("weights.tsv")));

/// The evidence of a passage that is as likely to be the answer as that there is none.
const EVEN: f32 = 0.5;
/// This much more evidence multiplies the odds by e.
const STEP: f32 = 0.075;
/// Of each kind, at least this many are weighed.
const WEIGHED: usize = 24;
/// The models read at most this many chunks for one question, which is about 2,000 tokens.
const MOST_READ: usize = 12;
/// Of these, the cross-encoder reads so many, and this much of each.
const RERANKED: usize = 6;
const RERANKED_BYTES: usize = 800;
const MAX_QUESTION_BYTES: usize = 400;
/// Its logits lie within this distance of 0.
const LOGIT_RANGE: f32 = 11.0;
/// Words alone often choose the wrong kind, so this many of each get the vector that they lack.
const EMBEDDED_OF_EACH_KIND: usize = 4;
/// A chunk with every word of the query has at least this evidence: too little to be trusted, enough to be cited.
const EVIDENCE_OF_ALL_WORDS: f32 = 0.33;

/// How much likelier a passage with this evidence is to answer the question than that no passage does.
pub fn odds(evidence: f64) -> f64 {
    ((evidence - f64::from(EVEN)) / f64::from(STEP)).exp()
}

/// The evidence that one of several passages is the answer.
pub(super) fn combined(evidence: impl IntoIterator<Item = f64>) -> f64 {
    let odds: f64 = evidence.into_iter().map(odds).sum();
    (f64::from(EVEN) + f64::from(STEP) * odds.ln()).min(1.0)
}

pub(super) struct Answers<'a> {
    pub question: &'a Question<'a>,
    /// Each word's share of the question, and the share of the words that the project lacks.
    pub shares: (Vec<f32>, f32),
    /// How far vectors count, from 0 to 1.
    pub trust: f32,
    /// The cosine that shows nothing.
    pub unrelated_cosine: f32,
    /// The model and the question's vector, if candidates that wait for their vectors may get them now.
    pub embedder: Option<(&'a Embedder, &'a VectorQuery)>,
    pub reranker: Option<&'a Reranker>,
}

impl Index {
    /// The cross-encoder, if it is to be had and knows the language. An answer can do without it.
    pub(super) fn second_reader(&self, question: &Question<'_>, documents: &Collection) -> Option<Arc<Reranker>> {
        // The weights are for its logits, so another model is not taken.
        let name = default_reranker(DEFAULT_EMBEDDING_MODEL);
        let is_english = match Language::guess(question.text, &documents.languages()) {
            Some(Language::ENGLISH) if documents.languages().contains(&Language::ENGLISH) => true,
            asked => asked.is_none_or(|asked| asked == Language::ENGLISH) && documents.foreign_share() < 0.5,
        };
        (is_english && self.engine.uses_vectors(Mode::Auto, name, None)).then(|| self.engine.reranker(name).ok())?
    }
}

impl Answers<'_> {
    /// Keeps at least the `count` best of each kind, and gives them new evidence.
    pub fn weigh(&self, judged: &mut Vec<Judged>, count: usize) -> Result<()> {
        self.keep_the_best(judged, count.max(WEIGHED));
        let candidates = Candidates::new(self.question, &self.shares, judged);
        let held = candidates.held.clone();
        let mut signals: Vec<Signals> = (0..judged.len()).map(|row| candidates.signals(row)).collect();

        let embedded = self.embed_the_promising(judged, &signals)?;
        let likenesses = self.likenesses(judged);
        for ((row, signals), likeness) in judged.iter().zip(&mut signals).zip(&likenesses) {
            let (likeness, is_code) = (likeness.unwrap_or(0.0), row.located.document.kind == Kind::Code);
            signals
                .extend([("vector", likeness * f32::from(!is_code)), ("code_vector", likeness * f32::from(is_code))]);
        }
        let weigh = |row: usize, signals: &Signals| {
            let trust = if likenesses[row].is_some() { self.trust } else { 0.0 };
            WEIGHTS.blend(signals, 1 + usize::from(judged[row].includes_vector), trust)
        };
        let order = best_first(signals.iter().enumerate().map(|(row, signals)| weigh(row, signals)));
        let reranked = if embedded + RERANKED <= MOST_READ { &order[..RERANKED.min(order.len())] } else { &[] };
        let readings = self.readings(judged, reranked)?;
        for (signals, reading) in signals.iter_mut().zip(readings) {
            signals.extend([("was_reranked", f32::from(reading.is_some())), ("reranker", reading.unwrap_or(0.0))]);
        }
        record("answers", self.question.text, judged.iter().map(|row| &row.located).zip(&signals));

        let log_odds: Vec<f32> = signals.iter().enumerate().map(|(row, signals)| weigh(row, signals)).collect();
        for ((row, log_odds), held) in judged.iter_mut().zip(log_odds).zip(held) {
            let weighed = bounded(EVEN + STEP * log_odds);
            // A tenth of what was weighed keeps the order among those that are lifted.
            row.evidence = weighed.max(EVIDENCE_OF_ALL_WORDS * held * held + weighed / 10.0);
        }
        Ok(())
    }

    /// Leaves them best first.
    fn keep_the_best(&self, judged: &mut Vec<Judged>, of_each_kind: usize) {
        judged.sort_by(|a, b| b.evidence.total_cmp(&a.evidence).then_with(|| a.place().cmp(&b.place())));
        let (mut seen, phrases) = ([0; 2], &self.question.phrases);
        judged.retain(|Judged { located, .. }| {
            let seen = &mut seen[usize::from(located.document.kind == Kind::Code)];
            *seen += 1;
            *seen <= of_each_kind || !phrases.is_empty() && phrases.are_in(&located.chunk.text)
        });
    }

    /// Returns how many vectors were computed.
    fn embed_the_promising(&self, judged: &mut [Judged], signals: &[Signals]) -> Result<usize> {
        let Some((embedder, vector)) = self.embedder else { return Ok(0) };
        let order = best_first(signals.iter().map(|signals| WEIGHTS.weigh(signals, 0)));
        let mut chosen: Vec<usize> = Vec::new();
        for kind in [Kind::Document, Kind::Code] {
            let of_kind = order.iter().filter(|&&row| judged[row].located.document.kind == kind);
            chosen.extend(of_kind.take(EMBEDDED_OF_EACH_KIND));
        }
        let others: Vec<usize> = order.into_iter().filter(|row| !chosen.contains(row)).collect();
        chosen.extend(others.into_iter().take(MOST_READ - chosen.len()));
        let rows = judged.iter_mut().enumerate().filter(|(row, _)| chosen.contains(row)).map(|(_, row)| row);
        embed_the_pending(rows, embedder, vector)
    }

    /// Each cosine, where unrelated texts have 0. A candidate without one is taken to be as far off as any of its kind.
    fn likenesses(&self, judged: &[Judged]) -> Vec<Option<f32>> {
        let least = [Kind::Document, Kind::Code].map(|kind| {
            let of_kind = judged.iter().filter(|row| row.located.document.kind == kind);
            of_kind.filter_map(|row| row.cosine).reduce(f32::min)
        });
        let cosines =
            judged.iter().map(|row| row.cosine.or(least[usize::from(row.located.document.kind == Kind::Code)]));
        cosines.map(|cosine| Some((cosine? - self.unrelated_cosine) / (1.0 - self.unrelated_cosine))).collect()
    }

    /// What the cross-encoder makes of the `chosen`, from -1 to 1. The others are taken to be no better than any of those.
    fn readings(&self, judged: &[Judged], chosen: &[usize]) -> Result<Vec<Option<f32>>> {
        let Some(reranker) = self.reranker.filter(|_| !chosen.is_empty()) else { return Ok(vec![None; judged.len()]) };
        let question = self.question.as_meant();
        let texts: Vec<String> = chosen.iter().map(|&row| text_to_read(&judged[row])).collect();
        let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
        let logits = reranker.score(&question[..question.floor_char_boundary(MAX_QUESTION_BYTES)], &texts)?;
        let scaled: Vec<f32> = logits.iter().map(|logit| (logit / LOGIT_RANGE).clamp(-1.0, 1.0)).collect();
        let mut readings = vec![scaled.iter().copied().reduce(f32::min); judged.len()];
        chosen.iter().zip(scaled).for_each(|(&row, reading)| readings[row] = Some(reading));
        Ok(readings)
    }
}

fn best_first(scores: impl Iterator<Item = f32>) -> Vec<usize> {
    let mut scores: Vec<(usize, f32)> = scores.enumerate().collect();
    scores.sort_by(|a, b| b.1.total_cmp(&a.1));
    scores.into_iter().map(|(row, _)| row).collect()
}

/// The names that a chunk stands under, and its words.
fn text_to_read(Judged { located, .. }: &Judged) -> String {
    let (mut text, chunk) = (path_words(&located.document.source), &located.chunk);
    for above in [&chunk.section, &chunk.context].into_iter().flatten() {
        text.extend([" > ", above]);
    }
    if located.document.kind == Kind::Code {
        push_plain_words(&mut text, &chunk.text, RERANKED_BYTES);
    } else {
        let words = chunk.text.split_whitespace().filter(|word| word.contains(char::is_alphanumeric));
        text.extend(words.flat_map(|word| [" ", word]));
    }
    text.truncate(text.floor_char_boundary(RERANKED_BYTES));
    text
}
