//! Brings a model's files into the cache. Each gets its name only when it is whole, and the weights come last.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use sha1::Sha1;
use sha2::{Digest, Sha256};
use tempfile::TempPath;

use super::cache::Repository;
use super::request::{Client, HubAnswer, Promise};
use crate::error::Error;
use crate::source::{self, Architecture, CONFIG, OPTIONAL, TOKENIZER, Usage, WEIGHTS, WORD_LIST};

/// Hears of a file, the bytes of it that have come, and its size if that is known.
pub(crate) type Progress<'a> = &'a dyn Fn(&str, u64, Option<u64>);

pub(super) fn download(client: Client, repository: &Repository, progress: Progress) -> Result<(), Error> {
    let lock_path = repository.locks.join("docent.lock");
    let lock = create(&lock_path).map_err(Error::io(&lock_path))?;
    lock.lock().map_err(Error::io(&lock_path))?;

    // A model that is here keeps its commit: newer weights would not match the vectors already stored.
    let commit = repository.commits().find(|commit| repository.snapshot(commit).has(WEIGHTS));
    let follows_main = commit.is_none() || repository.latest().is_none();
    let mut download = Download { client, repository, commit, progress };
    download.require(CONFIG)?;
    let commit = download.commit.clone().unwrap_or_default();
    let snapshot = repository.snapshot(&commit);
    let architecture = Architecture::read(&snapshot)?;
    for file in OPTIONAL {
        download.optional(&commit, file)?;
    }
    Usage::read(&snapshot, &architecture)?;
    if !download.optional(&commit, TOKENIZER)? && !download.optional(&commit, WORD_LIST)? {
        return Err(snapshot.unsupported(format!("neither {TOKENIZER} nor {WORD_LIST}")));
    }
    download.require(WEIGHTS)?;

    if follows_main {
        let (partial, reference) = (repository.folder.join("main.incomplete"), repository.folder.join("refs"));
        let written = fs::create_dir_all(&reference).and_then(|()| fs::write(&partial, &commit));
        written.and_then(|()| fs::rename(&partial, reference.join("main"))).map_err(Error::io(&reference))?;
    }
    Ok(())
}

struct Download<'a> {
    client: Client,
    repository: &'a Repository,
    /// Known from the first answer on, so that all files come from one commit.
    commit: Option<String>,
    progress: Progress<'a>,
}

impl Download<'_> {
    fn failure(&self, file: &str, reason: impl ToString) -> Error {
        let (name, host) = (self.repository.name.clone(), self.client.host());
        Error::Download { name, file: file.to_owned(), host, reason: reason.to_string() }
    }

    fn require(&mut self, file: &str) -> Result<(), Error> {
        self.obtain(file)?.then_some(()).ok_or_else(|| self.failure(file, "the server answered 404 Not Found"))
    }

    /// A mark is believed only of a model that was fetched to its end, so that a wrong one cannot block a download.
    fn optional(&mut self, commit: &str, file: &str) -> Result<bool, Error> {
        let is_absent =
            self.repository.absence_mark(commit, file).exists() && self.repository.snapshot(commit).has(WEIGHTS);
        Ok(!is_absent && self.obtain(file)?)
    }

    /// Whether the model has this file, which is then in its snapshot.
    fn obtain(&mut self, file: &str) -> Result<bool, Error> {
        if self.commit.as_ref().is_some_and(|commit| self.repository.snapshot(commit).has(file)) {
            return Ok(true);
        }
        let answer = self.client.describe(&self.repository.name, self.commit.as_deref().unwrap_or("main"), file);
        let promise = match answer.map_err(|reason| self.failure(file, reason))? {
            HubAnswer::Present(promise) => promise,
            HubAnswer::AbsentFrom(commit) => {
                let mark = self.repository.absence_mark(&commit, file);
                return create(&mark).map(|_| false).map_err(Error::io(&mark));
            }
            HubAnswer::NotFound => return Ok(false),
        };
        let commit = self.commit.clone().or(promise.commit.clone());
        let commit =
            commit.ok_or_else(|| self.failure(file, "the answer names no commit, so it is not from a model hub"))?;
        let blobs = self.repository.folder.join("blobs");
        let hash = match promise.hash.clone().filter(|hash| blobs.join(hash).is_file()) {
            Some(already_here) => already_here,
            None => self.receive(&commit, file, promise, &blobs)?,
        };
        let path = self.repository.snapshot(&commit).path(file);
        link(&blobs, &hash, file, &path).map_err(Error::io(&path))?;
        self.commit = Some(commit);
        Ok(true)
    }

    /// Stores the file as a blob if it is what was promised, and returns the blob's name.
    fn receive(&self, commit: &str, file: &str, promise: Promise, blobs: &Path) -> Result<String, Error> {
        // One name will do under the lock, and what a killed download leaves is then overwritten by the next.
        let partial = TempPath::try_from_path(blobs.join("docent.incomplete")).map_err(Error::io(blobs))?;
        let mut output = create(&partial).map_err(Error::io(blobs))?;
        let body =
            self.client.open(&self.repository.name, commit, file).map_err(|reason| self.failure(file, reason))?;
        let size = promise.size.or(body.content_length());
        let (mut body, mut buffer) = (body.into_reader(), vec![0; 1 << 18]);
        let (mut sha256, mut done) = (Sha256::new(), 0);
        loop {
            (self.progress)(file, done, size);
            let count =
                body.read(&mut buffer).map_err(|error| self.failure(file, format!("it was cut short ({error})")))?;
            if count == 0 {
                break;
            }
            output.write_all(&buffer[..count]).map_err(Error::io(blobs))?;
            sha256.update(&buffer[..count]);
            done += count as u64;
        }
        output.sync_all().map_err(Error::io(blobs))?;
        drop(output);

        if let Some(size) = size.filter(|size| *size != done) {
            return Err(self.failure(file, format!("{done} bytes came in place of {size}")));
        }
        source::check_form(file, &partial).map_err(|reason| self.failure(file, reason))?;
        let hash = match &promise.hash {
            Some(promised) if promised.len() == 40 => git_object_id(&partial, done).map_err(Error::io(blobs))?,
            _ => hex(&sha256.finalize()),
        };
        if promise.hash.is_some_and(|promised| promised != hash) {
            return Err(self.failure(file, "its checksum is not the one that the hub gave"));
        }
        partial.persist(blobs.join(&hash)).map_err(|failure| Error::io(blobs)(failure.error))?;
        Ok(hash)
    }
}

fn create(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::create(path)
}

fn git_object_id(path: &Path, size: u64) -> io::Result<String> {
    Ok(hex(&Sha1::new().chain_update(format!("blob {size}\0")).chain_update(fs::read(path)?).finalize()))
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Puts a blob into a snapshot: by a relative link or, where links are not allowed, by moving it.
fn link(blobs: &Path, hash: &str, file: &str, path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    use std::os::unix::fs::symlink;
    #[cfg(windows)]
    use std::os::windows::fs::symlink_file as symlink;

    if path.is_file() {
        return Ok(());
    }
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    // A link whose blob was deleted.
    fs::remove_file(path).ok();
    let up = std::iter::repeat_n("..", 2 + file.matches('/').count());
    let target: std::path::PathBuf = up.chain(["blobs", hash]).collect();
    symlink(target, path).or_else(|_| if path.is_file() { Ok(()) } else { fs::rename(blobs.join(hash), path) })
}
