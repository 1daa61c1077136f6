//! The arithmetic of a transformer layer, in one version for each kind of processor.
//!
//! Weights are int8, symmetric for each output; activations are uint8, asymmetric for each token.

mod mixing;
mod operands;
mod portable;
#[cfg(test)]
mod tests;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod tiled;
mod weights;

use crate::Error;
pub(crate) use operands::{Activation, Attention, Buffer, Finish, Linear, Quantized, Repacked, Shape};
pub(crate) use weights::gains;

/// A set of kernels that this processor can run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kernel {
    #[cfg(target_arch = "x86_64")]
    Avx512(tiled::Avx512),
    #[cfg(target_arch = "x86_64")]
    AvxVnni(tiled::AvxVnni),
    #[cfg(target_arch = "x86_64")]
    Avx2(tiled::Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon(tiled::Neon),
    Portable,
}

macro_rules! dispatch {
    ($kernel:expr, $name:ident($($argument:expr),*)) => {
        match $kernel {
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx512(lanes) => lanes.$name($($argument),*),
            #[cfg(target_arch = "x86_64")]
            Kernel::AvxVnni(lanes) => lanes.$name($($argument),*),
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx2(lanes) => lanes.$name($($argument),*),
            #[cfg(target_arch = "aarch64")]
            Kernel::Neon(lanes) => lanes.$name($($argument),*),
            Kernel::Portable => portable::$name($($argument),*),
        }
    };
}

impl Kernel {
    /// Every kernel that runs here, the fastest first.
    pub fn available() -> Vec<Kernel> {
        let kernels = [
            #[cfg(target_arch = "x86_64")]
            tiled::Avx512::detect().map(Kernel::Avx512),
            #[cfg(target_arch = "x86_64")]
            tiled::AvxVnni::detect().map(Kernel::AvxVnni),
            #[cfg(target_arch = "x86_64")]
            tiled::Avx2::detect().map(Kernel::Avx2),
            #[cfg(target_arch = "aarch64")]
            tiled::Neon::detect().map(Kernel::Neon),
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
            Kernel::Avx512(_) => "avx512-vnni",
            #[cfg(target_arch = "x86_64")]
            Kernel::AvxVnni(_) => "avx-vnni",
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx2(_) => "avx2",
            #[cfg(target_arch = "aarch64")]
            Kernel::Neon(_) => "neon-dotprod",
            Kernel::Portable => "portable",
        }
    }

    /// This kernel if the model divides into its tiles, as nearly all do; else the portable one.
    pub fn fitting(self, shape: Shape) -> Kernel {
        let divides = shape.hidden.is_multiple_of(mixing::MIX_GROUP)
            && shape.intermediate.is_multiple_of(mixing::MIX_GROUP)
            && (shape.hidden / shape.heads).is_multiple_of(32);
        if divides { self } else { Kernel::Portable }
    }

    /// Without VNNI, x86 adds each two neighbouring products of bytes in 16 bits, which limits the weights.
    pub fn saturates(self) -> bool {
        match self {
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx512(_) => false,
            #[cfg(target_arch = "x86_64")]
            Kernel::AvxVnni(_) => false,
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx2(_) => true,
            #[cfg(target_arch = "aarch64")]
            Kernel::Neon(_) => false,
            Kernel::Portable => portable::may_saturate(),
        }
    }

    /// Quantises a matrix with one row for each output; returns the two parts of a [`Linear`].
    pub fn pack(self, matrix: &[f32], biases: &[f32], gains: &[f32]) -> (Vec<i8>, Vec<f32>) {
        let (weights, terms) = weights::quantize(self.saturates(), matrix, biases, gains);
        (dispatch!(self, arrange(weights, gains.len())), terms)
    }

    /// Readies rows for the layers that were packed with these gains.
    pub fn quantize(self, rows: &[f32], activation: Activation, gains: &[f32], into: &mut Quantized) {
        into.rows.clear();
        dispatch!(self, quantize(rows, activation, gains, into));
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
