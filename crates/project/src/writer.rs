//! Writing inside a folder: whole files or nothing, one process at a time, and never out through a link.

use std::fs::{self, File, Permissions, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::Error;

/// The name is fixed, so the next write in a folder clears away what a killed process left there.
const DRAFT_NAME: &str = ".docent-draft";
const LOCK_WAIT: Duration = Duration::from_secs(60);

/// The sole right to change files below a folder.
pub struct FolderWriter {
    base: PathBuf,
    confined: bool,
    _lock: File,
}

impl FolderWriter {
    /// For a project, whose links come with a clone and must not lead out of it.
    pub fn in_project(root: &Path) -> Result<Self, Error> {
        Self::new(root, true)
    }

    /// For the home folder, where links are the user's own, and often lead to a dotfiles repository.
    pub fn in_home(home: &Path) -> Result<Self, Error> {
        Self::new(home, false)
    }

    fn new(base: &Path, confined: bool) -> Result<Self, Error> {
        let base = dunce::canonicalize(base).map_err(Error::io("open", base))?;
        // Locking the folder itself leaves no file behind. Windows and some network drives cannot do it.
        let lock = File::open(&base).and_then(lock).or_else(|error| {
            if error.kind() == io::ErrorKind::TimedOut {
                return Err(error);
            }
            let mut hasher = DefaultHasher::new();
            base.hash(&mut hasher);
            let path = std::env::temp_dir().join(format!("docent-{:016x}.lock", hasher.finish()));
            File::options().create(true).write(true).truncate(false).open(path).and_then(lock)
        });
        match lock {
            Ok(lock) => Ok(Self { _lock: lock, base, confined }),
            Err(error) if error.kind() == io::ErrorKind::TimedOut => Err(Error::Locked(base)),
            Err(error) => Err(Error::io("lock", &base)(error)),
        }
    }

    /// The folder, with links resolved.
    pub fn base(&self) -> &Path {
        &self.base
    }

    /// Where `path`, which is relative to the folder and has no `..`, really is. It need not exist.
    pub fn resolve(&self, path: impl AsRef<Path>) -> Result<PathBuf, Error> {
        let mut real = self.base.clone();
        for part in path.as_ref() {
            real.push(part);
            let link = real.clone();
            if real.is_symlink() {
                let dangling = |_| Error::Escapes { path: link.clone(), target: link.read_link().unwrap_or_default() };
                real = dunce::canonicalize(&link).map_err(dangling)?;
            }
            let inside = real.strip_prefix(&self.base);
            if self.confined && !inside.is_ok_and(|inside| inside.iter().all(|part| part != ".git")) {
                return Err(Error::Escapes { path: link, target: real });
            }
        }
        Ok(real)
    }

    /// Writes a file that must not exist yet.
    pub fn create(&self, path: impl AsRef<Path>, bytes: &[u8]) -> Result<(), Error> {
        self.create_with(path, bytes, None)
    }

    /// The same, with other than the usual permissions.
    pub fn create_with(
        &self,
        path: impl AsRef<Path>,
        bytes: &[u8],
        permissions: Option<Permissions>,
    ) -> Result<(), Error> {
        let path = self.resolve(path)?;
        let written = draft(&path, bytes, permissions).and_then(|draft| Ok(draft.persist_noclobber(&path)?));
        written.map(|_| sync_folder(&path)).map_err(Error::io("write", &path))
    }

    /// Writes a file, keeping the permissions of the one that it replaces.
    pub fn replace(&self, path: impl AsRef<Path>, bytes: &[u8]) -> Result<(), Error> {
        let path = self.resolve(path)?;
        let permissions = fs::metadata(&path).ok().map(|old| old.permissions());
        let written = draft(&path, bytes, permissions).and_then(|draft| Ok(draft.persist(&path)?));
        written.map(|_| sync_folder(&path)).map_err(Error::io("write", &path))
    }

    /// Removes a file or link, if it is there, and the folders that this leaves empty.
    pub fn remove(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return Ok(()) };
        let folder = self.resolve(folder)?;
        match fs::remove_file(folder.join(name)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(Error::io("remove", path)(error)),
            _ => {}
        }
        for folder in folder.ancestors().take_while(|folder| *folder != self.base && folder.starts_with(&self.base)) {
            if fs::remove_dir(folder).is_err() {
                break;
            }
        }
        Ok(())
    }
}

fn lock(file: File) -> io::Result<File> {
    let start = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if start.elapsed() > LOCK_WAIT => return Err(io::ErrorKind::TimedOut.into()),
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(5)),
        }
    }
}

/// A complete copy beside `path`, ready to be renamed to it.
fn draft(path: &Path, bytes: &[u8], permissions: Option<Permissions>) -> io::Result<tempfile::NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    fs::remove_file(folder.join(DRAFT_NAME)).ok();
    let create = |path: &Path| File::create_new(path);
    let mut draft = tempfile::Builder::new().prefix(DRAFT_NAME).rand_bytes(0).make_in(folder, create)?;
    if let Some(permissions) = permissions {
        if permissions.readonly() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        draft.as_file().set_permissions(permissions)?;
    }
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

/// Makes a rename survive a power cut, where the system can.
fn sync_folder(file: &Path) {
    if let Some(Ok(folder)) = file.parent().map(File::open) {
        folder.sync_all().ok();
    }
}
