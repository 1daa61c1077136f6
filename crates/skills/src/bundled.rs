//! The skills that are compiled in. Agents open a skill by its path, so they are also kept as files.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::paths::join;

const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

/// A folder that holds the bundled skills: in `cache` or, if that cannot be written, among the temporary files.
pub(crate) fn folder(cache: Option<&Path>) -> io::Result<PathBuf> {
    let mut digest = Xxh3::new();
    FILES.iter().flat_map(|(name, bytes)| [name.as_bytes(), bytes]).for_each(|bytes| digest.update(bytes));
    // Several versions of the program may share a cache. The name is short, since agents pay for each path.
    let name = format!("bundled-{:06x}", digest.digest() >> 40);
    if let Some(folder) = cache.map(|cache| cache.join(&name)).filter(|folder| write_files(folder).is_ok()) {
        return Ok(folder);
    }
    let user = xxh3_64(std::env::home_dir().unwrap_or_default().as_os_str().as_encoded_bytes());
    let private = std::env::temp_dir().join(format!("docent-{:08x}", user >> 32));
    claim(&private)?;
    let folder = private.join(name);
    write_files(&folder).map(|()| folder)
}

/// Writes the files that are missing or have been changed.
fn write_files(folder: &Path) -> io::Result<()> {
    for (name, bytes) in FILES {
        let path = join(folder, name);
        if !fs::read(&path).is_ok_and(|found| found == *bytes) {
            docent_base::write_whole(&path, bytes)?;
        }
    }
    Ok(())
}

/// Makes `folder` ours alone. Anyone can put a folder among the temporary files, and so skills into our prompts.
fn claim(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, PermissionsExt};
        let (found, ours) = (fs::symlink_metadata(folder)?, tempfile::tempfile()?.metadata()?);
        if !found.is_dir() || found.uid() != ours.uid() {
            return Err(io::Error::other(format!("{} belongs to someone else", folder.display())));
        }
        fs::set_permissions(folder, fs::Permissions::from_mode(0o700))?;
    }
    Ok(())
}
