//! Leaves out the citations that are not worth their tokens.

use super::selection::Selection;

/// Whoever asks for more citations than this wants the weaker ones too.
const USUAL_LIMIT: usize = 5;
/// About what a citation's other keys take.
const BYTES_BESIDE_TEXT: usize = 400;
/// A citation is worth 1,000 bytes if it has this chance of being the answer.
const CHANCE_PER_KILOBYTE: f64 = 0.047;

impl Selection<'_> {
    /// A sure answer needs little company, and a hopeless one little room. What has a bearing on which statement holds
    /// always stays.
    pub fn trimmed(mut self, limit: usize) -> Self {
        if limit > USUAL_LIMIT {
            return self;
        }
        let first = self.hits.first().map(|hit| &hit.passage.id);
        self.hits.retain(|hit| {
            let kilobytes = (hit.passage.text.len() + BYTES_BESIDE_TEXT) as f64 / 1000.0;
            let is_worth_it = self.odds.chance(hit) >= kilobytes * CHANCE_PER_KILOBYTE;
            let is_disputed = self.disputes.as_flattened().contains(&hit.passage.citation);
            let is_replaced = hit.passage.about.superseded_by.is_some() || !hit.passage.about.amended_by.is_empty();
            first == Some(&hit.passage.id) || is_disputed || is_replaced || is_worth_it
        });
        self
    }
}
