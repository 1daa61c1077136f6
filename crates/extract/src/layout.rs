//! What is read from a page, before it becomes paragraphs. Lengths are in points, from the page's bottom left.

use serde::{Deserialize, Serialize};

/// The text on one baseline, from left to right.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Line {
    pub spans: Vec<Span>,
    /// Its baseline above the foot of the page.
    pub height: f64,
    /// The size of its type.
    pub size: f64,
}

impl Line {
    /// The least space between two spans, as a share of the type's size.
    pub const GAP: f64 = 0.7;

    pub fn text(&self) -> String {
        self.spans.iter().map(|span| span.text.as_str()).collect::<Vec<_>>().join(" ")
    }
}

/// Words without a wide space between them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Span {
    pub text: String,
    pub left: f64,
    pub right: f64,
    /// Whether its characters all have one width, as in a listing.
    pub is_monospaced: bool,
}

/// An entry of the outline.
pub(crate) struct Bookmark {
    pub title: String,
    pub depth: usize,
    /// Counted from 0. An entry that only groups others has none.
    pub page: Option<usize>,
}

pub(crate) fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len().saturating_sub(1) / 2).copied().unwrap_or(0.0)
}

/// Chinese and Japanese have no spaces between words.
pub(crate) fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}')
}
