//! AVX2 with fused multiply-add, with and without the 256-bit dot products of AVX-VNNI.

use std::arch::asm;
use std::arch::x86_64::*;

use super::lanes::{Lanes, PairLanes, operations};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Avx<const VNNI: bool>(());

pub(crate) type Avx2 = Avx<false>;
pub(crate) type AvxVnni = Avx<true>;

impl<const VNNI: bool> Avx<VNNI> {
    pub(crate) fn detect() -> Option<Self> {
        let has_floats = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
        (has_floats && (!VNNI || is_x86_feature_detected!("avxvnni"))).then_some(Self(()))
    }
}

#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn largest_of_eight(values: __m256) -> f32 {
    let four = _mm_max_ps(_mm256_castps256_ps128(values), _mm256_extractf128_ps::<1>(values));
    let two = _mm_max_ps(four, _mm_movehl_ps(four, four));
    _mm_cvtss_f32(_mm_max_ss(two, _mm_movehdup_ps(two)))
}

/// The compiler splits the intrinsic for this instruction in two, which halves its throughput.
#[inline]
#[target_feature(enable = "avx2,avxvnni")]
fn vpdpwssd(mut sum: __m256i, a: __m256i, b: __m256i) -> __m256i {
    // SAFETY: the instruction belongs to the enabled features and touches only these registers.
    unsafe {
        asm!("{{vex}} vpdpwssd {}, {}, {}", inout(ymm_reg) sum, in(ymm_reg) a, in(ymm_reg) b,
            options(pure, nomem, nostack, preserves_flags));
    }
    sum
}

/// Given the intrinsic, the compiler regroups a tile's long chains of additions until they spill out of the registers.
#[inline]
#[target_feature(enable = "avx2")]
fn vpaddd(mut sum: __m256i, more: __m256i) -> __m256i {
    // SAFETY: the instruction belongs to the enabled feature and touches only these registers.
    unsafe {
        asm!("vpaddd {0}, {0}, {1}", inout(ymm_reg) sum, in(ymm_reg) more, options(pure, nomem, nostack, preserves_flags));
    }
    sum
}

impl<const VNNI: bool> Lanes for Avx<VNNI> {
    const WIDTH: usize = 8;
    type Floats = __m256;
    type Ints = __m256i;

    operations! {
        fn load(from: &[f32]) -> __m256 = _mm256_loadu_ps(from[..8].as_ptr());
        fn load_ints(from: &[i32]) -> __m256i = _mm256_loadu_si256(from[..8].as_ptr().cast());
        fn store(value: __m256, to: &mut [f32]) = _mm256_storeu_ps(to[..8].as_mut_ptr(), value);
        fn store_bytes(values: [__m256i; 4], to: &mut [u8]) = {
            let [a, b, c, d] = values;
            let bytes = _mm256_packus_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
            let order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
            _mm256_storeu_si256(to[..32].as_mut_ptr().cast(), _mm256_permutevar8x32_epi32(bytes, order))
        };
        fn prefetch(address: *const i8) = _mm_prefetch::<_MM_HINT_T1>(address);
        fn splat(value: f32) -> __m256 = _mm256_set1_ps(value);
        fn splat_int(value: i32) -> __m256i = _mm256_set1_epi32(value);
        fn add(a: __m256, b: __m256) -> __m256 = _mm256_add_ps(a, b);
        fn sub(a: __m256, b: __m256) -> __m256 = _mm256_sub_ps(a, b);
        fn mul(a: __m256, b: __m256) -> __m256 = _mm256_mul_ps(a, b);
        fn mul_add(a: __m256, b: __m256, c: __m256) -> __m256 = _mm256_fmadd_ps(a, b, c);
        fn min(a: __m256, b: __m256) -> __m256 = _mm256_min_ps(a, b);
        fn max(a: __m256, b: __m256) -> __m256 = _mm256_max_ps(a, b);
        fn abs(a: __m256) -> __m256 = _mm256_andnot_ps(_mm256_set1_ps(-0.0), a);
        fn sum_across(a: __m256) -> f32 = {
            let four = _mm_add_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps::<1>(a));
            let two = _mm_add_ps(four, _mm_movehl_ps(four, four));
            _mm_cvtss_f32(_mm_add_ss(two, _mm_movehdup_ps(two)))
        };
        fn max_across(a: __m256) -> f32 = largest_of_eight(a);
        fn to_floats(a: __m256i) -> __m256 = _mm256_cvtepi32_ps(a);
        fn round(a: __m256) -> __m256i = _mm256_cvtps_epi32(a);
        fn dot_bytes(sum: __m256i, a: __m256i, b: __m256i) -> __m256i = match VNNI {
            true => _mm256_dpbusd_avx_epi32(sum, a, b),
            false => vpaddd(sum, _mm256_madd_epi16(_mm256_maddubs_epi16(a, b), _mm256_set1_epi16(1))),
        };
    }
}

impl<const VNNI: bool> PairLanes for Avx<VNNI> {
    operations! {
        fn store_ints(value: __m256i, to: &mut [i32]) = _mm256_storeu_si256(to[..8].as_mut_ptr().cast(), value);
        fn fraction(a: __m256) -> __m256 = _mm256_sub_ps(a, _mm256_floor_ps(a));
        fn scale(a: __m256, exponent: __m256) -> __m256 = {
            let exponent = _mm256_slli_epi32::<23>(_mm256_cvtps_epi32(_mm256_floor_ps(exponent)));
            _mm256_castsi256_ps(_mm256_add_epi32(_mm256_castps_si256(a), exponent))
        };
        fn pair(low: __m256i, high: __m256i) -> __m256i =
            _mm256_blend_epi16::<0xAA>(low, _mm256_slli_epi32::<16>(high));
        fn interleave(a: __m256i, b: __m256i) -> [__m256i; 2] = {
            let (low, high) = (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
            [_mm256_permute2x128_si256::<0x20>(low, high), _mm256_permute2x128_si256::<0x31>(low, high)]
        };
        fn dot_pairs(sum: __m256i, a: __m256i, b: __m256i) -> __m256i =
            if VNNI { vpdpwssd(sum, a, b) } else { vpaddd(sum, _mm256_madd_epi16(a, b)) };
    }
}
