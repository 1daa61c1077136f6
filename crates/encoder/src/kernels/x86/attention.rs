//! Attention in 16-bit integers: twice the throughput of floats, and far finer than the bytes that follow.
//!
//! A dot product does not care in which order it adds. So a word pairs a value with the one a whole
//! vector further on, not with its neighbour, and packing needs no shuffles.

use std::f32::consts::LOG2_E;

use bytemuck::cast_slice_mut;

use super::lanes::{Lanes, polynomial};
use super::tile::{Factors, multiply_pairs};
use crate::kernels::{Attention, Buffer};

/// What a sum may reach: `i32::MAX`, less room for rounding.
const SUM_LIMIT: f32 = 2.0e9;

/// One head's columns of a matrix with a token to a row.
#[derive(Clone, Copy)]
struct Head<'a> {
    matrix: &'a [f32],
    hidden: usize,
    first: usize,
    width: usize,
}

impl Head<'_> {
    #[inline(always)]
    fn tokens(&self) -> usize {
        self.matrix.len() / self.hidden
    }

    #[inline(always)]
    fn row(&self, token: usize) -> &[f32] {
        &self.matrix[token * self.hidden + self.first..][..self.width]
    }

    /// The factor that takes the largest magnitude to `limit`.
    #[inline(always)]
    fn factor<L: Lanes>(&self, lanes: L, limit: f32) -> f32 {
        let mut largest = lanes.splat(1e-6);
        for token in 0..self.tokens() {
            for values in self.row(token).chunks_exact(2 * L::WIDTH) {
                let both = lanes.max(lanes.abs(lanes.load(values)), lanes.abs(lanes.load(&values[L::WIDTH..])));
                largest = lanes.max(largest, both);
            }
        }
        limit / lanes.max_across(largest)
    }
}

#[inline(always)]
fn pack<L: Lanes>(lanes: L, low: &[f32], high: &[f32], factor: f32, to: &mut [i32]) {
    let low = lanes.round(lanes.mul(lanes.load(low), lanes.splat(factor)));
    let high = lanes.round(lanes.mul(lanes.load(high), lanes.splat(factor)));
    lanes.store_ints(lanes.pair(low, high), to);
}

#[inline(always)]
fn pack_row<L: Lanes>(lanes: L, row: &[f32], factor: f32, to: &mut [i32]) {
    for (values, to) in row.chunks_exact(2 * L::WIDTH).zip(to.chunks_exact_mut(L::WIDTH)) {
        pack(lanes, values, &values[L::WIDTH..], factor, to);
    }
}

/// Transposes the keys into panels of two vectors' worth of tokens.
#[inline(always)]
fn pack_keys<L: Lanes>(lanes: L, keys: Head, factor: f32, row: &mut [i32], to: &mut [i32]) {
    let (panel, depth) = (2 * L::WIDTH, keys.width / 2);
    for token in 0..keys.tokens() {
        pack_row(lanes, keys.row(token), factor, row);
        let to = &mut to[token / panel * panel * depth..][..panel * depth];
        for (word, to) in row.iter().zip(to.chunks_exact_mut(panel)) {
            to[token % panel] = *word;
        }
    }
}

/// Cuts the values into panels of two vectors' worth of columns, with `depth` pairs of tokens in each.
#[inline(always)]
fn pack_values<L: Lanes>(lanes: L, values: Head, factor: f32, depth: usize, to: &mut [i32]) {
    let (panel, last) = (2 * L::WIDTH, values.tokens() - 1);
    for word in 0..depth {
        // Padding repeats the last token, and gets no weight.
        let token = word / L::WIDTH * panel + word % L::WIDTH;
        let (low, high) = (values.row(token.min(last)), values.row((token + L::WIDTH).min(last)));
        for column in (0..values.width).step_by(L::WIDTH) {
            let at = (column / panel * depth + word) * panel + column % panel;
            pack(lanes, &low[column..], &high[column..], factor, &mut to[at..]);
        }
    }
}

