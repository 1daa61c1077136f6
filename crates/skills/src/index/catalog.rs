//! What is known of one root's files, and bringing that up to date.

use std::path::Path;

use docent_rank::Blob;
use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::deadline::Deadline;
use super::scan::{Listings, SeenFile};
use super::segment::{Segment, SegmentBuilder};
use super::store::{Store, VECTORS};
use crate::file::{FILE_NAME, SkillFile};
use crate::paths::join;
use crate::skill::Facts;

/// Changes with the layout, and with how a file is read.
const TAG: [u8; 8] = *b"dcntsc04";
const NAME: &str = "catalog";
const SEGMENT_ROWS: usize = 512;
/// Each edit adds a segment. Past this many more than the skills need, the smallest are made into one.
const SPARE_SEGMENTS: usize = 16;
const FOLDED_SEGMENTS: usize = 12;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Catalog {
    pub listings: Listings,
    /// Sorted by folder.
    pub entries: Vec<CatalogEntry>,
    segments: Vec<String>,
    /// Keys are handed out in order, so that the skills of one folder are one range of them.
    used_keys: u32,
}

/// One `SKILL.md`.
#[derive(Serialize, Deserialize)]
pub(crate) struct CatalogEntry {
    pub folder: String,
    /// A digest of the file's real path.
    pub place: u64,
    stamp: Option<u64>,
    /// A digest of its bytes, if they could be read.
    content: Option<u64>,
    /// Nothing for a file that is not a skill.
    pub card: Option<Card>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Card {
    pub name: String,
    pub description: String,
    pub facts: Facts,
}

/// How one root is indexed.
pub(super) struct Indexer<'a> {
    pub root: &'a Path,
    pub store: &'a Store,
    /// The upper half of each key, which keeps the rows of different roots apart.
    pub first_key: u64,
    pub with_triggers: bool,
    pub deadline: Deadline,
}

pub(super) struct Update {
    pub segments: Vec<Segment>,
    pub is_changed: bool,
}

impl Catalog {
    pub fn load(store: &Store) -> Self {
        let read = |blob: Blob| postcard::from_bytes::<Self>(&blob.unpack::<1>(TAG).ok()?[0]).ok();
        store.load(NAME).and_then(read).filter(|catalog| catalog.used_keys < u32::MAX / 2).unwrap_or_default()
    }

    pub fn save(&self, store: &Store) {
        let Ok(bytes) = postcard::to_allocvec(self) else { return };
        store.save(NAME, &Blob::pack(TAG, &[&bytes]));
        let is_segment = |name: &str| self.segments.iter().any(|own| own == name);
        store.sweep(|name| name == NAME || name.ends_with(VECTORS) || is_segment(name));
    }

    /// Makes the entries those of `files`, reading the ones that are new or have changed.
    pub fn update(&mut self, files: Vec<SeenFile>, indexer: &Indexer) -> Update {
        let load = |name: &String| Segment::load(indexer.store, name);
        let mut segments: Vec<_> = if self.entries.len() <= SEGMENT_ROWS {
            self.segments.iter().filter_map(load).collect()
        } else {
            self.segments.par_iter().filter_map(load).collect()
        };
        let known = self.entries.len();
        self.entries.retain(|entry| entry.key().is_none_or(|key| segments.iter().any(|own| own.keys.contains(&key))));
        let is_current =
            |(entry, file): (&CatalogEntry, &SeenFile)| entry.folder == file.folder && entry.is_current(file);
        if [known, self.entries.len()] == [files.len(); 2] && self.entries.iter().zip(&files).all(is_current) {
            return Update { segments, is_changed: false };
        }

        let mut is_changed = self.entries.len() != known;
        if segments.len() > known / SEGMENT_ROWS + SPARE_SEGMENTS && !indexer.deadline.has_passed() {
            segments.sort_by_cached_key(|segment| self.rows_in(segment).count());
            let folded: Vec<_> = segments.drain(..FOLDED_SEGMENTS).collect();
            self.entries.retain(|entry| !folded.iter().any(|segment| entry.is_in(segment)));
            is_changed = true;
        }
        let mut old: HashMap<_, _> = self.entries.drain(..).map(|entry| (entry.folder.clone(), entry)).collect();
        let mut jobs = Vec::new();
        for file in files {
            match old.remove(&file.folder) {
                Some(entry) if entry.is_current(&file) => self.entries.push(entry),
                entry => {
                    jobs.push(FileToRead {
                        key: indexer.first_key + u64::from(self.used_keys),
                        file,
                        entry,
                        is_changed: false,
                    });
                    self.used_keys += 1;
                }
            }
        }
        if jobs.len() <= SEGMENT_ROWS / 4 {
            segments.extend(indexer.run(&mut jobs));
        } else {
            let rows = jobs.len().div_ceil(2).min(SEGMENT_ROWS);
            segments.par_extend(jobs.par_chunks_mut(rows).filter_map(|jobs| indexer.run(jobs)));
        }
        is_changed |= !old.is_empty() || jobs.iter().any(|job| job.is_changed);
        self.entries.extend(jobs.into_iter().filter_map(|job| job.entry));
        self.entries.sort_by(|a, b| a.folder.cmp(&b.folder));
        segments.retain(|segment| self.rows_in(segment).next().is_some());
        self.segments = segments.iter().map(|segment| segment.name.clone()).collect();
        Update { segments, is_changed }
    }

    fn rows_in(&self, segment: &Segment) -> impl Iterator<Item = &CatalogEntry> {
        self.entries.iter().filter(|entry| entry.is_in(segment))
    }
}

impl CatalogEntry {
    fn key(&self) -> Option<u64> {
        self.card.as_ref().map(|card| card.facts.key)
    }

    fn is_in(&self, segment: &Segment) -> bool {
        self.key().is_some_and(|key| segment.keys.contains(&key))
    }

    fn is_current(&self, file: &SeenFile) -> bool {
        self.stamp.is_some() && self.stamp == file.stamp
    }
}

/// A file to read. One that the deadline leaves undone keeps its old entry, whose stamp brings it up again.
struct FileToRead {
    key: u64,
    file: SeenFile,
    entry: Option<CatalogEntry>,
    is_changed: bool,
}

impl Indexer<'_> {
    fn run(&self, jobs: &mut [FileToRead]) -> Option<Segment> {
        let mut builder = SegmentBuilder::default();
        for job in jobs.iter_mut().take_while(|_| !self.deadline.has_passed()) {
            let path = join(self.root, &job.file.folder).join(FILE_NAME);
            let bytes = SkillFile::bytes(&path).ok();
            let content = bytes.as_deref().map(xxh3_64);
            // Permissions can be mended without moving the stamp.
            let (place, stamp) = (job.file.place, job.file.stamp.filter(|_| content.is_some()));
            if let Some(entry) = job.entry.as_mut().filter(|entry| entry.content == content) {
                job.is_changed = (entry.place, entry.stamp) != (place, stamp);
                (entry.place, entry.stamp) = (place, stamp);
                continue;
            }
            let card = bytes.and_then(|bytes| SkillFile::parse(&path, &bytes).ok()).map(|file| Card {
                facts: builder.add(job.key, &file, self.with_triggers),
                name: file.name,
                description: file.description,
            });
            job.entry = Some(CatalogEntry { folder: job.file.folder.clone(), place, stamp, content, card });
            job.is_changed = true;
        }
        builder.finish(self.store)
    }
}
