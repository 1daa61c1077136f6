//! Finishes, between calls, the vectors that `ask` had no time for.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use docent_project::Workspace;

use crate::ui::Ui;

/// A project's root, and the collection that a call named.
type Backlog = (PathBuf, Option<String>);

/// At most one thread for each collection.
#[derive(Clone, Default)]
pub(super) struct Background {
    running: Arc<Mutex<HashSet<Backlog>>>,
}

impl Background {
    pub fn finish_backlog(&self, workspace: Workspace, ui: Arc<Ui>) {
        let job = (workspace.root.clone(), workspace.host.options.collection.clone());
        if !self.running.lock().unwrap_or_else(PoisonError::into_inner).insert(job.clone()) {
            return;
        }
        let running = self.running.clone();
        // The thread is never joined: vectors are stored a batch at a time, and the next process goes on from there.
        std::thread::spawn(move || {
            if let Ok(Err(error)) = catch_unwind(AssertUnwindSafe(|| workspace.finish_backlog())) {
                ui.trace(|| format!("vectors are still pending: {error}"));
            }
            running.lock().unwrap_or_else(PoisonError::into_inner).remove(&job);
        });
    }
}
