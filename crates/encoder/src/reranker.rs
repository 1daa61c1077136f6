//! Scores how well passages answer a query, by reading each together with it.

use rayon::prelude::*;

use crate::Error;
use crate::network::{Network, Sequence};

/// A cross-encoder.
pub struct Reranker {
    network: Network,
}

impl Reranker {
    pub(crate) fn new(network: Network) -> Reranker {
        Reranker { network }
    }

    /// The kernel that does the arithmetic.
    pub fn kernel(&self) -> &'static str {
        self.network.kernel.name()
    }

    /// How many tokens [`Reranker::score`] reads for these passages, special ones included.
    pub fn count_tokens(&self, query: &str, passages: &[&str]) -> usize {
        self.sequences(query, passages).iter().map(Sequence::len).sum()
    }

    /// Each passage's raw logit, computed on all cores. Of a pair that is too long, the longer text is cut first.
    pub fn score(&self, query: &str, passages: &[&str]) -> Result<Vec<f32>, Error> {
        Ok(self.network.encode(&self.sequences(query, passages))?.concat())
    }

    fn sequences(&self, query: &str, passages: &[&str]) -> Vec<Sequence> {
        let contents = &self.network.file.contents;
        let room = contents.usage.length - (contents.tokenizer.pair.len() - 2);
        let query = self.network.tokenize(query, room);
        passages.par_iter().map(|passage| self.pair(&query, passage, room)).collect()
    }

    fn pair(&self, query: &[u32], passage: &str, room: usize) -> Sequence {
        let passage = self.network.tokenize(passage, room);
        let query = &query[..query.len().min((room - passage.len()).max(room / 2))];
        let passage = &passage[..passage.len().min(room - query.len())];
        Sequence::new(&self.network.file.contents.tokenizer.pair, &[query, passage])
    }
}
