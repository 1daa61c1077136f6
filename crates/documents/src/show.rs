//! A chunk as users see it, and `show`.

use serde::Serialize;

use crate::error::{Error, Result};
use crate::filter::Filter;
use crate::freshness::is_stale;
use crate::ids;
use crate::index::{Index, Opened};
use crate::records::{Chunk, Document};

/// The most chunks that `show` gives on either side.
const MAX_CONTEXT: usize = 100;

/// A chunk with its citation.
#[derive(Clone, Debug, Serialize)]
pub struct Passage {
    /// The chunk's id.
    pub id: String,
    /// The document's own words.
    pub text: String,
    /// Where to look: `docs/ops.md:12-30`, `manual.pdf#page=7`.
    pub citation: String,
    /// Whether the file has changed or gone since it was indexed; `None` for a detached document.
    pub stale: Option<bool>,
    /// Its document and place.
    pub metadata: Metadata,
}

/// Where a chunk is from.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs, reason = "the manual describes these keys")]
pub struct Metadata {
    pub doc_id: String,
    pub source: String,
    pub title: String,
    pub section: Option<String>,
    pub lines: Option<[u32; 2]>,
    pub pages: Option<[u32; 2]>,
}

/// One chunk, and on request its neighbours.
#[derive(Debug, Serialize)]
pub struct ShowReply {
    /// The chunk.
    #[serde(flatten)]
    pub passage: Passage,
    /// The chunks before it, in the document's order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<Vec<Passage>>,
    /// The chunks after it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<Vec<Passage>>,
}

impl Passage {
    pub(crate) fn new(document: &Document, position: usize, chunk: Chunk, stale: Option<bool>) -> Self {
        let (id, citation) = (ids::chunk_id(&document.doc_id, position, &chunk.text), chunk.citation(&document.source));
        let Chunk { text, section, lines, pages, .. } = chunk;
        let Document { doc_id, source, title, .. } = document.clone();
        Self { id, text, citation, stale, metadata: Metadata { doc_id, source, title, section, lines, pages } }
    }
}

impl Index {
    /// The chunk with `id`, and with `context`, that many chunks on either side.
    pub fn show(&self, id: &str, context: Option<usize>) -> Result<ShowReply> {
        let reach = context.unwrap_or(0);
        if reach > MAX_CONTEXT {
            return Err(Error::BadRequest(format!("the context can be at most {MAX_CONTEXT} chunks, not {reach}")));
        }
        let Opened { reader, root, .. } = self.open()?;
        let not_found = || Error::NoChunk(id.to_owned());
        let (doc_id, position) = ids::parse_chunk_id(id).ok_or_else(not_found)?;
        let document = reader.documents(self.name(), &Filter::doc_id(doc_id))?.pop().ok_or_else(not_found)?;
        let stale = is_stale(&document, &root.path(&document.source));
        let first = position.saturating_sub(reach);
        let chunks = reader.chunks(self.name(), &document, first..position + reach + 1)?;
        let mut before: Vec<_> =
            (first..).zip(chunks).map(|(at, chunk)| Passage::new(&document, at, chunk, stale)).collect();
        let after = before.split_off(before.iter().position(|passage| passage.id == id).ok_or_else(not_found)? + 1);
        let passage = before.pop().ok_or_else(not_found)?;
        Ok(ShowReply { passage, before: context.map(|_| before), after: context.map(|_| after) })
    }
}
