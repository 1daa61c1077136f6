//! Writing a file whole, and finding a program or a repository.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Puts `bytes` at `file` in one step, making its folder if need be. Only its owner can read it.
pub fn write_whole(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(bytes)?;
    draft.persist(file)?;
    Ok(())
}

/// The program called `name`, in an absolute folder of `PATH`.
pub fn on_path(name: &str) -> Option<PathBuf> {
    let name = Path::new(name).with_extension(env::consts::EXE_EXTENSION);
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(&name))
        .find(|path| path.is_absolute() && path.is_file())
}

/// The top of the git checkout that `path` is in.
pub fn checkout_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|above| above.join(".git").exists())
}
