//! Words `ask`'s limitations and next actions.

use std::path::Path;

use docent_documents::{Refreshed, SearchReply, SearchRequest};
use docent_rank::Language;

use super::{CANNOT_VERIFY, Confidence, Selection};
use crate::init::likeliest_document_folder;

/// Longer lists would crowd the citations out of an agent's reply.
const MAX_NAMED: usize = 3;

#[derive(Default)]
pub(super) struct Advice {
    pub limitations: Vec<String>,
    pub next_actions: Vec<String>,
}

impl Advice {
    pub fn on_no_refresh(&mut self, reason: &str) {
        self.limitations
            .push(format!("the index was not refreshed, because {reason}; new and changed files may be missing"));
    }

    pub fn on_refresh(&mut self, Refreshed { errors, files_unread, untrusted }: &Refreshed) {
        if !errors.is_empty() {
            let causes: Vec<_> = errors.iter().map(|failure| format!("{} ({})", failure.file, failure.error)).collect();
            self.limitations.push(format!("not indexed: {}", some_of(&causes)));
        }
        if *files_unread > 0 {
            self.limitations.push(format!("files still pending: {files_unread}; each ask indexes more of them"));
        }
        if !untrusted.is_empty() {
            self.limitations.push(format!("not refreshed, as it leads outside the project: {}", some_of(untrusted)));
            self.next_actions.push(format!("if you trust it, index it with {}", ingest_command(&untrusted[0])));
        }
    }

    pub fn on_ranking(&mut self, found: &SearchReply, chunks_pending: usize, may_write: bool) {
        if chunks_pending > 0 {
            let then = if may_write {
                "each ask adds some, and `docent ingest PATH` adds them all"
            } else {
                "`docent ingest PATH` adds them"
            };
            self.limitations.push(format!(
                "vectors are still pending for {chunks_pending} chunks, which are found by their words alone; {then}"
            ));
        }
        self.limitations.extend(found.missing_model.clone());
    }

    pub fn on_empty_index(&mut self, root: &Path, may_write: bool) {
        self.limitations.insert(0, CANNOT_VERIFY.into());
        self.limitations.push("no documents are indexed".into());
        let likely = likeliest_document_folder(root);
        self.next_actions.push(format!(
            "index the documents with {}, and ask again",
            ingest_command(likely.as_deref().unwrap_or("PATH"))
        ));
        if may_write {
            self.next_actions.push("or list their folders under `search_paths` in .docent/config.yaml".into());
        }
    }

    pub fn on_selection(
        &mut self,
        selection: &Selection<'_>,
        question: &SearchRequest,
        found: &SearchReply,
        asked_in: Option<Language>,
    ) {
        if selection.hits.is_empty() {
            self.limitations.insert(0, CANNOT_VERIFY.into());
        } else if selection.confidence == Confidence::Low {
            self.limitations.push("the passages match only weakly, and may not answer the question".into());
        }
        if let Some(first) = selection.stale_sources.first() {
            self.limitations.push(format!(
                "left out, as the file has changed or gone since it was indexed: {}",
                some_of(&selection.stale_sources)
            ));
            self.next_actions.push(format!("bring it up to date with {}", ingest_command(first)));
        }
        if selection.confidence != Confidence::High {
            self.on_doubt(selection, question, found, asked_in);
        }
        if let Some(best) = selection.hits.first() {
            self.next_actions.push(format!("read on with `docent show {} --context 1`", best.passage.id));
            self.next_actions.push("check your answer's citations and quotes with `docent verify`".into());
        }
    }

    fn on_doubt(
        &mut self,
        selection: &Selection<'_>,
        question: &SearchRequest,
        found: &SearchReply,
        asked_in: Option<Language>,
    ) {
        let is_lost = selection.confidence == Confidence::Low;
        for (name, value) in question.filters.named() {
            self.next_actions.push(format!("relax the filter: ask again without --{name} {}", quoted(value)));
        }
        if let Some(floor) = question.min_score.filter(|_| is_lost) {
            self.next_actions.push(format!("relax the filter: ask again without --min-score {floor}"));
        }
        let is_foreign = asked_in.is_some_and(|language| !found.languages.contains(&language));
        for language in found.languages.iter().take(MAX_NAMED).filter(|&&language| Some(language) != asked_in) {
            if is_lost || is_foreign && !found.crosses_languages {
                let share = if found.languages.len() == 1 { "the" } else { "some of the" };
                self.next_actions.push(format!("ask again in {language}, because {share} documents are in {language}"));
            }
        }
        if is_lost {
            self.next_actions.push("ask again in the words that a document would use".into());
            self.next_actions
                .push("`docent catalog` lists what is indexed; add what is missing with `docent ingest PATH`".into());
        }
    }
}

fn some_of(items: &[impl AsRef<str>]) -> String {
    let named: Vec<&str> = items.iter().take(MAX_NAMED).map(AsRef::as_ref).collect();
    match items.len() - named.len() {
        0 => named.join(", "),
        more => format!("{}, and {more} more", named.join(", ")),
    }
}

fn ingest_command(path: &str) -> String {
    format!("`docent ingest {}{}`", if path.starts_with('-') { "./" } else { "" }, quoted(path))
}

/// An agent may paste an action into a shell, where a file's name must stay a name.
fn quoted(text: &str) -> String {
    shlex::try_quote(text).unwrap_or_default().into_owned()
}
