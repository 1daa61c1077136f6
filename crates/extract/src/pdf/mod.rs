//! PDF: lines from the pages, less running headers, joined into paragraphs under the outline's headings.

mod columns;
mod furniture;
mod hyphens;
mod outline;
mod read;

use crate::builder::Builder;
use crate::{BlockKind, Error, Extracted, Place};
use hyphens::Hyphens;

/// The environment variable that holds the password for locked files.
pub(crate) const PASSWORD_VARIABLE: &str = "DOCENT_PDF_PASSWORD";

/// A line of text within a column.
struct Line {
    text: String,
    /// Its baseline above the foot of the page, in points.
    height: f64,
    /// The size of its type, in points.
    size: f64,
}

/// An entry of the outline.
struct Bookmark {
    title: String,
    depth: usize,
    /// Counted from 0. An entry that only groups others has none.
    page: Option<usize>,
}

pub(crate) fn extract(bytes: &[u8], password: Option<&str>) -> Result<Extracted, Error> {
    let (pages, bookmarks) = read::read(bytes, password)?;
    let mut pages: Vec<Vec<Line>> = pages.into_iter().map(columns::lines).collect();
    let blank: Vec<usize> = (1..).zip(&pages).filter(|(_, lines)| lines.is_empty()).map(|(page, _)| page).collect();
    if blank.len() == pages.len() {
        return Err(Error::Scanned);
    }
    furniture::remove(&mut pages);
    let hyphens = Hyphens::of(&pages);
    let mut builder = Builder::default();
    let starts = outline::locate(&bookmarks, &pages, &mut builder);
    for (number, (lines, starts)) in (1..).zip(pages.iter().zip(starts)) {
        builder.place = Place::Page(number);
        let write = |builder: &mut Builder, kind, lines: &[Line]| {
            builder.push(kind, &hyphens.join(lines));
        };
        let leading = usual_leading(lines);
        let write_body = |builder: &mut Builder, lines: &[Line]| {
            for paragraph in lines.chunk_by(|above, below| continues(above, below, leading)) {
                write(builder, BlockKind::Prose, paragraph);
            }
        };
        let mut done = 0;
        for start in starts {
            write_body(&mut builder, &lines[done..start.heading.start]);
            builder.section = start.section;
            done = start.heading.end;
            write(&mut builder, BlockKind::Heading, &lines[start.heading]);
        }
        write_body(&mut builder, &lines[done..]);
    }
    Ok(Extracted {
        units: pages.len() - blank.len(),
        warnings: blank_warning(&blank).into_iter().collect(),
        ..builder.document
    })
}

/// The median step from one baseline down to the next.
fn usual_leading(lines: &[Line]) -> f64 {
    median(lines.windows(2).map(|pair| pair[0].height - pair[1].height).filter(|&step| step > 1.0))
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len().saturating_sub(1) / 2).copied().unwrap_or(0.0)
}

/// Whether two lines are in one paragraph: no extra space parts them, or a sentence runs on into the next column.
fn continues(above: &Line, below: &Line, leading: f64) -> bool {
    if above.text.ends_with(hyphens::SOFT_HYPHEN) {
        return true;
    }
    let step = above.height - below.height;
    if step < -2.0 * above.size {
        return below.text.starts_with(char::is_lowercase);
    }
    step < 1.15 * leading.min(2.5 * above.size)
}

fn blank_warning(pages: &[usize]) -> Option<String> {
    const LISTED: usize = 10;
    let runs: Vec<&[usize]> = pages.chunk_by(|a, b| a + 1 == *b).collect();
    let mut list: Vec<String> = runs
        .iter()
        .take(LISTED)
        .map(|run| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        })
        .collect();
    if runs.len() > LISTED {
        list.push(format!("and more ({} in all)", pages.len()));
    }
    match pages {
        [] => None,
        [page] => Some(format!("page {page} has no text; if it is a scan, it needs OCR")),
        _ => Some(format!("pages {} have no text; if they are scans, they need OCR", list.join(", "))),
    }
}
