//! What the caller's place says about a question: "this project" is the one that they are in, and near files matter more.

use docent_documents::{Filters, Hit, Index, SearchRequest};
use docent_extract::Status;

use crate::workspace::Workspace;

/// A passage under the current folder goes ahead of others, if it has this share of their evidence.
const NEAR_ENOUGH: f64 = 0.75;

impl Workspace {
    /// A search for the README's opening, if `question` asks what the project is.
    pub(super) fn first_look(&self, index: &Index, question: &SearchRequest) -> Option<SearchRequest> {
        let summary = question.filters.each().is_empty().then(|| self.summary_asked_for(&question.query))??;
        let filters = Filters { source: Some(summary.source), ..question.filters.clone() };
        let is_indexed = index.catalog(&filters).is_ok_and(|passed| !passed.documents.is_empty());
        is_indexed.then(|| SearchRequest { query: summary.text, filters, ..question.clone() })
    }

    /// `hits` are best first. A record that no longer holds stays behind its successor.
    pub(super) fn prefer_current_folder(&self, hits: &mut [Hit]) {
        let is_near = |hit: &Hit| self.root.join(&hit.passage.metadata.source).starts_with(&self.current_folder);
        if self.current_folder == self.root && self.outer_roots().next().is_none() {
            return;
        }
        for position in 0..hits.len() {
            let (hit, before) = (&hits[position], &hits[..position]);
            if is_near(hit) && matches!(hit.passage.about.status, None | Some(Status::Accepted)) {
                let passed = before
                    .iter()
                    .rev()
                    .take_while(|other| !is_near(other) && hit.evidence >= other.evidence * NEAR_ENOUGH);
                let start = position - passed.count();
                hits[start..=position].rotate_right(1);
            }
        }
    }
}
