//! What every kernel works on.

use std::sync::OnceLock;

use rten_gemm::PackedBMatrix;
use serde::{Deserialize, Serialize};

/// The sizes of a model's layers.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Shape {
    pub hidden: usize,
    pub intermediate: usize,
    pub heads: usize,
}

/// A linear layer as [`Kernel::pack`] lays it out.
#[derive(Clone, Copy)]
pub(crate) struct Linear<'a> {
    pub weights: &'a [i8],
    /// For each output: the scale of its weights, then their sums, then the biases.
    pub terms: &'a [f32],
    pub repacked: &'a Repacked,
}

impl<'a> Linear<'a> {
    pub(super) fn outputs(&self) -> usize {
        self.terms.len() / 3
    }

    pub(super) fn inputs(&self) -> usize {
        self.weights.len() / self.outputs()
    }

    pub(super) fn scales_sums_biases(&self) -> [&'a [f32]; 3] {
        [0, 1, 2].map(|part| &self.terms[part * self.outputs()..][..self.outputs()])
    }
}

/// What is done to each value on its way into a linear layer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Activation {
    Identity,
    Gelu,
}

/// What a linear layer does with each result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Finish {
    Store,
    /// Adds to what the output holds: the residual connection.
    Add,
}

/// Rows of activations, each value standing for `offset + scale * byte`.
#[derive(Default)]
pub(crate) struct Quantized {
    pub(super) bytes: Buffer<u8>,
    pub(super) rows: Vec<RowScale>,
    /// The row in hand, with its gains applied and mixed.
    pub(super) mixed: Buffer<f32>,
}

#[derive(Clone, Copy)]
pub(super) struct RowScale {
    pub(super) scale: f32,
    pub(super) offset: f32,
}

impl RowScale {
    pub(super) fn spanning(min: f32, max: f32) -> RowScale {
        RowScale { scale: ((max - min) / 255.0).max(1e-20), offset: min }
    }
}

/// Reusable memory that starts on a cache line, so that no vector straddles two.
#[derive(Default)]
pub(crate) struct Buffer<T>(Vec<T>);

impl<T: Copy + Default> Buffer<T> {
    /// Room for `len` values, whose contents are left over from earlier use.
    pub fn sized(&mut self, len: usize) -> &mut [T] {
        let needed = len + 64 / size_of::<T>();
        if self.0.len() < needed {
            self.0 = vec![T::default(); needed];
        }
        let start = self.start();
        &mut self.0[start..][..len]
    }

    pub(super) fn first(&self, len: usize) -> &[T] {
        &self.0[self.start()..][..len]
    }

    fn start(&self) -> usize {
        self.0.as_ptr().addr().wrapping_neg() % 64 / size_of::<T>()
    }
}

/// One sequence's queries, keys and values, a token to a row. There may be fewer queries than keys.
#[derive(Clone, Copy)]
pub(crate) struct Attention<'a> {
    pub queries: &'a [f32],
    pub keys: &'a [f32],
    pub values: &'a [f32],
    pub shape: Shape,
}

/// rten's own layout of a layer's weights. It cannot be read from a file, so it is made on first use.
#[derive(Default)]
pub(crate) struct Repacked(pub(super) OnceLock<PackedBMatrix<i8>>);
