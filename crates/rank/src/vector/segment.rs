//! One immutable piece of the vector index: a flat matrix of 8-bit rows, and their coarse codes.

use super::coarse::Codes;
use super::kernels::LANES;
use super::quantized::Quantized;
use crate::blob::{Blob, Damaged};
use crate::keys::{KeySet, Keys};

const TAG: [u8; 8] = *b"dcntvc02";

/// Collects rows for a [`VectorSegment`].
#[derive(Default)]
pub struct VectorBuilder {
    keys: Vec<u64>,
    scales: Vec<f32>,
    values: Vec<i8>,
}

impl VectorBuilder {
    /// Adds one row, unless its width differs from the earlier ones'.
    ///
    /// # Panics
    /// If `key` is not above the previous one.
    pub fn add(&mut self, key: u64, vector: &Quantized) -> Result<(), Damaged> {
        assert!(self.keys.last().is_none_or(|&last| last < key), "keys must ascend");
        if vector.values.is_empty() || self.values.len() != self.keys.len() * vector.values.len() {
            return Err(Damaged);
        }
        self.keys.push(key);
        self.scales.push(vector.scale);
        self.values.extend_from_slice(&vector.values);
        Ok(())
    }

    /// The finished segment, in memory.
    pub fn finish(self) -> VectorSegment {
        let codes = Codes::new(&self.scales, &self.values, self.values.len() / self.keys.len().max(1));
        let blob = Blob::pack(
            TAG,
            &[
                bytemuck::cast_slice(&codes.mean),
                bytemuck::cast_slice(&self.keys),
                bytemuck::cast_slice(&self.scales),
                bytemuck::cast_slice(&codes.corrections),
                bytemuck::cast_slice(&codes.set_bits),
                bytemuck::cast_slice(&codes.signs),
                bytemuck::cast_slice(&self.values),
            ],
        );
        VectorSegment::from_blob(blob).expect("a segment that was just packed is whole")
    }
}

/// Rows that a [`crate::VectorQuery`] can search.
#[derive(Clone)]
pub struct VectorSegment {
    whole: Blob,
    pub(super) keys: Keys,
    pub(super) mean: Blob,
    pub(super) scales: Blob,
    pub(super) corrections: Blob,
    pub(super) set_bits: Blob,
    pub(super) signs: Blob,
    pub(super) values: Blob,
}

impl VectorSegment {
    /// Opens what [`VectorSegment::blob`] gave, without reading the rows.
    pub fn from_blob(whole: Blob) -> Result<Self, Damaged> {
        let [mean, keys, scales, corrections, set_bits, signs, values] = whole.unpack(TAG)?;
        let (rows, dimensions) = (keys.len() / 8, mean.len() / 4);
        let sign_bytes = rows.next_multiple_of(LANES) * dimensions.div_ceil(64) * 8;
        let lengths = [&scales, &corrections, &set_bits, &signs, &values].map(|section| section.len());
        if lengths != [rows * 4, rows * 8, rows * 2, sign_bytes, rows * dimensions] {
            return Err(Damaged);
        }
        Ok(Self { whole, keys: Keys::new(keys)?, mean, scales, corrections, set_bits, signs, values })
    }

    /// The `live` rows of `segments`, whose keys must ascend, as one.
    pub fn merge(segments: &[Self], live: &KeySet) -> Result<Self, Damaged> {
        let mut builder = VectorBuilder::default();
        for segment in segments {
            for row in live.rows(&segment.keys).into_iter().flatten() {
                builder.add(segment.keys()[row], &segment.row(row))?;
            }
        }
        Ok(builder.finish())
    }

    /// The segment's bytes, to save or to embed in another blob.
    pub fn blob(&self) -> &Blob {
        &self.whole
    }

    /// The rows' keys, ascending.
    pub fn keys(&self) -> &[u64] {
        self.keys.all()
    }

    /// Whether any of the bytes that were read so far had changed since they were written. If so, whatever was
    /// worked out from this segment is worthless, and it must be built again.
    pub fn is_damaged(&self) -> bool {
        self.values.is_damaged()
    }

    /// The width of the rows; 0 if there are none.
    pub fn dimensions(&self) -> usize {
        self.mean.len() / 4
    }

    /// One row's vector.
    pub fn get(&self, key: u64) -> Option<Quantized> {
        self.keys.row_of(key).map(|row| self.row(row))
    }

    fn row(&self, row: usize) -> Quantized {
        Quantized { scale: self.scales.number(row), values: self.values_of(row..row + 1).to_vec() }
    }

    pub(super) fn values_of(&self, rows: std::ops::Range<usize>) -> &[i8] {
        self.values.part(rows.start * self.dimensions()..rows.end * self.dimensions())
    }
}
