//! Attention in 16-bit integers: twice the throughput of floats, and far finer than the bytes that follow.
//!
//! A dot product does not care in which order it adds. So a word pairs a value with the one a whole
//! vector further on, not with its neighbour, and packing needs no shuffles.

use std::f32::consts::LOG2_E;

use bytemuck::cast_slice_mut;

use super::lanes::{PairLanes, polynomial};
use super::tile::{Dot, Factors, multiply};
use crate::kernels::operands::{Attention, Buffer, Shape};

/// What a sum may reach: `i32::MAX`, less room for rounding.
const SUM_LIMIT: f32 = 2.0e9;

struct Pairs;

impl<L: PairLanes> Dot<L> for Pairs {
    #[inline(always)]
    fn add(lanes: L, sum: L::Ints, left: L::Ints, right: L::Ints) -> L::Ints {
        lanes.dot_pairs(sum, left, right)
    }
}

/// Signed 16-bit values on both sides, two vectors wide.
#[inline(always)]
fn multiply_pairs<L: PairLanes, const ROWS: usize>(lanes: L, factors: Factors) -> [[L::Ints; 2]; ROWS] {
    multiply::<L, Pairs, ROWS, ROWS, 2>(lanes, factors, None)
}

/// The factor that takes the largest magnitude to `limit`.
#[inline(always)]
fn factor<L: PairLanes>(lanes: L, matrix: &[f32], limit: f32) -> f32 {
    let mut largest = [lanes.splat(1e-6); 4];
    for values in matrix.chunks_exact(4 * L::WIDTH) {
        for part in 0..4 {
            largest[part] = lanes.max(largest[part], lanes.abs(lanes.load(&values[part * L::WIDTH..])));
        }
    }
    limit / lanes.max_across(lanes.max(lanes.max(largest[0], largest[1]), lanes.max(largest[2], largest[3])))
}

#[inline(always)]
fn pack<L: PairLanes>(lanes: L, low: &[f32], high: &[f32], [low_factor, high_factor]: [f32; 2], to: &mut [i32]) {
    let low = lanes.round(lanes.mul(lanes.load(low), lanes.splat(low_factor)));
    let high = lanes.round(lanes.mul(lanes.load(high), lanes.splat(high_factor)));
    lanes.store_ints(lanes.pair(low, high), to);
}

/// Packs a row into vectors that lie `stride` words apart.
#[inline(always)]
fn pack_row<L: PairLanes>(lanes: L, row: &[f32], factor: f32, to: &mut [i32], stride: usize) {
    for (at, values) in row.chunks_exact(2 * L::WIDTH).enumerate() {
        pack(lanes, values, &values[L::WIDTH..], [factor; 2], &mut to[at * stride..]);
    }
}

/// Transposes a square of words. Each round moves one bit of the row's number into the column's.
#[inline(always)]
fn transpose<L: PairLanes>(lanes: L, from: &[i32], to: &mut [i32], stride: usize) {
    let mut rows = [lanes.splat_int(0); 16];
    for row in 0..L::WIDTH {
        rows[row] = lanes.load_ints(&from[row * L::WIDTH..]);
    }
    for _ in 0..L::WIDTH.ilog2() {
        let before = rows;
        for row in 0..L::WIDTH / 2 {
            [rows[2 * row], rows[2 * row + 1]] = lanes.interleave(before[row], before[row + L::WIDTH / 2]);
        }
    }
    for row in 0..L::WIDTH {
        lanes.store_ints(rows[row], &mut to[row * stride..]);
    }
}

/// Transposes each head's keys into panels of two vectors' worth of tokens. Padding repeats the last token,
/// so it never has the best score alone.
#[inline(always)]
fn pack_keys<L: PairLanes>(lanes: L, keys: &[f32], shape: Shape, factor: f32, rows: &mut [i32], to: &mut [i32]) {
    let (panel, last) = (2 * L::WIDTH, keys.len() / shape.hidden - 1);
    let (square, panels, head_words) = (panel * L::WIDTH, last / panel + 1, shape.hidden / shape.heads * L::WIDTH);
    for at in 0..panels {
        for token in 0..panel {
            let row = &keys[(at * panel + token).min(last) * shape.hidden..][..shape.hidden];
            pack_row(lanes, row, factor, &mut rows[token * L::WIDTH..], square);
        }
        for (head, from) in rows.chunks_exact(head_words).enumerate() {
            let to = &mut to[(head * panels + at) * head_words..];
            for (from, to) in from.chunks_exact(square).zip(to.chunks_exact_mut(square)) {
                for half in [0, L::WIDTH] {
                    transpose(lanes, &from[half * L::WIDTH..], &mut to[half..], panel);
                }
            }
        }
    }
}

