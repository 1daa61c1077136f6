//! Puts rankers' scores on one scale, so that a weighted sum can fuse them.

/// Maps one ranker's scores for one query onto 0 to 1.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    top: f32,
}

impl Scale {
    /// Divides by the best of `scores` plus `slack`. With slack, a ranker whose best match is weak has less say.
    pub fn new(scores: impl Iterator<Item = f32>, slack: f32) -> Self {
        Self { top: scores.fold(f32::MIN_POSITIVE, f32::max) + slack }
    }

    /// The scaled `score`.
    pub fn of(self, score: f32) -> f32 {
        (score / self.top).max(0.0)
    }
}
