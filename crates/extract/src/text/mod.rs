//! The formats whose text is the file itself. Their readers only find blocks and headings.

mod asciidoc;
mod markdown;
mod plain;

use std::ops::Range;

use crate::builder::Builder;
use crate::{Extracted, Format, Place};

pub(crate) fn extract(format: Format, text: String) -> Extracted {
    let mut builder = Builder::default();
    builder.place = Place::Lines;
    match format {
        Format::Markdown => markdown::divide(&text, &mut builder),
        Format::AsciiDoc => asciidoc::divide(&text, &mut builder),
        _ => plain::divide(&text, &mut builder),
    }
    let units = count_paragraphs(&text);
    Extracted { text, units, ..builder.document }
}

/// A line without its ending and trailing white space.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    pub start: usize,
    pub text: &'a str,
}

impl Line<'_> {
    fn end(&self) -> usize {
        self.start + self.text.len()
    }

    fn range(&self) -> Range<usize> {
        self.start..self.end()
    }

    fn is_blank(&self) -> bool {
        self.text.is_empty()
    }

    fn indent(&self) -> usize {
        self.text.len() - self.text.trim_start().len()
    }
}

/// The lines of a text, which end in LF, CRLF or CR.
pub(crate) fn lines(text: &str) -> Lines<'_> {
    Lines { text, next: 0 }
}

/// A position among lines. Copy it to look ahead.
#[derive(Clone)]
pub(crate) struct Lines<'a> {
    text: &'a str,
    next: usize,
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    #[inline]
    fn next(&mut self) -> Option<Line<'a>> {
        let start = self.next;
        let rest = self.text.get(start..).filter(|rest| !rest.is_empty())?;
        if rest.starts_with('\n') {
            self.next += 1;
            return Some(Line { start, text: "" });
        }
        let length = memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
        self.next += length + if rest[length..].starts_with("\r\n") { 2 } else { 1 };
        Some(Line { start, text: rest[..length].trim_end() })
    }
}

impl<'a> Lines<'a> {
    /// Takes lines for as long as they are accepted, and returns the last one taken.
    fn advance_while(&mut self, accept: impl Fn(&Line) -> bool) -> Option<Line<'a>> {
        let mut ahead = self.clone();
        let mut last = None;
        while let Some(line) = ahead.next().filter(&accept) {
            self.next = ahead.next;
            last = Some(line);
        }
        last
    }
}

/// The runs of lines between blank ones.
fn count_paragraphs(text: &str) -> usize {
    let mut after_blank = true;
    lines(text).filter(|line| std::mem::replace(&mut after_blank, line.is_blank()) && !line.is_blank()).count()
}
