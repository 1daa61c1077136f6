//! Spreads an outlier among the channels of a row over eight of them.

/// Channels are mixed within groups of this many, each with those a multiple of [`MIX_STRIDE`] away.
pub(super) const MIX_GROUP: usize = 8 * MIX_STRIDE;
/// A whole vector apart, so that mixing needs no shuffles.
pub(super) const MIX_STRIDE: usize = 16;

/// The Hadamard transform, times `factor`, of each whole group. Done twice, it multiplies by eight.
pub(super) fn mix(row: &mut [f32], factor: f32) {
    for group in row.as_chunks_mut::<MIX_GROUP>().0 {
        for distance in [MIX_STRIDE, 2 * MIX_STRIDE, 4 * MIX_STRIDE] {
            for pair in group.chunks_exact_mut(2 * distance) {
                let (low, high) = pair.split_at_mut(distance);
                low.iter_mut().zip(high).for_each(|(a, b)| (*a, *b) = (*a + *b, *a - *b));
            }
        }
        group.iter_mut().for_each(|value| *value *= factor);
    }
}
