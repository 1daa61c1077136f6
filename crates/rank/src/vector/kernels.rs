//! The two inner loops of a vector scan. Each is plain code that the compiler vectorises, built once more for each
//! wider x86 instruction set and chosen at run time. On Arm the plain build already has NEON.
#![allow(unsafe_code)]

/// Rows whose sign bits are interleaved, so that one 512-bit operation serves them all.
pub(super) const LANES: usize = 8;
/// Bits of precision for the query in the coarse pass.
pub(super) const PLANES: usize = 4;

/// An instruction set that this CPU has; only [`Kernel::available`] makes one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Kernel(Level);

#[derive(Clone, Copy, Debug)]
enum Level {
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    Plain,
}

macro_rules! dispatch {
    ($kernel:expr, $plain:ident($($argument:ident: $type:ty),*)) => {{
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx512f,avx512bw,avx512vl,avx512vnni,avx512vpopcntdq")]
        fn avx512($($argument: $type),*) {
            $plain($($argument),*)
        }
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx2,popcnt")]
        fn avx2($($argument: $type),*) {
            $plain($($argument),*)
        }
        match $kernel.0 {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: `available` gives this level only where the CPU has every feature enabled above.
            Level::Avx512 => unsafe { avx512($($argument),*) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: as above.
            Level::Avx2 => unsafe { avx2($($argument),*) },
            Level::Plain => $plain($($argument),*),
        }
    }};
}

impl Kernel {
    /// The kernels that this CPU can run, fastest first.
    pub(super) fn available() -> Vec<Self> {
        let mut levels = Vec::new();
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::is_x86_feature_detected as has;
            if has!("avx512f") && has!("avx512bw") && has!("avx512vl") && has!("avx512vnni") && has!("avx512vpopcntdq")
            {
                levels.push(Level::Avx512);
            }
            if has!("avx2") && has!("popcnt") {
                levels.push(Level::Avx2);
            }
        }
        levels.push(Level::Plain);
        levels.into_iter().map(Self).collect()
    }

    /// The dot product of `query` with each row of `rows`.
    pub(super) fn dots(self, query: &[i16], rows: &[i8], out: &mut [i32]) {
        dispatch!(self, dots(query: &[i16], rows: &[i8], out: &mut [i32]));
    }

    /// For each row of `blocks`, the sum of the query's levels over the dimensions whose sign bit is set.
    pub(super) fn level_sums(self, planes: &[[u64; PLANES]], blocks: &[[u64; LANES]], out: &mut [[u32; LANES]]) {
        dispatch!(self, level_sums(planes: &[[u64; PLANES]], blocks: &[[u64; LANES]], out: &mut [[u32; LANES]]));
    }
}

#[inline(always)]
fn dots(query: &[i16], rows: &[i8], out: &mut [i32]) {
    for (row, dot) in rows.chunks_exact(query.len()).zip(out) {
        *dot =
            row.iter().zip(query).fold(0i32, |sum, (&a, &b)| sum.wrapping_add(i32::from(a).wrapping_mul(i32::from(b))));
    }
}

#[inline(always)]
fn level_sums(planes: &[[u64; PLANES]], blocks: &[[u64; LANES]], out: &mut [[u32; LANES]]) {
    for (block, out) in blocks.chunks_exact(planes.len()).zip(out) {
        let mut sums = [0u64; LANES];
        for (words, masks) in block.iter().zip(planes) {
            prefetch_after(words);
            for (plane, mask) in masks.iter().enumerate() {
                for (sum, word) in sums.iter_mut().zip(words) {
                    *sum = sum.wrapping_add(u64::from((word & mask).count_ones()) << plane);
                }
            }
            // Keeps the compiler from vectorising across words, which would need gathers, instead of across lanes.
            std::hint::black_box(());
        }
        *out = sums.map(|sum| sum as u32);
    }
}

/// The processor's own prefetching stops at the end of each page.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
fn prefetch_after(words: &[u64; LANES]) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is only a hint, and faults at no address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        const BYTES_AHEAD: usize = 4096;
        _mm_prefetch::<_MM_HINT_T0>(words.as_ptr().cast::<i8>().wrapping_add(BYTES_AHEAD));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kernel_agrees_with_plain_arithmetic() {
        let mut rng = fastrand::Rng::with_seed(5);
        for kernel in Kernel::available() {
            for _ in 0..100 {
                let (width, count) = (rng.usize(1..500), rng.usize(0..5));
                let query: Vec<i16> = (0..width).map(|_| rng.i16(-2047..=2047)).collect();
                let rows: Vec<i8> = (0..width * count).map(|_| rng.i8(..)).collect();
                let mut found = vec![0; count];
                kernel.dots(&query, &rows, &mut found);
                for (row, found) in found.into_iter().enumerate() {
                    let expected: i64 =
                        (0..width).map(|at| i64::from(query[at]) * i64::from(rows[row * width + at])).sum();
                    assert_eq!(i64::from(found), expected, "{kernel:?}");
                }

                let words = rng.usize(1..9);
                let planes: Vec<[u64; PLANES]> = (0..words).map(|_| std::array::from_fn(|_| rng.u64(..))).collect();
                let blocks: Vec<[u64; LANES]> =
                    (0..words * count).map(|_| std::array::from_fn(|_| rng.u64(..))).collect();
                let mut found = vec![[0; LANES]; count];
                kernel.level_sums(&planes, &blocks, &mut found);
                for (row, &found) in found.as_flattened().iter().enumerate() {
                    let level = |bit: usize| {
                        (0..PLANES).map(|plane| (planes[bit / 64][plane] >> (bit % 64) & 1) << plane).sum::<u64>()
                    };
                    let is_set =
                        |bit: &usize| blocks[row / LANES * words + bit / 64][row % LANES] >> (bit % 64) & 1 == 1;
                    assert_eq!(u64::from(found), (0..words * 64).filter(is_set).map(level).sum::<u64>(), "{kernel:?}");
                }
            }
        }
    }
}
