//! Tables, which a PDF knows only as text that happens to line up.

use std::ops::Range;

use crate::layout::{Line, Span};

const FEWEST_ROWS: usize = 3;

/// A list in two columns whose second is longer than this on average explains its terms, and is no table.
const LONGEST_PAIRED_VALUE: usize = 30;

/// How far below the rest a line may stand, in sizes of its type.
const WIDEST_ROW_GAP: f64 = 3.5;

/// The left and right edge of each column.
#[derive(Clone, Default)]
pub(super) struct Columns(Vec<Range<f64>>);

impl Columns {
    fn touched_by(&self, span: &Span) -> Range<usize> {
        let first = self.0.partition_point(|column| column.end <= span.left);
        first..self.0.partition_point(|column| column.start < span.right).max(first)
    }

    /// The lines with the most spans come first, so that a merged cell does not join the columns under it.
    fn of(lines: &[Line]) -> Columns {
        let mut fullest: Vec<&Line> = lines.iter().collect();
        fullest.sort_by_key(|line| std::cmp::Reverse(line.spans.len()));
        let mut columns = Columns::default();
        fullest.into_iter().for_each(|line| _ = columns.admit(line));
        columns
    }

    /// Widens and adds columns for a line, unless it is running text, whose first span reaches across a gutter.
    /// Any other span that does is a merged cell.
    fn admit(&mut self, line: &Line) -> bool {
        if self.touched_by(&line.spans[0]).len() > 1 {
            return false;
        }
        for span in &line.spans {
            if self.touched_by(span).len() > 1 {
                continue;
            }
            let touched = self.touched_by(span);
            let edges = self.0[touched.clone()].iter();
            let column = edges.fold(span.left..span.right, |all, one| all.start.min(one.start)..all.end.max(one.end));
            self.0.splice(touched, [column]);
        }
        true
    }

    fn index_of(&self, span: &Span) -> usize {
        self.touched_by(span).start.min(self.0.len() - 1)
    }

    /// Whether a table with these columns goes on one with `earlier`.
    pub fn line_up_with(&self, earlier: &Columns) -> bool {
        let overlap = |(a, b): (&Range<f64>, &Range<f64>)| a.start < b.end && b.start < a.end;
        self.0.len() == earlier.0.len() && self.0.iter().zip(&earlier.0).all(overlap)
    }
}

/// The lines of each of a row's cells.
type Row<'a> = Vec<Vec<&'a str>>;

pub(super) struct Table<'a> {
    /// How many lines it takes.
    pub length: usize,
    pub columns: Columns,
    pub rows: Vec<Row<'a>>,
}

/// The table that starts at the first of these lines, or else how many lines start none.
/// `open` is the columns of a table that it may go on, as it does after a page break.
pub(super) fn starting<'a>(lines: &'a [Line], open: Option<&Columns>) -> Result<Table<'a>, usize> {
    if lines[0].spans.len() < 2 {
        return Err(1);
    }
    let length = count_aligned(lines);
    let columns = Columns::of(&lines[..length]);
    // Where a column is empty all down this page, only the table before knows of it.
    let mut continued = open.cloned().filter(|open| open.0.len() >= columns.0.len());
    continued.take_if(|wider| !lines[..length].iter().all(|line| wider.admit(line)));
    let continued = continued.filter(|wider| open.is_some_and(|open| wider.line_up_with(open)));
    let fewest = if continued.is_some() { 1 } else { FEWEST_ROWS };
    let columns = continued.unwrap_or(columns);
    let mut table = Table { length, rows: rows(&lines[..length], &columns), columns };
    table.join_names_to_values();
    let full_rows = table.rows.iter().filter(|row| row.iter().filter(|cell| !cell.is_empty()).count() > 1).count();
    if full_rows < fewest || 2 * full_rows < table.rows.len() && !table.rows.iter().any(|row| row[0].is_empty()) {
        return Err(1);
    }
    if table.is_something_else(&lines[..length]) { Err(length) } else { Ok(table) }
}

