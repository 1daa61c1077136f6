//! Opening and creating the SQLite file, and its format version.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use docent_base::Stamp;
use rusqlite::backup::Backup;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use crate::error::{Error, Result};
use crate::failpoint::failpoint;

/// The store's format, kept in SQLite's `user_version`. A new one needs a migration and a fixture.
const VERSION: i64 = 2;
pub(crate) const SCHEMA: &str = include_str!("schema.sql");
/// Writers queue on a lock of our own. This covers only SQLite's brief ones, as while it recovers its log.
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);
const CHECKPOINT_TIMEOUT: Duration = Duration::from_millis(100);

/// Brings the tables of an earlier format to [`SCHEMA`], inside a transaction.
pub(crate) type Migration = fn(&Connection) -> Result<()>;

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        use ErrorCode::{DatabaseBusy, DatabaseCorrupt, NotADatabase, Unknown};
        match error.sqlite_error_code() {
            Some(DatabaseBusy) => {
                Self::Locked { holder: "another program that has it open".into(), seconds: BUSY_TIMEOUT.as_secs() }
            }
            // Our statements are fixed, so a missing table or a value of the wrong type is damage too.
            Some(DatabaseCorrupt | NotADatabase | Unknown) | None => Self::Damaged(error.to_string()),
            Some(_) => Self::Failed(error.to_string()),
        }
    }
}

/// A read-only connection, and whether it will see later changes.
pub(super) fn open_to_read(path: &Path) -> Result<(Connection, bool)> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    match version(&connection) {
        // Even a reader must create WAL mode's two files. Where it cannot and there is no log, the file is whole.
        Err(error)
            if matches!(error.sqlite_error_code(), Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly))
                && fs::metadata(beside(path, "-wal")).map_or(true, |log| log.len() == 0) =>
        {
            let escaped = path.to_string_lossy().replace('%', "%25").replace('?', "%3f").replace('#', "%23");
            let uri = format!("file:{escaped}?immutable=1");
            Ok((Connection::open_with_flags(uri, flags | OpenFlags::SQLITE_OPEN_URI)?, false))
        }
        _ => Ok((connection, true)),
    }
}

/// Starts a transaction and fixes what it sees.
pub(super) fn begin_reading(connection: &Connection) -> Result<()> {
    connection.prepare_cached("BEGIN")?.execute([])?;
    check_version(connection)
}

/// A connection inside a write transaction. The caller holds the write lock.
pub(super) fn open_to_write(path: &Path, migrate: Migration) -> Result<Connection> {
    if !path.exists() {
        create(path)?;
    }
    let connection =
        Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.set_prepared_statement_cache_capacity(48);
    // NORMAL can lose the last commits in a power cut but never damages the file, and the next ingest redoes them.
    connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -16384; PRAGMA secure_delete = ON")?;
    if is_outdated(&connection)? {
        upgrade(&connection, migrate)?;
        // The earlier format left deleted text in its free pages. Without room to clear them the store is still whole.
        let _ = connection.execute_batch("VACUUM");
    }
    check_version(&connection)?;
    check_schema(&connection)?;
    connection.execute_batch("BEGIN IMMEDIATE")?;
    Ok(connection)
}

pub(super) fn is_outdated(connection: &Connection) -> Result<bool> {
    Ok((1..VERSION).contains(&version(connection)?))
}

/// A copy in the present format, in a file that has no name and so goes with the process.
pub(super) fn upgraded_copy(original: &Connection, migrate: Migration) -> Result<Connection> {
    let mut copy = Connection::open("")?;
    Backup::new(original, &mut copy)?.run_to_completion(i32::MAX, Duration::from_millis(10), None)?;
    if is_outdated(&copy)? {
        upgrade(&copy, migrate)?;
    }
    Ok(copy)
}

/// A number that changes with every write to the database at `path`; `None` just after one.
pub(super) fn edition(path: &Path) -> Option<u64> {
    let log = beside(path, "-wal").metadata().ok().filter(|log| log.len() > 0);
    let mut stamps = [path.metadata().ok()?].into_iter().chain(log).map(|metadata| Stamp::of(&metadata));
    stamps.try_fold(0, |sum, stamp| stamp.is_still(stamp.version).then_some(sum ^ stamp.version))
}

/// One transaction, so a kill leaves the earlier format whole. A process of the earlier release that is still running
/// checks the version in each of its own, and from then on refuses the store.
fn upgrade(connection: &Connection, migrate: Migration) -> Result<()> {
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
    connection.execute_batch("BEGIN IMMEDIATE")?;
    migrate(connection)?;
    connection.pragma_update(None, "user_version", VERSION)?;
    failpoint("upgrade")?;
    Ok(connection.execute_batch("COMMIT")?)
}

/// A database that came with a clone could have a trigger or a clause that changes what we write into it.
fn check_schema(connection: &Connection) -> Result<()> {
    fn bare(sql: &str) -> String {
        sql.lines().flat_map(|line| line.split("--").next().unwrap_or(line).split_whitespace()).collect()
    }
    let ours = bare(SCHEMA);
    let mut definitions = connection.prepare("SELECT name, sql FROM sqlite_schema WHERE sql IS NOT NULL")?;
    for row in definitions.query_map([], |row| <(String, String)>::try_from(row))? {
        let (name, sql) = row?;
        if !name.starts_with("sqlite_") && !ours.split(';').any(|definition| definition == bare(&sql)) {
            return Err(Error::Damaged(format!("{name:?} is not as Docent defines it")));
        }
    }
    Ok(())
}

/// Empties the log if no reader is in the way, so that the next process has none to recover.
pub(super) fn checkpoint(connection: &Connection) -> Result<()> {
    connection.busy_timeout(CHECKPOINT_TIMEOUT)?;
    connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?;
    Ok(connection.busy_timeout(BUSY_TIMEOUT)?)
}

/// The file appears only once it has its tables, so an empty one is always damage and never a new store.
fn create(path: &Path) -> Result<()> {
    let draft = beside(path, ".new");
    for leftover in
        [draft.clone(), beside(&draft, "-wal"), beside(&draft, "-shm"), beside(path, "-wal"), beside(path, "-shm")]
    {
        let _ = fs::remove_file(leftover);
    }
    let connection = Connection::open(&draft)?;
    connection.execute_batch(&format!(
        "PRAGMA page_size = 8192; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
         BEGIN; {SCHEMA} PRAGMA user_version = {VERSION}; COMMIT; PRAGMA journal_mode = WAL;"
    ))?;
    connection.close().map_err(|(_, error)| error)?;
    failpoint("create-store")?;
    let sync = || fs::File::options().write(true).open(&draft)?.sync_data();
    sync().and_then(|()| fs::rename(&draft, path)).map_err(Error::io(path))
}

fn check_version(connection: &Connection) -> Result<()> {
    match version(connection)? {
        VERSION => Ok(()),
        found if found > VERSION => Err(Error::TooNew { what: "the index".into(), found, known: VERSION }),
        _ => Err(Error::Damaged("the database file is empty or not Docent's".into())),
    }
}

fn version(connection: &Connection) -> rusqlite::Result<i64> {
    connection.prepare_cached("PRAGMA user_version")?.query_row([], |row| row.get(0))
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}
