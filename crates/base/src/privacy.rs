//! Whether other users of the machine can read a file. On Windows, files take the rights of their folder.

use std::io;
use std::path::Path;

/// Whether other users cannot read the file at `path`, or a folder above it that `beside` does not lie in too.
#[cfg(unix)]
pub fn is_private(path: &Path, beside: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    let mut own = path.ancestors().take_while(|above| !beside.starts_with(above));
    own.any(|above| above.metadata().is_ok_and(|metadata| metadata.permissions().mode() & 0o004 == 0))
}

#[cfg(not(unix))]
pub fn is_private(_path: &Path, _beside: &Path) -> bool {
    false
}

/// Takes all rights to `path`, if it is there, from everyone but its owner.
#[cfg(unix)]
pub fn close_to_others(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    match path.metadata().map(|metadata| metadata.permissions().mode()) {
        Ok(mode) if mode & 0o077 != 0 => std::fs::set_permissions(path, PermissionsExt::from_mode(mode & !0o077)),
        _ => Ok(()),
    }
}

#[cfg(not(unix))]
pub fn close_to_others(_path: &Path) -> io::Result<()> {
    Ok(())
}