/// How many lines keep to the same columns, without the running text at their end.
fn count_aligned(lines: &[Line]) -> usize {
    const MOST_LINES_OF_ONE_CELL: usize = 12;
    let mut columns = Columns::default();
    let (mut lowest, mut count) = (lines[0].height, 0);
    for (index, line) in lines.iter().enumerate() {
        let reach = WIDEST_ROW_GAP * line.size;
        let is_near = (lowest - reach..lines[0].height + reach).contains(&line.height);
        if !is_near || index > count + MOST_LINES_OF_ONE_CELL || !columns.admit(line) {
            break;
        }
        let is_cell =
            line.spans.len() > 1 || columns.index_of(&line.spans[0]) > 0 && line.height > lowest - 1.5 * line.size;
        lowest = lowest.min(line.height);
        if is_cell {
            count = index + 1;
        }
    }
    count
}

/// Most programs draw a row cell by cell, so a row lasts until the drawing goes back to the left.
fn rows<'a>(lines: &'a [Line], columns: &Columns) -> Vec<Row<'a>> {
    let mut rows: Vec<Row> = Vec::new();
    let (mut last_column, mut lowest) = (usize::MAX, f64::MAX);
    for line in lines {
        let first_column = columns.index_of(&line.spans[0]);
        let is_beside = line.height > lowest - 0.5 * line.size;
        let wraps = line.spans.len() == 1 && line.height > lowest - 1.5 * line.size;
        if !(first_column >= last_column && (is_beside || wraps)) {
            rows.push(vec![Vec::new(); columns.0.len()]);
            lowest = line.height;
        }
        lowest = lowest.min(line.height);
        for span in &line.spans {
            last_column = columns.index_of(span);
            rows.last_mut().into_iter().for_each(|row| row[last_column].push(&span.text));
        }
    }
    rows
}

impl Table<'_> {
    /// A name that is set to the left above numbers that are set to the right has made a column of its own.
    fn join_names_to_values(&mut self) {
        let mut column = 0;
        while column + 1 < self.columns.0.len() {
            let is_name =
                |at: usize| !self.rows[0][at].is_empty() && self.rows[1..].iter().all(|row| row[at].is_empty());
            let is_nameless =
                |at: usize| self.rows[0][at].is_empty() && self.rows.iter().any(|row| !row[at].is_empty());
            if is_name(column) && is_nameless(column + 1) || column > 0 && is_nameless(column) && is_name(column + 1) {
                self.columns.0[column].end = self.columns.0.remove(column + 1).end;
                for row in &mut self.rows {
                    let moved = row.remove(column + 1);
                    row[column].extend(moved);
                }
            }
            column += 1;
        }
    }

    /// A listing, a table of contents, a list of terms or numbered paragraphs.
    fn is_something_else(&self, lines: &[Line]) -> bool {
        const FEWEST_TYPED_ROWS: usize = 8;
        let spans = || lines.iter().flat_map(|line| &line.spans);
        // Digits have one width in most fonts, so they tell nothing.
        let wordy = || {
            spans().filter(|span| span.text.len() > 2 && span.text.contains(|c: char| c.is_alphabetic() || c == '['))
        };
        let is_typed = 3 * wordy().filter(|span| span.is_monospaced).count() > 2 * wordy().count()
            && wordy().next().is_some_and(|span| span.is_monospaced);
        let has_leaders = spans().any(|span| span.text.contains(". . . .") || span.text.contains("......"));
        let is_pairs = self.columns.0.len() < 3;
        let values: usize = self.rows.iter().flat_map(|row| row.iter().skip(1).flatten()).map(|text| text.len()).sum();
        let is_list = self.rows[0][0]
            .first()
            .is_some_and(|first| !first.contains(char::is_alphabetic) || first.ends_with([')', '.']));
        has_leaders
            || is_typed && (is_pairs || self.rows.len() < FEWEST_TYPED_ROWS)
            || is_pairs && (is_list || values > LONGEST_PAIRED_VALUE * self.rows.len())
    }
}
