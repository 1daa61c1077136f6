//! The file format under every segment: a tagged list of aligned sections, with a checksum for each block.
//!
//! A header of `u64`s (tag, total length, where the checksums start, then each section's offset and length) is followed
//! by the sections and the checksums. A block is checked when it is first read, so a query pays for what it reads and
//! not for the file. Numbers are in the machine's byte order: these files are derived, and never travel.

use std::fs::File;
use std::io::{self, Write};
use std::ops::{Deref, Range};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Pod;
use xxhash_rust::xxh3::xxh3_64;

const FIXED_WORDS: usize = 3;
const SECTION_ALIGNMENT: usize = 64;
/// A page of memory, which is read whole in any case.
const BLOCK_BYTES: usize = 4096;

/// A blob is cut short, overwritten, or of another kind or version.
#[derive(Debug, thiserror::Error)]
#[error("the file is damaged or of another version")]
pub struct Damaged;

/// Read-only bytes, mapped or in memory, that are cheap to clone and aligned for `u64`.
///
/// As a slice they are not checked: call [`Blob::verify`] first, or read them with [`Blob::numbers`].
#[derive(Clone)]
pub struct Blob {
    owner: Arc<Owner>,
    range: Range<usize>,
    /// Those of the blob that this is a section of.
    checks: Option<Arc<Checks>>,
}

enum Owner {
    Mapped(memmap2::Mmap),
    Memory(Vec<u64>),
}

/// What is known of the blocks of one packed blob.
struct Checks {
    /// The bytes that have checksums, which follow them.
    body: Blob,
    sums: Blob,
    is_checked: Vec<AtomicBool>,
    is_damaged: AtomicBool,
}

impl Checks {
    fn of(whole: &Blob) -> Result<Self, Damaged> {
        let fixed = bytemuck::try_cast_slice(whole.get(..FIXED_WORDS * 8).ok_or(Damaged)?).map_err(|_| Damaged)?;
        let &[_, length, body]: &[u64] = fixed else { return Err(Damaged) };
        let blocks = body.div_ceil(BLOCK_BYTES as u64);
        if length != whole.len() as u64 || length.checked_sub(body) != Some(blocks * 8) || !body.is_multiple_of(8) {
            return Err(Damaged);
        }
        Ok(Self {
            body: whole.slice(0..body as usize, None),
            sums: whole.slice(body as usize..whole.len(), None),
            is_checked: (0..blocks).map(|_| AtomicBool::new(false)).collect(),
            is_damaged: AtomicBool::new(false),
        })
    }

    /// `bytes` count from the start of the body.
    #[inline]
    fn check(&self, bytes: Range<usize>) {
        for block in bytes.start / BLOCK_BYTES..bytes.end.div_ceil(BLOCK_BYTES) {
            if !self.is_checked[block].load(Relaxed) {
                self.check_block(block);
            }
        }
    }

    fn check_block(&self, block: usize) {
        let bytes = &self.body[block * BLOCK_BYTES..self.body.len().min((block + 1) * BLOCK_BYTES)];
        // A bad block is never marked as checked, so no thread can pass over it and miss the flag.
        let is_sound = xxh3_64(bytes) == bytemuck::cast_slice::<u8, u64>(&self.sums)[block];
        if is_sound { &self.is_checked[block] } else { &self.is_damaged }.store(true, Relaxed);
    }

    fn verify(&self, bytes: Range<usize>) -> Result<(), Damaged> {
        self.check(bytes);
        if self.is_damaged.load(Relaxed) { Err(Damaged) } else { Ok(()) }
    }
}

impl Blob {
    /// Joins `sections` under `tag`, which names the kind of blob and its version. A section may itself be a blob.
    pub fn pack(tag: [u8; 8], sections: &[&[u8]]) -> Self {
        let mut header = vec![u64::from_ne_bytes(tag), 0, 0];
        let mut end = (FIXED_WORDS + 2 * sections.len()) * 8;
        for section in sections {
            let start = end.next_multiple_of(SECTION_ALIGNMENT);
            header.extend([start as u64, section.len() as u64]);
            end = start + section.len();
        }
        let mut words = vec![0u64; end.div_ceil(8) + end.div_ceil(BLOCK_BYTES)];
        let length = words.len() * 8;
        let (body, sums) = words.split_at_mut(end.div_ceil(8));
        (header[1], header[2]) = (length as u64, body.len() as u64 * 8);
        body[..header.len()].copy_from_slice(&header);
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(body);
        for (section, place) in sections.iter().zip(header[FIXED_WORDS..].chunks(2)) {
            bytes[place[0] as usize..][..section.len()].copy_from_slice(section);
        }
        for (sum, block) in sums.iter_mut().zip(bytes.chunks(BLOCK_BYTES)) {
            *sum = xxh3_64(block);
        }
        Self { owner: Arc::new(Owner::Memory(words)), range: 0..length, checks: None }
    }

    /// The sections given to [`Blob::pack`]. Checks the header, and reads nothing else.
    pub fn unpack<const N: usize>(&self, tag: [u8; 8]) -> Result<[Blob; N], Damaged> {
        let checks = Arc::new(Checks::of(self)?);
        let header = checks.body.get(..(FIXED_WORDS + 2 * N) * 8).ok_or(Damaged)?;
        checks.verify(0..header.len())?;
        let header: &[u64] = bytemuck::cast_slice(header);
        let length = checks.body.len() as u64;
        let places = &header[FIXED_WORDS..];
        let fits = |place: &[u64]| {
            place[0].is_multiple_of(SECTION_ALIGNMENT as u64) && place[0] <= length && place[1] <= length - place[0]
        };
        if header[0] != u64::from_ne_bytes(tag) || !places.chunks(2).all(fits) {
            return Err(Damaged);
        }
        Ok(std::array::from_fn(|index| {
            let start = places[2 * index] as usize;
            self.slice(start..start + places[2 * index + 1] as usize, Some(checks.clone()))
        }))
    }

