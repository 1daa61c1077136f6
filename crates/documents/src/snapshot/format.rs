//! The snapshot format. `manifest.json` lists the collections; each has a file of JSON lines, in which a document's
//! line is followed by a line for each of its chunks.

use serde::{Deserialize, Serialize};

use crate::records::Chunk;

/// A new version needs a reader for this one, and a fixture.
pub(super) const VERSION: i64 = 1;
pub(super) const FORMAT: &str = "docent-snapshot";
pub(super) const MANIFEST: &str = "manifest.json";

#[derive(Serialize, Deserialize)]
pub(super) struct Manifest {
    pub format: String,
    pub version: i64,
    pub collections: Vec<CollectionEntry>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct CollectionEntry {
    pub name: String,
    pub embedding_model: String,
    pub document_count: usize,
    /// Its file, relative to the manifest.
    pub file: String,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ChunkLine {
    #[serde(flatten)]
    pub chunk: Chunk,
    /// Base64 of one signed byte a dimension; null for a chunk that has no vector yet.
    pub vector: Option<String>,
}
