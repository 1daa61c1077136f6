//! Text to vectors, and pairs of texts to scores, with BERT and XLM-R models. Internal to Docent.
//!
//! [`Models`] finds or fetches a model's files, and quantises them once into a file that later
//! processes only map. [`Embedder`] and [`Reranker`] run on that file, with kernels chosen at run time.

mod dense;
mod embedder;
mod error;
mod hub;
mod kernels;
mod models;
mod names;
mod network;
mod prepared;
mod provenance;
mod remote;
mod reranker;
mod role;
mod sections;
mod source;
#[cfg(test)]
mod tests;
mod tokenizer;

pub use embedder::Embedder;
pub use error::Error;
pub use models::{ModelInfo, Models};
pub use names::{DEFAULT_EMBEDDING_MODEL, MULTILINGUAL, canonical_name, default_reranker};
pub use provenance::{Prompts, Provenance};
pub use reranker::Reranker;
pub use role::ModelRole;
