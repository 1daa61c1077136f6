//! The cached index of one root. Roots are indexed apart, so that projects which name the same one share the work.

mod catalog;
mod scan;
mod segment;
mod store;
#[cfg(test)]
mod tests;
mod vectors;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

pub(crate) use self::catalog::Entry;
use self::catalog::{Catalog, Indexer};
pub(crate) use self::scan::PASSED_OVER;
pub(crate) use self::segment::{Facts, Segment};
use self::store::Store;
pub(crate) use self::vectors::Vectors;
use crate::problem::Problem;

/// When to stop starting new work.
#[derive(Clone, Copy)]
pub(crate) struct Deadline(pub Option<Instant>);

impl Deadline {
    fn has_passed(self) -> bool {
        self.0.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

pub(crate) struct RootIndex {
    pub path: Arc<Path>,
    pub segments: Vec<Segment>,
    /// What was wrong with its folders.
    pub problems: Vec<Problem>,
    store: Store,
    passages: Vec<u64>,
}

impl RootIndex {
    /// Opens the index of the folder `path`, whose real path is `real`, and gives its files sorted by folder.
    pub fn open(
        path: &Path,
        real: &Path,
        cache: Option<&Path>,
        with_triggers: bool,
        deadline: Deadline,
    ) -> (Self, Vec<Entry>) {
        let place = scan::place_of(real);
        let name = format!("{place:016x}{}", if with_triggers { "" } else { "-no-triggers" });
        let store = Store(cache.map(|cache| cache.join("skills").join(name)));
        let mut catalog = Catalog::load(&store);
        let scan = scan::scan(path, real, &mut catalog.listings, deadline);
        let indexer = Indexer { root: path, store: &store, first_key: place >> 33 << 32, with_triggers, deadline };
        let update = catalog.update(scan.files, &indexer);
        if scan.listings_changed || update.is_changed {
            catalog.save(&store);
        }
        let index = Self {
            path: path.into(),
            segments: update.segments,
            problems: scan.problems,
            store,
            passages: catalog.entries.iter().flat_map(|entry| &entry.card).map(|card| card.facts.passage).collect(),
        };
        (index, catalog.entries)
    }
}

/// `relative`, which has `/` between its segments, below `root` in the platform's spelling.
pub(crate) fn join(root: &Path, relative: &str) -> PathBuf {
    let mut path = root.to_owned();
    path.extend(relative.split('/').filter(|segment| !segment.is_empty()));
    path
}
