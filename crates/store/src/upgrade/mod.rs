//! Brings what an earlier release stored to the present format. Nothing outside this module knows an earlier one.

mod document;
mod tables;

use std::path::Path;

pub use self::document::revise;
use crate::error::{Error, Result};
use crate::local::LocalStore;
use crate::opensearch::SharedStore;
use crate::store::{Store, Turn};

/// The store in `folder`. While it has an earlier format, it is read through a copy, and its first write upgrades it.
pub fn open_folder(folder: &Path) -> LocalStore {
    LocalStore::new(folder, tables::migrate)
}

pub enum UpgradeOutcome {
    NotNeeded,
    Upgraded,
    /// It is as it was, and can be read.
    PutOff(Error),
}

/// Upgrades a folder and its derived files now, if it needs it.
pub fn folder(store: &LocalStore, turn: &Turn<'_>) -> UpgradeOutcome {
    if !store.is_outdated() {
        return UpgradeOutcome::NotNeeded;
    }
    rewrite(store, turn).map_or_else(UpgradeOutcome::PutOff, |()| UpgradeOutcome::Upgraded)
}

/// Upgrades a server's collection, if it needs it. Fails only if the server cannot say whether it does.
pub fn collection(store: &SharedStore, name: &str) -> Result<UpgradeOutcome> {
    let outdated = store.outdated(name)?;
    if outdated.is_empty() {
        return Ok(UpgradeOutcome::NotNeeded);
    }
    let renewed = outdated.iter().try_for_each(|index| store.renew(index, revise));
    Ok(renewed.map_or_else(UpgradeOutcome::PutOff, |()| UpgradeOutcome::Upgraded))
}

fn rewrite(store: &LocalStore, turn: &Turn<'_>) -> Result<()> {
    let mut writer = store.write(turn)?;
    for collection in writer.collections()? {
        writer.set_model(&collection.part, &collection.model)?;
    }
    writer.publish()
}
