//! The lines of a text.

use std::ops::Range;

/// A line without its ending and trailing white space.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    pub start: usize,
    pub text: &'a str,
}

impl Line<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.end()
    }

    pub fn is_blank(&self) -> bool {
        self.text.is_empty()
    }

    pub fn indent(&self) -> usize {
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
    pub fn advance_while(&mut self, accept: impl Fn(&Line) -> bool) -> Option<Line<'a>> {
        let mut ahead = self.clone();
        let mut last = None;
        while let Some(line) = ahead.next().filter(&accept) {
            self.next = ahead.next;
            last = Some(line);
        }
        last
    }
}

/// Counts LF, CRLF and lone CR, in a text that does not stop in the middle of a CRLF.
pub(crate) fn line_ends(text: &str) -> u32 {
    let bytes = text.as_bytes();
    let is_end = |byte: u8, next: u8| (byte == b'\n') | (byte == b'\r') & (next != b'\n');
    let following = bytes.get(1..).unwrap_or_default();
    let before_last: u32 = bytes.iter().zip(following).map(|(&byte, &next)| u32::from(is_end(byte, next))).sum();
    before_last + bytes.last().map_or(0, |&last| u32::from(is_end(last, 0)))
}
