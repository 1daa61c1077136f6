//! Where a query's words stand in a chunk, which BM25 does not see.

use docent_rank::{Query, sentences};

use docent_store::Located;

/// The words of a query that one chunk holds.
pub(super) struct Wording<'a> {
    chunk: &'a Located,
    /// By the word's place in the query.
    held: Vec<bool>,
    /// The largest share of the query in one sentence, read under its headings.
    pub best_sentence: f32,
}

impl<'a> Wording<'a> {
    /// `shares` has each word's share of the query.
    pub fn of(chunk: &'a Located, query: &Query, shares: &[f32]) -> Self {
        let language = chunk.document.language();
        let mut in_headings = vec![false; shares.len()];
        for heading in [&chunk.document.title].into_iter().chain(&chunk.chunk.section) {
            query.for_each_match(heading, language, |word| in_headings[word] = true);
        }
        let (mut held, mut in_sentence, mut best_sentence) = (in_headings.clone(), Vec::new(), 0f32);
        for sentence in sentences(&chunk.chunk.text) {
            in_sentence.clone_from(&in_headings);
            query.for_each_match(sentence, language, |word| (held[word], in_sentence[word]) = (true, true));
            best_sentence = best_sentence.max(share_of(shares, |word| in_sentence[word]));
        }
        Self { chunk, held, best_sentence }
    }

    /// The share of the query in this chunk and those of `all` that adjoin it: a cut often parts a subject from
    /// what is said of it.
    pub fn surroundings(&self, all: &[Self], shares: &[f32]) -> f32 {
        let adjoins = |other: &&Self| {
            other.chunk.position.abs_diff(self.chunk.position) <= 1
                && other.chunk.document.source == self.chunk.document.source
        };
        let near: Vec<_> = all.iter().filter(adjoins).collect();
        share_of(shares, |word| near.iter().any(|wording| wording.held[word]))
    }
}

fn share_of(shares: &[f32], is_held: impl Fn(usize) -> bool) -> f32 {
    shares.iter().enumerate().filter(|(word, _)| is_held(*word)).map(|(_, share)| share).sum::<f32>().min(1.0)
}
