//! A segment's words in a finite-state transducer, each with the place of its term.

use fst::{Automaton, IntoStreamer, Map, MapBuilder, Streamer};

use crate::blob::Blob;
use crate::spelling::{Distance, MAX_ENTRIES, WordLookup};
use crate::text::Stemming;

/// One word can have a term in each of two languages, so a key ends in a byte that tells them apart.
pub(super) fn key(entry: String, stemming: Stemming) -> Vec<u8> {
    let mut key = entry.into_bytes();
    key.push(stemming.number());
    key
}

pub(super) fn pack(mut keys: Vec<(Vec<u8>, u32)>) -> Vec<u8> {
    // Words that differ in their accents share a key. The keys of a merge come in sorted runs, which this sort uses.
    keys.sort();
    keys.dedup_by(|next, kept| next.0 == kept.0);
    let mut map = MapBuilder::memory();
    for (key, term) in keys {
        map.insert(key, term.into()).expect("the keys ascend");
    }
    map.into_inner().expect("memory takes any bytes")
}

pub(super) struct Dictionary<'a>(Map<&'a [u8]>);

impl<'a> Dictionary<'a> {
    /// `fst` can panic on bytes that it did not write, so all of them are checked first.
    pub fn open(section: &'a Blob) -> Option<Self> {
        let bytes = section.numbers();
        if section.is_damaged() { None } else { Map::new(bytes).ok().map(Self) }
    }

    pub fn for_each_key(&self, mut visit: impl FnMut(&[u8], usize)) {
        let mut keys = self.0.stream();
        while let Some((key, term)) = keys.next() {
            visit(key, term as usize);
        }
    }

    /// The first [`MAX_ENTRIES`] entries whose term `is_live`.
    pub fn find(&self, lookup: &WordLookup, is_live: impl Fn(usize) -> bool) -> Vec<String> {
        match lookup {
            WordLookup::Beginning(letters) => self.search(fst::automaton::Str::new(letters).starts_with(), is_live),
            WordLookup::Near { word, edits } => {
                self.search(Near { typed: &word.chars().collect::<Vec<_>>(), edits: *edits }, is_live)
            }
        }
    }

    fn search(&self, automaton: impl Automaton, is_live: impl Fn(usize) -> bool) -> Vec<String> {
        let (mut keys, mut entries) = (self.0.search(automaton).into_stream(), Vec::new());
        while let Some((key, term)) = keys.next().filter(|_| entries.len() < MAX_ENTRIES) {
            let entry = String::from_utf8_lossy(&key[..key.len().saturating_sub(1)]).into_owned();
            if entries.last() != Some(&entry) && is_live(term as usize) {
                entries.push(entry);
            }
        }
        entries
    }
}

/// Accepts the keys of [`WordLookup::Near`]. It needs no table to be built first, unlike `fst`'s own, and knows swaps.
struct Near<'a> {
    typed: &'a [char],
    edits: u8,
}

#[derive(Clone, Copy)]
struct NearState<'a> {
    distance: Distance<'a>,
    is_at_start: bool,
    /// The bytes of a character that is not yet whole, and how many there are.
    partial: ([u8; 4], usize),
}

impl<'a> Automaton for Near<'a> {
    type State = Option<NearState<'a>>;

    fn start(&self) -> Self::State {
        Some(NearState { distance: Distance::new(self.typed), is_at_start: true, partial: Default::default() })
    }

    fn is_match(&self, state: &Self::State) -> bool {
        state.is_some_and(|progress| progress.distance.edits() <= self.edits)
    }

    fn can_match(&self, state: &Self::State) -> bool {
        state.is_some()
    }

    fn accept(&self, state: &Self::State, byte: u8) -> Self::State {
        let progress = state.as_ref()?;
        if byte.is_ascii_control() {
            return *state;
        }
        let (mut bytes, count) = progress.partial;
        *bytes.get_mut(count)? = byte;
        let Some(letter) = str::from_utf8(&bytes[..=count]).ok().and_then(|text| text.chars().next()) else {
            return Some(NearState { partial: (bytes, count + 1), ..*progress });
        };
        let distance = progress.distance.after(letter);
        let may_match =
            distance.least_edits() <= self.edits && (!progress.is_at_start || self.typed.first() == Some(&letter));
        may_match.then_some(NearState { distance, is_at_start: false, partial: Default::default() })
    }
}
