//! Opens the index of one root, brought up to date.

use std::path::Path;
use std::sync::Arc;

use super::catalog::{Catalog, CatalogEntry, Indexer};
use super::deadline::Deadline;
use super::scan;
use super::segment::Segment;
use super::store::Store;
use crate::problem::Problem;

pub(crate) struct RootIndex {
    pub path: Arc<Path>,
    pub segments: Vec<Segment>,
    /// What was wrong with its folders.
    pub problems: Vec<Problem>,
    pub(super) store: Store,
    pub(super) passages: Vec<u64>,
}

impl RootIndex {
    /// Opens the index of the folder `path`, whose real path is `real`, and gives its files sorted by folder.
    pub fn open(
        path: &Path,
        real: &Path,
        cache: Option<&Path>,
        with_triggers: bool,
        deadline: Deadline,
    ) -> (Self, Vec<CatalogEntry>) {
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
