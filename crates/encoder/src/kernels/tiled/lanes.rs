//! The vector operations that the kernels need.

/// An instruction set. Holding a value proves that the processor has it.
pub(super) trait Lanes: Copy {
    /// How many 32-bit values a vector holds.
    const WIDTH: usize;
    /// Whether activations are kept less 128, as its dot product takes only signed bytes.
    const IS_SIGNED: bool = false;
    type Floats: Copy;
    type Ints: Copy;

    fn load(self, from: &[f32]) -> Self::Floats;
    fn load_ints(self, from: &[i32]) -> Self::Ints;
    fn store(self, value: Self::Floats, to: &mut [f32]);
    /// Stores four vectors as bytes, clamped to their range.
    fn store_bytes(self, values: [Self::Ints; 4], to: &mut [u8]);

    /// Hints that the memory will soon be read. The address need not be valid.
    fn prefetch(self, _address: *const i8) {}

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
    /// Adds to each lane the four products of its activations in `a` and its weights in `b`.
    fn dot_bytes(self, sum: Self::Ints, a: Self::Ints, b: Self::Ints) -> Self::Ints;
}

/// What attention in 16-bit integers needs besides.
#[cfg(target_arch = "x86_64")]
pub(super) trait PairLanes: Lanes {
    fn store_ints(self, value: Self::Ints, to: &mut [i32]);
    /// `a - floor(a)`.
    fn fraction(self, a: Self::Floats) -> Self::Floats;
    /// `a * 2^floor(exponent)`, where the result is a normal number.
    fn scale(self, a: Self::Floats, exponent: Self::Floats) -> Self::Floats;
    /// Each lane holds two 16-bit values, one from each argument.
    fn pair(self, low: Self::Ints, high: Self::Ints) -> Self::Ints;
    /// The lanes of `a` and `b` by turns.
    fn interleave(self, a: Self::Ints, b: Self::Ints) -> [Self::Ints; 2];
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
pub(super) use operations;

/// The polynomial with these coefficients, the highest power first.
#[inline(always)]
pub(super) fn polynomial<L: Lanes, const N: usize>(lanes: L, coefficients: [f32; N], x: L::Floats) -> L::Floats {
    let mut value = lanes.splat(coefficients[0]);
    for at in 1..N {
        value = lanes.mul_add(value, x, lanes.splat(coefficients[at]));
    }
    value
}
