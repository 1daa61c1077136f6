//! Text to vectors of unit length.

use std::sync::OnceLock;

use rayon::prelude::*;

use crate::error::Error;
use crate::network::{Network, Sequence};
use crate::provenance::{PROBE, Prompts, Provenance, probe_of, probes_agree};
use crate::remote::{Endpoint, Window};

/// No query here has to do with any of the passages.
const PROBE_QUERIES: [&str; 3] =
    ["why is the sky blue", "rename this variable and run the tests", "suggest a birthday present for my aunt"];
const PROBE_PASSAGES: [&str; 3] = [
    "invoices: Create, send and track invoices for customers.",
    "genomics: Align sequencing reads and call variants.",
    "firewall: Configure network rules and open ports on a server.",
];
/// Leaves a scale to measure on, even if a model cannot tell the probes apart.
const MAX_UNRELATED_COSINE: f32 = 0.9;

/// An embedding model, on this machine or behind an endpoint.
pub struct Embedder {
    name: String,
    engine: Engine,
    unrelated_cosine: OnceLock<f32>,
}

enum Engine {
    Local(Box<Local>),
    Remote(Box<Endpoint>),
}

impl Embedder {
    pub(crate) fn local(name: String, network: Network) -> Embedder {
        let usage = &network.file.contents.usage;
        let [query_prompt, passage_prompt] = [&usage.query_prompt, &usage.passage_prompt]
            .map(|prompt| network.tokenize(prompt.trim_end(), usage.length / 2));
        let engine = Engine::Local(Box::new(Local { network, query_prompt, passage_prompt }));
        Embedder { name, engine, unrelated_cosine: OnceLock::new() }
    }

    /// Embeds through an OpenAI-compatible endpoint. One request is made now, to learn the vectors' width.
    pub fn remote(url: &str, model: &str, api_key: Option<String>, prompts: Prompts) -> Result<Embedder, Error> {
        let endpoint = Endpoint::connect(url, model, api_key, prompts)?;
        let engine = Engine::Remote(Box::new(endpoint));
        Ok(Embedder { name: model.to_owned(), engine, unrelated_cosine: OnceLock::new() })
    }

    /// The model's canonical name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The width of a vector.
    pub fn dimensions(&self) -> usize {
        match &self.engine {
            Engine::Local(local) => local.network.outputs(),
            Engine::Remote(endpoint) => endpoint.probe.len(),
        }
    }

    /// The hash of its weights, if they are on this machine.
    pub fn weights(&self) -> Option<String> {
        match &self.engine {
            Engine::Local(local) => Some(format!("{:016x}", local.network.file.contents.weights)),
            Engine::Remote(_) => None,
        }
    }

    pub fn provenance(&self) -> Result<Provenance, Error> {
        let (probe, prompts) = match &self.engine {
            Engine::Local(local) => {
                let usage = &local.network.file.contents.usage;
                let prompts = Prompts { query: usage.query_prompt.clone(), passage: usage.passage_prompt.clone() };
                (probe_of(&local.embed_query(PROBE)?), prompts)
            }
            Engine::Remote(endpoint) => (probe_of(&endpoint.probe), endpoint.prompts.clone()),
        };
        Ok(Provenance { weights: self.weights(), probe, prompts })
    }

    /// Whether its vectors can be compared with those of `provenance`. Makes no request.
    pub fn matches(&self, provenance: &Provenance) -> Result<bool, Error> {
        Ok(match (self.weights(), &provenance.weights) {
            (Some(own), Some(theirs)) => own == *theirs,
            _ => probes_agree(&self.provenance()?.probe, &provenance.probe),
        })
    }

    /// Whether the vocabulary covers many languages. An endpoint does not show its vocabulary, so its model's name decides.
    pub fn is_multilingual(&self) -> bool {
        match &self.engine {
            Engine::Local(local) => local.network.file.contents.tokenizer.multilingual,
            Engine::Remote(endpoint) => endpoint.is_multilingual(),
        }
    }

