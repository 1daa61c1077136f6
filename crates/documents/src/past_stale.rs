//! Keeps hits that are no longer in their files from taking the places of those that are.

use docent_store::Filter;

use crate::error::Result;
use crate::freshness::{Effort, FileState};
use crate::index::Index;
use crate::search::{SearchReply, SearchRequest};

impl Index {
    /// Like [`Index::search`], but where stale hits crowd the list, they come first and a full list of others follows.
    pub fn search_past_stale(&self, request: &SearchRequest) -> Result<SearchReply> {
        let mut first = self.search(request)?;
        let stale = first.hits.iter().filter(|hit| hit.passage.stale == Some(true)).count();
        // A few leave enough others, and are not worth a look at every file.
        if first.hits.len() < request.top_k || stale * 4 <= request.top_k {
            return Ok(first);
        }
        let mut narrowed = request.clone();
        narrowed.filters.left_out.extend(self.stale_sources(request)?);
        let mut second = self.search(&narrowed)?;
        first.hits.retain(|hit| hit.passage.stale == Some(true));
        second.hits.splice(..0, first.hits);
        Ok(second)
    }

    fn stale_sources(&self, request: &SearchRequest) -> Result<Vec<String>> {
        let opened = self.open()?;
        let mut sources = Vec::new();
        for &kind in request.filters.kind.unwrap_or_default().each() {
            for document in opened.reader.documents(&self.part(kind), &Filter::default())? {
                if matches!(self.look_for_file(&document, &opened.root, Effort::Glance), FileState::Changed) {
                    sources.push(document.source);
                }
            }
        }
        Ok(sources)
    }
}
