//! Tables of what each signal counts. `scripts/fit_passages.py` and `scripts/fit_code.py` write them.

use std::io::Write;

use docent_store::Located;
use serde_json::json;

/// Names a file to which each search adds its candidates' signals, for fitting.
const RECORD_VARIABLE: &str = "DOCENT_SIGNALS";

pub(super) type Signals = Vec<(&'static str, f32)>;

/// Each signal's name and its weights. The first of those is for use without a model.
pub(super) struct Weights<const COLUMNS: usize>(Vec<(&'static str, [f32; COLUMNS])>);

impl<const COLUMNS: usize> Weights<COLUMNS> {
    pub fn parse(table: &'static str) -> Self {
        Self(
            table
                .lines()
                .skip(1)
                .map(|line| parse_row(line).expect("a row has a name and a weight a column"))
                .collect(),
        )
    }

    pub fn rows(&self) -> usize {
        self.0.len()
    }

    /// `signals` may be the table's first few.
    pub fn weigh(&self, signals: &[(&str, f32)], column: usize) -> f32 {
        let mut sum = 0.0;
        for ((name, value), (listed, weights)) in signals.iter().zip(&self.0) {
            debug_assert_eq!(name, listed);
            sum += value * weights[column];
        }
        sum
    }

    /// `trust` is how far `column` counts against the first, from 0 to 1.
    pub fn blend(&self, signals: &[(&str, f32)], column: usize, trust: f32) -> f32 {
        (1.0 - trust) * self.weigh(signals, 0) + trust * self.weigh(signals, column)
    }
}

fn parse_row<const COLUMNS: usize>(line: &str) -> Option<(&str, [f32; COLUMNS])> {
    let (name, cells) = line.split_once('\t')?;
    let weights: Option<Vec<f32>> = cells.split('\t').map(|cell| cell.parse().ok()).collect();
    Some((name, weights?.try_into().ok()?))
}

/// Brings a sum of signals between 0 and 1, and leaves it as it is below .8.
pub(super) fn bounded(sum: f32) -> f32 {
    if sum > 0.8 { 0.8 + 0.2 * ((sum - 0.8) / 0.2).tanh() } else { sum.max(0.0) }
}

pub(super) fn record<'a>(table: &str, query: &str, rows: impl Iterator<Item = (&'a Located, &'a Signals)>) {
    let Some(path) = std::env::var_os(RECORD_VARIABLE) else { return };
    let row = |(Located { document, position, chunk }, signals): (&Located, &Signals)| {
        let (source, lines, text) = (&document.source, chunk.lines, &chunk.text);
        json!({"source": source, "position": position, "lines": lines, "text": text, "signals": signals})
    };
    let line = json!({"table": table, "query": query, "rows": Vec::from_iter(rows.map(row))});
    if let Ok(mut file) = std::fs::File::options().create(true).append(true).open(path) {
        let _ = file.write_all(format!("{line}\n").as_bytes());
    }
}
