//! Who ingested a document: one project folder on one machine. Nobody else may conclude that its file is gone.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use super::random::random;
use crate::error::{Error, Result};
use crate::ids;

/// A hash, so that the cluster learns no path of this machine.
pub(super) fn read(identity_file: &Path, project_root: &Path) -> Result<Option<String>> {
    match fs::read(identity_file) {
        Ok(machine) => {
            Ok(Some(ids::content_hash(&[&machine, project_root.as_os_str().as_encoded_bytes()].concat())[..24].into()))
        }
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Err(error) => Err(Error::io(identity_file)(error)),
    }
}

/// Gives the machine an identity, unless it has one.
pub(super) fn establish(identity_file: &Path) -> Result<()> {
    if identity_file.exists() {
        return Ok(());
    }
    // Another process may have been quicker.
    create(identity_file)
        .or_else(|error| if identity_file.exists() { Ok(()) } else { Err(Error::io(identity_file)(error)) })
}

fn create(identity_file: &Path) -> io::Result<()> {
    let folder = identity_file.parent().unwrap_or(identity_file);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    writeln!(draft, "{:016x}{:016x}", random(), random())?;
    draft.persist_noclobber(identity_file).map(drop).map_err(|failure| failure.error)
}
