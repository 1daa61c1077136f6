//! One immutable piece of the inverted index.
//!
//! Terms are stored as sorted 64-bit hashes, and a posting is one `u32`: the row above eight bits of frequency.

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::blob::{Blob, Damaged};
use crate::keys::KeySet;
use crate::text::{Kind, Language, Stemming, Term, for_each_token};

/// Changes with the layout and with text analysis, so that older segments are rebuilt.
const TAG: [u8; 8] = *b"dcntkw01";
const FREQUENCY_BITS: u32 = 8;
const MAX_FREQUENCY: u32 = (1 << FREQUENCY_BITS) - 1;
const MAX_ROWS: usize = 1 << (u32::BITS - FREQUENCY_BITS);

#[derive(Clone, Copy)]
pub(super) struct Posting(pub(super) u32);

impl Posting {
    pub(super) fn row(self) -> usize {
        (self.0 >> FREQUENCY_BITS) as usize
    }

    pub(super) fn frequency(self) -> f32 {
        (self.0 & MAX_FREQUENCY) as f32
    }
}

/// Collects rows for a [`KeywordSegment`].
#[derive(Default)]
pub struct KeywordBuilder {
    keys: Vec<u64>,
    length_sums: Vec<u64>,
    /// A token's place in `postings`, so that each distinct word is stemmed once.
    token_slots: HashMap<u64, u32>,
    term_slots: HashMap<u64, u32>,
    postings: Vec<Vec<u32>>,
}

impl KeywordBuilder {
    /// Adds one row made of `texts`.
    ///
    /// # Panics
    /// If `key` is not above the previous one, or the segment already has 2^24 rows.
    pub fn add(&mut self, key: u64, language: Option<Language>, texts: &[&str]) {
        assert!(self.keys.last().is_none_or(|&last| last < key), "keys must ascend");
        assert!(self.keys.len() < MAX_ROWS, "too many rows for one segment");
        let row = self.keys.len();
        let stemming = Stemming::of(language);
        let mut length_sum = self.length_sums.last().copied().unwrap_or(0);
        for text in texts {
            for_each_token(text, |token, kind| {
                length_sum += u64::from(matches!(kind, Kind::Word | Kind::Gram));
                let slot = self.slot(token, kind, stemming);
                let postings = &mut self.postings[slot];
                match postings.last_mut() {
                    Some(last) if Posting(*last).row() == row => {
                        *last += u32::from(*last & MAX_FREQUENCY < MAX_FREQUENCY)
                    }
                    _ => postings.push((row as u32) << FREQUENCY_BITS | 1),
                }
            });
        }
        self.keys.push(key);
        self.length_sums.push(length_sum);
    }

    #[inline]
    fn slot(&mut self, token: &str, kind: Kind, stemming: Stemming) -> usize {
        let seed = if kind.is_stemmed() { stemming.seed() } else { 0 };
        *self.token_slots.entry(xxh3_64_with_seed(token.as_bytes(), seed)).or_insert_with(|| {
            term_slot(&mut self.term_slots, &mut self.postings, Term::new(token, kind, stemming).hash())
        }) as usize
    }

    fn append(&mut self, segment: &KeywordSegment, live: &KeySet) {
        let (keys, sums) = (segment.keys(), segment.length_sums());
        let mut new_rows = vec![None; keys.len()];
        for row in live.rows(keys).into_iter().flatten() {
            new_rows[row] = Some((self.keys.len() as u32) << FREQUENCY_BITS);
            self.keys.push(keys[row]);
            self.length_sums.push(self.length_sums.last().unwrap_or(&0) + sums[row + 1] - sums[row]);
        }
        for (position, &hash) in segment.hashes.numbers::<u64>().iter().enumerate() {
            let moved = |&bits: &u32| Some(new_rows[Posting(bits).row()]? | bits & MAX_FREQUENCY);
            let mut kept = segment.postings_at(position).iter().filter_map(moved).peekable();
            if kept.peek().is_some() {
                let slot = term_slot(&mut self.term_slots, &mut self.postings, hash);
                self.postings[slot as usize].extend(kept);
            }
        }
    }

    /// The finished segment, in memory.
    pub fn finish(self) -> KeywordSegment {
        let mut terms: Vec<(u64, u32)> = self.term_slots.into_iter().collect();
        terms.sort_unstable();
        let hashes: Vec<u64> = terms.iter().map(|&(hash, _)| hash).collect();
        let mut postings = Vec::with_capacity(self.postings.iter().map(Vec::len).sum());
        let mut starts = vec![0u32];
        for (_, slot) in terms {
            postings.extend_from_slice(&self.postings[slot as usize]);
            starts.push(postings.len() as u32);
        }
        drop(self.postings);
        let length_sums = [&[0], &self.length_sums[..]].concat();
        let blob = Blob::pack(
            TAG,
            &[
                bytemuck::cast_slice(&self.keys),
                bytemuck::cast_slice(&length_sums),
                bytemuck::cast_slice(&hashes),
                bytemuck::cast_slice(&starts),
                bytemuck::cast_slice(&postings),
            ],
        );
        KeywordSegment::from_blob(blob).expect("a segment that was just packed is whole")
    }
}

fn term_slot(slots: &mut HashMap<u64, u32>, postings: &mut Vec<Vec<u32>>, hash: u64) -> u32 {
    *slots.entry(hash).or_insert_with(|| {
        postings.push(Vec::new());
        postings.len() as u32 - 1
    })
}

/// Rows that can be scored by [`crate::Bm25`].
#[derive(Clone)]
pub struct KeywordSegment {
    whole: Blob,
    keys: Blob,
    length_sums: Blob,
    hashes: Blob,
    starts: Blob,
    postings: Blob,
}

impl KeywordSegment {
    /// Opens what [`KeywordSegment::blob`] gave, without reading the postings.
    pub fn from_blob(whole: Blob) -> Result<Self, Damaged> {
        let [keys, length_sums, hashes, starts, postings] = whole.unpack(TAG)?;
        if length_sums.len() != keys.len() + 8 || starts.len() != hashes.len() / 2 + 4 {
            return Err(Damaged);
        }
        Ok(Self { whole, keys, length_sums, hashes, starts, postings })
    }

    /// The `live` rows of `segments` as one. Their keys must ascend, and those from disk must have been verified.
    pub fn merge(segments: &[Self], live: &KeySet) -> Self {
        let mut builder = KeywordBuilder::default();
        segments.iter().for_each(|segment| builder.append(segment, live));
        builder.finish()
    }

    /// The segment's bytes, to save or to embed in another blob.
    pub fn blob(&self) -> &Blob {
        &self.whole
    }

    /// The rows' keys, ascending.
    pub fn keys(&self) -> &[u64] {
        self.keys.numbers()
    }

    /// For each row, and for the end, how many words come before it.
    pub(super) fn length_sums(&self) -> &[u64] {
        self.length_sums.numbers()
    }

    pub(super) fn postings(&self, term_hash: u64) -> &[u32] {
        self.hashes.numbers::<u64>().binary_search(&term_hash).map_or(&[], |position| self.postings_at(position))
    }

    fn postings_at(&self, position: usize) -> &[u32] {
        let starts = self.starts.numbers::<u32>();
        self.postings.numbers().get(starts[position] as usize..starts[position + 1] as usize).unwrap_or(&[])
    }
}
