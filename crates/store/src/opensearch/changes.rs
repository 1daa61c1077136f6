//! What a writer has yet to send to one index.

use std::collections::HashMap;

use docent_base::Stamp;
use docent_extract::Chunk;
use docent_rank::Quantized;

use super::indexes::CollectionIndex;
use super::schema::Version;
use crate::ledger::Ledger;
use crate::records::{Collection, Document, TextHash};

#[derive(Default)]
pub(super) struct Changes {
    /// The model that the part is to have.
    pub model: Option<String>,
    pub provenance: Option<docent_encoder::Provenance>,
    /// The index that is written to, from the first write on.
    pub target: Option<CollectionIndex>,
    /// Set once the collection was dropped. What follows goes to a new index, which takes its place when published.
    pub replacement: Option<Collection>,
    /// By source.
    pub documents: HashMap<String, (Document, Vec<Chunk>)>,
    pub chunk_count: usize,
    pub vectors: HashMap<TextHash, Quantized>,
    pub sightings: Vec<(Version, Stamp)>,
    /// These wait until the end, so that a renamed file finds its vectors.
    pub removals: Vec<Version>,
    pub ledger: Option<Ledger>,
}
