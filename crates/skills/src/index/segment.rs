//! Reads a batch of skill files and indexes their words.

use std::ops::RangeInclusive;

use docent_rank::{Blob, KeywordBuilder, KeywordSegment, Language};
use xxhash_rust::xxh3::xxh3_64;

use super::store::Store;
use crate::exclusion;
use crate::file::SkillFile;
use crate::skill::Facts;

const TAG: [u8; 8] = *b"dcntsk01";
/// Twice what the specification allows a description; more would blur the vector and cost time.
const MAX_PASSAGE_BYTES: usize = 2048;

/// Two fields of the same skills. They are scored apart, so that a long body cannot drown a description.
pub(crate) struct Segment {
    pub(super) name: String,
    /// Name, description and triggers.
    pub summary: KeywordSegment,
    /// The same and the body.
    pub whole: KeywordSegment,
    pub(super) keys: RangeInclusive<u64>,
}

impl Segment {
    pub(super) fn load(store: &Store, name: &str) -> Option<Self> {
        Self::from_blob(name.to_owned(), &store.load(name)?)
    }

    fn from_blob(name: String, blob: &Blob) -> Option<Self> {
        let [summary, whole] = blob.unpack(TAG).ok()?.map(|field| KeywordSegment::from_blob(field).ok());
        let (summary, whole) = (summary?, whole?);
        Some(Self { name, keys: *summary.keys().first()?..=*summary.keys().last()?, summary, whole })
    }
}

#[derive(Default)]
pub(super) struct SegmentBuilder {
    summary: KeywordBuilder,
    whole: KeywordBuilder,
}

impl SegmentBuilder {
    pub fn add(&mut self, key: u64, file: &SkillFile, with_triggers: bool) -> Facts {
        let language = Language::detect(&file.description).filter(|&language| language != Language::ENGLISH);
        let (wanted, _) = exclusion::split(&file.description);
        let mut texts = vec![file.name.as_str(), &wanted];
        if with_triggers {
            texts.extend(file.triggers());
        }
        self.summary.add(key, language, &texts);
        texts.push(&file.body);
        self.whole.add(key, language, &texts);
        Facts {
            key,
            // The largest number is not a key that the ranking engine takes.
            passage: xxh3_64(passage(&file.name, &file.description).as_bytes()) >> 1,
            language: language.map(|language| language.code().to_owned()),
            bytes: file.description.len() + file.body.len(),
            is_manual: file.is_manual(),
            metadata: file.own_metadata(),
        }
    }

    /// Saves the segment under a name made from its content. There is none if nothing was added.
    pub fn finish(self, store: &Store) -> Option<Segment> {
        let blob = Blob::pack(TAG, &[self.summary.finish().blob(), self.whole.finish().blob()]);
        let segment = Segment::from_blob(format!("{:016x}.words", xxh3_64(&blob)), &blob)?;
        store.save(&segment.name, &blob);
        Some(segment)
    }
}

/// The text that stands for a skill.
pub(super) fn passage(name: &str, description: &str) -> String {
    let mut text = format!("{}: {}", name.replace(['-', '_'], " "), exclusion::split(description).0);
    text.truncate(text.floor_char_boundary(MAX_PASSAGE_BYTES));
    text
}
