//! Leaves out the citations that are not worth their tokens.

use super::confidence::Confidence;
use super::selection::Selection;

/// Whoever asks for more citations than this wants the weaker ones too.
const USUAL_LIMIT: usize = 5;
/// About what a citation's other keys take.
const BYTES_BESIDE_TEXT: usize = 400;

impl Selection<'_> {
    /// A sure answer needs little company, and a hopeless one little room. What has a bearing on which statement holds
    /// always stays.
    pub fn trimmed(mut self, limit: usize) -> Self {
        let Some(best) = self.hits.first().map(|hit| hit.evidence).filter(|_| limit <= USUAL_LIMIT) else {
            return self;
        };
        let (least_share, most_bytes) = match self.confidence {
            Confidence::High => (0.7, 3000),
            Confidence::Medium => (0.55, 8000),
            Confidence::Low => (0.55, 3400),
        };
        let mut bytes = 0;
        self.hits.retain(|hit| {
            let is_first = bytes == 0;
            bytes += hit.passage.text.len() + BYTES_BESIDE_TEXT;
            let is_disputed = self.disputes.as_flattened().contains(&hit.passage.citation);
            let is_replaced = hit.passage.about.superseded_by.is_some() || !hit.passage.about.amended_by.is_empty();
            is_first || is_disputed || is_replaced || hit.evidence >= best * least_share && bytes <= most_bytes
        });
        self
    }
}
