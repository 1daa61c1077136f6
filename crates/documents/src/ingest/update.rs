//! Carries out a plan: the part of ingest and refresh that writes text.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::FileError;
use super::plan::Plan;
use super::read::{self, Reading, Wanted};
use super::scope::Scope;
use super::walk::Found;
use crate::engine::Event;
use crate::error::{Error, Result};
use crate::index::Index;
use crate::records::{Collection, Failure, Ledger};
use crate::sources::Root;
use crate::store::{Reader, Writer};

/// Work is committed this often, so that it can be searched and a kill loses little.
const COMMIT_INTERVAL: Duration = Duration::from_millis(500);
/// `ask` waits no longer than this for the write lock: enough for another `ask`, not for an ingest.
pub(super) const REFRESH_PATIENCE: Duration = Duration::from_millis(900);

pub(super) struct Job<'a> {
    pub root: &'a Root,
    pub scopes: &'a [Scope],
    pub found: &'a Found,
    pub wanted_model: Option<&'a String>,
    pub reason: Reason,
}

#[derive(Clone, Copy)]
pub(super) enum Reason {
    Ingest {
        force: bool,
    },
    /// Files not read by the deadline are left for the next refresh.
    Refresh {
        deadline: Instant,
    },
}

#[derive(Default)]
pub(super) struct Outcome {
    pub model: String,
    pub indexed: usize,
    pub skipped: usize,
    pub removed: usize,
    pub units: usize,
    pub chunks: usize,
    /// Files that the deadline left unread.
    pub unread: usize,
    pub errors: Vec<FileError>,
    pub warnings: Vec<String>,
}

impl Index {
    pub(super) fn update(&self, job: &Job<'_>) -> Result<Outcome> {
        // Most runs find nothing to do, and find that out without a lock, a write or a model.
        let reader = self.store.read()?;
        let collection = reader.as_ref().map(|reader| reader.collection(self.name())).transpose()?.flatten();
        let model = self.choose_model(job, collection.as_ref())?;
        let plan = Plan::new(self, job, reader.as_deref())?;
        let needs_upkeep = match reader.zip(collection) {
            Some((reader, collection)) => {
                plan.ledger_has_changed || collection.model != model || !reader.is_published(self.name())?
            }
            None => false,
        };
        if !plan.has_work() && !needs_upkeep {
            return Ok(Outcome { model, skipped: plan.unchanged, errors: plan.known_failures, ..Outcome::default() });
        }
        let writer = match job.reason {
            Reason::Ingest { .. } => {
                if plan.to_read.iter().any(|wanted| wanted.indexed_hash.is_none()) {
                    // A model that does not load should stop the run before it has changed anything.
                    self.embedder(&model)?;
                }
                self.writer("an ingest", self.settings.lock_wait)?
            }
            Reason::Refresh { .. } => self.writer("an ask", REFRESH_PATIENCE)?,
        };
        self.apply(job, writer)
    }

    /// Plans again, as another writer may have been at work while this one waited.
    fn apply(&self, job: &Job<'_>, mut writer: Box<dyn Writer + '_>) -> Result<Outcome> {
        let view: &dyn Reader = &*writer;
        let model = self.choose_model(job, view.collection(self.name())?.as_ref())?;
        if view.root()?.is_some_and(|root| root != job.root.0) {
            return Err(Error::BadRequest("another project has just created this index; run the command again".into()));
        }
        let Plan { to_read, to_remove, unchanged, known_failures, mut ledger, .. } = Plan::new(self, job, Some(view))?;
        writer.remember_root(&job.root.0)?;
        writer.set_model(self.name(), &model)?;
        writer.set_ledger(self.name(), &ledger)?;
        to_remove.iter().try_for_each(|source| writer.remove(self.name(), source))?;

        let mut outcome = Outcome {
            model,
            skipped: unchanged,
            removed: to_remove.len(),
            unread: to_read.len(),
            errors: known_failures,
            ..Outcome::default()
        };
        let mut last_commit = Instant::now();
        read::read_all(&to_read, &self.engine.extractor, |wanted, reading| {
            self.record(wanted, reading, &mut *writer, &mut ledger, &mut outcome)?;
            outcome.unread -= 1;
            self.engine.report(Event::Reading { done: to_read.len() - outcome.unread, total: to_read.len() });
            if outcome.indexed > 0 && last_commit.elapsed() >= COMMIT_INTERVAL {
                writer.commit()?;
                last_commit = Instant::now();
            }
            let is_late = matches!(job.reason, Reason::Refresh { deadline } if Instant::now() >= deadline);
            Ok(if is_late { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        if outcome.indexed + outcome.skipped + outcome.removed > 0 || matches!(job.reason, Reason::Refresh { .. }) {
            writer.set_ledger(self.name(), &ledger)?;
            writer.publish()?;
        }
        Ok(outcome)
    }

    fn record(
        &self,
        wanted: &Wanted<'_>,
        reading: Reading,
        writer: &mut dyn Writer,
        ledger: &mut Ledger,
        outcome: &mut Outcome,
    ) -> Result<()> {
        ledger.failures.remove(wanted.source);
        match reading {
            Reading::Same(seen) => {
                writer.set_seen(self.name(), wanted.source, seen)?;
                outcome.skipped += 1;
            }
            Reading::New { document, chunks, warnings } => {
                writer.put(self.name(), &document, &chunks)?;
                outcome.indexed += 1;
                outcome.units += document.units;
                outcome.chunks += chunks.len();
                outcome.warnings.extend(warnings);
            }
            Reading::Failed(failure) => {
                // An emptied file goes. An unreadable one keeps its last good version, which searches mark as stale.
                if wanted.is_indexed && failure.has_no_text {
                    writer.remove(self.name(), wanted.source)?;
                    outcome.removed += 1;
                }
                if let Some(seen) = wanted.file.fingerprint {
                    ledger.failures.insert(
                        failure.file.clone(),
                        Failure { version: seen.version, message: failure.error.clone() },
                    );
                }
                outcome.errors.push(failure);
            }
        }
        Ok(())
    }

    fn choose_model(&self, job: &Job<'_>, collection: Option<&Collection>) -> Result<String> {
        let may_switch = matches!(job.reason, Reason::Ingest { force: true });
        if let Some(collection) = collection.filter(|_| !may_switch) {
            self.check_model(collection, job.wanted_model)?;
        }
        Ok(job.wanted_model.cloned().unwrap_or_else(|| self.model_for(collection)))
    }
}
