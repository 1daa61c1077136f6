//! The innermost loop of every matrix product: a tile of sums that stays in registers.
//!
//! Both factors are matrices of 32-bit words, each word holding four bytes or two 16-bit values.

use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};

use super::lanes::Lanes;

#[derive(Clone, Copy)]
pub(super) struct Factors<'a> {
    /// A vector's worth of words from each row in turn, then the next from each: every word is then
    /// at a fixed distance from one pointer, and the loop spends nothing on addresses.
    pub left: &'a [i32],
    /// Rows as wide as the tile.
    pub right: &'a [i32],
}

/// Memory to pull towards the core while the tile is computed: `lines` cache lines for each block of `left`.
#[derive(Clone, Copy)]
pub(super) struct Prefetch {
    pub from: *const i8,
    pub lines: usize,
}

/// The first `ROWS` of `left`'s `STORED` rows times `right`: bytes, with a prefetch; or, without one, pairs.
#[inline(always)]
fn multiply<L: Lanes, const ROWS: usize, const STORED: usize, const VECTORS: usize>(
    lanes: L,
    Factors { left, right }: Factors,
    mut bytes: Option<Prefetch>,
) -> [[L::Ints; VECTORS]; ROWS] {
    let width = VECTORS * L::WIDTH;
    let blocks = right.len() / (L::WIDTH * width);
    assert!(blocks > 0);
    let zero = lanes.splat_int(0);
    let mut sums = [[zero; VECTORS]; ROWS];
    for block in 0..blocks {
        let left = &left[block * STORED * L::WIDTH..][..STORED * L::WIDTH];
        let right = &right[block * L::WIDTH * width..][..L::WIDTH * width];
        if let Some(Prefetch { from, lines }) = &mut bytes {
            for _ in 0..*lines {
                // SAFETY: a prefetch is only a hint, and faults at no address.
                unsafe { _mm_prefetch::<_MM_HINT_T1>(*from) };
                *from = from.wrapping_add(64);
            }
        }
        // The compiler will not unroll a loop this large by itself.
        macro_rules! words {
            ($($word:literal)*) => {$(
                if $word < L::WIDTH {
                    add_word(lanes, &mut sums, &left[$word..], &right[$word * width..], bytes.is_some());
                }
            )*};
        }
        words!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    }
    sums
}

#[inline(always)]
fn add_word<L: Lanes, const ROWS: usize, const VECTORS: usize>(
    lanes: L,
    sums: &mut [[L::Ints; VECTORS]; ROWS],
    left: &[i32],
    right: &[i32],
    bytes: bool,
) {
    let mut columns = [lanes.splat_int(0); VECTORS];
    for vector in 0..VECTORS {
        columns[vector] = lanes.load_ints(&right[vector * L::WIDTH..]);
    }
    for row in 0..ROWS {
        let factor = lanes.splat_int(left[row * L::WIDTH]);
        for vector in 0..VECTORS {
            sums[row][vector] = match bytes {
                true => lanes.dot_bytes(sums[row][vector], factor, columns[vector]),
                false => lanes.dot_pairs(sums[row][vector], factor, columns[vector]),
            };
        }
    }
}

/// Unsigned bytes on the left times signed bytes on the right.
#[inline(always)]
pub(super) fn multiply_bytes<L: Lanes, const ROWS: usize, const STORED: usize, const VECTORS: usize>(
    lanes: L,
    factors: Factors,
    prefetch: Prefetch,
) -> [[L::Ints; VECTORS]; ROWS] {
    multiply::<L, ROWS, STORED, VECTORS>(lanes, factors, Some(prefetch))
}

/// Signed 16-bit values on both sides, two vectors wide.
#[inline(always)]
pub(super) fn multiply_pairs<L: Lanes, const ROWS: usize>(lanes: L, factors: Factors) -> [[L::Ints; 2]; ROWS] {
    multiply::<L, ROWS, ROWS, 2>(lanes, factors, None)
}
