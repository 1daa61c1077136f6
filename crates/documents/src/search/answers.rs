//! Puts documents and code on one scale, by what the question asks for and by a second model's reading.

use std::sync::{Arc, LazyLock};

use docent_encoder::{DEFAULT_EMBEDDING_MODEL, Reranker, default_reranker};
use docent_extract::Kind;
use docent_rank::{Language, Mode};
use docent_store::Collection;

use super::evidence::Judged;
use super::pages::Pages;
use super::question::Question;
use super::weights::{Signals, Weights, bounded, record};
use super::wording::Wording;
use crate::error::Result;
use crate::index::Index;

static WEIGHTS: LazyLock<Weights> = LazyLock::new(|| Weights::parse(include_str!("answers.tsv")));

/// Of each kind, at least this many are weighed.
const WEIGHED: usize = 20;
/// The cross-encoder reads this many chunks, and this much of each, which is about 2,500 tokens.
const READ: usize = 12;
const READ_BYTES: usize = 800;
const MAX_QUESTION_BYTES: usize = 400;
/// Of each kind it reads at least this many, as the other signals often choose the wrong kind.
const READ_OF_EACH_KIND: usize = 4;
/// Its logits lie within this distance of 0.
const LOGIT_RANGE: f32 = 11.0;
/// A chunk with every word of the query has at least this evidence: too little to be trusted, enough to be cited.
const EVIDENCE_OF_ALL_WORDS: f32 = 0.27;

pub(super) struct Answers<'a> {
    pub question: &'a Question<'a>,
    /// Each word's share of the question, and the share of the words that the project lacks.
    pub shares: (Vec<f32>, f32),
    pub reader: Option<&'a Reranker>,
}

impl Index {
    /// The cross-encoder, if it is to be had and knows the language. An answer can do without it.
    pub(super) fn second_reader(&self, question: &Question<'_>, documents: &Collection) -> Option<Arc<Reranker>> {
        // The weights are for its logits, so another model is not taken.
        let name = default_reranker(DEFAULT_EMBEDDING_MODEL);
        let is_english = documents.foreign_share() < 0.5
            && Language::guess(question.text, &documents.languages()).is_none_or(|asked| asked == Language::ENGLISH);
        (is_english && self.engine.uses_vectors(Mode::Auto, name, None)).then(|| self.engine.reranker(name).ok())?
    }
}

