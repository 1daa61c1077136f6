//! Every kernel that this processor runs, against plain arithmetic in double precision.

use fastrand::Rng;

use super::*;

fn random(rng: &mut Rng, count: usize, spread: f32) -> Vec<f32> {
    (0..count).map(|_| (rng.f32() * 2.0 - 1.0) * spread).collect()
}

fn dot(a: &[f32], b: &[f32]) -> f64 {
    a.iter().zip(b).map(|(a, b)| f64::from(*a) * f64::from(*b)).sum()
}

/// By Simpson's rule over the normal density, which shares nothing with the kernels' fits.
fn gelu(x: f64) -> f64 {
    let step = x.clamp(-8.0, 8.0) / 64.0;
    let weight = |at: i32| if at % 64 == 0 { 1.0 } else { f64::from(2 + at % 2 * 2) };
    let area: f64 = (0..=64).map(|at| weight(at) * (-(f64::from(at) * step).powi(2) / 2.0).exp()).sum();
    x * (0.5 + area * step / 3.0 / std::f64::consts::TAU.sqrt())
}

fn apply(kernel: Kernel, rows: &[f32], [matrix, biases, gains]: [&[f32]; 3], finish: Finish, output: &mut [f32]) {
    let (weights, terms) = kernel.pack(matrix, biases, gains);
    let mut quantized = Quantized::default();
    kernel.quantize(rows, Activation::Identity, gains, &mut quantized);
    kernel.linear(
        &quantized,
        Linear { weights: &weights, terms: &terms, repacked: &Repacked::default() },
        finish,
        output,
    );
}

/// Activations that the gains and the mixing turn into whole steps from 0 to 255, many of them extremes.
fn exact_rows(rng: &mut Rng, count: usize, gains: &[f32]) -> Vec<f32> {
    let row = |_| {
        let (zero, step) = (255.0 * rng.f32(), 0.01 * (1.0 + rng.f32()));
        let levels = [0, 255].into_iter().chain((2..gains.len()).map(|_| [0, 255, rng.u8(..)][rng.usize(..3)]));
        let mut row: Vec<f32> = levels.map(|level| (f32::from(level) - zero) * step).collect();
        mixing::mix(&mut row, 1.0 / 8.0);
        row.into_iter().zip(gains).map(|(value, gain)| value / gain)
    };
    (0..count).flat_map(row).collect()
}

/// The same for weights. The largest sum of two neighbours is 254, so a kernel that saturates takes double steps.
fn exact_matrix(rng: &mut Rng, count: usize, gains: &[f32], kernel: Kernel) -> Vec<f32> {
    let (first, limit, unit) = if kernel.saturates() { ([128, 126], 63, 2) } else { ([127, 127], 127, 1) };
    let row = |_| {
        let step = 0.001 * (1.0 + rng.f32());
        let rest = (2..gains.len()).map(|_| unit * [-limit, limit, rng.i16(-limit..limit)][rng.usize(..3)]);
        let mut row: Vec<f32> = first.into_iter().chain(rest).map(|level| f32::from(level) * step).collect();
        mixing::mix(&mut row, 1.0);
        row.into_iter().zip(gains).map(|(value, gain)| value * gain)
    };
    (0..count).flat_map(row).collect()
}

#[test]
fn a_linear_layer_is_exact_on_values_that_quantise_exactly() {
    for kernel in Kernel::available() {
        let mut rng = Rng::with_seed(1);
        for case in 0..45 {
            let unit = if kernel == Kernel::Portable { 50 } else { 128 };
            let (tokens, inputs, outputs) = (1 + case % 20, unit * rng.usize(1..4), unit * rng.usize(1..3));
            let finish = [Finish::Store, Finish::Add][case / 20 % 2];
            let gains: Vec<f32> = (0..inputs).map(|_| 0.5 + rng.f32()).collect();
            let (rows, matrix) =
                (exact_rows(&mut rng, tokens, &gains), exact_matrix(&mut rng, outputs, &gains, kernel));
            let (biases, before) = (random(&mut rng, outputs, 1.0), random(&mut rng, tokens * outputs, 1.0));
            let mut output = before.clone();
            apply(kernel, &rows, [&matrix, &biases, &gains], finish, &mut output);

            for (at, found) in output.iter().enumerate() {
                let (row, column) = (at / outputs, at % outputs);
                let plain = dot(&rows[row * inputs..][..inputs], &matrix[column * inputs..][..inputs])
                    + f64::from(biases[column]);
                let expected = match finish {
                    Finish::Store => plain,
                    Finish::Add => plain + f64::from(before[at]),
                };
                assert!((f64::from(*found) - expected).abs() < 5e-4, "{kernel:?}, case {case}: {found} for {expected}");
            }
        }
    }
}

#[test]
fn a_linear_layer_is_close_on_any_values_even_with_outliers() {
    for kernel in Kernel::available() {
        let mut rng = Rng::with_seed(2);
        for (spread, shift) in [(0.0, 0.0), (0.0, 3.0), (1e-6, 0.0), (1.0, 0.0), (1.0, -5.0), (1e4, 0.0)] {
            let mut rows: Vec<f32> = random(&mut rng, 7 * 256, spread).iter().map(|value| value + shift).collect();
            let mut matrix = random(&mut rng, 128 * 256, 1.0);
            // As in real models, a channel with huge values that the layer barely reads.
            rows.iter_mut().step_by(256).for_each(|value| *value *= 100.0);
            matrix.iter_mut().step_by(256).for_each(|weight| *weight *= 0.01);
            let mut output = vec![f32::NAN; 7 * 128];
            apply(kernel, &rows, [&matrix, &[0.0; 128], &gains(&matrix, 256)], Finish::Store, &mut output);
            let expected: Vec<f32> =
                rows.chunks(256).flat_map(|row| matrix.chunks(256).map(|weights| dot(row, weights) as f32)).collect();
            let errors: Vec<f32> = output.iter().zip(&expected).map(|(found, expected)| found - expected).collect();
            assert!(
                dot(&errors, &errors).sqrt() <= 0.02 * dot(&expected, &expected).sqrt(),
                "{kernel:?}, {spread}, {shift}"
            );
        }
    }
}

