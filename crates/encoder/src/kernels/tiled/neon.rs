//! Arm's NEON with the dot product of bytes, which Apple's processors and the Cortex-A55 and later have.

use std::arch::aarch64::*;
use std::arch::{asm, is_aarch64_feature_detected};

use super::lanes::{Lanes, operations};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Neon(());

impl Neon {
    pub(crate) fn detect() -> Option<Self> {
        is_aarch64_feature_detected!("dotprod").then_some(Self(()))
    }
}

/// The intrinsic for this instruction is not stable.
#[inline]
#[target_feature(enable = "neon,dotprod")]
fn sdot(mut sum: int32x4_t, a: int32x4_t, b: int32x4_t) -> int32x4_t {
    // SAFETY: the instruction belongs to the enabled features and touches only these registers.
    unsafe {
        asm!("sdot {:v}.4s, {:v}.16b, {:v}.16b", inout(vreg) sum, in(vreg) a, in(vreg) b,
            options(pure, nomem, nostack, preserves_flags));
    }
    sum
}

impl Lanes for Neon {
    const WIDTH: usize = 4;
    const IS_SIGNED: bool = true;
    type Floats = float32x4_t;
    type Ints = int32x4_t;

    operations! {
        fn load(from: &[f32]) -> float32x4_t = vld1q_f32(from[..4].as_ptr());
        fn load_ints(from: &[i32]) -> int32x4_t = vld1q_s32(from[..4].as_ptr());
        fn store(value: float32x4_t, to: &mut [f32]) = vst1q_f32(to[..4].as_mut_ptr(), value);
        fn store_bytes(values: [int32x4_t; 4], to: &mut [u8]) = {
            let [a, b, c, d] = values;
            let (low, high) = (vqmovn_high_s32(vqmovn_s32(a), b), vqmovn_high_s32(vqmovn_s32(c), d));
            vst1q_s8(to[..16].as_mut_ptr().cast(), vqmovn_high_s16(vqmovn_s16(low), high))
        };
        fn splat(value: f32) -> float32x4_t = vdupq_n_f32(value);
        fn splat_int(value: i32) -> int32x4_t = vdupq_n_s32(value);
        fn add(a: float32x4_t, b: float32x4_t) -> float32x4_t = vaddq_f32(a, b);
        fn sub(a: float32x4_t, b: float32x4_t) -> float32x4_t = vsubq_f32(a, b);
        fn mul(a: float32x4_t, b: float32x4_t) -> float32x4_t = vmulq_f32(a, b);
        fn mul_add(a: float32x4_t, b: float32x4_t, c: float32x4_t) -> float32x4_t = vfmaq_f32(c, a, b);
        fn min(a: float32x4_t, b: float32x4_t) -> float32x4_t = vminq_f32(a, b);
        fn max(a: float32x4_t, b: float32x4_t) -> float32x4_t = vmaxq_f32(a, b);
        fn abs(a: float32x4_t) -> float32x4_t = vabsq_f32(a);
        fn sum_across(a: float32x4_t) -> f32 = vaddvq_f32(a);
        fn max_across(a: float32x4_t) -> f32 = vmaxvq_f32(a);
        fn to_floats(a: int32x4_t) -> float32x4_t = vcvtq_f32_s32(a);
        fn round(a: float32x4_t) -> int32x4_t = vcvtnq_s32_f32(a);
        fn dot_bytes(sum: int32x4_t, a: int32x4_t, b: int32x4_t) -> int32x4_t = sdot(sum, a, b);
    }
}
