//! Weighs keywords and vectors into one absolute measure of how well a chunk of a document answers a query.
//!
//! Nothing is scaled to the query's best hit, so scores of different queries can be compared, and `ask` can tell that
//! there is no answer. docs/ranking.md explains the signals.

use std::sync::LazyLock;

use docent_encoder::Embedder;
use docent_rank::{Finder, Language, Mode, Quantized, QueryWord, VectorQuery};
use docent_store::{Candidate, Candidates, Collection, Located};

use super::pages::Pages;
use super::question::{Question, shares_of};
use super::weights::{Signals, Weights, bounded, record};
use super::wording::Wording;
use crate::error::Result;

static WEIGHTS: LazyLock<Weights<2>> = LazyLock::new(|| Weights::parse(include_str!("evidence.tsv")));

/// What is left of the trust in a vector for text in a language that the model does not know: names and loan words.
const FOREIGN_WORTH: f32 = 0.15;
/// A model for many languages knows each less well than the English one, with which the weights were fitted.
const MULTILINGUAL_WORTH: f32 = 0.8;
/// So many chunks have their wording read, however many hits were asked for, so that a longer list starts the same.
const CLOSELY_READ: usize = 24;
/// Chunks that tie with the last of those are read too, up to this many.
const MAX_CLOSELY_READ: usize = 100;
/// A chunk with fewer words is little more than a heading, which matches well and says nothing.
const STUB_WORDS: f32 = 30.0;

/// A chunk that may become a hit.
pub(super) struct Judged {
    pub located: Located,
    pub cosine: Option<f32>,
    pub evidence: f32,
    /// Whether the cosine is part of the evidence.
    pub includes_vector: bool,
    /// Whether it is a test, or vendored code, that was not asked for.
    pub is_aside: bool,
}

impl Judged {
    fn document(located: Located, cosine: Option<f32>, evidence: f32) -> Self {
        Self { located, cosine, evidence, includes_vector: cosine.is_some(), is_aside: false }
    }

    pub fn place(&self) -> (&str, usize) {
        (&self.located.document.source, self.located.position)
    }
}

/// Gives a cosine to those of `rows` that keywords found ahead of their vectors, and returns how many they were.
pub(super) fn embed_the_pending<'a>(
    rows: impl IntoIterator<Item = &'a mut Judged>,
    embedder: &Embedder,
    query: &VectorQuery,
) -> Result<usize> {
    let pending: Vec<_> = rows.into_iter().filter(|row| row.cosine.is_none()).collect();
    let texts: Vec<String> = pending.iter().map(|row| row.located.chunk.embedded_text()).collect();
    if !texts.is_empty() {
        let vectors = embedder.embed_passages(&texts.iter().map(String::as_str).collect::<Vec<_>>())?;
        pending.into_iter().zip(vectors).for_each(|(row, vector)| row.cosine = query.cosine(&Quantized::new(&vector)));
    }
    Ok(texts.len())
}

/// What is known of the embedding model.
#[derive(Clone, Copy, Default)]
pub(super) struct ModelTraits {
    pub is_multilingual: bool,
    /// The cosine that shows nothing.
    pub unrelated_cosine: f32,
}

impl ModelTraits {
    /// How well it knows the language of the question and of `documents`, from 0 to 1.
    pub fn fluency(self, question: &Question<'_>, documents: &Collection) -> f32 {
        // A manual's translations may outnumber it, and are not what an English question is after.
        let is_asked_in_english = question.language == Some(Language::ENGLISH);
        if self.is_multilingual {
            MULTILINGUAL_WORTH
        } else if is_asked_in_english && documents.languages().contains(&Language::ENGLISH) {
            1.0
        } else {
            1.0 - (1.0 - FOREIGN_WORTH) * documents.foreign_share()
        }
    }
}

pub(super) struct Judge<'a> {
    question: &'a Question<'a>,
    mode: Mode,
    /// Each query word's share of what the query is worth.
    shares: Vec<f32>,
    total_value: f32,
    /// How far a vector counts, from 0 to 1.
    trust: f32,
    unrelated_cosine: f32,
}

/// A model hardly tells `.env` from `env`, or one error code or part number from the next.
fn needs_its_spelling(word: &QueryWord) -> bool {
    word.is_literal || word.text.contains(char::is_numeric) && word.text.contains(|c: char| c.is_ascii_alphabetic())
}

/// `count`, and as many more of the `descending` as tie with the last, so that the order of ingest decides nothing.
fn with_ties(descending: &[f32], count: usize) -> usize {
    match descending.get(count.saturating_sub(1)) {
        Some(last) => descending.partition_point(|rank| rank >= last),
        None => descending.len(),
    }
}

/// A chunk whose text was read.
struct Read<'a> {
    candidate: &'a Candidate,
    located: &'a Located,
    wording: Wording,
    promise: f32,
}

