//! Where collections are kept and searched for candidates. Everything above these traits is the same for any store.

mod local;
mod opensearch;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use docent_rank::{Quantized, Query, VectorQuery};

use crate::doctor::Check;
use crate::error::Result;
use crate::filter::Filter;
use crate::records::{Chunk, Collection, Document, Embedded, Ledger, Located, TextHash};
use docent_base::Stamp;

pub(crate) use local::LocalStore;
pub use opensearch::Server;
pub(crate) use opensearch::{Client, SharedStore};

/// A place that holds collections.
pub(crate) trait Store: Send + Sync {
    /// One consistent view, had without waiting for a writer. `None` if nothing was ever stored.
    fn read(&self) -> Result<Option<Box<dyn Reader + '_>>>;

    /// The right to write, once other writers are done. Creates the store if need be.
    fn write(&self, turn: &Turn<'_>) -> Result<Box<dyn Writer + '_>>;

    /// A guard that keeps other processes from computing the same vectors. Text can be written meanwhile.
    fn embedding_turn(&self, turn: &Turn<'_>) -> Result<Box<dyn Send>>;

    /// A number that this copy of the store has, and that no copy made elsewhere can know.
    fn mark(&self) -> u64;
}

/// How to queue for a lock.
pub(crate) struct Turn<'a> {
    /// What others are told while they wait for us.
    pub purpose: &'a str,
    pub patience: Duration,
    /// Called once, with the holder, if the wait is long enough to notice.
    pub on_wait: &'a dyn Fn(&str),
}

/// Reads a store. Collections are named by `name`; one that does not exist is empty.
pub(crate) trait Reader {
    /// The project root of the first ingest, where the store keeps one.
    fn root(&self) -> Result<Option<PathBuf>>;

    /// Sorted by name.
    fn collections(&self) -> Result<Vec<Collection>>;

    fn collection(&self, name: &str) -> Result<Option<Collection>> {
        Ok(self.collections()?.into_iter().find(|collection| collection.name == name))
    }

    fn documents(&self, name: &str, filter: &Filter) -> Result<Vec<Document>>;

    /// The chunks of `document` at those of `positions` that exist, in order.
    fn chunks(&self, name: &str, document: &Document, positions: Range<usize>) -> Result<Vec<Chunk>>;

    /// The vectors that the collection's model gave for these texts, where it has.
    fn vectors(&self, name: &str, hashes: &[TextHash]) -> Result<Vec<Option<Quantized>>>;

    /// The best chunks by keywords and the best by vector, each with both of its scores.
    fn candidates(&self, name: &str, probe: &Probe<'_>) -> Result<Candidates>;

    /// The chunk behind a key that [`Reader::candidates`] gave.
    fn locate(&self, name: &str, key: u64) -> Result<Located>;

    /// How many chunks have no vector.
    fn pending_count(&self, name: &str) -> Result<usize>;

    /// Up to `limit` different texts that have no vector.
    fn pending_texts(&self, name: &str, limit: usize) -> Result<Vec<(TextHash, String)>>;

    fn ledger(&self, name: &str) -> Result<Ledger>;

    /// Whether [`Writer::publish`] would have nothing to do.
    fn is_published(&self, name: &str) -> Result<bool>;

    /// A thorough look for damage.
    fn examine(&self, name: &str) -> Vec<Check>;
}

/// Changes a store. Readers see nothing of it before a commit, and never part of a document.
pub(crate) trait Writer: Reader {
    /// Records the project root, unless the store has one.
    fn remember_root(&mut self, root: &Path) -> Result<()>;

    /// Creates the collection, or switches its model, which leaves every chunk without a vector.
    fn set_model(&mut self, name: &str, model: &str) -> Result<()>;

    /// Adds a document, or replaces the one with its source.
    fn put(&mut self, name: &str, document: &Document, chunks: &[Chunk]) -> Result<()>;

    /// Records that a document's file still has the indexed content.
    fn set_seen(&mut self, name: &str, source: &str, seen: Stamp) -> Result<()>;

    fn remove(&mut self, name: &str, source: &str) -> Result<()>;

    /// Stores vectors of the collection's model.
    fn put_vectors(&mut self, name: &str, vectors: &[Embedded]) -> Result<()>;

    fn set_ledger(&mut self, name: &str, ledger: &Ledger) -> Result<()>;

    fn drop_collection(&mut self, name: &str) -> Result<()>;

    /// Makes the changes so far lasting and searchable. What is not committed may be lost when the writer is dropped.
    fn commit(&mut self) -> Result<()>;

    /// Commits, and brings everything derived up to date, so that searches are as fast as they can be.
    fn publish(&mut self) -> Result<()>;
}

/// What to look for.
pub(crate) struct Probe<'a> {
    pub keywords: &'a Query,
    pub vector: Option<&'a VectorQuery>,
    pub filter: &'a Filter,
    /// How many chunks to take by each measure.
    pub depth: usize,
}

/// What a probe found.
#[derive(Default)]
pub(crate) struct Candidates {
    pub rows: Vec<Candidate>,
    /// For each word of the query, its weight times its IDF in the whole collection.
    pub word_values: Vec<f32>,
}

/// A chunk that may be a hit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Candidate {
    pub key: u64,
    /// With the factor `k1 + 1`, so that one occurrence in a chunk of average length scores the word's value.
    pub bm25: f32,
    /// `None` without a query vector, or for a chunk that has no vector yet.
    pub cosine: Option<f32>,
}
