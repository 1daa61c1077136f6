//! Sets of row keys, for deletions and filters.

use std::ops::Range;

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

    /// Whether `key` is in the set.
    pub fn contains(&self, key: u64) -> bool {
        self.0.get(self.0.partition_point(|range| range.end <= key)).is_some_and(|range| range.contains(&key))
    }

    /// How many of `keys`, which ascend, are in the set.
    pub fn count_among(&self, keys: &[u64]) -> usize {
        self.rows(keys).iter().map(Range::len).sum()
    }

    /// The positions in `keys`, which ascend, whose key is in the set.
    pub(crate) fn rows(&self, keys: &[u64]) -> Vec<Range<usize>> {
        let (Some(&first), Some(&last)) = (keys.first(), keys.last()) else { return Vec::new() };
        self.0[self.0.partition_point(|range| range.end <= first)..]
            .iter()
            .take_while(|range| range.start <= last)
            .map(|range| position(keys, range.start)..position(keys, range.end))
            .filter(|rows| !rows.is_empty())
            .collect()
    }
}

/// The position of `key` in `keys`, which ascend.
pub(crate) fn row_of(keys: &[u64], key: u64) -> Option<usize> {
    Some(position(keys, key)).filter(|&row| keys.get(row) == Some(&key))
}

/// How many of `keys`, which ascend, are below `key`.
///
/// Keys are mostly consecutive, which leaves few rows to search, and spares touching pages all over a mapped file.
fn position(keys: &[u64], key: u64) -> usize {
    let (Some(&first), Some(&last)) = (keys.first(), keys.last()) else { return 0 };
    let at_most = |count: u64| count.min(keys.len() as u64) as usize;
    let end = at_most(key.saturating_sub(first));
    let start = end.min(keys.len() - at_most(last.saturating_add(1).saturating_sub(key)));
    start + keys[start..end].partition_point(|&other| other < key)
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
            let found: Vec<u64> = set.rows(&keys).into_iter().flatten().map(|row| keys[row]).collect();
            assert_eq!(found, keys.iter().copied().filter(|&key| set.contains(key)).collect::<Vec<_>>());
        }
    }
}
