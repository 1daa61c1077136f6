//! Estimates cosines from one bit a dimension, to choose the rows worth scoring exactly.
//!
//! A row `x` is the segment's mean `m` plus a residual `r`, so `q·x = q·m + m·r + (q-m)·r`. Only the last term is
//! estimated, as `(q-m)·sign(r)` times `|r|² / |r|₁`, the estimator of RaBitQ. Taking the mean out matters because
//! the passages of one project all point much the same way.

use super::kernels::{LANES, PLANES};

/// The coarse form of a segment's rows.
pub(super) struct Codes {
    pub(super) mean: Vec<f32>,
    /// Sign bits: by block of `LANES` rows, then by word.
    pub(super) signs: Vec<[u64; LANES]>,
    /// For each row: the constant `m·r`, and the factor of the estimate.
    pub(super) corrections: Vec<[f32; 2]>,
    /// For each row, how many of its sign bits are set.
    pub(super) set_bits: Vec<u16>,
}

impl Codes {
    pub(super) fn new(scales: &[f32], values: &[i8], dimensions: usize) -> Self {
        let rows = || values.chunks_exact(dimensions.max(1)).zip(scales);
        let mut mean = vec![0.0; dimensions];
        for (row, scale) in rows() {
            let share = scale / scales.len() as f32;
            mean.iter_mut().zip(row).for_each(|(sum, &value)| *sum += f32::from(value) * share);
        }
        let words = dimensions.div_ceil(64);
        let mut signs = vec![[0; LANES]; scales.len().div_ceil(LANES) * words];
        let (mut corrections, mut set_bits) = (Vec::new(), Vec::new());
        for (index, (row, scale)) in rows().enumerate() {
            let (mut along_mean, mut squares, mut magnitudes, mut set) = (0.0, 0.0, f32::MIN_POSITIVE, 0);
            for (at, (&value, mean)) in row.iter().zip(&mean).enumerate() {
                let residual = f32::from(value) * scale - mean;
                along_mean += mean * residual;
                squares += residual * residual;
                magnitudes += residual.abs();
                set += u16::from(residual > 0.0);
                signs[index / LANES * words + at / 64][index % LANES] |= u64::from(residual > 0.0) << (at % 64);
            }
            corrections.push([along_mean, squares / magnitudes]);
            set_bits.push(set);
        }
        Self { mean, signs, corrections, set_bits }
    }
}

/// A query prepared for one segment: `q-m` as `low + step * level` in each dimension, the levels in bit planes.
pub(super) struct CoarseQuery {
    pub(super) planes: Vec<[u64; PLANES]>,
    along_mean: f32,
    low: f32,
    step: f32,
    total: f32,
}

impl CoarseQuery {
    pub(super) fn new(query: &[f32], mean: &[f32]) -> Self {
        let centred = || query.iter().zip(mean).map(|(value, mean)| value - mean);
        let (low, high) = centred().fold((f32::MAX, f32::MIN), |(low, high), value| (low.min(value), high.max(value)));
        let step = ((high - low) / ((1 << PLANES) - 1) as f32).max(f32::MIN_POSITIVE);
        let mut planes = vec![[0; PLANES]; query.len().div_ceil(64)];
        let mut total = 0.0;
        for (at, value) in centred().enumerate() {
            let level = ((value - low) / step + 0.5) as u64;
            total += low + step * level as f32;
            for (plane, bits) in planes[at / 64].iter_mut().enumerate() {
                *bits |= (level >> plane & 1) << (at % 64);
            }
        }
        Self { planes, along_mean: query.iter().zip(mean).map(|(a, b)| a * b).sum(), low, step, total }
    }

    #[inline]
    pub(super) fn estimate(&self, level_sum: u32, set_bits: u16, [constant, factor]: [f32; 2]) -> f32 {
        let where_set = self.low * f32::from(set_bits) + self.step * level_sum as i32 as f32;
        self.along_mean + constant + factor * (2.0 * where_set - self.total)
    }
}
