//! Groups pieces into chunks at the least total cost, as a typesetter breaks a paragraph into lines.

use std::ops::Range;

use super::pieces::Piece;

/// What each chunk costs, so that fewer and fuller ones are preferred.
pub(super) const CHUNK: i64 = 100;

/// What an empty chunk would cost on top. It falls with the square of the size, to nothing at half the limit.
const SCRAP: i64 = 500;

/// The ranges of `pieces` that make the chunks, each within `limit`. The work for a piece is bounded by the limit.
pub(super) fn group(pieces: &[Piece], limit: u32) -> Vec<Range<usize>> {
    const STEPS: usize = 64;
    let step = limit.div_ceil(2 * STEPS as u32).next_power_of_two().ilog2();
    let half = i64::from(limit / 2).max(1);
    let scrap: [i64; STEPS + 1] = std::array::from_fn(|index| {
        let missing = (half - ((index as i64) << step)).max(0);
        SCRAP * missing * missing / (half * half)
    });
    // For each place between pieces: the least cost of all before it and a cut there, and where that last chunk starts.
    let mut best: Vec<(i64, usize)> = Vec::with_capacity(pieces.len() + 1);
    best.push((0, 0));
    for end in 1..=pieces.len() {
        let mut size = 0;
        let mut choice = (i64::MAX, end - 1);
        for start in (0..end).rev() {
            size += pieces[start].size.max(1);
            if size > limit && start + 1 < end {
                break;
            }
            let cost = best[start].0 + scrap[((size >> step) as usize).min(STEPS)];
            if cost < choice.0 {
                choice = (cost, start);
            }
        }
        let cut = pieces.get(end).map_or(0, |piece| i64::from(piece.cut));
        best.push((choice.0 + CHUNK + cut, choice.1));
    }
    let mut groups = Vec::new();
    let mut end = pieces.len();
    while end > 0 {
        groups.push(best[end].1..end);
        end = best[end].1;
    }
    groups.reverse();
    groups
}
