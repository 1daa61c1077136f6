//! From each query's ranking to the figures.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;

use super::set::{LabelledQuery, SetKind};

/// How many rows count.
pub(super) const CUTOFF: usize = 10;

/// What one query got.
pub(super) struct QueryOutcome<'a> {
    query: &'a LabelledQuery,
    relevant: BTreeMap<&'a str, f64>,
    took: Duration,
    /// The ids of the best rows, each once.
    pub ranking: Vec<String>,
    /// What the hook would inject, or the first citation where `ask` would say `high`.
    pub offered: Vec<String>,
    /// Whether the hook would inject anything, or `ask` say more than `low`.
    pub spoke_up: bool,
    pub holds_answer: Option<bool>,
    pub passage_bytes: usize,
}

/// One mode's results.
#[derive(Debug, Serialize)]
pub struct Figures {
    /// By name; a figure that the set cannot give is left out.
    #[serde(flatten)]
    pub values: BTreeMap<&'static str, f64>,
    /// On request, the queries with the lowest nDCG.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub worst: Vec<WorstQuery>,
}

/// A query that went badly.
#[derive(Debug, Serialize)]
#[allow(missing_docs, reason = "the manual describes these keys")]
pub struct WorstQuery {
    pub id: String,
    pub query: String,
    pub ndcg_at_10: f64,
    pub expected: Vec<String>,
    pub found: Vec<String>,
}

impl<'a> QueryOutcome<'a> {
    pub fn new(query: &'a LabelledQuery, relevant: BTreeMap<&'a str, f64>, took: Duration) -> Self {
        Self {
            query,
            relevant,
            took,
            ranking: Vec::new(),
            offered: Vec::new(),
            spoke_up: false,
            holds_answer: None,
            passage_bytes: 0,
        }
    }

    pub fn extend_ranking(&mut self, ids: impl Iterator<Item = String>) {
        for id in ids {
            if self.ranking.len() < CUTOFF && !self.ranking.contains(&id) {
                self.ranking.push(id);
            }
        }
    }

    pub fn is_answerable(&self) -> bool {
        !self.relevant.is_empty()
    }

    fn is_right(&self, id: &str) -> bool {
        self.relevant.contains_key(id)
    }

    /// With linear gains, as BEIR has them.
    fn ndcg(&self) -> f64 {
        let discounted = |gains: &[f64]| {
            (2..).zip(gains.iter().take(CUTOFF)).map(|(place, gain)| gain / f64::from(place).log2()).sum::<f64>()
        };
        let mut ideal: Vec<f64> = self.relevant.values().copied().collect();
        ideal.sort_by(|a, b| b.total_cmp(a));
        let gains: Vec<f64> =
            self.ranking.iter().map(|id| self.relevant.get(id.as_str()).copied().unwrap_or(0.0)).collect();
        discounted(&gains).abs() / discounted(&ideal)
    }

    fn reciprocal_rank(&self) -> f64 {
        self.ranking.iter().position(|id| self.is_right(id)).map_or(0.0, |position| 1.0 / (position + 1) as f64)
    }

    fn recall(&self) -> f64 {
        self.ranking.iter().filter(|id| self.is_right(id)).count() as f64 / self.relevant.len() as f64
    }

    fn offered_the_right_one(&self) -> bool {
        self.offered.iter().any(|id| self.is_right(id))
    }
}

impl Figures {
    pub(super) fn new(outcomes: &[QueryOutcome<'_>], kind: SetKind, worst: usize) -> Self {
        let (mut answerable, unanswerable): (Vec<_>, Vec<_>) =
            outcomes.iter().partition(|outcome| outcome.is_answerable());
        let each = || answerable.iter();
        let mut times: Vec<f64> = outcomes.iter().map(|outcome| outcome.took.as_secs_f64() * 1e3).collect();
        times.sort_by(f64::total_cmp);
        let mut values = vec![
            ("ndcg_at_10", mean(each().map(|outcome| outcome.ndcg()))),
            ("hit_at_1", mean(each().map(|outcome| outcome.reciprocal_rank() == 1.0))),
            ("recall_at_10", mean(each().map(|outcome| outcome.recall()))),
            ("mrr_at_10", mean(each().map(|outcome| outcome.reciprocal_rank()))),
            ("answer_at_5", mean(each().filter_map(|outcome| outcome.holds_answer))),
            (
                "bytes_at_5",
                mean(
                    each().filter(|outcome| outcome.holds_answer.is_some()).map(|outcome| outcome.passage_bytes as f64),
                ),
            ),
            ("silent", mean(unanswerable.iter().map(|outcome| !outcome.spoke_up))),
            ("median_ms", times.get(times.len() / 2).copied()),
            ("p95_ms", times.get(times.len() * 95 / 100).copied()),
        ];
        match kind {
            SetKind::Skills => values.push(("injected", mean(each().map(|outcome| outcome.offered_the_right_one())))),
            SetKind::Documents => values.extend([
                ("high", mean(each().map(|outcome| !outcome.offered.is_empty()))),
                // Over all queries: a confident citation for a question without an answer is a wrong one.
                (
                    "high_is_right",
                    mean(
                        outcomes
                            .iter()
                            .filter(|outcome| !outcome.offered.is_empty())
                            .map(QueryOutcome::offered_the_right_one),
                    ),
                ),
            ]),
        }
        answerable.sort_by(|a, b| a.ndcg().total_cmp(&b.ndcg()));
        Self {
            values: values.into_iter().filter_map(|(name, value)| Some((name, rounded(value?)))).collect(),
            worst: answerable.into_iter().take(worst).filter(|outcome| outcome.ndcg() < 1.0).map(describe).collect(),
        }
    }
}

fn describe(outcome: &QueryOutcome<'_>) -> WorstQuery {
    WorstQuery {
        id: outcome.query.id.clone(),
        query: outcome.query.text.clone(),
        ndcg_at_10: rounded(outcome.ndcg()),
        expected: outcome.relevant.keys().map(|&id| id.to_owned()).collect(),
        found: outcome.ranking.iter().take(3).cloned().collect(),
    }
}

fn mean(values: impl Iterator<Item = impl Into<f64>>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value.into(), count + 1.0));
    (count > 0.0).then(|| sum / count)
}

fn rounded(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_match_a_case_worked_on_paper() {
        let query = LabelledQuery { id: "q".into(), text: "q".into(), relevant: BTreeMap::new(), answer: None };
        let outcome = |relevant: &[(&'static str, f64)], ranking: &[&str]| {
            let mut outcome = QueryOutcome::new(&query, relevant.iter().copied().collect(), Duration::ZERO);
            outcome.extend_ranking(ranking.iter().map(|&id| id.to_owned()));
            outcome
        };
        // The first has (1 / log2(3) + 2 / 2) / (2 + 1 / log2(3) + 1 / 2) = 0.5209, and the second 1.
        let outcomes = [
            outcome(&[("a", 2.0), ("b", 1.0), ("c", 1.0)], &["x", "x", "b", "a"]),
            outcome(&[("a", 1.0)], &["a"]),
            outcome(&[], &["a"]),
        ];
        let figures = Figures::new(&outcomes, SetKind::Skills, 5);
        let values = ["ndcg_at_10", "hit_at_1", "recall_at_10", "mrr_at_10", "silent"].map(|name| figures.values[name]);
        assert_eq!(values, [0.7605, 0.5, 0.8333, 0.75, 1.0]);
        assert_eq!(figures.worst.iter().map(|query| query.ndcg_at_10).collect::<Vec<_>>(), [0.5209]);
    }
}
