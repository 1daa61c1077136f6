//! Kernels for any processor and any model size, on the rten libraries, which bring NEON on Arm.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_vecmath::{Gelu, MinMax, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};

use super::mixing::mix;
use super::operands::{Activation, Attention, Buffer, Finish, Linear, Quantized, RowScale};

type ByteGemm = GemmExecutor<u8, i8, i32>;

pub(super) fn may_saturate() -> bool {
    ByteGemm::new().may_saturate()
}

pub(super) fn largest_magnitude(values: &[f32]) -> f32 {
    let (min, max) = MinMax::new(values).dispatch();
    max.max(-min)
}

/// Adding 1.5 * 2^23 leaves the nearest integer in the low bits; unlike a cast, this vectorises.
pub(super) fn low_byte_of_nearest(value: f32) -> u8 {
    (value + 12_582_912.0).to_bits() as u8
}

pub(super) fn arrange(weights: Vec<i8>, _inputs: usize) -> Vec<i8> {
    weights
}

pub(super) fn quantize(rows: &[f32], activation: Activation, gains: &[f32], into: &mut Quantized) {
    let (width, mixed) = (gains.len(), into.mixed.sized(gains.len()));
    let bytes = into.bytes.sized(rows.len());
    for (row, bytes) in rows.chunks(width).zip(bytes.chunks_mut(width)) {
        mixed.copy_from_slice(row);
        if activation == Activation::Gelu {
            Gelu {}.map_mut(mixed);
        }
        mixed.iter_mut().zip(gains).for_each(|(value, gain)| *value *= gain);
        mix(mixed, 1.0);
        let (min, max) = MinMax::new(mixed).dispatch();
        let span = RowScale::spanning(min, max);
        let inverse = 1.0 / span.scale;
        for (byte, value) in bytes.iter_mut().zip(&*mixed) {
            *byte = low_byte_of_nearest((value - span.offset) * inverse);
        }
        into.rows.push(span);
    }
}

fn view<T>(values: &[T], shape: [usize; 2], strides: [usize; 2]) -> Matrix<'_, T> {
    Matrix::from_slice_with_strides(shape, values, strides).expect("the slice holds the matrix")
}

pub(super) fn linear(input: &Quantized, layer: Linear, finish: Finish, output: &mut [f32]) {
    let (rows, inputs, outputs) = (input.rows.len(), layer.inputs(), layer.outputs());
    let gemm = ByteGemm::new();
    let pack = || gemm.prepack_b(view(layer.weights, [inputs, outputs], [1, inputs]));
    let weights = GemmInputB::Packed(layer.repacked.0.get_or_init(pack));
    let bytes = view(input.bytes.first(rows * inputs), [rows, inputs], [inputs, 1]);
    let mut products = vec![0; output.len()];
    gemm.gemm(&mut products, GemmInputA::Unpacked(bytes), weights, GemmOptions::default()).expect("the sizes agree");

    let [scales, sums, biases] = layer.scales_sums_biases();
    let results = output.chunks_exact_mut(outputs).zip(products.chunks_exact(outputs));
    for ((output, products), row) in results.zip(&input.rows) {
        if finish == Finish::Store {
            output.fill(0.0);
        }
        for at in 0..outputs {
            output[at] += products[at] as f32 * scales[at] * row.scale + row.offset * sums[at] + biases[at];
        }
    }
}

pub(super) fn normalize(rows: &mut [f32], gains: &[f32], biases: &[f32], epsilon: f32) {
    let width = gains.len() as f32;
    for row in rows.chunks_mut(gains.len()) {
        let mean = Sum::new(row).dispatch() / width;
        let variance = SumSquareSub::new(row, mean).dispatch() / width;
        let options = NormalizeOptions {
            pre_scale_bias: mean,
            scale: 1.0 / (variance + epsilon).sqrt(),
            element_scale: Some(gains),
            bias: 0.0,
            element_bias: Some(biases),
        };
        Normalize::new_mut(row, options).dispatch();
    }
}

pub(super) fn attend(input: Attention, scratch: &mut Buffer<f32>, output: &mut [f32]) {
    let hidden = input.shape.hidden;
    let width = hidden / input.shape.heads;
    let (queries, keys) = (input.queries.len() / hidden, input.keys.len() / hidden);
    let (scores, mixed) = scratch.sized(queries * (keys + width)).split_at_mut(queries * keys);
    let gemm = GemmExecutor::<f32>::new();
    let multiply = |product: &mut [f32], left: Matrix<f32>, right: Matrix<f32>, alpha| {
        let options = GemmOptions { alpha, ..GemmOptions::default() };
        gemm.gemm(product, GemmInputA::Unpacked(left), GemmInputB::Unpacked(right), options).expect("the sizes agree");
    };
    for head in (0..hidden).step_by(width) {
        multiply(
            scores,
            view(&input.queries[head..], [queries, width], [hidden, 1]),
            view(&input.keys[head..], [width, keys], [1, hidden]),
            1.0 / (width as f32).sqrt(),
        );
        for row in scores.chunks_mut(keys) {
            Softmax::new_mut(row).dispatch();
        }
        let values = view(&input.values[head..], [keys, width], [hidden, 1]);
        multiply(mixed, view(scores, [queries, keys], [keys, 1]), values, 1.0);
        for (row, mixed) in output.chunks_mut(hidden).zip(mixed.chunks(width)) {
            row[head..][..width].copy_from_slice(mixed);
        }
    }
}
