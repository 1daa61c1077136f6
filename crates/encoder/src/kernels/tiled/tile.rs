//! The innermost loop of every matrix product: a tile of sums that stays in registers.
//!
//! Both factors are matrices of 32-bit words, each word holding four bytes or two 16-bit values.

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

/// How two words are multiplied.
pub(super) trait Dot<L: Lanes> {
    fn add(lanes: L, sum: L::Ints, left: L::Ints, right: L::Ints) -> L::Ints;
}

/// The first `ROWS` of `left`'s `STORED` rows times `right`.
#[inline(always)]
pub(super) fn multiply<L: Lanes, D: Dot<L>, const ROWS: usize, const STORED: usize, const VECTORS: usize>(
    lanes: L,
    Factors { left, right }: Factors,
    mut prefetch: Option<Prefetch>,
) -> [[L::Ints; VECTORS]; ROWS] {
    let width = VECTORS * L::WIDTH;
    let blocks = right.len() / (L::WIDTH * width);
    assert!(blocks > 0);
    let zero = lanes.splat_int(0);
    let mut sums = [[zero; VECTORS]; ROWS];
    for block in 0..blocks {
        let left = &left[block * STORED * L::WIDTH..][..STORED * L::WIDTH];
        let right = &right[block * L::WIDTH * width..][..L::WIDTH * width];
        if let Some(Prefetch { from, lines }) = &mut prefetch {
            for _ in 0..*lines {
                lanes.prefetch(*from);
                *from = from.wrapping_add(64);
            }
        }
        // The compiler will not unroll a loop this large by itself.
        macro_rules! words {
            ($($word:literal)*) => {$(
                if $word < L::WIDTH {
                    add_word::<L, D, ROWS, VECTORS>(lanes, &mut sums, &left[$word..], &right[$word * width..]);
                }
            )*};
        }
        words!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    }
    sums
}

#[inline(always)]
fn add_word<L: Lanes, D: Dot<L>, const ROWS: usize, const VECTORS: usize>(
    lanes: L,
    sums: &mut [[L::Ints; VECTORS]; ROWS],
    left: &[i32],
    right: &[i32],
) {
    let mut columns = [lanes.splat_int(0); VECTORS];
    for vector in 0..VECTORS {
        columns[vector] = lanes.load_ints(&right[vector * L::WIDTH..]);
    }
    for row in 0..ROWS {
        let factor = lanes.splat_int(left[row * L::WIDTH]);
        for vector in 0..VECTORS {
            sums[row][vector] = D::add(lanes, sums[row][vector], factor, columns[vector]);
        }
    }
}
