//! Makes a segment from texts.

use foldhash::HashMap;

use super::columns::Columns;
use super::dictionary;
use super::segment::{KeywordSegment, Posting};
use crate::spelling::entries_of;
use crate::text::{Language, Stemming, Term, TokenKind, for_each_stemmed, token_hash};

/// Collects rows for a [`KeywordSegment`]. Each term has a slot, in the order in which they are met.
#[derive(Default)]
pub struct KeywordBuilder {
    columns: Columns,
    /// So that each distinct word is stemmed once.
    token_slots: HashMap<u64, u32>,
    term_slots: HashMap<u64, u32>,
    /// The postings as they are met, each with its slot. A list for each term would miss the cache at every word.
    log: Vec<(u32, Posting)>,
    /// For each slot, how long the log was with its latest posting.
    latest: Vec<u32>,
}

impl KeywordBuilder {
    /// Adds one row made of `texts`.
    ///
    /// # Panics
    /// If `key` is not above the previous one, or the segment already has 2^24 rows.
    pub fn add(&mut self, key: u64, language: Option<Language>, texts: &[&str]) {
        let (row, row_start, mut length) = (self.columns.rows(), self.log.len(), 0);
        for text in texts {
            let mut previous = u32::MAX;
            for_each_stemmed(text, language, |token, kind, stemming| {
                length += u32::from(kind.has_length());
                let slot = self.token_slot(token, kind, stemming);
                if std::mem::replace(&mut previous, slot) == slot && kind.is_alias() {
                    return;
                }
                let latest = &mut self.latest[slot as usize];
                if *latest as usize > row_start {
                    self.log[*latest as usize - 1].1.count_again();
                } else {
                    self.log.push((slot, Posting::first_in(row)));
                    *latest = self.log.len() as u32;
                }
            });
        }
        self.columns.push_row(key, length);
    }

    #[inline]
    fn token_slot(&mut self, token: &str, kind: TokenKind, stemming: Stemming) -> u32 {
        let hash = token_hash(token, kind, stemming);
        if let Some(&slot) = self.token_slots.get(&hash) {
            return slot;
        }
        let slot = *self.term_slots.entry(Term::new(token, kind, stemming).hash()).or_insert_with(|| {
            self.latest.push(0);
            self.latest.len() as u32 - 1
        });
        self.token_slots.insert(hash, slot);
        entries_of(token, kind, stemming, |entry| self.columns.words.push((dictionary::key(entry, stemming), slot)));
        slot
    }

    /// The finished segment, in memory.
    pub fn finish(self) -> KeywordSegment {
        let Self { mut columns, term_slots, log, .. } = self;
        let mut terms: Vec<(u64, u32)> = term_slots.into_iter().collect();
        terms.sort_unstable();
        let mut counts = vec![0u32; terms.len()];
        log.iter().for_each(|&(slot, _)| counts[slot as usize] += 1);
        // By slot: the term's place among the sorted ones, and where its next posting goes.
        let (mut places, mut next, mut end) = (vec![0; terms.len()], vec![0; terms.len()], 0);
        for (hash, slot) in terms {
            next[slot as usize] = end;
            end += counts[slot as usize];
            places[slot as usize] = columns.push_term(hash, end);
        }
        columns.postings = vec![Posting::first_in(0); log.len()];
        for (slot, posting) in log {
            columns.postings[next[slot as usize] as usize] = posting;
            next[slot as usize] += 1;
        }
        columns.words.iter_mut().for_each(|(_, slot)| *slot = places[*slot as usize]);
        columns.pack()
    }
}
