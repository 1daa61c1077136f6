//! What speaks for a candidate as the answer, beside how well it matches.

use docent_extract::Kind;
use docent_rank::Finder;
use docent_store::Located;

use super::source::{branches, calls, states_a_value};
use crate::search::evidence::Judged;
use crate::search::pages::Pages;
use crate::search::question::Question;
use crate::search::weights::Signals;
use crate::search::wording::Wording;

/// The calls of so many of the best chunks of code are followed.
const CALLERS: usize = 8;
/// A file is about the subject if it has several of so many best chunks of code.
const LEADING: usize = 12;

/// The candidates of one question, best first.
pub(super) struct Candidates<'a> {
    question: &'a Question<'a>,
    rows: &'a [Judged],
    pages: Pages<'a>,
    /// The share of the question that each has, in all and in a sentence with a number.
    pub held: Vec<f32>,
    beside_a_number: Vec<f32>,
    unknown_words: f32,
    /// That of the document nearest to the root.
    least_depth: f32,
}

impl<'a> Candidates<'a> {
    pub fn new(question: &'a Question<'a>, (shares, unknown_words): &(Vec<f32>, f32), rows: &'a [Judged]) -> Self {
        let located = || rows.iter().map(|row| &row.located);
        let documents = located().filter(|located| located.document.kind == Kind::Document);
        let mut finder = Finder::new(&question.terms);
        let wordings = located().map(|located| Wording::of(located, &mut finder, shares));
        let (held, beside_a_number) =
            wordings.map(|wording| (wording.held.share(shares), wording.beside_a_number)).unzip();
        Self {
            question,
            rows,
            pages: Pages::new(&question.intent, question.language, located()),
            held,
            beside_a_number,
            unknown_words: *unknown_words,
            least_depth: documents.map(depth).fold(f32::MAX, f32::min),
        }
    }

    pub fn signals(&self, at: usize) -> Signals {
        let (Judged { located, evidence, is_aside, .. }, intent) = (&self.rows[at], &self.question.intent);
        let is_code = located.document.kind == Kind::Code;
        let (code, document) = (f32::from(is_code), f32::from(!is_code));
        let has_identifier = self.question.terms.words().iter().any(|word| word.weight < 1.0);
        let is_logic_wanted = is_code && (intent.asks_for_code() || intent.asks_how_it_works());
        let (source, text) = (&located.document.source, &located.chunk.text);
        vec![
            ("constant", 1.0),
            ("unknown_words", self.unknown_words),
            ("page_is_aside", f32::from(self.pages.is_aside(located))),
            ("document", document * evidence),
            ("opens_section", f32::from(!is_code && opens_section(located))),
            ("depth", document * (depth(located) - self.least_depth).max(0.0)),
            ("code", code * evidence),
            ("is_code", code),
            ("words_in_code", code * self.held[at]),
            ("code_is_aside", f32::from(*is_aside)),
            ("opens_file", f32::from(is_code && located.position == 0)),
            ("code_is_asked_for", code * f32::from(intent.asks_for_code())),
            ("workings_are_asked_for", code * f32::from(intent.asks_how_it_works())),
            ("advice_is_asked_for", code * f32::from(intent.asks_for_advice())),
            ("identifier_is_asked_for", code * f32::from(has_identifier)),
            ("has_logic", if is_logic_wanted { (branches(text) as f32).ln_1p() } else { 0.0 }),
            ("is_called", f32::from(is_logic_wanted && self.is_called(located))),
            ("states_value", f32::from(is_code && intent.asks_for_a_value() && states_a_value(text))),
            ("number_is_asked_for", self.beside_a_number[at] * f32::from(intent.asks_for_a_number())),
            ("manifest_is_asked_for", f32::from(intent.asks_for_requirements() && docent_extract::is_manifest(source))),
            (
                "hits_in_file",
                code * (self.code().take(LEADING).filter(|other| other.document.source == *source).count() as f32)
                    .ln_1p(),
            ),
        ]
    }

    /// The function that has a subject's words often leaves the work to another.
    fn is_called(&self, located: &Located) -> bool {
        let Some(name) = own_name(located) else { return false };
        self.code().take(CALLERS).any(|other| own_name(other) != Some(name) && calls(&other.chunk.text, name))
    }

    fn code(&self) -> impl Iterator<Item = &Located> {
        self.rows.iter().map(|row| &row.located).filter(|located| located.document.kind == Kind::Code)
    }
}

fn own_name(located: &Located) -> Option<&str> {
    located.chunk.section.as_deref()?.rsplit(" > ").next()
}

fn depth(located: &Located) -> f32 {
    (located.document.source.matches('/').count() as f32).ln_1p()
}

/// A section says its main thing first. A table does not, so its later rows, under their column names, count the same.
fn opens_section(Located { chunk, position, .. }: &Located) -> bool {
    if chunk.context.is_some() {
        return true;
    }
    let Some(heading) = chunk.section.as_deref().and_then(|section| section.rsplit(" > ").next()) else {
        return *position == 0;
    };
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    // Another heading, an anchor or a line of dashes may stand above it.
    *position == 0 || chunk.text.lines().take(5).map(letters).any(|line| is_heading(&line, &letters(heading)))
}

/// Markup may add a few letters to a heading's line.
fn is_heading(line: &str, heading: &str) -> bool {
    !heading.is_empty() && line.contains(heading) && line.len() <= 2 * heading.len()
}
