//! Reading order for pages whose columns are drawn a row at a time.
//!
//! Most programs draw one column after the other, and that order is kept. Rows that share a gutter are read column by
//! column only if prose runs on down both sides of it, since a table must stay in rows.

use crate::layout::{Line, Span};

const MOST_COLUMNS: usize = 6;
const FEWEST_ROWS: usize = 3;

pub(super) fn in_reading_order(mut rows: Vec<Line>) -> Vec<Line> {
    let mut lines = Vec::with_capacity(rows.len());
    write(&mut rows, MOST_COLUMNS, &mut lines);
    lines
}

fn write(mut rows: &mut [Line], most_columns: usize, lines: &mut Vec<Line>) {
    while !rows.is_empty() {
        let (count, gutter) = shared_gutter(rows).unwrap_or((1, 0.0));
        let (run, rest) = rows.split_at_mut(count);
        rows = rest;
        let mut to_the_right = Vec::new();
        if most_columns > 1 && count >= FEWEST_ROWS && are_columns(run, gutter) {
            to_the_right.extend(run.iter_mut().map(|row| {
                let spans = row.spans.split_off(spans_before(row, gutter));
                Line { spans, ..*row }
            }));
            to_the_right.retain(|row| !row.spans.is_empty());
        }
        lines.extend(run.iter_mut().filter(|row| !row.spans.is_empty()).map(std::mem::take));
        write(&mut to_the_right, most_columns.saturating_sub(1), lines);
    }
}

/// For how many rows the first gap of the first row stays open, and where its middle is.
fn shared_gutter(rows: &[Line]) -> Option<(usize, f64)> {
    let [first, second, ..] = &rows[0].spans[..] else { return None };
    let (mut left, mut right) = (first.right, second.left);
    let mut count = 1;
    for pair in rows.windows(2) {
        let (mut new_left, mut new_right) = (left, right);
        for span in &pair[1].spans {
            if span.left <= left {
                new_left = new_left.max(span.right);
            } else {
                new_right = new_right.min(span.left);
            }
        }
        let step = pair[0].height - pair[1].height;
        if new_right - new_left < Line::GAP * rows[0].size || !(0.0..4.0 * pair[0].size).contains(&step) {
            break;
        }
        (left, right, count) = (new_left, new_right, count + 1);
    }
    Some((count, left.midpoint(right)))
}

fn are_columns(rows: &[Line], gutter: f64) -> bool {
    let left: Vec<&Span> = rows.iter().filter_map(|row| row.spans[..spans_before(row, gutter)].first()).collect();
    let right: Vec<&Span> = rows.iter().filter_map(|row| row.spans.get(spans_before(row, gutter))).collect();
    let width = |column: &[&Span]| column.iter().map(|span| span.right - span.left).fold(0.0, f64::max);
    is_prose(&left) && is_prose(&right) && (0.6..1.6).contains(&(width(&left) / width(&right)))
}

/// Whether the lines have several words each, and most go on with the sentence of the line above.
fn is_prose(column: &[&Span]) -> bool {
    let is_wordy = |text: &str| text.split(' ').count() >= 3 || !text.is_ascii() && text.chars().count() >= 14;
    let runs_on = |text: &str| text.starts_with(|c: char| c.is_alphabetic() && !c.is_uppercase());
    let most = |test: &dyn Fn(&str) -> bool| 2 * column.iter().filter(|span| test(&span.text)).count() >= column.len();
    column.len() >= FEWEST_ROWS && most(&is_wordy) && most(&runs_on)
}

/// How many of a row's spans are to the left of `x`.
fn spans_before(row: &Line, x: f64) -> usize {
    row.spans.iter().take_while(|span| span.left < x).count()
}
