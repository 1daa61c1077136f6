//! Finds the rows nearest to a query.

use std::ops::Range;

use super::coarse::CoarseQuery;
use super::kernels::{Kernel, LANES};
use super::quantized::{Quantized, inverse_length, peak};
use super::segment::VectorSegment;
use crate::best::{Best, Scored};
use crate::keys::KeySet;

/// Up to this many rows every one is scored exactly, which takes about a millisecond.
const EXACT_ROWS: usize = 20_000;
/// How many rows the coarse pass hands on, beyond twice the number asked for.
const SPARE_CANDIDATES: usize = 400;
/// Below this many rows, starting threads costs more than it saves.
const PARALLEL_ROWS: usize = 200_000;
/// Rows scored in one call of a kernel.
const STRIDE: usize = 256;
/// The query's precision; low enough that a dot product of 8,192 dimensions fits 32 bits.
const QUERY_PEAK: f32 = 2047.0;

/// A segment, and the rows of it to search.
type SegmentRows<'a> = (&'a VectorSegment, Vec<Range<usize>>);

/// A vector to search with. Segments of another width hold nothing for it.
pub struct VectorQuery {
    unit: Vec<f32>,
    values: Vec<i16>,
    scale: f32,
    kernel: Kernel,
}

impl VectorQuery {
    /// Prepares the direction of `vector`.
    pub fn new(vector: &[f32]) -> Self {
        let step = peak(vector) / QUERY_PEAK;
        let values: Vec<i16> = vector.iter().map(|value| (value / step).round() as i16).collect();
        let scale = inverse_length(values.iter().map(|&value| i32::from(value)));
        let unit = values.iter().map(|&value| f32::from(value) * scale).collect();
        Self { unit, values, scale, kernel: Kernel::available()[0] }
    }

    /// The query at unit length.
    pub fn unit(&self) -> &[f32] {
        &self.unit
    }

    /// The cosine to `vector`, if the widths agree.
    pub fn cosine(&self, vector: &Quantized) -> Option<f32> {
        (vector.values.len() == self.values.len()).then(|| self.cosine_to(&vector.values, vector.scale))
    }

    /// The cosine to the row with `key`, if one of `segments` has it.
    pub fn cosine_of(&self, segments: &[VectorSegment], key: u64) -> Option<f32> {
        self.fitting(segments).find_map(|segment| {
            let row = segment.keys.row_of(key)?;
            Some(self.cosine_to(segment.values_of(row..row + 1), segment.scales.number(row)))
        })
    }

    /// The `limit` rows of `within` with the highest cosine. Their scores are exact; among very many rows, a near
    /// one can be missed.
    pub fn nearest(&self, segments: &[VectorSegment], limit: usize, within: &KeySet) -> Vec<Scored> {
        let parts: Vec<_> = self.fitting(segments).map(|segment| (segment, within.rows(&segment.keys))).collect();
        let rows = row_count(&parts);
        let candidates = limit.saturating_mul(2).saturating_add(SPARE_CANDIDATES);
        let mut best = Best::new(limit);
        if rows <= EXACT_ROWS.max(candidates) {
            parts.iter().for_each(|(segment, ranges)| self.scan_exactly(segment, ranges, &mut best));
            return best.into_sorted();
        }
        // Always two halves, so that results do not depend on the number of cores.
        let found: Vec<Scored> = if rows < PARALLEL_ROWS {
            self.shortlist(segments, &parts, candidates)
        } else {
            let middle = (0..parts.len()).min_by_key(|&middle| row_count(&parts[..middle]).abs_diff(rows / 2));
            let (first, second) = parts.split_at(middle.unwrap_or_default());
            let (first, second) = rayon::join(
                || self.shortlist(segments, first, candidates),
                || self.shortlist(segments, second, candidates),
            );
            [first, second].concat()
        };
        found.into_iter().for_each(|row| best.offer(row.key, row.score));
        best.into_sorted()
    }

    /// The rows of `parts` with the best estimates, scored exactly.
    fn shortlist(&self, segments: &[VectorSegment], parts: &[SegmentRows<'_>], candidates: usize) -> Vec<Scored> {
        let mut estimates = Best::new(candidates);
        parts.iter().for_each(|(segment, ranges)| self.scan_coarsely(segment, ranges, &mut estimates));
        let rescore = |row: Scored| Some(Scored { score: self.cosine_of(segments, row.key)?, ..row });
        estimates.into_sorted().into_iter().filter_map(rescore).collect()
    }

    fn fitting<'a>(&self, segments: &'a [VectorSegment]) -> impl Iterator<Item = &'a VectorSegment> {
        segments.iter().filter(|segment| segment.dimensions() == self.values.len() && segment.dimensions() > 0)
    }

    fn cosine_to(&self, values: &[i8], scale: f32) -> f32 {
        let mut dot = [0];
        self.kernel.dots(&self.values, values, &mut dot);
        self.to_cosine(dot[0], scale)
    }

    fn to_cosine(&self, dot: i32, row_scale: f32) -> f32 {
        (dot as f32 * self.scale * row_scale).clamp(-1.0, 1.0)
    }

    fn scan_exactly(&self, segment: &VectorSegment, ranges: &[Range<usize>], best: &mut Best) {
        let mut dots = [0; STRIDE];
        for rows in strides(ranges) {
            self.kernel.dots(&self.values, segment.values_of(rows.clone()), &mut dots);
            for ((&scale, &dot), row) in segment.scales.part::<f32>(rows.clone()).iter().zip(&dots).zip(rows) {
                best.offer(segment.keys.get(row), self.to_cosine(dot, scale));
            }
        }
    }

    fn scan_coarsely(&self, segment: &VectorSegment, ranges: &[Range<usize>], best: &mut Best) {
        let query = CoarseQuery::new(&self.unit, segment.mean.numbers());
        let words = query.planes.len();
        let mut sums = [[0; LANES]; STRIDE / LANES + 1];
        let mut estimates = [0.0; STRIDE];
        for rows in strides(ranges) {
            let signs = segment.signs.part(rows.start / LANES * words..rows.end.div_ceil(LANES) * words);
            self.kernel.level_sums(&query.planes, signs, &mut sums);
            let inputs = sums.as_flattened()[rows.start % LANES..]
                .iter()
                .zip(segment.set_bits.part(rows.clone()))
                .zip(segment.corrections.part(rows.clone()));
            for (estimate, ((&sum, &set_bits), &correction)) in estimates.iter_mut().zip(inputs) {
                *estimate = query.estimate(sum, set_bits, correction);
            }
            for (row, &estimate) in rows.zip(&estimates) {
                // Checked here too, so that the keys of hopeless rows are never read.
                if estimate >= best.floor() {
                    best.offer(segment.keys.get(row), estimate);
                }
            }
        }
    }
}

