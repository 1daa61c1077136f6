//! `show`: a passage by its id, its citation or its source.

use serde::Serialize;

use crate::error::{Error, Result};
use crate::freshness::Effort;
use crate::index::Index;
use crate::lookup::Run;
use crate::passage::Passage;

/// The most chunks that `show` gives on either side.
const MAX_CONTEXT: usize = 100;
/// The most that it gives of a whole file or a long citation, which is some 4,000 tokens.
const MAX_CHUNKS: usize = 24;

/// One passage, and on request its neighbours.
#[derive(Debug, Serialize)]
pub struct ShowReply {
    #[serde(flatten)]
    pub passage: Passage,
    /// The chunks before it, in the document's order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<Vec<Passage>>,
    /// The rest of what was named, where it could not be joined, and then the chunks after it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<Vec<Passage>>,
    /// The id of the first chunk that was named and is not in the reply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more: Option<String>,
}

impl Index {
    /// The passage that `name` stands for, and with `context`, that many chunks on either side.
    pub fn show(&self, name: &str, context: Option<usize>) -> Result<ShowReply> {
        let reach = context.unwrap_or(0);
        if reach > MAX_CONTEXT {
            return Err(Error::BadRequest(format!("the context can be at most {MAX_CONTEXT} chunks, not {reach}")));
        }
        let mut lookup = self.lookup(Effort::Quick)?;
        let Run { document, positions, chunks, .. } = lookup.run(name)?;
        let (start, end) = (positions.start, positions.end.min(positions.start + MAX_CHUNKS));
        let mut after = lookup.joined(&document, (start..end).zip(chunks));
        let mut passage = after.remove(0);
        let mut before = context.map(|_| lookup.each(&document, start.saturating_sub(reach)..start)).transpose()?;
        if reach > 0 {
            after.extend(lookup.each(&document, end..end + reach)?);
        }
        lookup.settle(before.iter_mut().flatten().chain([&mut passage]).chain(&mut after))?;
        let next = end + reach;
        let more = if next < positions.end { lookup.each(&document, next..next + 1)?.pop() } else { None };
        let after = (context.is_some() || !after.is_empty()).then_some(after);
        Ok(ShowReply { passage, before, after, more: more.map(|passage| passage.id) })
    }
}
