//! A model made ready to run: quantised weights and a searchable vocabulary in one file that is only mapped.
//!
//! The file holds sections on 64-byte boundaries, then a JSON [`Contents`] that says where they are, then a [`Footer`].

mod build;
mod contents;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use bytemuck::Pod;
use memmap2::{Mmap, MmapMut};
use xxhash_rust::xxh3::xxh3_64;

use self::contents::Contents;
pub(crate) use self::contents::{Layer, Projection};
use crate::Error;
use crate::kernels::Kernel;
use crate::sections::{HUGE_PAGE, Section, SectionWriter};
use crate::source::Source;
use crate::tokenizer::Stored;

/// Raise this with any change to what the file holds.
const FORMAT: u32 = 3;

/// Where the contents start, their hash, the source's identity, and the file's own time of change in seconds.
///
/// Hashing all the weights would double the time to load. But whatever writes to the file moves its time of change.
type Footer = [u64; 4];

pub(crate) struct Prepared {
    pub map: Mmap,
    pub contents: Contents,
}

impl Prepared {
    pub fn section<T: Pod>(&self, section: Section) -> &[T] {
        section.of(&self.map)
    }

    pub fn tokenizer(&self) -> Stored<'_> {
        Stored { tables: &self.contents.tokenizer, file: &self.map, lowercase: self.contents.usage.lowercase }
    }

    /// Maps the model's prepared file, if there is a sound and current one.
    pub fn open(source: &Source, kernel: Kernel, cache: &Path) -> Option<Prepared> {
        let file = File::open(location(source, kernel, cache)).ok()?;
        let changed = file.metadata().ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
        #[allow(unsafe_code)]
        // SAFETY: these files are put in place by renaming, and never written afterwards.
        let map = unsafe { Mmap::map(&file) }.ok()?;
        // Read from the disk in huge pages, the file costs each later process fewer faults. It works without them too.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Prepared::parse(map, source.identity(), changed.as_secs())
    }

    fn parse(map: Mmap, identity: u64, changed: u64) -> Option<Prepared> {
        let (body, footer) = map.split_at(map.len().checked_sub(size_of::<Footer>())?);
        let footer: Footer = bytemuck::pod_read_unaligned(footer);
        let json = body.get(footer[0] as usize..)?;
        if footer[1..] != [xxh3_64(json), identity, changed] {
            return None;
        }
        Some(Prepared { contents: serde_json::from_slice(json).ok()?, map })
    }

    /// Maps the prepared file, making it first if need be; in memory, if the cache cannot be written.
    pub fn open_or_build(source: &Source, kernel: Kernel, cache: &Path) -> Result<Prepared, Error> {
        if let Some(prepared) = Prepared::open(source, kernel, cache) {
            return Ok(prepared);
        }
        if let Ok(Some(built)) = build_in_cache(source, kernel, cache) {
            return built;
        }
        let (identity, mut bytes) = (source.identity(), Vec::new());
        let in_memory = write(source, kernel, [identity, 0], &mut bytes)?.and_then(|()| {
            let mut map = MmapMut::map_anon(bytes.len())?;
            map.copy_from_slice(&bytes);
            map.make_read_only()
        });
        let map = in_memory.map_err(Error::io(&source.folder))?;
        Prepared::parse(map, identity, 0).ok_or_else(|| Error::damaged(&source.folder, "its settings cannot be stored"))
    }
}

/// One file for each model folder and kernel, so that a changed model replaces its older self.
fn location(source: &Source, kernel: Kernel, cache: &Path) -> PathBuf {
    let folder = xxh3_64(source.folder.as_os_str().as_encoded_bytes());
    let range = if kernel.saturates() { "narrow" } else { "full" };
    cache.join(format!("{folder:016x}-{}-{range}.v{FORMAT}", kernel.name()))
}

/// The outer error, or `None`, is the cache's fault; the inner error is the model's.
fn build_in_cache(source: &Source, kernel: Kernel, cache: &Path) -> io::Result<Option<Result<Prepared, Error>>> {
    let path = location(source, kernel, cache);
    fs::create_dir_all(cache)?;
    let lock = File::create(path.with_added_extension("lock"))?;
    lock.lock()?;
    if let Some(built_meanwhile) = Prepared::open(source, kernel, cache) {
        return Ok(Some(Ok(built_meanwhile)));
    }
    let partial = tempfile::TempPath::try_from_path(path.with_added_extension("partial"))?;
    let file = File::create(&partial)?;
    // In the past, so that any later write differs; even, since some file systems keep no odd seconds.
    let stamp = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs().saturating_sub(4) & !1;
    match write(source, kernel, [source.identity(), stamp], &mut BufWriter::with_capacity(HUGE_PAGE, &file)) {
        Ok(written) => written?,
        Err(error) => return Ok(Some(Err(error))),
    }
    file.set_modified(UNIX_EPOCH + Duration::from_secs(stamp))?;
    file.sync_all()?;
    drop(file);
    partial.persist(&path)?;
    Ok(Prepared::open(source, kernel, cache).map(Ok))
}

fn write(
    source: &Source,
    kernel: Kernel,
    [identity, stamp]: [u64; 2],
    sink: &mut dyn Write,
) -> Result<io::Result<()>, Error> {
    let mut writer = SectionWriter::new(sink);
    let contents = build::build(source, kernel, &mut writer)?;
    let json = serde_json::to_vec(&contents).expect("the contents are plain data");
    let footer: Footer = [writer.section(&json).0 as u64, xxh3_64(&json), identity, stamp];
    Ok(writer.finish(bytemuck::bytes_of(&footer)))
}