fn row_count(parts: &[SegmentRows<'_>]) -> usize {
    parts.iter().flat_map(|(_, ranges)| ranges).map(Range::len).sum()
}

fn strides(ranges: &[Range<usize>]) -> impl Iterator<Item = Range<usize>> {
    ranges.iter().flat_map(|range| range.clone().step_by(STRIDE).map(|start| start..range.end.min(start + STRIDE)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::VectorBuilder;

    const WIDTH: usize = 100;

    /// Vectors that share a direction, as a project's passages do.
    fn vectors(rng: &mut fastrand::Rng, count: usize) -> Vec<Vec<f32>> {
        (0..count).map(|_| (0..WIDTH).map(|at| rng.f32() - 0.5 + (at % 3) as f32 * 0.2).collect()).collect()
    }

    fn segments(rows: &[Vec<f32>], size: usize) -> Vec<VectorSegment> {
        let keyed: Vec<_> = (0..).zip(rows).collect();
        let build = |rows: &[(u64, &Vec<f32>)]| {
            let mut builder = VectorBuilder::default();
            rows.iter().for_each(|(key, row)| builder.add(*key, &Quantized::new(row)).unwrap());
            builder.finish()
        };
        keyed.chunks(size).map(build).collect()
    }

    #[test]
    fn cosines_are_close_to_plain_arithmetic() {
        let rows = vectors(&mut fastrand::Rng::with_seed(6), 600);
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        let found = VectorQuery::new(&rows[7]).nearest(&segments(&rows, 270), 600, &KeySet::all());
        assert_eq!((found.len(), found[0].key), (600, 7));
        for Scored { key, score } in found {
            let row = &rows[key as usize];
            let expected = dot(row, &rows[7]) / (dot(row, row) * dot(&rows[7], &rows[7])).sqrt();
            assert!((score - expected).abs() < 0.002, "{score} is not {expected}");
        }
    }

    #[test]
    fn the_coarse_pass_keeps_the_nearest_rows_and_the_filter() {
        let mut rng = fastrand::Rng::with_seed(7);
        let segments = segments(&vectors(&mut rng, 30_000), 7_001);
        let within: KeySet = (0..300).map(|index| index * 100 + 3..index * 100 + 90).collect();
        let mut kept = 0;
        for query in vectors(&mut rng, 20) {
            let query = VectorQuery::new(&query);
            let exact = query.nearest(&segments, 30_000, &within);
            let found = query.nearest(&segments, 10, &within);
            assert!(exact.len() > EXACT_ROWS && found.iter().all(|row| within.contains(row.key)));
            kept += found.iter().filter(|row| exact[..10].contains(row)).count();
        }
        assert!(kept >= 180, "only {kept} of 200");
    }

    #[test]
    fn a_changed_byte_changes_no_result_in_silence() {
        let mut rng = fastrand::Rng::with_seed(8);
        for rows in [300, EXACT_ROWS + 300] {
            let rows = vectors(&mut rng, rows);
            let (sound, query) = (segments(&rows, rows.len()), VectorQuery::new(&rows[5]));
            let expected = query.nearest(&sound, 10, &KeySet::all());
            assert!(!sound[0].is_damaged());
            let mut noticed = 0;
            for _ in 0..200 {
                let Ok(segment) = VectorSegment::from_blob(sound[0].blob().with_a_changed_byte(&mut rng)) else {
                    continue;
                };
                let found = query.nearest(std::slice::from_ref(&segment), 10, &KeySet::all());
                assert!(segment.is_damaged() || found == expected);
                noticed += usize::from(segment.is_damaged());
            }
            assert!(noticed > 20);
        }
    }

    #[test]
    fn rows_of_another_width_are_refused() {
        let mut builder = VectorBuilder::default();
        builder.add(1, &Quantized::new(&[1.0, 0.0])).unwrap();
        assert!(builder.add(2, &Quantized::new(&[1.0, 0.0, 0.0])).is_err());
        assert!(VectorQuery::new(&[1.0]).nearest(&[builder.finish()], 5, &KeySet::all()).is_empty());
    }
}