impl Answers<'_> {
    /// Keeps at least the `count` best of each kind, and gives them new evidence.
    pub fn weigh(&self, judged: &mut Vec<Judged>, count: usize) -> Result<()> {
        let place = |row: &Judged| (row.located.document.source.clone(), row.located.position);
        judged.sort_by(|a, b| b.evidence.total_cmp(&a.evidence).then_with(|| place(a).cmp(&place(b))));
        let (mut seen, phrases) = ([0; 2], &self.question.phrases);
        judged.retain(|Judged { located, .. }| {
            let seen = &mut seen[usize::from(located.document.kind == Kind::Code)];
            *seen += 1;
            *seen <= count.max(WEIGHED) || !phrases.is_empty() && phrases.are_in(&located.chunk.text)
        });
        let held = |row: &Judged| Wording::of(&row.located, &self.question.terms, &self.shares.0).held;
        let held: Vec<f32> = judged.iter().map(|row| held(row).share(&self.shares.0)).collect();
        let pages = Pages::new(&self.question.intent, self.question.language, judged.iter().map(|row| &row.located));
        let mut signals: Vec<Signals> =
            judged.iter().zip(&held).map(|(row, &held)| self.signals(row, held, &pages)).collect();
        let readings = self.read(judged, &signals)?;
        let least = readings.iter().flatten().copied().reduce(f32::min);
        for ((row, signals), reading) in judged.iter().zip(&mut signals).zip(readings) {
            let (reading, is_code) = (reading.or(least).unwrap_or(0.0), row.located.document.kind == Kind::Code);
            signals.extend([
                ("reading", reading * f32::from(!is_code)),
                ("reading_of_code", reading * f32::from(is_code)),
            ]);
        }
        record("answers", self.question.text, judged.iter().map(|row| &row.located).zip(&signals));
        for ((row, signals), held) in judged.iter_mut().zip(&signals).zip(held) {
            let weighed = bounded(WEIGHTS.weigh(signals, f32::from(least.is_some())));
            // A tenth of what was weighed keeps the order among those that are lifted.
            row.evidence = weighed.max(EVIDENCE_OF_ALL_WORDS * held * held + weighed / 10.0);
        }
        Ok(())
    }

    /// `held` is the share of the query that the chunk has.
    fn signals(&self, row: &Judged, held: f32, pages: &Pages<'_>) -> Signals {
        let (Question { terms, intent, .. }, (_, unknown)) = (self.question, &self.shares);
        let code = f32::from(row.located.document.kind == Kind::Code);
        let has_identifier = terms.words().iter().any(|word| word.weight < 1.0);
        vec![
            ("constant", 1.0),
            ("document", row.evidence * (1.0 - code)),
            ("code", row.evidence * code),
            ("is_code", code),
            ("words_in_code", code * held),
            ("code_is_asked_for", code * f32::from(intent.asks_for_code())),
            ("workings_are_asked_for", code * f32::from(intent.asks_how_it_works())),
            ("advice_is_asked_for", code * f32::from(intent.asks_for_advice())),
            ("identifier_is_asked_for", code * f32::from(has_identifier)),
            ("unknown_words", *unknown),
            ("page_is_aside", f32::from(pages.is_aside(&row.located))),
            ("code_is_aside", f32::from(row.is_aside)),
        ]
    }

    /// From -1 to 1, for the most promising.
    fn read(&self, judged: &[Judged], signals: &[Signals]) -> Result<Vec<Option<f32>>> {
        let mut readings = vec![None; judged.len()];
        let Some(reader) = self.reader else { return Ok(readings) };
        let promise: Vec<f32> = signals.iter().map(|signals| WEIGHTS.weigh(signals, 0.0)).collect();
        let mut order: Vec<usize> = (0..judged.len()).collect();
        order.sort_by(|&a, &b| promise[b].total_cmp(&promise[a]));
        let mut chosen = Vec::new();
        for kind in [Kind::Document, Kind::Code] {
            chosen
                .extend(order.iter().filter(|&&row| judged[row].located.document.kind == kind).take(READ_OF_EACH_KIND));
        }
        order.retain(|row| !chosen.contains(row));
        chosen.extend(order.into_iter().take(READ - chosen.len()));

        let question = self.question.as_meant();
        let texts: Vec<String> = chosen.iter().map(|&row| text_to_read(&judged[row])).collect();
        let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
        let logits = reader.score(&question[..question.floor_char_boundary(MAX_QUESTION_BYTES)], &texts)?;
        for (row, logit) in chosen.into_iter().zip(logits) {
            readings[row] = Some((logit / LOGIT_RANGE).clamp(-1.0, 1.0));
        }
        Ok(readings)
    }
}

/// The names that a chunk stands under, and its words. The punctuation of code would use up the tokens.
fn text_to_read(Judged { located, .. }: &Judged) -> String {
    let (document, chunk) = (&located.document, &located.chunk);
    let above = [Some(&document.title), chunk.section.as_ref(), chunk.context.as_ref()];
    let mut text = Vec::from_iter(above.into_iter().flatten().map(String::as_str)).join(" > ");
    let is_code = document.kind == Kind::Code;
    let words = chunk.text.split(|c: char| c.is_whitespace() || is_code && !c.is_alphanumeric());
    for word in words.filter(|word| word.contains(char::is_alphanumeric)) {
        text.extend([" ", word]);
    }
    text.truncate(text.floor_char_boundary(READ_BYTES));
    text
}
