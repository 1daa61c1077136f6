//! A segment before it is packed, and the merging of segments.

use bytemuck::cast_slice;

use super::dictionary;
use super::segment::{KeywordSegment, MAX_ROWS, Posting, TAG};
use crate::blob::Blob;
use crate::keys::KeySet;

pub(super) struct Columns {
    keys: Vec<u64>,
    length_sums: Vec<u32>,
    hashes: Vec<u64>,
    starts: Vec<u32>,
    pub postings: Vec<Posting>,
    /// The dictionary's keys, each with its term's place.
    pub words: Vec<(Vec<u8>, u32)>,
}

impl Default for Columns {
    fn default() -> Self {
        let (keys, hashes, postings, words) = Default::default();
        Self { keys, length_sums: vec![0], hashes, starts: vec![0], postings, words }
    }
}

impl Columns {
    pub fn rows(&self) -> usize {
        self.keys.len()
    }

    pub fn push_row(&mut self, key: u64, length: u32) {
        assert!(self.keys.last().is_none_or(|&last| last < key), "keys must ascend");
        assert!(self.rows() < MAX_ROWS, "too many rows for one segment");
        self.length_sums.push(length.wrapping_add(self.length_sums[self.rows()]));
        self.keys.push(key);
    }

    /// Adds the term with the next higher hash, whose postings stop at `end`. Returns its place.
    pub fn push_term(&mut self, hash: u64, end: u32) -> u32 {
        self.hashes.push(hash);
        self.starts.push(end);
        self.hashes.len() as u32 - 1
    }

    /// Adds the `live` rows of `segment`, and returns the new number of each of its rows.
    fn push_rows_of(&mut self, segment: &KeywordSegment, live: &KeySet) -> Vec<Option<usize>> {
        let mut new_rows = vec![None; segment.keys.count()];
        for row in live.rows(&segment.keys).into_iter().flatten() {
            new_rows[row] = Some(self.rows());
            self.push_row(segment.keys.get(row), segment.words_in(&(row..row + 1)));
        }
        new_rows
    }

    pub fn pack(self) -> KeywordSegment {
        let sections = [
            cast_slice(&self.keys),
            cast_slice(&self.length_sums),
            cast_slice(&self.hashes),
            cast_slice(&self.starts),
            cast_slice(&self.postings),
            &*dictionary::pack(self.words),
        ];
        KeywordSegment::from_blob(Blob::pack(TAG, &sections)).expect("a segment that was just packed is whole")
    }
}

impl KeywordSegment {
    /// The `live` rows of `segments` as one. Their keys must ascend, and those from disk must have been verified.
    pub fn merge(segments: &[Self], live: &KeySet) -> Self {
        let mut columns = Columns::default();
        let new_rows: Vec<_> = segments.iter().map(|segment| columns.push_rows_of(segment, live)).collect();
        // Each segment's terms are in order already, and a stable sort only has to merge such runs.
        let mut terms: Vec<(u64, u32, u32)> = Vec::new();
        for (from, segment) in (0..).zip(segments) {
            terms.extend((0..).zip(segment.hashes()).map(|(term, &hash)| (hash, from, term)));
        }
        terms.sort_by_key(|&(hash, ..)| hash);
        let mut new_places: Vec<_> = segments.iter().map(|segment| vec![None; segment.hashes().len()]).collect();
        for same in terms.chunk_by(|a, b| a.0 == b.0) {
            let start = columns.postings.len();
            for (from, term) in same.iter().map(|&(_, from, term)| (from as usize, term as usize)) {
                let (before, old) = (columns.postings.len(), segments[from].postings_at(term).iter());
                columns.postings.extend(old.filter_map(|old| Some(old.moved_to(new_rows[from][old.row()]?))));
                new_places[from][term] = (columns.postings.len() > before).then_some(columns.hashes.len() as u32);
            }
            if columns.postings.len() > start {
                columns.push_term(same[0].0, columns.postings.len() as u32);
            }
        }
        for (segment, places) in segments.iter().zip(new_places) {
            let Some(dictionary) = segment.dictionary() else { continue };
            dictionary.for_each_key(|key, term| columns.words.extend(places[term].map(|place| (key.to_vec(), place))));
        }
        columns.pack()
    }
}
