//! The locks on which writers queue. The operating system releases one when its process dies.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use crate::error::{Error, Result};
use crate::store::Turn;

const POLL: Duration = Duration::from_millis(10);
/// A shorter wait is not worth a message.
const QUIET_WAIT: Duration = Duration::from_millis(250);

/// Held until dropped.
pub(super) struct Lock(#[expect(dead_code, reason = "closing the file releases the lock")] File);

impl Lock {
    pub(super) fn take(path: &Path, turn: &Turn<'_>) -> Result<Self> {
        let mut file = File::options().write(true).create(true).truncate(false).open(path).map_err(Error::io(path))?;
        let holder =
            || fs::read_to_string(path).ok().filter(|text| !text.is_empty()).unwrap_or("another Docent process".into());
        let started = Instant::now();
        let mut has_told = false;
        loop {
            match file.try_lock() {
                Ok(()) => break,
                Err(TryLockError::Error(error)) => return Err(Error::io(path)(error)),
                Err(TryLockError::WouldBlock) if started.elapsed() >= turn.patience => {
                    return Err(Error::Locked { holder: holder(), seconds: turn.patience.as_secs() });
                }
                Err(TryLockError::WouldBlock) => {
                    if !has_told && started.elapsed() >= QUIET_WAIT {
                        (turn.on_wait)(&holder());
                        has_told = true;
                    }
                    std::thread::sleep(POLL);
                }
            }
        }
        // Only a courtesy to those who wait, so a full disk must not fail here.
        let note = format!("{} (process {})", turn.purpose, std::process::id());
        let _ = file.write_all(note.as_bytes()).and_then(|()| file.set_len(note.len() as u64));
        Ok(Self(file))
    }
}
