//! Makes segments from texts, and from other segments.

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::dictionary;
use super::segment::{KeywordSegment, MAX_ROWS, Posting, TAG};
use crate::blob::Blob;
use crate::keys::KeySet;
use crate::spelling::entries_of;
use crate::text::{Language, Stemming, Term, TokenKind, for_each_stemmed};

/// Collects rows for a [`KeywordSegment`].
#[derive(Default)]
pub struct KeywordBuilder {
    keys: Vec<u64>,
    length_sums: Vec<u32>,
    /// A token's place in `postings`, so that each distinct word is stemmed once.
    token_slots: HashMap<u64, u32>,
    term_slots: HashMap<u64, u32>,
    postings: Vec<Vec<Posting>>,
    /// The dictionary's keys, each with its term's slot.
    words: Vec<(Vec<u8>, u32)>,
}

impl KeywordBuilder {
    /// Adds one row made of `texts`.
    ///
    /// # Panics
    /// If `key` is not above the previous one, or the segment already has 2^24 rows.
    pub fn add(&mut self, key: u64, language: Option<Language>, texts: &[&str]) {
        assert!(self.keys.last().is_none_or(|&last| last < key), "keys must ascend");
        assert!(self.keys.len() < MAX_ROWS, "too many rows for one segment");
        let (row, mut length) = (self.keys.len(), 0);
        for text in texts {
            let mut previous = usize::MAX;
            for_each_stemmed(text, language, |token, kind, stemming| {
                length += u32::from(kind.has_length());
                let slot = self.token_slot(token, kind, stemming);
                if std::mem::replace(&mut previous, slot) == slot && kind.is_alias() {
                    return;
                }
                match self.postings[slot].last_mut() {
                    Some(last) if last.row() == row => last.count_again(),
                    _ => self.postings[slot].push(Posting::first_in(row)),
                }
            });
        }
        self.end_row(key, length);
    }

    fn end_row(&mut self, key: u64, length: u32) {
        self.keys.push(key);
        self.length_sums.push(length.wrapping_add(self.length_sums.last().copied().unwrap_or(0)));
    }

    #[inline]
    fn token_slot(&mut self, token: &str, kind: TokenKind, stemming: Stemming) -> usize {
        // A token that was first met as a name must still enter the dictionary when it is met as a word.
        let seed = match kind {
            TokenKind::Word | TokenKind::Part => u64::from(stemming.number()) << 8,
            _ if kind.is_stemmed() => stemming.number().into(),
            _ => 0,
        };
        let hash = xxh3_64_with_seed(token.as_bytes(), seed);
        if let Some(&slot) = self.token_slots.get(&hash) {
            return slot as usize;
        }
        let slot = self.term_slot(Term::new(token, kind, stemming).hash());
        self.token_slots.insert(hash, slot);
        entries_of(token, kind, stemming, |entry| self.words.push((dictionary::key(entry, stemming), slot)));
        slot as usize
    }

    fn term_slot(&mut self, hash: u64) -> u32 {
        *self.term_slots.entry(hash).or_insert_with(|| {
            self.postings.push(Vec::new());
            self.postings.len() as u32 - 1
        })
    }

    fn append(&mut self, segment: &KeywordSegment, live: &KeySet) {
        let mut new_rows = vec![None; segment.keys.count()];
        for row in live.rows(&segment.keys).into_iter().flatten() {
            new_rows[row] = Some(self.keys.len());
            self.end_row(segment.keys.get(row), segment.words_in(&(row..row + 1)));
        }
        let mut slots = vec![None; segment.hashes().len()];
        for (term, &hash) in segment.hashes().iter().enumerate() {
            let moved = |posting: &Posting| Some(posting.moved_to(new_rows[posting.row()]?));
            let mut kept = segment.postings_at(term).iter().filter_map(moved).peekable();
            if kept.peek().is_some() {
                let slot = self.term_slot(hash);
                self.postings[slot as usize].extend(kept);
                slots[term] = Some(slot);
            }
        }
        if let Some(dictionary) = segment.dictionary() {
            dictionary.for_each_key(|key, term| self.words.extend(slots[term].map(|slot| (key.to_vec(), slot))));
        }
    }

    /// The finished segment, in memory.
    pub fn finish(mut self) -> KeywordSegment {
        let mut terms: Vec<(u64, u32)> = self.term_slots.into_iter().collect();
        terms.sort_unstable();
        let hashes: Vec<u64> = terms.iter().map(|&(hash, _)| hash).collect();
        let mut postings = Vec::with_capacity(self.postings.iter().map(Vec::len).sum());
        let (mut starts, mut places) = (vec![0u32], vec![0; terms.len()]);
        for (place, (_, slot)) in (0..).zip(terms) {
            postings.extend_from_slice(&self.postings[slot as usize]);
            starts.push(postings.len() as u32);
            places[slot as usize] = place;
        }
        drop(self.postings);
        self.words.iter_mut().for_each(|(_, slot)| *slot = places[*slot as usize]);
        let length_sums = [&[0], &self.length_sums[..]].concat();
        let blob = Blob::pack(
            TAG,
            &[
                bytemuck::cast_slice(&self.keys),
                bytemuck::cast_slice(&length_sums),
                bytemuck::cast_slice(&hashes),
                bytemuck::cast_slice(&starts),
                bytemuck::cast_slice(&postings),
                &dictionary::pack(self.words),
            ],
        );
        KeywordSegment::from_blob(blob).expect("a segment that was just packed is whole")
    }
}

impl KeywordSegment {
    /// The `live` rows of `segments` as one. Their keys must ascend, and those from disk must have been verified.
    pub fn merge(segments: &[Self], live: &KeySet) -> Self {
        let mut builder = KeywordBuilder::default();
        segments.iter().for_each(|segment| builder.append(segment, live));
        builder.finish()
    }
}