impl<'a> Judge<'a> {
    pub fn new(
        question: &'a Question<'a>,
        word_values: &[f32],
        mode: Mode,
        part: &Collection,
        model: ModelTraits,
    ) -> Self {
        let (shares, total_value) = (shares_of(word_values), word_values.iter().sum::<f32>().max(f32::MIN_POSITIVE));
        // Such a word has about half of its worth, and its parts the rest.
        let words = question.terms.words().iter().zip(&shares);
        let exact: f32 = words.filter(|(word, _)| needs_its_spelling(word)).map(|(_, share)| 2.0 * share).sum();
        let trust = model.fluency(question, part) * (1.0 - exact).max(0.0);
        Self { question, mode, shares, total_value, trust, unrelated_cosine: model.unrelated_cosine }
    }

    /// At least the `count` best of `candidates`, in no order.
    pub fn best(&self, Candidates { rows, locate, .. }: Candidates<'_>, count: usize) -> Result<Vec<Judged>> {
        let mut ranked: Vec<_> = rows.into_iter().map(|row| (self.first_rank(&row), row)).collect();
        ranked.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        let (ranks, rows): (Vec<f32>, Vec<Candidate>) = ranked.into_iter().unzip();
        // Any candidate may be the one that has a phrase.
        let close = match self.question.phrases.is_empty() {
            true => with_ties(&ranks, CLOSELY_READ).min(MAX_CLOSELY_READ),
            false => rows.len(),
        };
        let taken = &rows[..with_ties(&ranks, count).max(close)];
        let located = taken.iter().map(|row| locate(row.key)).collect::<Result<Vec<_>, _>>()?;

        let signals = self.signals(&taken[..close], &located[..close]);
        record("evidence", self.question.text, located.iter().zip(&signals));
        let weigh = |(row, signals): (&Candidate, &Signals)| bounded(WEIGHTS.blend(signals, 1, self.trust_in(row)));
        let mut evidence: Vec<f32> = taken.iter().zip(&signals).map(weigh).collect();
        let least = evidence.iter().copied().fold(1.0, f32::min).next_down().max(0.0);
        // The others follow below all of these, in the order of their promise.
        let top = taken[close..].iter().map(|row| self.promise(row)).fold(least.max(f32::MIN_POSITIVE), f32::max);
        evidence.extend(taken[close..].iter().map(|row| self.promise(row) * least / top));
        let rows = located.into_iter().zip(taken).zip(evidence);
        Ok(rows.map(|((located, row), evidence)| Judged::document(located, row.cosine, evidence)).collect())
    }

    fn first_rank(&self, row: &Candidate) -> f32 {
        row.cosine.filter(|_| self.mode == Mode::Vector).unwrap_or_else(|| self.promise(row))
    }

    fn trust_in(&self, row: &Candidate) -> f32 {
        if row.cosine.is_some() { self.trust } else { 0.0 }
    }

    fn scores(&self, row: &Candidate) -> [f32; 2] {
        let likeness = row.cosine.map(|cosine| (cosine - self.unrelated_cosine) / (1.0 - self.unrelated_cosine));
        [likeness.unwrap_or(0.0).max(0.0), 1.0 - (-row.bm25 / self.total_value).exp()]
    }

    /// What can be told without the text.
    fn promise(&self, row: &Candidate) -> f32 {
        let ([likeness, bm25], share) = (self.scores(row), self.trust_in(row) / 2.0);
        share * likeness + (1.0 - share) * bm25
    }

    fn signals(&self, candidates: &[Candidate], located: &[Located]) -> Vec<Signals> {
        let (mut finder, mut all) = (Finder::new(&self.question.terms), Vec::new());
        for (candidate, located) in candidates.iter().zip(located) {
            let wording = Wording::of(located, &mut finder, &self.shares);
            all.push(Read { candidate, located, wording, promise: self.promise(candidate) });
        }
        let pages = Pages::new(&self.question.intent, self.question.language, located);
        all.iter().map(|one| self.signals_of(one, &all, &pages)).collect()
    }

    fn signals_of(
        &self,
        Read { candidate, located, wording, promise }: &Read<'_>,
        all: &[Read<'_>],
        pages: &Pages<'_>,
    ) -> Signals {
        // A cut often parts a subject from what is said of it.
        let weakest = all.iter().map(|other| other.promise).fold(*promise, f32::min);
        let (mut around, mut neighbour) = (wording.held.clone(), 0f32);
        for other in all.iter().filter(|other| other.located.position.abs_diff(located.position) == 1) {
            if other.located.document.source == located.document.source {
                around.add(&other.wording.held);
                neighbour = neighbour.max(other.promise - weakest);
            }
        }
        let [likeness, bm25] = self.scores(candidate);
        let stub = if located.document.chunks > 1 { (1.0 - wording.length as f32 / STUB_WORDS).max(0.0) } else { 0.0 };
        vec![
            ("vector", likeness),
            ("bm25", bm25),
            ("words_in_one_sentence", wording.in_one_sentence),
            ("words_around", around.share(&self.shares)),
            ("words_in_order", wording.in_order),
            ("words_in_heading", wording.in_heading),
            ("words_in_names", wording.in_names),
            ("neighbour", neighbour),
            ("is_aside", promise * f32::from(pages.is_aside(located))),
            ("is_stub", promise * stub),
        ]
    }
}
