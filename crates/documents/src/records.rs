//! What a store holds.

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use docent_extract::Chunk;
use docent_rank::{Language, Quantized};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::error::{Error, Result};
use docent_base::Stamp;

/// A set of documents that are searched together and share one model.
#[derive(Clone, Debug, Default)]
pub(crate) struct Collection {
    pub name: String,
    pub model: String,
    /// The width of its vectors, once it has any.
    pub dimensions: Option<usize>,
    pub last_ingest_at: Option<String>,
    pub document_count: usize,
    pub chunk_count: usize,
    /// Chunks by their document's ISO 639-1 code.
    pub languages: BTreeMap<String, usize>,
    /// Whether some chunk has no vector yet.
    pub has_pending: bool,
}

impl Collection {
    /// The languages that were detected, the commonest first.
    pub fn languages(&self) -> Vec<Language> {
        let mut counted: Vec<_> = self.languages.iter().collect();
        counted.sort_by_key(|&(_, chunks)| std::cmp::Reverse(chunks));
        counted.into_iter().filter_map(|(code, _)| Language::from_code(code)).collect()
    }

    /// Records the width of a vector that is to join the collection or be compared with it.
    pub fn accept_width(&mut self, found: usize) -> Result<()> {
        match *self.dimensions.get_or_insert(found) {
            expected if expected == found => Ok(()),
            expected => Err(Error::OtherWidth { model: self.model.clone(), found, expected }),
        }
    }

    /// The share of chunks that are known not to be English.
    pub fn foreign_share(&self) -> f32 {
        let foreign: usize = self.languages.iter().filter(|(code, _)| *code != "en").map(|(_, chunks)| chunks).sum();
        foreign as f32 / self.chunk_count.max(1) as f32
    }
}

/// One version of one file. The serialised form is part of the snapshot format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Document {
    pub doc_id: String,
    pub source: String,
    pub title: String,
    pub content_hash: String,
    pub language: Option<String>,
    pub units: usize,
    pub chunks: usize,
    pub last_ingest_at: String,
    /// The version of extraction and chunking that made the chunks; 0 for the original docctl's.
    pub pipeline: u32,
    /// How the file looked when it was read here. `None` if it never was: it is imported, or another machine's.
    #[serde(skip)]
    pub seen: Option<Stamp>,
}

impl Document {
    pub fn language(&self) -> Option<Language> {
        self.language.as_deref().and_then(Language::from_code)
    }
}

/// The hash of a chunk's embedded text. With a model's name it identifies a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TextHash(pub u64);

impl TextHash {
    pub fn of(chunk: &Chunk) -> TextHash {
        TextHash(xxh3_64(chunk.embedded_text().as_bytes()))
    }
}

/// A vector and the text that it is for.
pub(crate) type Embedded = (TextHash, Quantized);

/// A chunk with its document.
#[derive(Clone, Debug)]
pub(crate) struct Located {
    pub document: Document,
    /// Counted from 0.
    pub position: usize,
    pub chunk: Chunk,
}

/// What this machine needs to bring a collection up to date. Its JSON is part of the store's format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Ledger {
    /// What was ingested, and how.
    pub scopes: BTreeSet<RememberedScope>,
    /// Sources of files and folders that `remove` took out.
    pub removed: BTreeSet<String>,
    /// Files that could not be read, so that a refresh tries one again only when it has changed.
    pub failures: BTreeMap<String, Failure>,
}

impl Ledger {
    /// Adds `scope`, in place of the same one with another mark.
    pub fn remember(&mut self, scope: RememberedScope) {
        self.scopes.retain(|other| *other != RememberedScope { mark: other.mark, ..scope.clone() });
        self.scopes.insert(scope);
    }
}

/// The arguments of an earlier ingest.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct RememberedScope {
    pub source: String,
    pub recursive: bool,
    pub glob: String,
    /// The store's mark at the time. A store that came with a clone has another, and cannot send us outside.
    pub mark: u64,
}

/// Why one version of a file could not be read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Failure {
    pub version: u64,
    pub message: String,
}
