//! The stored form of a vector.

/// A unit vector in eight bits a dimension. Cosines are off by about 0.001.
#[derive(Clone, Debug, PartialEq)]
pub struct Quantized {
    /// What `values` are multiplied by to give unit length.
    pub scale: f32,
    /// The components.
    pub values: Vec<i8>,
}

impl Quantized {
    /// Quantises the direction of `vector`.
    pub fn new(vector: &[f32]) -> Self {
        let step = peak(vector) / 127.0;
        Self::from_values(vector.iter().map(|value| (value / step).round() as i8).collect())
    }

    /// Reads what [`Quantized::as_bytes`] gave.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self::from_values(bytemuck::cast_slice(bytes).to_vec())
    }

    /// The stored form: the components alone, since the scale follows from them.
    pub fn as_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.values)
    }

    fn from_values(values: Vec<i8>) -> Self {
        Self { scale: inverse_length(values.iter().map(|&value| i32::from(value))), values }
    }
}

pub(super) fn peak(vector: &[f32]) -> f32 {
    vector.iter().fold(f32::MIN_POSITIVE, |peak, value| peak.max(value.abs()))
}

pub(super) fn inverse_length(values: impl Iterator<Item = i32>) -> f32 {
    let squares: i64 = values.map(|value| i64::from(value * value)).sum();
    1.0 / (squares.max(1) as f32).sqrt()
}
