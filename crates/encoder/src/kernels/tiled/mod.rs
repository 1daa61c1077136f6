//! Our own kernels for x86 and Arm, written once over [`lanes::Lanes`] and compiled for each instruction set.
#![allow(unsafe_code)]
// Tiles are arrays of registers, and plain counted loops are what unrolls into them.
#![allow(clippy::needless_range_loop)]

#[cfg(target_arch = "x86_64")]
mod attention;
#[cfg(target_arch = "x86_64")]
mod avx;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod lanes;
mod linear;
#[cfg(target_arch = "aarch64")]
mod neon;
mod rows;
mod tile;

use super::operands::{Activation, Attention, Buffer, Finish, Linear, Quantized};
use lanes::Lanes;
#[cfg(target_arch = "aarch64")]
pub(crate) use neon::Neon;
#[cfg(target_arch = "x86_64")]
pub(crate) use {avx::Avx2, avx::AvxVnni, avx512::Avx512};

/// Defines methods that run generic code with the features of `$lanes` switched on.
macro_rules! with_features {
    ($lanes:ident, $features:literal, $(fn $name:ident($($argument:ident: $kind:ty),*) = $generic:expr;)*) => {
        impl $lanes {$(
            pub(super) fn $name(self, $($argument: $kind),*) {
                #[target_feature(enable = $features)]
                fn run(lanes: $lanes, $($argument: $kind),*) {
                    $generic(lanes, $($argument),*)
                }
                // SAFETY: a value of this type exists only after `detect` has found these features.
                unsafe { run(self, $($argument),*) }
            }
        )*}
    };
}

macro_rules! kernels {
    ($lanes:ident, $features:literal, tile: $rows:literal x $vectors:literal, attention: $attend:expr) => {
        with_features! {
            $lanes, $features,
            fn quantize(rows: &[f32], activation: Activation, gains: &[f32], into: &mut Quantized) =
                rows::quantize::<_, $rows>;
            fn normalize(rows: &mut [f32], gains: &[f32], biases: &[f32], epsilon: f32) = rows::normalize;
            fn linear(input: &Quantized, layer: Linear, finish: Finish, output: &mut [f32]) =
                linear::linear::<_, $rows, $vectors>;
            fn attend(input: Attention, scratch: &mut Buffer<f32>, output: &mut [f32]) = $attend;
        }

        impl $lanes {
            pub(super) fn arrange(self, weights: Vec<i8>, inputs: usize) -> Vec<i8> {
                linear::arrange(&weights, inputs, $vectors * Self::WIDTH)
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
kernels!(Avx512, "avx512f,avx512bw,avx512dq,avx512vnni", tile: 6 x 4, attention: attention::attend::<_, 8>);
#[cfg(target_arch = "x86_64")]
kernels!(AvxVnni, "avx2,fma,avxvnni", tile: 6 x 2, attention: attention::attend::<_, 6>);
#[cfg(target_arch = "x86_64")]
kernels!(Avx2, "avx2,fma", tile: 4 x 2, attention: attention::attend::<_, 6>);
// Arm has no dot product of 16-bit pairs, so attention is faster in floats there.
#[cfg(target_arch = "aarch64")]
kernels!(Neon, "neon,dotprod", tile: 6 x 4, attention: |_, input, scratch, output| super::portable::attend(input, scratch, output));
