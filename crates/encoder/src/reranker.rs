//! Scores how well passages answer a query, by reading each together with it.

use rayon::prelude::*;

use crate::Error;
use crate::network::{Network, Sequence};
use crate::prepared::Section;

/// A cross-encoder.
pub struct Reranker {
    network: Network,
    classifier: [Section; 2],
}

impl Reranker {
    /// `None` if the model has no classifier.
    pub(crate) fn new(network: Network) -> Option<Reranker> {
        Some(Reranker { classifier: network.file.contents.classifier?, network })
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
        let [dense, output] = self.classifier.map(|layer| self.network.file.section(layer));
        let classify = |pooled: Vec<f32>| {
            let squashed: Vec<f32> = affine(dense, &pooled).map(f32::tanh).collect();
            affine(output, &squashed).sum()
        };
        Ok(self.network.encode(&self.sequences(query, passages))?.into_iter().map(classify).collect())
    }

    fn sequences(&self, query: &str, passages: &[&str]) -> Vec<Sequence> {
        let contents = &self.network.file.contents;
        let room = contents.usage.length - (contents.tokenizer.pair.len() - 2);
        let query = self.network.tokenize(query, room);
        let sequence = |passage: &&str| {
            let passage = self.network.tokenize(passage, room);
            let query = &query[..query.len().min((room - passage.len()).max(room / 2))];
            let passage = &passage[..passage.len().min(room - query.len())];
            Sequence::new(&contents.tokenizer.pair, &[query, passage])
        };
        passages.par_iter().map(sequence).collect()
    }
}

/// The outputs of a layer stored as one row of weights for each, and then the biases.
fn affine(layer: &[f32], input: &[f32]) -> impl Iterator<Item = f32> {
    let (weights, biases) = layer.split_at(layer.len() / (input.len() + 1) * input.len());
    weights.chunks(input.len()).zip(biases).map(|(row, bias)| dot(row, input) + bias)
}

/// Sixteen sums side by side, which the compiler can keep in vectors.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut sums = [0.0; 16];
    for (a, b) in a.chunks(16).zip(b.chunks(16)) {
        sums.iter_mut().zip(a).zip(b).for_each(|((sum, a), b)| *sum += a * b);
    }
    sums.iter().sum()
}
