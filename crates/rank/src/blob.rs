//! The file format under every segment: a tagged, checksummed list of aligned sections.
//!
//! A header of `u64`s (tag, total length, checksum, then each section's offset and length) is followed by the
//! sections. Numbers are in the machine's byte order: these files are derived, and never travel.

use std::fs::File;
use std::io::{self, Write};
use std::ops::{Deref, Range};
use std::path::Path;
use std::sync::Arc;

use bytemuck::Pod;
use xxhash_rust::xxh3::xxh3_64;

const FIXED_WORDS: usize = 3;
const SECTION_ALIGNMENT: usize = 64;

/// A blob is cut short, overwritten, or of another kind or version.
#[derive(Debug, thiserror::Error)]
#[error("the file is damaged or of another version")]
pub struct Damaged;

/// Read-only bytes, mapped or in memory, that are cheap to clone and aligned for `u64`.
#[derive(Clone)]
pub struct Blob {
    owner: Arc<Owner>,
    range: Range<usize>,
}

enum Owner {
    Mapped(memmap2::Mmap),
    Memory(Vec<u64>),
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
        let mut words = vec![0u64; end.div_ceil(8)];
        words[..header.len()].copy_from_slice(&header);
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut words);
        for (section, place) in sections.iter().zip(header[FIXED_WORDS..].chunks(2)) {
            bytes[place[0] as usize..][..section.len()].copy_from_slice(section);
        }
        words[2] = xxh3_64(&bytes[FIXED_WORDS * 8..end]);
        words[1] = end as u64;
        Self { owner: Arc::new(Owner::Memory(words)), range: 0..end }
    }

    /// The sections given to [`Blob::pack`]. Checks the tag and the lengths, and reads nothing else.
    pub fn unpack<const N: usize>(&self, tag: [u8; 8]) -> Result<[Blob; N], Damaged> {
        let header = self.get(..(FIXED_WORDS + 2 * N) * 8).ok_or(Damaged)?;
        let header: &[u64] = bytemuck::try_cast_slice(header).map_err(|_| Damaged)?;
        let length = self.len() as u64;
        let places = &header[FIXED_WORDS..];
        let fits = |place: &[u64]| {
            place[0].is_multiple_of(SECTION_ALIGNMENT as u64) && place[0] <= length && place[1] <= length - place[0]
        };
        if header[0] != u64::from_ne_bytes(tag) || header[1] != length || !places.chunks(2).all(fits) {
            return Err(Damaged);
        }
        Ok(std::array::from_fn(|index| {
            let start = self.range.start + places[2 * index] as usize;
            Self { owner: self.owner.clone(), range: start..start + places[2 * index + 1] as usize }
        }))
    }

    /// Reads a packed blob whole and compares its checksum.
    pub fn verify(&self) -> Result<(), Damaged> {
        let (fixed, rest) = self.split_at_checked(FIXED_WORDS * 8).ok_or(Damaged)?;
        if fixed[16..] == xxh3_64(rest).to_ne_bytes() { Ok(()) } else { Err(Damaged) }
    }

    /// The bytes as numbers of at most eight bytes each; a trailing part of one is left out.
    pub fn numbers<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self[..self.len() - self.len() % size_of::<T>()])
    }

    /// Maps a file that [`Blob::save`] wrote.
    #[allow(unsafe_code)]
    pub fn open(path: &Path) -> io::Result<Self> {
        // SAFETY: `save` replaces a file by renaming and never writes into one, so the mapped bytes do not change.
        let map = unsafe { memmap2::Mmap::map(&File::open(path)?)? };
        Ok(Self { range: 0..map.len(), owner: Arc::new(Owner::Mapped(map)) })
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