    /// The kernel that does the arithmetic, or `remote`.
    pub fn kernel(&self) -> &'static str {
        match &self.engine {
            Engine::Local(local) => local.network.kernel.name(),
            Engine::Remote(_) => "remote",
        }
    }

    /// The text's own tokens, without special ones; an estimate for an endpoint.
    pub fn count_tokens(&self, text: &str) -> usize {
        match &self.engine {
            Engine::Local(local) => local.network.tokenize(text, usize::MAX).len(),
            Engine::Remote(_) => Endpoint::estimate_tokens(text),
        }
    }

    /// The cosine of texts that have nothing in common: about 0 for some models, and over 0.7 for others.
    pub fn unrelated_cosine(&self) -> Result<f32, Error> {
        if let Some(&known) = self.unrelated_cosine.get() {
            return Ok(known);
        }
        let (passages, mut sum) = (self.embed_passages(&PROBE_PASSAGES)?, 0.0);
        for query in PROBE_QUERIES {
            let query = self.embed_query(query)?;
            sum += passages.iter().flat_map(|row| row.iter().zip(&query)).map(|(a, b)| a * b).sum::<f32>();
        }
        let mean = sum / (PROBE_QUERIES.len() * PROBE_PASSAGES.len()) as f32;
        Ok(*self.unrelated_cosine.get_or_init(|| mean.min(MAX_UNRELATED_COSINE)))
    }

    /// Embeds as much of a query as fits the window, on the calling thread.
    pub fn embed_query(&self, text: &str) -> Result<Vec<f32>, Error> {
        match &self.engine {
            Engine::Local(local) => local.embed_query(text),
            Engine::Remote(endpoint) => endpoint.embed_query(text).map(unit),
        }
    }

    /// Embeds passages on all cores. One longer than the window gets the mean of even windows, weighted by length.
    pub fn embed_passages(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Error> {
        let windows = match &self.engine {
            Engine::Local(local) => local.embed_windows(texts)?,
            Engine::Remote(endpoint) => endpoint.embed_windows(texts)?,
        };
        let mut sums = vec![vec![0.0; self.dimensions()]; texts.len()];
        for (Window { passage, tokens }, vector) in windows {
            let weight = tokens.max(1) as f32;
            sums[passage].iter_mut().zip(unit(vector)).for_each(|(sum, value)| *sum += weight * value);
        }
        Ok(sums.into_iter().map(unit).collect())
    }
}

struct Local {
    network: Network,
    query_prompt: Vec<u32>,
    passage_prompt: Vec<u32>,
}

impl Local {
    fn room(&self, prompt: &[u32]) -> usize {
        let contents = &self.network.file.contents;
        contents.usage.length - (contents.tokenizer.single.len() - 1) - prompt.len()
    }

    fn sequence(&self, prompt: &[u32], tokens: &[u32]) -> Sequence {
        let contents = &self.network.file.contents;
        let mut sequence = Sequence::new(&contents.tokenizer.single, &[&[prompt, tokens].concat()]);
        if !contents.usage.pools_prompt && !prompt.is_empty() {
            sequence.unpooled = 1 + prompt.len();
        }
        sequence
    }

    fn embed_query(&self, text: &str) -> Result<Vec<f32>, Error> {
        let tokens = self.network.tokenize(text, self.room(&self.query_prompt));
        let vectors = self.network.encode(&[self.sequence(&self.query_prompt, &tokens)])?;
        Ok(unit(vectors.concat()))
    }

    fn embed_windows(&self, texts: &[&str]) -> Result<Vec<(Window, Vec<f32>)>, Error> {
        let tokenized: Vec<_> = texts.par_iter().map(|text| self.network.tokenize(text, usize::MAX)).collect();
        let (mut windows, mut sequences) = (Vec::new(), Vec::new());
        for (passage, tokens) in tokenized.iter().enumerate() {
            let count = tokens.len().div_ceil(self.room(&self.passage_prompt)).max(1);
            for index in 0..count {
                let part = &tokens[tokens.len() * index / count..tokens.len() * (index + 1) / count];
                windows.push(Window { passage, tokens: part.len() });
                sequences.push(self.sequence(&self.passage_prompt, part));
            }
        }
        Ok(windows.into_iter().zip(self.network.encode(&sequences)?).collect())
    }
}

fn unit(mut vector: Vec<f32>) -> Vec<f32> {
    let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt().max(1e-12);
    vector.iter_mut().for_each(|value| *value /= length);
    vector
}
