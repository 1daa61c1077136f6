//! Writes a page's lines as paragraphs and tables.

use std::ops::Range;

use super::hyphens::{Hyphens, SOFT_HYPHEN};
use super::tables::{self, Columns, Table};
use crate::BlockKind;
use crate::builder::Builder;
use crate::layout::{Line, median};

/// A table may go on after this many other blocks, such as a footer and a header.
const MOST_BLOCKS_BETWEEN: usize = 3;

pub(super) struct Body {
    hyphens: Hyphens,
    /// The page's median step from one baseline down to the next.
    leading: f64,
    /// The latest table of this section.
    table: Option<OpenTable>,
    is_page_start: bool,
}

struct OpenTable {
    columns: Columns,
    /// The block of its header, and the first block after its rows.
    header: Range<usize>,
    end: usize,
}

impl Body {
    pub fn new(hyphens: Hyphens) -> Body {
        Body { hyphens, leading: 0.0, table: None, is_page_start: true }
    }

    pub fn begin_page(&mut self, lines: &[Line]) {
        self.leading = median(lines.windows(2).map(|pair| pair[0].height - pair[1].height).filter(|&step| step > 1.0));
        self.is_page_start = true;
    }

    pub fn write_heading(&mut self, lines: &[Line], builder: &mut Builder) {
        self.table = None;
        builder.push(BlockKind::Heading, &self.join(lines));
    }

    pub fn write(&mut self, lines: &[Line], builder: &mut Builder) {
        let (mut written, mut index) = (0, 0);
        while index < lines.len() {
            let blocks = builder.document.blocks.len() + index - written;
            let may_go_on = |open: &&OpenTable| self.is_page_start && blocks <= open.end + MOST_BLOCKS_BETWEEN;
            let open = self.table.as_ref().filter(may_go_on);
            match tables::starting(&lines[index..], open.map(|open| &open.columns)) {
                Ok(table) => {
                    let header =
                        open.filter(|open| table.columns.line_up_with(&open.columns)).map(|open| open.header.clone());
                    self.write_paragraphs(&lines[written..index], builder);
                    index += table.length;
                    written = index;
                    self.write_table(table, header, builder);
                }
                Err(passed) => index += passed,
            }
        }
        self.write_paragraphs(&lines[written..], builder);
    }

    fn write_table(&mut self, table: Table, header: Option<Range<usize>>, builder: &mut Builder) {
        let first = builder.document.blocks.len();
        for row in &table.rows {
            builder.push_row(&row.iter().map(|cell| self.hyphens.join(cell)).collect::<Vec<_>>());
        }
        // After a page break, a row of words above numbers is a header of its own rather than more of the same.
        let has_digits =
            |row: &Vec<Vec<&str>>| row.iter().flatten().any(|text| text.contains(|c: char| c.is_ascii_digit()));
        let has_own = !has_digits(&table.rows[0]) && table.rows.len() > 1 && table.rows[1..].iter().all(has_digits);
        let header = header.filter(|_| !has_own).unwrap_or(first..first + 1);
        builder.name_columns(header.clone(), first.max(header.end));
        self.table = Some(OpenTable { columns: table.columns, header, end: builder.document.blocks.len() });
        self.is_page_start = false;
    }

    fn write_paragraphs(&self, lines: &[Line], builder: &mut Builder) {
        for paragraph in lines.chunk_by(|above, below| self.continues(above, below)) {
            builder.push(BlockKind::Prose, &self.join(paragraph));
        }
    }

    fn join(&self, lines: &[Line]) -> String {
        self.hyphens.join(&lines.iter().map(Line::text).collect::<Vec<_>>())
    }

    /// Whether two lines are in one paragraph: no extra space parts them, or a sentence runs on into the next column.
    fn continues(&self, above: &Line, below: &Line) -> bool {
        if above.spans.last().is_some_and(|span| span.text.ends_with(SOFT_HYPHEN)) {
            return true;
        }
        let step = above.height - below.height;
        if step < -2.0 * above.size {
            return below.spans[0].text.starts_with(char::is_lowercase);
        }
        step < 1.15 * self.leading.min(2.5 * above.size)
    }
}
