//! Compares what a walk found with what the store holds.

use std::collections::HashMap;

use super::FileError;
use super::read::{PIPELINE, Wanted};
use super::scope::{Exclusions, Scope};
use super::update::{Job, Reason};
use crate::error::Result;
use crate::filter::Filter;
use crate::freshness::is_gone;
use crate::index::Index;
use crate::records::{Document, Ledger, RememberedScope};
use crate::sources::is_within;
use crate::store::Reader;

/// The work that would bring the store in line.
#[derive(Default)]
pub(super) struct Plan<'a> {
    pub to_read: Vec<Wanted<'a>>,
    pub to_remove: Vec<String>,
    pub unchanged: usize,
    /// Files that failed before and have not changed since.
    pub known_failures: Vec<FileError>,
    /// The ledger as it should be, before this run's failures.
    pub ledger: Ledger,
    pub ledger_has_changed: bool,
}

impl<'a> Plan<'a> {
    pub fn new(index: &Index, job: &Job<'a>, reader: Option<&dyn Reader>) -> Result<Self> {
        let stored_ledger = reader.map(|reader| reader.ledger(index.name())).transpose()?.unwrap_or_default();
        let documents = reader.map(|reader| documents_in_reach(index, job, reader)).transpose()?.unwrap_or_default();
        let mut known: HashMap<&str, &Document> =
            documents.iter().map(|document| (&*document.source, document)).collect();
        let mut plan = Self { ledger: amended(&stored_ledger, job, index.store.mark()), ..Self::default() };
        plan.ledger_has_changed = plan.ledger != stored_ledger && !index.is_shared();

        let is_refresh = matches!(job.reason, Reason::Refresh { .. });
        let force = matches!(job.reason, Reason::Ingest { force: true });
        for (source, file) in &job.found.files {
            let is_still = |version| file.fingerprint.is_some_and(|now| now.is_still(version));
            let document = known.remove(&**source);
            let current = document.filter(|document| document.pipeline == PIPELINE && !force);
            if is_refresh && was_removed(&plan.ledger, source) {
                continue;
            }
            if let Some(failure) =
                plan.ledger.failures.get(source).filter(|failure| is_refresh && is_still(failure.version))
            {
                plan.known_failures.push(FileError::new(source, &failure.message));
            } else if current.and_then(|document| document.seen).is_some_and(|seen| is_still(seen.version)) {
                plan.unchanged += 1;
            } else {
                let indexed_hash = current.map(|document| document.content_hash.clone());
                plan.to_read.push(Wanted { source, file, indexed_hash, is_indexed: document.is_some() });
            }
        }

        let exclusions = Exclusions::new(&index.settings)?;
        for (source, document) in known {
            let path = job.root.path(source);
            let Some(seen) = document.seen.filter(|_| job.scopes.iter().any(|scope| scope.covers(&path))) else {
                continue;
            };
            if is_gone(&path, seen) || is_refresh && exclusions.cover(&path) {
                plan.to_remove.push(source.to_owned());
            }
        }
        Ok(plan)
    }

    pub fn has_work(&self) -> bool {
        !self.to_read.is_empty() || !self.to_remove.is_empty()
    }
}

/// An ingest of a few named files must not pay for a list of every document.
fn documents_in_reach(index: &Index, job: &Job<'_>, reader: &dyn Reader) -> Result<Vec<Document>> {
    let source = |scope: &Scope| job.root.source(&scope.path);
    if !job.scopes.iter().all(|scope| job.found.files.contains_key(&source(scope))) {
        return reader.documents(index.name(), &Filter::default());
    }
    let lists = job.scopes.iter().map(|scope| reader.documents(index.name(), &Filter::source(&source(scope))));
    Ok(lists.collect::<Result<Vec<_>>>()?.concat())
}

fn amended(ledger: &Ledger, job: &Job<'_>, mark: u64) -> Ledger {
    let mut ledger = ledger.clone();
    match job.reason {
        Reason::Ingest { .. } => {
            for Scope { path, recursive, glob, .. } in job.scopes {
                let source = job.root.source(path);
                let was_found = |removed: &String| job.found.files.keys().any(|source| is_within(source, removed));
                ledger.removed.retain(|removed| !(is_within(removed, &source) && was_found(removed)));
                ledger.remember(RememberedScope { source, recursive: *recursive, glob: glob.clone(), mark });
            }
        }
        Reason::Refresh { .. } => ledger.failures.retain(|source, _| job.found.files.contains_key(source)),
    }
    ledger
}

/// `remove` forgets the scopes within what it takes out, so one that is there now was ingested later, and wins.
pub(super) fn was_removed(ledger: &Ledger, source: &str) -> bool {
    ledger.removed.iter().filter(|removed| is_within(source, removed)).any(|removed| {
        !ledger.scopes.iter().any(|scope| is_within(&scope.source, removed) && is_within(source, &scope.source))
    })
}
