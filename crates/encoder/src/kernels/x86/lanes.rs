//! The vector operations that the kernels need, for AVX-512 VNNI and for AVX2.

use std::arch::asm;
use std::arch::x86_64::*;

/// An instruction set. Holding a value proves that the processor has it.
pub(super) trait Lanes: Copy {
    /// How many 32-bit values a vector holds.
    const WIDTH: usize;
    type Floats: Copy;
    type Ints: Copy;

    fn load(self, from: &[f32]) -> Self::Floats;
    fn load_ints(self, from: &[i32]) -> Self::Ints;
    fn store(self, value: Self::Floats, to: &mut [f32]);
    fn store_ints(self, value: Self::Ints, to: &mut [i32]);
    /// Stores four vectors as bytes, clamped to 0..=255.
    fn store_bytes(self, values: [Self::Ints; 4], to: &mut [u8]);

    fn splat(self, value: f32) -> Self::Floats;
    fn splat_int(self, value: i32) -> Self::Ints;
    fn add(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn sub(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn mul(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn mul_add(self, a: Self::Floats, b: Self::Floats, c: Self::Floats) -> Self::Floats;
    fn min(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn max(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn abs(self, a: Self::Floats) -> Self::Floats;
    fn sum_across(self, a: Self::Floats) -> f32;
    fn max_across(self, a: Self::Floats) -> f32;
    fn to_floats(self, a: Self::Ints) -> Self::Floats;
    fn round(self, a: Self::Floats) -> Self::Ints;
    /// `a - floor(a)`.
    fn fraction(self, a: Self::Floats) -> Self::Floats;
    /// `a * 2^floor(exponent)`, where the result is a normal number.
    fn scale(self, a: Self::Floats, exponent: Self::Floats) -> Self::Floats;
    /// Each lane holds two 16-bit values, one from each argument.
    fn pair(self, low: Self::Ints, high: Self::Ints) -> Self::Ints;
    /// The lanes of `a` and `b` by turns.
    fn interleave(self, a: Self::Ints, b: Self::Ints) -> [Self::Ints; 2];
    /// Adds to each lane the four products of its unsigned bytes in `a` and signed bytes in `b`.
    fn dot_bytes(self, sum: Self::Ints, a: Self::Ints, b: Self::Ints) -> Self::Ints;
    /// Adds to each lane the two products of its 16-bit values.
    fn dot_pairs(self, sum: Self::Ints, a: Self::Ints, b: Self::Ints) -> Self::Ints;
}

macro_rules! operations {
    ($(fn $name:ident($($argument:ident: $kind:ty),*) $(-> $result:ty)? = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, $($argument: $kind),*) $(-> $result)? {
            // SAFETY: `self` proves that the processor has the instructions, and every pointer
            // comes from a slice just cut to the length that is read or written.
            unsafe { $body }
        }
    )*};
}

/// AVX-512 with the byte and word dot products.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Vnni(());

impl Vnni {
    pub(crate) fn detect() -> Option<Vnni> {
        let found = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vnni");
        found.then_some(Vnni(()))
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

impl Lanes for Vnni {
    const WIDTH: usize = 16;
    type Floats = __m512;
    type Ints = __m512i;

    operations! {
        fn load(from: &[f32]) -> __m512 = _mm512_loadu_ps(from[..16].as_ptr());
        fn load_ints(from: &[i32]) -> __m512i = _mm512_loadu_si512(from[..16].as_ptr().cast());
        fn store(value: __m512, to: &mut [f32]) = _mm512_storeu_ps(to[..16].as_mut_ptr(), value);
        fn store_ints(value: __m512i, to: &mut [i32]) = _mm512_storeu_si512(to[..16].as_mut_ptr().cast(), value);
        fn store_bytes(values: [__m512i; 4], to: &mut [u8]) = {
            let [a, b, c, d] = values;
            let bytes = _mm512_packus_epi16(_mm512_packs_epi32(a, b), _mm512_packs_epi32(c, d));
            let order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
            _mm512_storeu_si512(to[..64].as_mut_ptr().cast(), _mm512_permutexvar_epi32(order, bytes))
        };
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
            Avx2(()).max_across(_mm256_max_ps(_mm512_castps512_ps256(a), _mm512_extractf32x8_ps::<1>(a)))
        };
        fn to_floats(a: __m512i) -> __m512 = _mm512_cvtepi32_ps(a);
        fn round(a: __m512) -> __m512i = _mm512_cvtps_epi32(a);
        fn fraction(a: __m512) -> __m512 = _mm512_reduce_ps::<{ _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC }>(a);
        fn scale(a: __m512, exponent: __m512) -> __m512 = _mm512_scalef_ps(a, exponent);
        fn pair(low: __m512i, high: __m512i) -> __m512i =
            _mm512_mask_blend_epi16(0xAAAA_AAAA, low, _mm512_slli_epi32::<16>(high));
        fn interleave(a: __m512i, b: __m512i) -> [__m512i; 2] = {
            let low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
            let high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
            [_mm512_permutex2var_epi32(a, low, b), _mm512_permutex2var_epi32(a, high, b)]
        };
        fn dot_bytes(sum: __m512i, a: __m512i, b: __m512i) -> __m512i = _mm512_dpbusd_epi32(sum, a, b);
        fn dot_pairs(sum: __m512i, a: __m512i, b: __m512i) -> __m512i = vpdpwssd(sum, a, b);
    }
}

/// AVX2 with fused multiply-add.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Avx2(());

impl Avx2 {
    pub(crate) fn detect() -> Option<Avx2> {
        (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")).then_some(Avx2(()))
    }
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

impl Lanes for Avx2 {
    const WIDTH: usize = 8;
    type Floats = __m256;
    type Ints = __m256i;

    operations! {
        fn load(from: &[f32]) -> __m256 = _mm256_loadu_ps(from[..8].as_ptr());
        fn load_ints(from: &[i32]) -> __m256i = _mm256_loadu_si256(from[..8].as_ptr().cast());
        fn store(value: __m256, to: &mut [f32]) = _mm256_storeu_ps(to[..8].as_mut_ptr(), value);
        fn store_ints(value: __m256i, to: &mut [i32]) = _mm256_storeu_si256(to[..8].as_mut_ptr().cast(), value);
        fn store_bytes(values: [__m256i; 4], to: &mut [u8]) = {
            let [a, b, c, d] = values;
            let bytes = _mm256_packus_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
            let order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
            _mm256_storeu_si256(to[..32].as_mut_ptr().cast(), _mm256_permutevar8x32_epi32(bytes, order))
        };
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
        fn max_across(a: __m256) -> f32 = {
            let four = _mm_max_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps::<1>(a));
            let two = _mm_max_ps(four, _mm_movehl_ps(four, four));
            _mm_cvtss_f32(_mm_max_ss(two, _mm_movehdup_ps(two)))
        };
        fn to_floats(a: __m256i) -> __m256 = _mm256_cvtepi32_ps(a);
        fn round(a: __m256) -> __m256i = _mm256_cvtps_epi32(a);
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
        fn dot_bytes(sum: __m256i, a: __m256i, b: __m256i) -> __m256i =
            vpaddd(sum, _mm256_madd_epi16(_mm256_maddubs_epi16(a, b), _mm256_set1_epi16(1)));
        fn dot_pairs(sum: __m256i, a: __m256i, b: __m256i) -> __m256i = vpaddd(sum, _mm256_madd_epi16(a, b));
    }
}

/// The polynomial with these coefficients, the highest power first.
#[inline(always)]
pub(super) fn polynomial<L: Lanes, const N: usize>(lanes: L, coefficients: [f32; N], x: L::Floats) -> L::Floats {
    let mut value = lanes.splat(coefficients[0]);
    for at in 1..N {
        value = lanes.mul_add(value, x, lanes.splat(coefficients[at]));
    }
    value
}
