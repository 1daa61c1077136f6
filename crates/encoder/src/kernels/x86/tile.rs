//! The innermost loop of every matrix product: a tile of sums that stays in registers.

use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};

use super::lanes::Lanes;

/// Two matrices of 32-bit words, each word holding four bytes or two 16-bit values.
#[derive(Clone, Copy)]
pub(super) struct Factors<'a> {
    /// Rows of `depth` words, one after the other.
    pub left: &'a [i32],
    /// `depth` rows, each as wide as the tile.
    pub right: &'a [i32],
    pub depth: usize,
}

/// Memory to pull towards the core while the tile is computed, `step` bytes for each word of depth.
#[derive(Clone, Copy)]
pub(super) struct Prefetch {
    pub from: *const i8,
    pub step: usize,
}

/// Multiplies bytes, with a prefetch; or, without one, pairs of 16-bit values.
#[inline(always)]
fn multiply<L: Lanes, const ROWS: usize, const VECTORS: usize>(
    lanes: L,
    Factors { left, right, depth }: Factors,
    bytes: Option<Prefetch>,
) -> [[L::Ints; VECTORS]; ROWS] {
    assert!(left.len() >= ROWS * depth && right.len() >= depth * VECTORS * L::WIDTH);
    let zero = lanes.splat_int(0);
    let mut sums = [[zero; VECTORS]; ROWS];
    for word in 0..depth {
        let mut columns = [zero; VECTORS];
        for vector in 0..VECTORS {
            // SAFETY: `right` holds `depth * VECTORS` vectors, as asserted, and any bits are a valid vector.
            columns[vector] = unsafe { right.as_ptr().cast::<L::Ints>().add(word * VECTORS + vector).read_unaligned() };
        }
        if let Some(Prefetch { from, step }) = bytes {
            for line in 0..(VECTORS * L::WIDTH).div_ceil(32) {
                // SAFETY: a prefetch is only a hint, and faults at no address.
                unsafe { _mm_prefetch::<_MM_HINT_T1>(from.wrapping_add(word * step + line * 64)) };
            }
        }
        for row in 0..ROWS {
            // SAFETY: `left` holds `ROWS * depth` words, as asserted.
            let factor = lanes.splat_int(unsafe { *left.get_unchecked(row * depth + word) });
            for vector in 0..VECTORS {
                sums[row][vector] = match bytes {
                    Some(_) => lanes.dot_bytes(sums[row][vector], factor, columns[vector]),
                    None => lanes.dot_pairs(sums[row][vector], factor, columns[vector]),
                };
            }
        }
    }
    sums
}

/// Unsigned bytes on the left times signed bytes on the right.
#[inline(always)]
pub(super) fn multiply_bytes<L: Lanes, const ROWS: usize, const VECTORS: usize>(
    lanes: L,
    factors: Factors,
    prefetch: Prefetch,
) -> [[L::Ints; VECTORS]; ROWS] {
    multiply(lanes, factors, Some(prefetch))
}

/// Signed 16-bit values on both sides, two vectors wide.
#[inline(always)]
pub(super) fn multiply_pairs<L: Lanes, const ROWS: usize>(lanes: L, factors: Factors) -> [[L::Ints; 2]; ROWS] {
    multiply(lanes, factors, None)
}
