//! Keeping the best few of many scored rows.

/// A row and its score; higher is better.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scored {
    /// The row's key.
    pub key: u64,
    /// Its score.
    pub score: f32,
}

/// Collects the `limit` best rows. Of equal scores the lower key wins, so results are repeatable.
pub struct Best {
    limit: usize,
    floor: f32,
    rows: Vec<Scored>,
}

impl Best {
    /// An empty collection that will keep `limit` rows.
    pub fn new(limit: usize) -> Self {
        Self { limit, floor: f32::NEG_INFINITY, rows: Vec::new() }
    }

    /// Offers one row.
    #[inline]
    pub fn offer(&mut self, key: u64, score: f32) {
        if score >= self.floor {
            self.rows.push(Scored { key, score });
            // Cutting back only now and then is cheaper than a heap, as most rows fail the comparison above.
            if self.rows.len() > self.limit.saturating_mul(2).max(64) {
                self.cut();
            }
        }
    }

    /// The score below which an offer is certain to be turned down.
    pub(crate) fn floor(&self) -> f32 {
        self.floor
    }

    /// The rows that were kept, best first.
    pub fn into_sorted(mut self) -> Vec<Scored> {
        self.cut();
        self.rows.sort_unstable_by(better_first);
        self.rows
    }

    fn cut(&mut self) {
        if self.rows.len() > self.limit {
            self.floor = self.rows.select_nth_unstable_by(self.limit, better_first).1.score;
            self.rows.truncate(self.limit);
        }
    }
}

fn better_first(a: &Scored, b: &Scored) -> std::cmp::Ordering {
    b.score.total_cmp(&a.score).then(a.key.cmp(&b.key))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_what_a_full_sort_would() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let mut rows: Vec<_> =
                (0..rng.u64(0..900)).map(|key| Scored { key, score: f32::from(rng.u8(0..40)) }).collect();
            rng.shuffle(&mut rows);
            let limit = rng.usize(0..50);
            let mut best = Best::new(limit);
            rows.iter().for_each(|row| best.offer(row.key, row.score));
            rows.sort_by(better_first);
            rows.truncate(limit);
            assert_eq!(best.into_sorted(), rows);
        }
    }
}
