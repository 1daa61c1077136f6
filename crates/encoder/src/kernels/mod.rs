//! The arithmetic of a transformer layer, in one version for each kind of processor.
//!
//! Weights are int8, symmetric for each output; activations are uint8, asymmetric for each token.

mod portable;
#[cfg(test)]
mod tests;
mod weights;
#[cfg(target_arch = "x86_64")]
mod x86;

use serde::{Deserialize, Serialize};

use crate::Error;
pub(crate) use portable::Repacked;
pub(crate) use weights::gains;

/// A set of kernels that this processor can run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kernel {
    #[cfg(target_arch = "x86_64")]
    Vnni(x86::Vnni),
    #[cfg(target_arch = "x86_64")]
    Avx2(x86::Avx2),
    Portable,
}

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
    fn outputs(&self) -> usize {
        self.terms.len() / 3
    }

    fn inputs(&self) -> usize {
        self.weights.len() / self.outputs()
    }

    fn scales_sums_biases(&self) -> [&'a [f32]; 3] {
        [0, 1, 2].map(|part| &self.terms[part * self.outputs()..][..self.outputs()])
    }
}

/// What a linear layer does with each result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Finish {
    Store,
    Gelu,
    /// Adds to what the output holds: the residual connection.
    Add,
}

/// Rows of activations, each value standing for `offset + scale * byte`.
#[derive(Default)]
pub(crate) struct Quantized {
    bytes: Buffer<u8>,
    rows: Vec<RowScale>,
    /// The row in hand, with its gains applied and mixed.
    mixed: Buffer<f32>,
}

#[derive(Clone, Copy)]
struct RowScale {
    scale: f32,
    offset: f32,
}

impl RowScale {
    fn spanning(min: f32, max: f32) -> RowScale {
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

    fn first(&self, len: usize) -> &[T] {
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

macro_rules! dispatch {
    ($kernel:expr, $name:ident($($argument:expr),*)) => {
        match $kernel {
            #[cfg(target_arch = "x86_64")]
            Kernel::Vnni(lanes) => lanes.$name($($argument),*),
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx2(lanes) => lanes.$name($($argument),*),
            Kernel::Portable => portable::$name($($argument),*),
        }
    };
}

impl Kernel {
    /// Every kernel that runs here, the fastest first.
    pub fn available() -> Vec<Kernel> {
        let kernels = [
            #[cfg(target_arch = "x86_64")]
            x86::Vnni::detect().map(Kernel::Vnni),
            #[cfg(target_arch = "x86_64")]
            x86::Avx2::detect().map(Kernel::Avx2),
            Some(Kernel::Portable),
        ];
        kernels.into_iter().flatten().collect()
    }

    /// The kernel of that name, or else the fastest.
    pub fn choose(name: Option<&str>) -> Result<Kernel, Error> {
        let available = Kernel::available();
        let chosen = available.iter().find(|kernel| name.is_none_or(|name| name == kernel.name()));
        chosen.copied().ok_or_else(|| Error::Kernel {
            requested: name.unwrap_or_default().to_owned(),
            available: available.iter().map(|kernel| kernel.name()).collect(),
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            #[cfg(target_arch = "x86_64")]
            Kernel::Vnni(_) => "avx512-vnni",
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx2(_) => "avx2",
            Kernel::Portable => "portable",
        }
    }

    /// This kernel if the model divides into its tiles, as nearly all do; else the portable one.
    pub fn fitting(self, shape: Shape) -> Kernel {
        let divides = shape.hidden.is_multiple_of(weights::MIX_GROUP)
            && shape.intermediate.is_multiple_of(weights::MIX_GROUP)
            && (shape.hidden / shape.heads).is_multiple_of(32);
        if divides { self } else { Kernel::Portable }
    }

    /// Without VNNI, x86 adds each two neighbouring products of bytes in 16 bits, which limits the weights.
    pub fn saturates(self) -> bool {
        match self {
            #[cfg(target_arch = "x86_64")]
            Kernel::Vnni(_) => false,
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx2(_) => true,
            Kernel::Portable => portable::may_saturate(),
        }
    }

    /// Quantises a matrix with one row for each output; returns the two parts of a [`Linear`].
    pub fn pack(self, matrix: &[f32], biases: &[f32], gains: &[f32]) -> (Vec<i8>, Vec<f32>) {
        let (weights, terms) = weights::quantize(self, matrix, biases, gains);
        (dispatch!(self, arrange(weights, gains.len())), terms)
    }

    /// Readies rows for the layers that were packed with these gains.
    pub fn quantize(self, rows: &[f32], gains: &[f32], into: &mut Quantized) {
        into.rows.clear();
        dispatch!(self, quantize(rows, gains, into));
    }

    pub fn linear(self, input: &Quantized, layer: Linear, finish: Finish, output: &mut [f32]) {
        assert_eq!(output.len(), input.rows.len() * layer.outputs());
        dispatch!(self, linear(input, layer, finish, output));
    }

    /// Layer normalisation in place; `terms` holds the gains, then the biases.
    pub fn normalize(self, rows: &mut [f32], terms: &[f32], epsilon: f32) {
        let (gains, biases) = terms.split_at(terms.len() / 2);
        dispatch!(self, normalize(rows, gains, biases, epsilon));
    }

    pub fn attend(self, input: Attention, scratch: &mut Buffer<f32>, output: &mut [f32]) {
        assert_eq!(output.len(), input.queries.len());
        dispatch!(self, attend(input, scratch, output));
    }
}