    fn slice(&self, bytes: Range<usize>, checks: Option<Arc<Checks>>) -> Self {
        Self { owner: self.owner.clone(), range: self.range.start + bytes.start..self.range.start + bytes.end, checks }
    }

    /// Reads a packed blob whole and compares its checksums.
    pub fn verify(&self) -> Result<(), Damaged> {
        let checks = Checks::of(self)?;
        checks.verify(0..checks.body.len())
    }

    /// A section as numbers of at most eight bytes each; a trailing part of one is left out.
    pub fn numbers<T: Pod>(&self) -> &[T] {
        self.part(0..self.len() / size_of::<T>())
    }

    /// Some of a section's numbers; none if it has no such range. If they are not the numbers that were written,
    /// [`Blob::is_damaged`] says so from then on.
    #[inline]
    pub(crate) fn part<T: Pod>(&self, numbers: Range<usize>) -> &[T] {
        let bytes = numbers.start.saturating_mul(size_of::<T>())..numbers.end.saturating_mul(size_of::<T>());
        let Some(found) = self.get(bytes.clone()).filter(|found| !found.is_empty()) else { return &[] };
        if let Some(checks) = &self.checks {
            let offset = self.range.start - checks.body.range.start;
            checks.check(offset + bytes.start..offset + bytes.end);
        }
        bytemuck::cast_slice(found)
    }

    /// One of a section's numbers, checked in the same way; zero if there is none at `index`.
    #[inline]
    pub(crate) fn number<T: Pod>(&self, index: usize) -> T {
        self.part(index..index + 1).first().copied().unwrap_or_else(T::zeroed)
    }

    /// Whether a bad block has been read, through this section or one that was unpacked with it.
    pub(crate) fn is_damaged(&self) -> bool {
        self.checks.as_ref().is_some_and(|checks| checks.is_damaged.load(Relaxed))
    }

    #[cfg(test)]
    pub(crate) fn with_a_changed_byte(&self, rng: &mut fastrand::Rng) -> Self {
        let mut words: Vec<u64> = bytemuck::cast_slice(self).to_vec();
        bytemuck::cast_slice_mut::<u64, u8>(&mut words)[rng.usize(..self.len())] ^= rng.u8(1..);
        Self { owner: Arc::new(Owner::Memory(words)), range: 0..self.len(), checks: None }
    }

    /// Maps a file that [`Blob::save`] wrote.
    #[allow(unsafe_code)]
    pub fn open(path: &Path) -> io::Result<Self> {
        // SAFETY: `save` replaces a file by renaming and never writes into one, so the mapped bytes do not change.
        let map = unsafe { memmap2::Mmap::map(&File::open(path)?)? };
        Ok(Self { range: 0..map.len(), owner: Arc::new(Owner::Mapped(map)), checks: None })
    }

    /// Writes the blob so that `path` holds either its old content or all of the new, even after a power cut.
    pub fn save(&self, path: &Path) -> io::Result<()> {
        let mut builder = tempfile::Builder::new();
        // Temporary files are private by default, but whoever may read the folder should be able to search it.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut file = builder.suffix(".tmp").tempfile_in(path.parent().unwrap_or(Path::new(".")))?;
        file.write_all(self)?;
        file.as_file().sync_data()?;
        file.persist(path)?;
        Ok(())
    }
}

impl Deref for Blob {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        let bytes: &[u8] = match &*self.owner {
            Owner::Mapped(map) => map,
            Owner::Memory(words) => bytemuck::cast_slice(words),
        };
        &bytes[self.range.clone()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TAG: [u8; 8] = *b"example1";

    #[test]
    fn nested_sections_survive_a_file() {
        let inner = Blob::pack(TAG, &[bytemuck::cast_slice(&[7u64, 8])]);
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("blob");
        Blob::pack(TAG, &[b"abc", &inner, b""]).save(&path).unwrap();
        let blob = Blob::open(&path).unwrap();
        blob.verify().unwrap();
        let [text, inner, empty] = blob.unpack(TAG).unwrap();
        let [numbers] = inner.unpack(TAG).unwrap();
        assert_eq!((&*text, numbers.numbers::<u64>(), empty.len()), (&b"abc"[..], &[7, 8][..], 0));
    }

    #[test]
    fn every_truncation_and_every_changed_byte_is_noticed() {
        let whole = Blob::pack(TAG, &[b"some bytes", b"more"]);
        let folder = tempfile::tempdir().unwrap();
        let is_sound = |bytes: &[u8]| {
            let path = folder.path().join("blob");
            std::fs::write(&path, bytes).unwrap();
            let blob = Blob::open(&path).unwrap();
            blob.unpack::<2>(TAG).is_ok() && blob.verify().is_ok()
        };
        assert!(is_sound(&whole));
        for at in 0..whole.len() {
            let mut changed = whole.to_vec();
            changed[at] ^= 1;
            assert!(!is_sound(&whole[..at]) && !is_sound(&changed), "byte {at}");
        }
    }
}
