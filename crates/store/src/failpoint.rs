//! Named points at which tests make a write fail as on a full disk. Release builds have none.

use std::io;

use crate::error::{Error, Result};

/// Fails if `DOCENT_FAILPOINT` is `name`.
pub fn failpoint(name: &str) -> Result<()> {
    if cfg!(debug_assertions) && std::env::var_os("DOCENT_FAILPOINT").is_some_and(|chosen| chosen == name) {
        return Err(Error::Io { path: name.into(), source: io::ErrorKind::StorageFull.into() });
    }
    Ok(())
}
