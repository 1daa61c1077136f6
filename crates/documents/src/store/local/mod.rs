//! The embedded store: SQLite as the one source of truth, and segment files derived from it.
//!
//! The segments are listed in the database, so a reader's transaction fixes which ones it uses. It builds in memory
//! whatever they do not cover, or what a lost file held, and so never depends on a writer having finished.

mod database;
mod examine;
mod lock;
mod read;
mod rows;
mod segments;
mod write;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rusqlite::Connection;

use self::lock::Lock;
use self::segments::Searchable;
use super::{Reader, Store, Turn, Writer};
use crate::error::{Error, Result};

const DATABASE: &str = "docent.sqlite3";
const DERIVED: &str = "derived";
const WRITE_LOCK: &str = "write.lock";
const EMBEDDING_LOCK: &str = "embedding.lock";
const IGNORE_FILE: &str = ".gitignore";
const MAX_IDLE_CONNECTIONS: usize = 8;

/// An index folder.
pub(crate) struct LocalStore {
    folder: PathBuf,
    /// Read-only connections, each with the mark of the file that it has open.
    idle: Mutex<Vec<(u64, Connection)>>,
    last_searched: Mutex<Option<Arc<Searchable>>>,
}

/// An open transaction.
struct View<'a> {
    store: &'a LocalStore,
    connection: Option<Connection>,
    /// Set where the connection can serve the next reader.
    reusable_for: Option<u64>,
    /// Released after the connection is closed.
    _lock: Option<Lock>,
}

impl LocalStore {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), idle: Mutex::default(), last_searched: Mutex::default() }
    }

    /// Whether the folder holds anything that Docent did not put there.
    pub fn has_foreign_files(&self) -> bool {
        let is_ours = |name: &str| {
            name.starts_with(DATABASE) || [DERIVED, WRITE_LOCK, EMBEDDING_LOCK, IGNORE_FILE].contains(&name)
        };
        fs::read_dir(&self.folder)
            .is_ok_and(|entries| entries.flatten().any(|entry| !is_ours(&entry.file_name().to_string_lossy())))
    }

    /// Moves a damaged database out of the way, keeping it beside the new one.
    pub fn set_aside(&self, turn: &Turn<'_>) -> Result<()> {
        let _lock = Lock::take(&self.folder.join(WRITE_LOCK), turn)?;
        for suffix in ["-shm", "-wal", ""] {
            let path = self.folder.join(format!("{DATABASE}{suffix}"));
            if path.exists() {
                fs::rename(&path, self.folder.join(format!("{DATABASE}.damaged{suffix}"))).map_err(Error::io(&path))?;
            }
        }
        Ok(())
    }

    fn database(&self) -> PathBuf {
        self.folder.join(DATABASE)
    }

    /// A clone can bring an index folder with it, whose links would have us write elsewhere.
    fn refuse_links(&self) -> Result<()> {
        let entries = fs::read_dir(&self.folder).map_err(Error::io(&self.folder))?;
        let is_used = |name: &str| name.starts_with(DATABASE) || [DERIVED, WRITE_LOCK, EMBEDDING_LOCK].contains(&name);
        let link = entries.flatten().find(|entry| {
            entry.file_type().is_ok_and(|kind| kind.is_symlink()) && is_used(&entry.file_name().to_string_lossy())
        });
        link.map_or(Ok(()), |entry| Err(Error::LinkedIndex(entry.path())))
    }

    fn prepare_folder(&self) -> Result<()> {
        fs::create_dir_all(&self.folder).map_err(Error::io(&self.folder))?;
        self.refuse_links()?;
        let ignore_file = self.folder.join(IGNORE_FILE);
        // In a folder that is also used for something else, ignoring everything would hide the user's files.
        let is_dedicated = || self.folder.ends_with(crate::DEFAULT_INDEX_FOLDER) || !self.has_foreign_files();
        if ignore_file.symlink_metadata().is_err() && is_dedicated() {
            fs::write(&ignore_file, "*\n").map_err(Error::io(&ignore_file))?;
        }
        Ok(())
    }
}

impl Store for LocalStore {
    fn read(&self) -> Result<Option<Box<dyn Reader + '_>>> {
        let path = self.database();
        if !path.try_exists().unwrap_or(self.folder.is_dir()) {
            return Ok(None);
        }
        let mark = self.mark();
        let idle = {
            let mut idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner);
            idle.retain(|(opened, _)| *opened == mark);
            idle.pop()
        };
        let (connection, is_reusable) = match idle {
            Some((_, connection)) => (connection, true),
            None => self.refuse_links().and_then(|()| database::open_to_read(&path))?,
        };
        database::begin_reading(&connection)?;
        let reusable_for = is_reusable.then_some(mark);
        Ok(Some(Box::new(View { store: self, connection: Some(connection), reusable_for, _lock: None })))
    }

    fn write(&self, turn: &Turn<'_>) -> Result<Box<dyn Writer + '_>> {
        self.prepare_folder()?;
        let lock = Lock::take(&self.folder.join(WRITE_LOCK), turn)?;
        let connection = database::open_to_write(&self.database())?;
        Ok(Box::new(View { store: self, connection: Some(connection), reusable_for: None, _lock: Some(lock) }))
    }

    fn embedding_turn(&self, turn: &Turn<'_>) -> Result<Box<dyn Send>> {
        self.prepare_folder()?;
        Ok(Box::new(Lock::take(&self.folder.join(EMBEDDING_LOCK), turn)?))
    }

    fn mark(&self) -> u64 {
        let Ok(metadata) = self.database().metadata() else { return 0 };
        let born = metadata.created().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(&metadata);
        #[cfg(not(unix))]
        let inode = 0;
        xxhash_rust::xxh3::xxh3_64_with_seed(&born.unwrap_or_default().as_nanos().to_le_bytes(), inode)
    }
}

impl View<'_> {
    fn sql(&self) -> &Connection {
        self.connection.as_ref().expect("the connection is taken only on drop")
    }

    fn derived_folder(&self) -> PathBuf {
        self.store.folder.join(DERIVED)
    }
}

impl Drop for View<'_> {
    fn drop(&mut self) {
        if let (Some(connection), Some(mark)) = (self.connection.take(), self.reusable_for) {
            let mut idle = self.store.idle.lock().unwrap_or_else(PoisonError::into_inner);
            if idle.len() < MAX_IDLE_CONNECTIONS && connection.execute_batch("ROLLBACK").is_ok() {
                idle.push((mark, connection));
            }
        }
    }
}