#[test]
fn gelu_matches_its_integral() {
    let row: Vec<f32> = (-512..512_i16).map(|step| f32::from(step) / 64.0).collect();
    for kernel in Kernel::available() {
        let mut quantized = Quantized::default();
        kernel.quantize(&row, Activation::Gelu, &vec![1.0; row.len()], &mut quantized);
        // Taken before it is rounded to bytes, which would hide a poor fit.
        let mut activated = quantized.mixed.first(row.len()).to_vec();
        mixing::mix(&mut activated, 1.0 / 8.0);
        for (x, found) in row.iter().zip(activated) {
            assert!((f64::from(found) - gelu(f64::from(*x))).abs() < 5e-4, "{kernel:?}: {found} for {x}");
        }
    }
}

#[test]
fn normalising_matches_plain_arithmetic() {
    for kernel in Kernel::available() {
        let mut rng = Rng::with_seed(3);
        for spread in [0.0, 1e-3, 1.0, 300.0] {
            let width = 64 * rng.usize(1..8);
            let (rows, terms) = (random(&mut rng, 5 * width, spread), random(&mut rng, 2 * width, 2.0));
            let mut output = rows.clone();
            kernel.normalize(&mut output, &terms, 1e-5);
            for (row, output) in rows.chunks(width).zip(output.chunks(width)) {
                let mean = dot(row, &vec![1.0; width]) / width as f64;
                let deviation = (dot(row, row) / width as f64 - mean * mean + 1e-5).sqrt();
                for at in 0..width {
                    let expected =
                        (f64::from(row[at]) - mean) / deviation * f64::from(terms[at]) + f64::from(terms[width + at]);
                    assert!((f64::from(output[at]) - expected).abs() < 1e-4, "{kernel:?}");
                }
            }
        }
    }
}

fn plain_attention(Attention { queries, keys, values, shape }: Attention) -> Vec<f64> {
    let width = shape.hidden / shape.heads;
    let mut output = Vec::new();
    for (at, query) in queries.chunks(width).enumerate() {
        let head = |matrix| <[f32]>::chunks(matrix, width).skip(at % shape.heads).step_by(shape.heads);
        let weights: Vec<f64> = head(keys).map(|key| (dot(query, key) / (width as f64).sqrt()).exp()).collect();
        let mix = |column: usize| {
            head(values).zip(&weights).map(|(value, weight)| f64::from(value[column]) * weight).sum::<f64>()
        };
        output.extend((0..width).map(|column| mix(column) / weights.iter().sum::<f64>()));
    }
    output
}

#[test]
fn attention_matches_plain_arithmetic() {
    for kernel in Kernel::available() {
        let (mut rng, mut scratch) = (Rng::with_seed(4), Buffer::default());
        for (case, tokens) in [512, 1, 2, 7, 8, 9, 15, 16, 17, 31, 32, 33, 47, 64, 65, 130, 257].into_iter().enumerate()
        {
            let shape = Shape { hidden: 128, intermediate: 64, heads: [4, 2][case % 2] };
            let asking = if case % 5 == 4 { 1 } else { tokens.min(70) };
            let spread = [0.1, 1.0, 4.0][case % 3];
            let (queries, keys) = (random(&mut rng, asking * 128, spread), random(&mut rng, tokens * 128, spread));
            let values = random(&mut rng, tokens * 128, 1.0);
            let input = Attention { queries: &queries, keys: &keys, values: &values, shape };
            let mut output = vec![f32::NAN; queries.len()];
            kernel.attend(input, &mut scratch, &mut output);
            for (found, expected) in output.iter().zip(plain_attention(input)) {
                assert!((f64::from(*found) - expected).abs() < 4e-3, "{kernel:?}, {tokens}: {found} for {expected}");
            }
        }
    }
}

#[test]
fn attention_does_not_overflow_when_every_value_is_the_largest() {
    for kernel in Kernel::available() {
        for (tokens, level) in [(1, 9.0), (100, -9.0), (512, 9.0), (8192, 9.0)] {
            let same = vec![level; tokens * 64];
            let shape = Shape { hidden: 64, intermediate: 64, heads: 1 };
            let mut output = [0.0; 64];
            let input = Attention { queries: &same[..64], keys: &same, values: &same, shape };
            kernel.attend(input, &mut Buffer::default(), &mut output);
            assert!(output.iter().all(|found| (found / level - 1.0).abs() < 4e-3), "{kernel:?}, {tokens}: {output:?}");
        }
    }
}

#[test]
fn an_unknown_kernel_is_refused_with_the_choices() {
    assert_eq!(Kernel::choose(Some("portable")).unwrap(), Kernel::Portable);
    assert!(Kernel::choose(Some("cuda")).unwrap_err().hint().unwrap().ends_with("portable"));
}
