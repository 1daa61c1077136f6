//! `show`: a passage by its id.

use docent_store::{Condition, Document, Filter, Kinds, Reader, ids};
use serde::Serialize;

use crate::error::{Error, Result};
use crate::freshness::Effort;
use crate::index::{Index, Opened};
use crate::passage::Passage;

/// The most chunks that `show` gives on either side.
const MAX_CONTEXT: usize = 100;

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
        let document = self.find_document(&*reader, &Condition::DocId(doc_id.into()).into())?.ok_or_else(not_found)?;
        let file = self.look_for_file(&document, &root, Effort::Quick);
        let first = position.saturating_sub(reach);
        let chunks = reader.chunks(&self.part(document.kind), &document, first..position + reach + 1)?;
        let mut before: Vec<_> =
            (first..).zip(chunks).map(|(at, chunk)| Passage::new(&document, at, chunk, &file)).collect();
        let after = before.split_off(before.iter().position(|passage| passage.id == id).ok_or_else(not_found)? + 1);
        let passage = before.pop().ok_or_else(not_found)?;
        Ok(ShowReply { passage, before: context.map(|_| before), after: context.map(|_| after) })
    }

    fn find_document(&self, reader: &dyn Reader, filter: &Filter) -> Result<Option<Document>> {
        for &kind in Kinds::All.each() {
            if let Some(document) = reader.documents(&self.part(kind), filter)?.pop() {
                return Ok(Some(document));
            }
        }
        Ok(None)
    }
}
