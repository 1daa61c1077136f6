//! AVX-512 with the byte and word dot products.

use std::arch::asm;
use std::arch::x86_64::*;

use super::avx::largest_of_eight;
use super::lanes::{Lanes, PairLanes, operations};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Avx512(());

impl Avx512 {
    pub(crate) fn detect() -> Option<Avx512> {
        let found = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vnni");
        found.then_some(Avx512(()))
    }
}

/// The compiler splits the intrinsic for this instruction in two, which halves its throughput.
#[inline]
#[target_feature(enable = "avx512f,avx512vnni")]
fn vpdpwssd(mut sum: __m512i, a: __m512i, b: __m512i) -> __m512i {
    // SAFETY: the instruction belongs to the enabled features and touches only these registers.
    unsafe {
        asm!("vpdpwssd {}, {}, {}", inout(zmm_reg) sum, in(zmm_reg) a, in(zmm_reg) b,
            options(pure, nomem, nostack, preserves_flags));
    }
    sum
}

impl Lanes for Avx512 {
    const WIDTH: usize = 16;
    type Floats = __m512;
    type Ints = __m512i;

    operations! {
        fn load(from: &[f32]) -> __m512 = _mm512_loadu_ps(from[..16].as_ptr());
        fn load_ints(from: &[i32]) -> __m512i = _mm512_loadu_si512(from[..16].as_ptr().cast());
        fn store(value: __m512, to: &mut [f32]) = _mm512_storeu_ps(to[..16].as_mut_ptr(), value);
        fn store_bytes(values: [__m512i; 4], to: &mut [u8]) = {
            let [a, b, c, d] = values;
            let bytes = _mm512_packus_epi16(_mm512_packs_epi32(a, b), _mm512_packs_epi32(c, d));
            let order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
            _mm512_storeu_si512(to[..64].as_mut_ptr().cast(), _mm512_permutexvar_epi32(order, bytes))
        };
        fn prefetch(address: *const i8) = _mm_prefetch::<_MM_HINT_T1>(address);
        fn splat(value: f32) -> __m512 = _mm512_set1_ps(value);
        fn splat_int(value: i32) -> __m512i = _mm512_set1_epi32(value);
        fn add(a: __m512, b: __m512) -> __m512 = _mm512_add_ps(a, b);
        fn sub(a: __m512, b: __m512) -> __m512 = _mm512_sub_ps(a, b);
        fn mul(a: __m512, b: __m512) -> __m512 = _mm512_mul_ps(a, b);
        fn mul_add(a: __m512, b: __m512, c: __m512) -> __m512 = _mm512_fmadd_ps(a, b, c);
        fn min(a: __m512, b: __m512) -> __m512 = _mm512_min_ps(a, b);
        fn max(a: __m512, b: __m512) -> __m512 = _mm512_max_ps(a, b);
        fn abs(a: __m512) -> __m512 = _mm512_abs_ps(a);
        fn sum_across(a: __m512) -> f32 = _mm512_reduce_add_ps(a);
        fn max_across(a: __m512) -> f32 = {
            // The intrinsic for this spends as much again on the rules for NaN.
            largest_of_eight(_mm256_max_ps(_mm512_castps512_ps256(a), _mm512_extractf32x8_ps::<1>(a)))
        };
        fn to_floats(a: __m512i) -> __m512 = _mm512_cvtepi32_ps(a);
        fn round(a: __m512) -> __m512i = _mm512_cvtps_epi32(a);
        fn dot_bytes(sum: __m512i, a: __m512i, b: __m512i) -> __m512i = _mm512_dpbusd_epi32(sum, a, b);
    }
}

impl PairLanes for Avx512 {
    operations! {
        fn store_ints(value: __m512i, to: &mut [i32]) = _mm512_storeu_si512(to[..16].as_mut_ptr().cast(), value);
        fn fraction(a: __m512) -> __m512 = _mm512_reduce_ps::<{ _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC }>(a);
        fn scale(a: __m512, exponent: __m512) -> __m512 = _mm512_scalef_ps(a, exponent);
        fn pair(low: __m512i, high: __m512i) -> __m512i =
            _mm512_mask_blend_epi16(0xAAAA_AAAA, low, _mm512_slli_epi32::<16>(high));
        fn interleave(a: __m512i, b: __m512i) -> [__m512i; 2] = {
            let low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
            let high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
            [_mm512_permutex2var_epi32(a, low, b), _mm512_permutex2var_epi32(a, high, b)]
        };
        fn dot_pairs(sum: __m512i, a: __m512i, b: __m512i) -> __m512i = vpdpwssd(sum, a, b);
    }
}