/// Turns scores into weights `2^(rate * score)`, the largest being `2^top`, and returns their sum.
#[inline(always)]
fn weigh<L: Lanes>(lanes: L, scores: &[f32], rate: f32, top: f32, weights: &mut [i32]) -> f32 {
    /// Two to the power of a fraction, within one part in 10,000.
    const POWER: [f32; 4] = [7.80248e-2, 2.26067e-1, 6.95833e-1, 9.99925e-1];
    let mut best = lanes.splat(f32::MIN);
    for scores in scores.chunks_exact(2 * L::WIDTH) {
        best = lanes.max(best, lanes.max(lanes.load(scores), lanes.load(&scores[L::WIDTH..])));
    }
    let shift = lanes.splat(top - rate * lanes.max_across(best));
    let mut total = lanes.splat_int(0);
    for (scores, weights) in scores.chunks_exact(2 * L::WIDTH).zip(weights.chunks_exact_mut(L::WIDTH)) {
        let mut rounded = [total; 2];
        for half in 0..2 {
            let exponent = lanes.mul_add(lanes.load(&scores[half * L::WIDTH..]), lanes.splat(rate), shift);
            // Anything lower rounds to zero too, and would pass through slow subnormal numbers.
            let exponent = lanes.max(exponent, lanes.splat(-4.0));
            rounded[half] = lanes.round(lanes.scale(polynomial(lanes, POWER, lanes.fraction(exponent)), exponent));
        }
        let pairs = lanes.pair(rounded[0], rounded[1]);
        total = lanes.dot_pairs(total, pairs, lanes.splat_int(0x0001_0001));
        lanes.store_ints(pairs, weights);
    }
    lanes.sum_across(lanes.to_floats(total))
}

#[inline(always)]
pub(super) fn attend<L: Lanes, const ROWS: usize>(
    lanes: L,
    input: Attention,
    scratch: &mut Buffer<f32>,
    output: &mut [f32],
) {
    let hidden = input.shape.hidden;
    let (width, tokens, panel) = (hidden / input.shape.heads, input.keys.len() / hidden, 2 * L::WIDTH);
    let padded = tokens.next_multiple_of(panel);
    let (key_depth, value_depth) = (width / 2, padded / 2);

    let scratch = scratch.sized(padded * width + ROWS * (padded + value_depth + key_depth));
    let (scores, words) = scratch.split_at_mut(ROWS * padded);
    let (packed_keys, words) = cast_slice_mut::<f32, i32>(words).split_at_mut(padded * key_depth);
    let (packed_values, words) = words.split_at_mut(value_depth * width);
    let (weights, packed_queries) = words.split_at_mut(ROWS * value_depth);

    // Each product shares out what a sum may reach; the weights have the wider range, so they get more.
    let key_limit = (SUM_LIMIT / width as f32).sqrt();
    let weight_limit = (2.0 * (SUM_LIMIT / tokens as f32).sqrt()).min(16_384.0);
    let value_limit = (SUM_LIMIT / tokens as f32 / weight_limit).min(16_384.0);
    let top = weight_limit.log2();

    for first in (0..hidden).step_by(width) {
        let [queries, keys, values] =
            [input.queries, input.keys, input.values].map(|matrix| Head { matrix, hidden, first, width });
        let (query_factor, key_factor) = (queries.factor(lanes, key_limit), keys.factor(lanes, key_limit));
        let value_factor = values.factor(lanes, value_limit);
        let rate = LOG2_E / (width as f32).sqrt() / query_factor / key_factor;
        pack_keys(lanes, keys, key_factor, &mut packed_queries[..key_depth], packed_keys);
        pack_values(lanes, values, value_factor, value_depth, packed_values);

        for start in (0..queries.tokens()).step_by(ROWS) {
            // The tile is always whole: rows past `count` compute on leftovers, and are dropped.
            let count = (queries.tokens() - start).min(ROWS);
            for row in 0..count {
                pack_row(lanes, queries.row(start + row), query_factor, &mut packed_queries[row * key_depth..]);
            }
            for (at, right) in packed_keys.chunks_exact(panel * key_depth).enumerate() {
                let sums = multiply_pairs::<L, ROWS>(lanes, Factors { left: packed_queries, right, depth: key_depth });
                for row in 0..ROWS {
                    let scores = &mut scores[row * padded + at * panel..][..panel];
                    lanes.store(lanes.to_floats(sums[row][0]), scores);
                    lanes.store(lanes.to_floats(sums[row][1]), &mut scores[L::WIDTH..]);
                }
            }
            for row in 0..count {
                scores[row * padded..][tokens..padded].fill(f32::MIN);
            }
            let mut totals = [1.0; ROWS];
            for row in 0..count {
                totals[row] =
                    weigh(lanes, &scores[row * padded..][..padded], rate, top, &mut weights[row * value_depth..]);
            }
            for (at, right) in packed_values.chunks_exact(panel * value_depth).enumerate() {
                let sums = multiply_pairs::<L, ROWS>(lanes, Factors { left: weights, right, depth: value_depth });
                for row in 0..ROWS {
                    if row < count {
                        let factor = lanes.splat(1.0 / (totals[row] * value_factor));
                        let output = &mut output[(start + row) * hidden + first + at * panel..][..panel];
                        lanes.store(lanes.mul(lanes.to_floats(sums[row][0]), factor), output);
                        lanes.store(lanes.mul(lanes.to_floats(sums[row][1]), factor), &mut output[L::WIDTH..]);
                    }
                }
            }
        }
    }
}
