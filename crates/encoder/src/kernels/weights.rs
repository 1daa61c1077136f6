//! Quantises a linear layer's weights, after evening out the few channels that would take up the whole range.
//!
//! Two changes to a layer's input help, and the weights undo both. Each channel is multiplied by a gain, which
//! shrinks those that the layer barely reads. Then channels are mixed in eights by a Hadamard transform, which
//! spreads an outlier over eight bytes. Without them, one-word texts fall below a cosine of .995.

use super::mixing::mix;
use super::portable;

/// The gains for an input that all the rows of `matrix` read: the root of each column's size.
pub(crate) fn gains(matrix: &[f32], inputs: usize) -> Vec<f32> {
    let mut squares = vec![0.0; inputs];
    for row in matrix.chunks(inputs) {
        squares.iter_mut().zip(row).for_each(|(sum, weight)| *sum += weight * weight);
    }
    let mean = (squares.iter().sum::<f32>() / inputs as f32).max(1e-20);
    squares.iter().map(|sum| (sum / mean).powf(0.25).max(0.01)).collect()
}

/// The weights as bytes, a row for each output, and the terms of a `Linear`.
pub(super) fn quantize(saturates: bool, matrix: &[f32], biases: &[f32], gains: &[f32]) -> (Vec<i8>, Vec<f32>) {
    let (mut weights, mut row) = (vec![0; matrix.len()], Vec::new());
    let (mut scales, mut sums) = (Vec::new(), Vec::new());
    for (original, bytes) in matrix.chunks(gains.len()).zip(weights.chunks_mut(gains.len())) {
        row.clear();
        row.extend(original.iter().zip(gains).map(|(weight, gain)| weight / gain));
        mix(&mut row, 1.0 / 8.0);
        let mut largest = portable::largest_magnitude(&row);
        if saturates {
            // Rounded, a pair then sums to 128 at most, and 255 times that fits in 16 bits.
            largest = row.as_chunks().0.iter().fold(largest, |largest, [a, b]| largest.max((a + b).abs()));
        }
        let scale = (largest / 127.0).max(1e-20);
        for (byte, weight) in bytes.iter_mut().zip(&row) {
            *byte = portable::low_byte_of_nearest(weight / scale).cast_signed();
        }
        scales.push(scale);
        sums.push(bytes.iter().map(|&byte| i32::from(byte)).sum::<i32>() as f32 * scale);
    }
    (weights, [&scales, &sums, biases].concat())
}