/// Cuts the values into panels of two vectors' worth of columns, with `depth` pairs of tokens in each.
/// Padding is zero.
#[inline(always)]
fn pack_values<L: PairLanes>(lanes: L, values: &[f32], hidden: usize, factor: f32, depth: usize, to: &mut [i32]) {
    let (panel, last) = (2 * L::WIDTH, values.len() / hidden - 1);
    for word in 0..depth {
        let tokens = [0, L::WIDTH].map(|half| word / L::WIDTH * panel + word % L::WIDTH + half);
        let factors = tokens.map(|token| if token <= last { factor } else { 0.0 });
        let [low, high] = tokens.map(|token| values[token.min(last) * hidden..][..hidden].chunks_exact(panel));
        for (at, (low, high)) in low.zip(high).enumerate() {
            let to = &mut to[(at * depth + word) * panel..][..panel];
            pack(lanes, low, high, factors, to);
            pack(lanes, &low[L::WIDTH..], &high[L::WIDTH..], factors, &mut to[L::WIDTH..]);
        }
    }
}

/// Turns a tile's scores into weights `2^(rate * score + shift)`, and returns each row's sum of those that count.
///
/// The rows go side by side, as one alone is a chain of steps that each wait for the last.
#[inline(always)]
fn weigh<L: PairLanes, const ROWS: usize>(
    lanes: L,
    scores: &[f32],
    (rate, shifts): (f32, [f32; ROWS]),
    counted: &[i32],
    weights: &mut [i32],
) -> [f32; ROWS] {
    /// Two to the power of a fraction, within one part in 10,000.
    const POWER: [f32; 4] = [7.80248e-2, 2.26067e-1, 6.95833e-1, 9.99925e-1];
    let mut totals = [lanes.splat_int(0); ROWS];
    for at in 0..counted.len() / L::WIDTH {
        let scores = &scores[at * ROWS * 2 * L::WIDTH..][..ROWS * 2 * L::WIDTH];
        let weights = &mut weights[at * ROWS * L::WIDTH..][..ROWS * L::WIDTH];
        let counted = lanes.load_ints(&counted[at * L::WIDTH..]);
        for row in 0..ROWS {
            let mut rounded = [counted; 2];
            for half in 0..2 {
                let score = lanes.load(&scores[(2 * row + half) * L::WIDTH..]);
                let exponent = lanes.mul_add(score, lanes.splat(rate), lanes.splat(shifts[row]));
                // Anything lower rounds to zero too, and would pass through slow subnormal numbers.
                let exponent = lanes.max(exponent, lanes.splat(-4.0));
                rounded[half] = lanes.round(lanes.scale(polynomial(lanes, POWER, lanes.fraction(exponent)), exponent));
            }
            let pairs = lanes.pair(rounded[0], rounded[1]);
            totals[row] = lanes.dot_pairs(totals[row], pairs, counted);
            lanes.store_ints(pairs, &mut weights[row * L::WIDTH..]);
        }
    }
    let mut across = [0.0; ROWS];
    for row in 0..ROWS {
        across[row] = lanes.sum_across(lanes.to_floats(totals[row]));
    }
    across
}

/// Fills `scores` with a tile of queries times a head's keys, panel by panel; returns each row's best.
#[inline(always)]
fn score<L: PairLanes, const ROWS: usize>(lanes: L, queries: &[i32], keys: &[i32], scores: &mut [f32]) -> [f32; ROWS] {
    let panel = 2 * L::WIDTH;
    let mut best = [lanes.splat(f32::MIN); ROWS];
    for (at, right) in keys.chunks_exact(queries.len() / ROWS * panel).enumerate() {
        let sums = multiply_pairs::<L, ROWS>(lanes, Factors { left: queries, right });
        let scores = &mut scores[at * ROWS * panel..][..ROWS * panel];
        for row in 0..ROWS {
            let (low, high) = (lanes.to_floats(sums[row][0]), lanes.to_floats(sums[row][1]));
            let scores = &mut scores[row * panel..];
            lanes.store(low, scores);
            lanes.store(high, &mut scores[L::WIDTH..]);
            best[row] = lanes.max(best[row], lanes.max(low, high));
        }
    }
    let mut across = [0.0; ROWS];
    for row in 0..ROWS {
        across[row] = lanes.max_across(best[row]);
    }
    across
}

