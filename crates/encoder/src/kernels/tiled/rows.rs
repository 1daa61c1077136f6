//! Work on one token at a time: quantising and layer normalisation.

use super::lanes::{Lanes, polynomial};
use crate::kernels::mixing::{MIX_GROUP, MIX_STRIDE};
use crate::kernels::operands::{Activation, Quantized, RowScale};

/// GELU is `max(x, 0)` less a bump that depends on `|x|` and has died out by 4. The fit is within 0.0003.
#[inline(always)]
fn gelu<L: Lanes>(lanes: L, x: L::Floats) -> L::Floats {
    const BUMP: [f32; 7] = [6.37648e-4, -9.85295e-3, 5.72128e-2, -1.39073e-1, 4.16511e-2, 3.91512e-1, -5.00634e-1];
    let magnitude = lanes.min(lanes.abs(x), lanes.splat(4.0));
    lanes.mul_add(polynomial(lanes, BUMP, magnitude), magnitude, lanes.max(x, lanes.splat(0.0)))
}

/// Applies the gains and mixes the channels, as the weights expect; returns the least and greatest result.
#[inline(always)]
fn mix<L: Lanes, const GELU: bool>(lanes: L, row: &[f32], gains: &[f32], mixed: &mut [f32]) -> (f32, f32) {
    let (mut min, mut max) = ([lanes.splat(f32::MAX); 2], [lanes.splat(f32::MIN); 2]);
    let groups = row.as_chunks::<MIX_GROUP>().0.iter().zip(gains.as_chunks::<MIX_GROUP>().0);
    for ((row, gains), mixed) in groups.zip(mixed.as_chunks_mut::<MIX_GROUP>().0) {
        for part in 0..MIX_STRIDE / L::WIDTH {
            let mut values = [lanes.splat(0.0); 8];
            for index in 0..8 {
                let at = index * MIX_STRIDE + part * L::WIDTH;
                let value = lanes.load(&row[at..]);
                values[index] = lanes.mul(if GELU { gelu(lanes, value) } else { value }, lanes.load(&gains[at..]));
            }
            for _ in 0..3 {
                let before = values;
                for index in 0..4 {
                    values[index] = lanes.add(before[2 * index], before[2 * index + 1]);
                    values[index + 4] = lanes.sub(before[2 * index], before[2 * index + 1]);
                }
            }
            for index in 0..8 {
                lanes.store(values[index], &mut mixed[index * MIX_STRIDE + part * L::WIDTH..]);
                min[index % 2] = lanes.min(min[index % 2], values[index]);
                max[index % 2] = lanes.max(max[index % 2], values[index]);
            }
        }
    }
    let negated_min = lanes.max_across(lanes.sub(lanes.splat(0.0), lanes.min(min[0], min[1])));
    (-negated_min, lanes.max_across(lanes.max(max[0], max[1])))
}

/// Lays the bytes out for tiles of `ROWS` rows.
#[inline(always)]
pub(super) fn quantize<L: Lanes, const ROWS: usize>(
    lanes: L,
    rows: &[f32],
    activation: Activation,
    gains: &[f32],
    into: &mut Quantized,
) {
    let (width, vector) = (gains.len(), 4 * L::WIDTH);
    let (bytes, mixed) = (into.bytes.sized(rows.len().next_multiple_of(ROWS * width)), into.mixed.sized(width));
    for (index, row) in rows.chunks_exact(width).enumerate() {
        let (min, max) = match activation {
            Activation::Identity => mix::<L, false>(lanes, row, gains, mixed),
            Activation::Gelu => mix::<L, true>(lanes, row, gains, mixed),
        };
        let mut span = RowScale::spanning(min, max);
        // A flat row is all in its offset, and stays exact.
        if L::IS_SIGNED && max > min {
            span.offset += 128.0 * span.scale;
        }
        let inverse = 1.0 / span.scale;
        let (factor, shift) = (lanes.splat(inverse), lanes.splat(-span.offset * inverse));
        let bytes = &mut bytes[index / ROWS * ROWS * width + index % ROWS * vector..];
        for (values, bytes) in mixed.chunks_exact(vector).zip(bytes.chunks_mut(ROWS * vector)) {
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
