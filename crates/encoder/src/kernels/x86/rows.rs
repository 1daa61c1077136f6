//! Work on one token at a time: quantising and layer normalisation.

use super::lanes::Lanes;
use crate::kernels::{Quantized, RowScale};

#[inline(always)]
pub(super) fn quantize<L: Lanes>(lanes: L, rows: &[f32], width: usize, into: &mut Quantized) {
    let bytes = into.bytes.sized(rows.len());
    let zero = lanes.splat(0.0);
    for (row, bytes) in rows.chunks_exact(width).zip(bytes.chunks_exact_mut(width)) {
        let (mut min, mut max) = ([zero; 2], [zero; 2]);
        for values in row.chunks_exact(2 * L::WIDTH) {
            for half in 0..2 {
                let value = lanes.load(&values[half * L::WIDTH..]);
                (min[half], max[half]) = (lanes.min(min[half], value), lanes.max(max[half], value));
            }
        }
        let min = -lanes.max_across(lanes.sub(zero, lanes.min(min[0], min[1])));
        let span = RowScale::spanning(min, lanes.max_across(lanes.max(max[0], max[1])));
        let (factor, shift) = (lanes.splat(1.0 / span.scale), lanes.splat(-span.offset / span.scale));
        for (values, bytes) in row.chunks_exact(4 * L::WIDTH).zip(bytes.chunks_exact_mut(4 * L::WIDTH)) {
            let mut rounded = [lanes.splat_int(0); 4];
            for part in 0..4 {
                rounded[part] = lanes.round(lanes.mul_add(lanes.load(&values[part * L::WIDTH..]), factor, shift));
            }
            lanes.store_bytes(rounded, bytes);
        }
        into.rows.push(span);
    }
}

#[inline(always)]
pub(super) fn normalize<L: Lanes>(lanes: L, rows: &mut [f32], gains: &[f32], biases: &[f32], epsilon: f32) {
    let width = gains.len() as f32;
    for row in rows.chunks_exact_mut(gains.len()) {
        let mut sum = lanes.splat(0.0);
        for values in row.chunks_exact(L::WIDTH) {
            sum = lanes.add(sum, lanes.load(values));
        }
        let mean = lanes.splat(lanes.sum_across(sum) / width);
        let mut squares = lanes.splat(0.0);
        for values in row.chunks_exact(L::WIDTH) {
            let centred = lanes.sub(lanes.load(values), mean);
            squares = lanes.mul_add(centred, centred, squares);
        }
        let factor = lanes.splat(1.0 / (lanes.sum_across(squares) / width + epsilon).sqrt());
        let terms = gains.chunks_exact(L::WIDTH).zip(biases.chunks_exact(L::WIDTH));
        for (values, (gains, biases)) in row.chunks_exact_mut(L::WIDTH).zip(terms) {
            let standard = lanes.mul(lanes.sub(lanes.load(values), mean), factor);
            lanes.store(lanes.mul_add(standard, lanes.load(gains), lanes.load(biases)), values);
        }
    }
}