#[inline(always)]
pub(super) fn attend<L: PairLanes, const ROWS: usize>(
    lanes: L,
    Attention { queries, keys, values, shape }: Attention,
    scratch: &mut Buffer<f32>,
    output: &mut [f32],
) {
    let hidden = shape.hidden;
    let (width, tokens, panel) = (hidden / shape.heads, keys.len() / hidden, 2 * L::WIDTH);
    let padded = tokens.next_multiple_of(panel);
    let depth = padded / 2;

    let query_words = queries.len().next_multiple_of(ROWS * hidden) / 2;
    let scratch = scratch.sized(padded * hidden + query_words + ROWS * (padded + depth) + depth + panel * hidden / 2);
    let (scores, words) = scratch.split_at_mut(ROWS * padded);
    let (packed_keys, words) = cast_slice_mut::<f32, i32>(words).split_at_mut(depth * hidden);
    let (packed_values, words) = words.split_at_mut(depth * hidden);
    let (packed_queries, words) = words.split_at_mut(query_words);
    let (weights, words) = words.split_at_mut(ROWS * depth);
    let (counted, rows) = words.split_at_mut(depth);
    for (word, counted) in counted.iter_mut().enumerate() {
        let token = word / L::WIDTH * panel + word % L::WIDTH;
        *counted = i32::from(token < tokens) | i32::from(token + L::WIDTH < tokens) << 16;
    }

    // Each product shares out what a sum may reach; the weights have the wider range, so they get more.
    let key_limit = (SUM_LIMIT / width as f32).sqrt();
    let weight_limit = (2.0 * (SUM_LIMIT / tokens as f32).sqrt()).min(16_384.0);
    let value_limit = (SUM_LIMIT / tokens as f32 / weight_limit).min(16_384.0);
    let query_factor = factor(lanes, queries, key_limit);
    for (token, query) in queries.chunks_exact(hidden).enumerate() {
        let at = token / ROWS * ROWS * hidden / 2 + token % ROWS * L::WIDTH;
        pack_row(lanes, query, query_factor, &mut packed_queries[at..], ROWS * L::WIDTH);
    }
    let key_factor = factor(lanes, keys, key_limit);
    pack_keys(lanes, keys, shape, key_factor, rows, packed_keys);
    let value_factor = factor(lanes, values, value_limit);
    pack_values(lanes, values, hidden, value_factor, depth, packed_values);
    let (rate, top) = (LOG2_E / (width as f32).sqrt() / query_factor / key_factor, weight_limit.log2());

    for (head, head_values) in packed_values.chunks_exact(width * depth).enumerate() {
        let head_keys = &packed_keys[head * width * depth..][..width * depth];
        for (queries, output) in packed_queries.chunks(ROWS * hidden / 2).zip(output.chunks_mut(ROWS * hidden)) {
            // The tile is always whole: rows past the last query compute on leftovers, and are dropped.
            let count = output.len() / hidden;
            let best =
                score::<L, ROWS>(lanes, &queries[head * ROWS * width / 2..][..ROWS * width / 2], head_keys, scores);
            let totals = weigh(lanes, scores, (rate, best.map(|best| top - rate * best)), counted, weights);
            let factors = totals.map(|total| 1.0 / (total * value_factor));
            for (at, right) in head_values.chunks_exact(panel * depth).enumerate() {
                let sums = multiply_pairs::<L, ROWS>(lanes, Factors { left: weights, right });
                for row in 0..ROWS {
                    if row < count {
                        let output = &mut output[row * hidden + head * width + at * panel..][..panel];
                        let factor = lanes.splat(factors[row]);
                        lanes.store(lanes.mul(lanes.to_floats(sums[row][0]), factor), output);
                        lanes.store(lanes.mul(lanes.to_floats(sums[row][1]), factor), &mut output[L::WIDTH..]);
                    }
                }
            }
        }
    }
}
