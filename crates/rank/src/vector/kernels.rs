//! The two inner loops of a vector scan, for each instruction set, chosen at run time. On Arm the plain build has NEON.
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

impl Kernel {
    /// The kernels that this CPU can run, fastest first.
    pub(super) fn available() -> Vec<Self> {
        #[cfg(target_arch = "x86_64")]
        use std::arch::is_x86_feature_detected as has;
        let levels = [
            #[cfg(target_arch = "x86_64")]
            (has!("avx512f") && has!("avx512bw") && has!("avx512vl") && has!("avx512vnni") && has!("avx512vpopcntdq"))
                .then_some(Level::Avx512),
            #[cfg(target_arch = "x86_64")]
            has!("avx2").then_some(Level::Avx2),
            Some(Level::Plain),
        ];
        levels.into_iter().flatten().map(Self).collect()
    }

    /// The dot product of `query` with each row of `rows`.
    pub(super) fn dots(self, query: &[i16], rows: &[i8], out: &mut [i32]) {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: `available` gives a level only where the CPU has every feature that its functions enable.
            Level::Avx512 => unsafe { x86::dots_avx512(query, rows, out) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: as above.
            Level::Avx2 => unsafe { x86::dots_avx2(query, rows, out) },
            Level::Plain => dots(query, rows, out),
        }
    }

    /// For each row of `blocks`, the sum of the query's levels over the dimensions whose sign bit is set.
    pub(super) fn level_sums(self, planes: &[[u64; PLANES]], blocks: &[[u64; LANES]], out: &mut [[u32; LANES]]) {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: as in `dots`.
            Level::Avx512 => unsafe { x86::level_sums_avx512(planes, blocks, out) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: as in `dots`.
            Level::Avx2 => unsafe { x86::level_sums_avx2(planes, blocks, out) },
            Level::Plain => level_sums(planes, blocks, out),
        }
    }
}

#[inline(always)]
fn dots(query: &[i16], rows: &[i8], out: &mut [i32]) {
    for (row, dot) in rows.chunks_exact(query.len()).zip(out) {
        *dot =
            row.iter().zip(query).fold(0i32, |sum, (&a, &b)| sum.wrapping_add(i32::from(a).wrapping_mul(i32::from(b))));
    }
}

fn level_sums(planes: &[[u64; PLANES]], blocks: &[[u64; LANES]], out: &mut [[u32; LANES]]) {
    for (block, out) in blocks.chunks_exact(planes.len()).zip(out) {
        let mut sums = [0u64; LANES];
        for (words, masks) in block.iter().zip(planes) {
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

/// The compiler vectorises the dot products well. It counts bits by plane or by row as it pleases, so that is spelt out.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    use super::{LANES, PLANES, dots};

    #[target_feature(enable = "avx512f,avx512bw,avx512vl,avx512vnni")]
    pub fn dots_avx512(query: &[i16], rows: &[i8], out: &mut [i32]) {
        dots(query, rows, out);
    }

    #[target_feature(enable = "avx2")]
    pub fn dots_avx2(query: &[i16], rows: &[i8], out: &mut [i32]) {
        dots(query, rows, out);
    }

    #[target_feature(enable = "avx512f,avx512vpopcntdq")]
    pub fn level_sums_avx512(planes: &[[u64; PLANES]], blocks: &[[u64; LANES]], out: &mut [[u32; LANES]]) {
        for (block, out) in blocks.chunks_exact(planes.len()).zip(out) {
            let mut sums = _mm512_setzero_si512();
            for (words, masks) in block.iter().zip(planes) {
                prefetch_after(words);
                // SAFETY: the eight words are the 64 bytes that are read.
                let words = unsafe { _mm512_loadu_si512(words.as_ptr().cast()) };
                for (plane, mask) in (0..).zip(masks) {
                    let counts = _mm512_popcnt_epi64(_mm512_and_si512(words, _mm512_set1_epi64(mask.cast_signed())));
                    sums = _mm512_add_epi64(sums, _mm512_sllv_epi64(counts, _mm512_set1_epi64(plane)));
                }
            }
            *out = cast(_mm512_cvtepi64_epi32(sums));
        }
    }

    /// Looks each half of a byte up in a table of counts. A byte's levels add up to 120 at most.
    #[target_feature(enable = "avx2")]
    pub fn level_sums_avx2(planes: &[[u64; PLANES]], blocks: &[[u64; LANES]], out: &mut [[u32; LANES]]) {
        let (zero, low_half) = (_mm256_setzero_si256(), _mm256_set1_epi8(0x0f));
        let tables: [__m256i; PLANES] = std::array::from_fn(|plane| {
            cast::<[u8; 32], _>(std::array::from_fn(|half| ((half % 16).count_ones() << plane) as u8))
        });
        for (block, out) in blocks.chunks_exact(planes.len()).zip(out) {
            let mut sums = [zero; 2];
            for (words, masks) in block.iter().zip(planes) {
                prefetch_after(words);
                for (sums, words) in sums.iter_mut().zip(cast::<_, [__m256i; 2]>(*words)) {
                    let mut levels = zero;
                    for (&table, mask) in tables.iter().zip(masks) {
                        let set = _mm256_and_si256(words, _mm256_set1_epi64x(mask.cast_signed()));
                        for half in [set, _mm256_srli_epi16::<4>(set)] {
                            let counts = _mm256_shuffle_epi8(table, _mm256_and_si256(half, low_half));
                            levels = _mm256_add_epi8(levels, counts);
                        }
                    }
                    *sums = _mm256_add_epi64(*sums, _mm256_sad_epu8(levels, zero));
                }
            }
            *out = cast::<_, [u64; LANES]>(sums).map(|sum| sum as u32);
        }
    }

    /// The processor's own prefetching stops at the end of each page.
    #[inline]
    #[target_feature(enable = "sse")]
    fn prefetch_after(words: &[u64; LANES]) {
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
