//! The keys of a segment's rows, and sets of keys for deletions and filters.

use std::ops::Range;

use crate::blob::{Blob, Damaged};

/// A set of keys, held as sorted, disjoint ranges: the rows of one document have consecutive keys.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KeySet(Vec<Range<u64>>);

impl KeySet {
    /// Every key.
    pub fn all() -> Self {
        std::iter::once(0..u64::MAX).collect()
    }

    /// Every key that is not in this set.
    #[must_use]
    pub fn complement(&self) -> Self {
        let starts = std::iter::once(0).chain(self.0.iter().map(|range| range.end));
        let ends = self.0.iter().map(|range| range.start).chain([u64::MAX]);
        starts.zip(ends).map(|(start, end)| start..end).collect()
    }

    /// The keys that are in both sets.
    #[must_use]
    pub fn intersection(&self, other: &Self) -> Self {
        Self::from_iter([self.complement().0, other.complement().0].concat()).complement()
    }

    /// Whether `key` is in the set.
    pub fn contains(&self, key: u64) -> bool {
        self.0.get(self.0.partition_point(|range| range.end <= key)).is_some_and(|range| range.contains(&key))
    }

    /// How many of `keys`, which ascend, are in the set.
    pub fn count_among(&self, keys: &[u64]) -> usize {
        let (Some(&first), Some(&last)) = (keys.first(), keys.last()) else { return 0 };
        let position = |key| keys.partition_point(|&other| other < key);
        self.between(first, last).map(|range| position(range.end).saturating_sub(position(range.start))).sum()
    }

    /// The rows whose key is in the set.
    pub(crate) fn rows(&self, keys: &Keys) -> Vec<Range<usize>> {
        let rows =
            self.between(keys.first, keys.last).map(|range| keys.position(range.start)..keys.position(range.end));
        rows.filter(|rows| !rows.is_empty()).collect()
    }

    fn between(&self, first: u64, last: u64) -> impl Iterator<Item = &Range<u64>> {
        self.0[self.0.partition_point(|range| range.end <= first)..].iter().take_while(move |range| range.start <= last)
    }
}

/// The keys of a segment's rows, which ascend. They are mostly consecutive, and then only two are ever read.
#[derive(Clone)]
pub(crate) struct Keys {
    stored: Blob,
    count: usize,
    first: u64,
    last: u64,
}

impl Keys {
    pub fn new(stored: Blob) -> Result<Self, Damaged> {
        let count = stored.len() / size_of::<u64>();
        let (first, last) = if count == 0 { (0, 0) } else { (stored.number(0), stored.number(count - 1)) };
        if stored.is_damaged() || last < first { Err(Damaged) } else { Ok(Self { stored, count, first, last }) }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn all(&self) -> &[u64] {
        self.stored.numbers()
    }

    #[inline]
    pub fn get(&self, row: usize) -> u64 {
        if self.gaps() == 0 { self.first + row as u64 } else { self.stored.number(row) }
    }

    pub fn row_of(&self, key: u64) -> Option<usize> {
        Some(self.position(key)).filter(|&row| row < self.count && self.get(row) == key)
    }

    /// How many keys are missing between the first and the last.
    #[inline]
    fn gaps(&self) -> u64 {
        (self.last - self.first).saturating_sub(self.count.saturating_sub(1) as u64)
    }

    /// How many keys are below `key`. The gaps bound the answer, which leaves few rows to search.
    fn position(&self, key: u64) -> usize {
        let at_most = |rows: u64| rows.min(self.count as u64) as usize;
        let distance = key.saturating_sub(self.first);
        let rows = at_most(distance.saturating_sub(self.gaps()))..at_most(distance);
        rows.start + self.stored.part::<u64>(rows).partition_point(|&other| other < key)
    }
}

impl FromIterator<Range<u64>> for KeySet {
    fn from_iter<I: IntoIterator<Item = Range<u64>>>(ranges: I) -> Self {
        let mut ranges: Vec<_> = ranges.into_iter().filter(|range| !range.is_empty()).collect();
        ranges.sort_unstable_by_key(|range| range.start);
        ranges.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            if touches {
                kept.end = kept.end.max(next.end);
            }
            touches
        });
        Self(ranges)
    }
}

impl FromIterator<u64> for KeySet {
    fn from_iter<I: IntoIterator<Item = u64>>(keys: I) -> Self {
        keys.into_iter().map(|key| key..key + 1).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_plain_list() {
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..300 {
            let ranges: Vec<_> = (0..rng.usize(0..6)).map(|_| rng.u64(0..40)..rng.u64(0..40)).collect();
            let set: KeySet = ranges.iter().cloned().collect();
            for key in 0..45 {
                let listed = ranges.iter().any(|range| range.contains(&key));
                assert_eq!((set.contains(key), set.complement().contains(key)), (listed, !listed));
            }
            let keys: Vec<u64> = (0..45).filter(|_| rng.bool()).collect();
            let shared = set.intersection(&keys.iter().copied().collect());
            assert!((0..45).all(|key| shared.contains(key) == (set.contains(key) && keys.contains(&key))));
            let [stored] = Blob::pack(*b"example1", &[bytemuck::cast_slice(&keys)]).unpack(*b"example1").unwrap();
            let stored = Keys::new(stored).unwrap();
            assert!((0..45).all(|key| stored.row_of(key) == keys.binary_search(&key).ok()));
            let found: Vec<u64> = set.rows(&stored).into_iter().flatten().map(|row| stored.get(row)).collect();
            assert_eq!(set.count_among(&keys), found.len());
            assert_eq!(found, keys.iter().copied().filter(|&key| set.contains(key)).collect::<Vec<_>>());
        }
    }
}
