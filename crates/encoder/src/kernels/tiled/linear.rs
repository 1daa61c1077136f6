//! The int8 linear layer, with scaling, bias and the residual applied as each tile leaves the registers.

use bytemuck::cast_slice;

use super::lanes::Lanes;
use super::tile::{Dot, Factors, Prefetch, multiply};
use crate::kernels::operands::{Finish, Linear, Quantized, RowScale};

/// Cuts the outputs into panels; within one, the same four inputs of every output lie together.
pub(super) fn arrange(weights: &[i8], inputs: usize, panel_width: usize) -> Vec<i8> {
    let mut arranged = Vec::with_capacity(weights.len());
    for panel in weights.chunks(inputs * panel_width) {
        for input in (0..inputs).step_by(4) {
            for row in panel.chunks(inputs) {
                arranged.extend_from_slice(&row[input..input + 4]);
            }
        }
    }
    arranged
}

struct Bytes;

impl<L: Lanes> Dot<L> for Bytes {
    #[inline(always)]
    fn add(lanes: L, sum: L::Ints, activations: L::Ints, weights: L::Ints) -> L::Ints {
        lanes.dot_bytes(sum, activations, weights)
    }
}

/// One tile's share of the work. Every slice starts at the tile's first row and column.
struct Tile<'a> {
    factors: Factors<'a>,
    prefetch: Prefetch,
    rows: &'a [RowScale],
    terms: [&'a [f32]; 3],
    finish: Finish,
    output: &'a mut [f32],
    stride: usize,
}

#[inline(always)]
pub(super) fn linear<L: Lanes, const ROWS: usize, const VECTORS: usize>(
    lanes: L,
    input: &Quantized,
    layer: Linear,
    finish: Finish,
    output: &mut [f32],
) {
    let (rows, depth, stride) = (input.rows.len(), layer.inputs() / 4, layer.outputs());
    let width = VECTORS * L::WIDTH;
    let words: &[i32] = cast_slice(input.bytes.first(rows.next_multiple_of(ROWS) * layer.inputs()));
    let [scales, sums, biases] = layer.scales_sums_biases();
    // Weights lie in the order of their use, so the tiles of one panel share out the fetching of the next.
    let lines = (L::WIDTH * width * 4 / 64).div_ceil(rows.div_ceil(ROWS).max(1));
    for (panel, right) in cast_slice::<i8, i32>(layer.weights).chunks(depth * width).enumerate() {
        let column = panel * width;
        let mut from = right.as_ptr_range().end.cast::<i8>();
        for row in (0..rows).step_by(ROWS) {
            let tile = Tile {
                factors: Factors { left: &words[row * depth..], right },
                prefetch: Prefetch { from, lines },
                rows: &input.rows[row..],
                terms: [&scales[column..], &sums[column..], &biases[column..]],
                finish,
                output: &mut output[row * stride + column..],
                stride,
            };
            // A last, short tile computes an even number of rows; what lies past the end is dropped.
            match rows - row {
                ..=2 => compute::<L, 2, ROWS, VECTORS>(lanes, tile),
                3..=4 if ROWS > 4 => compute::<L, 4, ROWS, VECTORS>(lanes, tile),
                _ => compute::<L, ROWS, ROWS, VECTORS>(lanes, tile),
            }
            from = from.wrapping_add(64 * lines * depth / L::WIDTH);
        }
    }
}

#[inline(always)]
fn compute<L: Lanes, const ROWS: usize, const STORED: usize, const VECTORS: usize>(lanes: L, tile: Tile) {
    let products = multiply::<L, Bytes, ROWS, STORED, VECTORS>(lanes, tile.factors, Some(tile.prefetch));
    // Written out for each row, so that the products never leave their registers.
    macro_rules! rows {
        ($($row:literal)*) => {$(
            if let (Some(products), Some(row)) = (products.get($row), tile.rows.get($row)) {
                finish(lanes, *products, *row, tile.terms, tile.finish, &mut tile.output[$row * tile.stride..]);
            }
        )*};
    }
    rows!(0 1 2 3 4 5);
}

#[inline(always)]
fn finish<L: Lanes, const VECTORS: usize>(
    lanes: L,
    products: [L::Ints; VECTORS],
    row: RowScale,
    [scales, sums, biases]: [&[f32]; 3],
    finish: Finish,
    output: &mut [f32],
) {
    let width = VECTORS * L::WIDTH;
    let (scales, sums, biases, output) = (&scales[..width], &sums[..width], &biases[..width], &mut output[..width]);
    for vector in 0..VECTORS {
        let at = vector * L::WIDTH;
        let product = lanes.mul(lanes.to_floats(products[vector]), lanes.load(&scales[at..]));
        let constant = lanes.mul_add(lanes.splat(row.offset), lanes.load(&sums[at..]), lanes.load(&biases[at..]));
        let mut value = lanes.mul_add(product, lanes.splat(row.scale), constant);
        if finish == Finish::Add {
            value = lanes.add(value, lanes.load(&output[at..]));
        }
        lanes.store(value, &mut output[at..]);
    }
}
