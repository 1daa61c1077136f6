//! Divides a document into passages that fit the embedding model's window.
//!
//! Each section is broken into pieces ([`pieces`]), and the cheapest way to group them is found ([`plan`]). A cut
//! costs less between paragraphs than within one, and part of its cost comes from the text beside it. That
//! pins cuts to their places, so an edit changes only the passages near it and the others keep their vectors.
//!
//! The `text-splitter` crate was not taken because it fills each chunk greedily: one added sentence moves every later
//! cut in its section, and a section ends in whatever scrap is left. It also knows nothing of pages or sheet rows, and
//! measures each candidate chunk afresh where one pass over the text is enough.

mod pieces;
mod plan;
#[cfg(test)]
mod tests;
mod tokens;

use std::ops::Range;

use docent_extract::{Block, Extracted, Kind, Place};

use pieces::Piece;

/// A chunk of a document, and where it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Passage {
    /// A slice of the extracted text, without white space at either end.
    pub text: String,
    /// The heading path, such as `Install > Linux`.
    pub section: Option<String>,
    /// The first and last line, counted from 1, where the text is the file's own.
    pub lines: Option<[u32; 2]>,
    /// The first and last page of a PDF, or the slide.
    pub pages: Option<[u32; 2]>,
    /// What follows the source in the citation of a slide or of sheet rows: `#slide=3`, `#Sheet1!4:9`.
    pub place: Option<String>,
}

/// How large passages are, in estimated tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ChunkSize {
    /// The most in one passage, its overlap included.
    pub tokens: usize,
    /// The most that a passage repeats of the one before it in its section, up to half of `tokens`.
    pub overlap: usize,
}

impl Default for ChunkSize {
    fn default() -> ChunkSize {
        ChunkSize { tokens: 190, overlap: 0 }
    }
}

/// The passages of a document in order. Together they hold all of its text.
pub(crate) fn chunk(document: &Extracted, size: ChunkSize) -> Vec<Passage> {
    let limit = size.tokens.clamp(tokens::SMALLEST_LIMIT, tokens::LARGEST_LIMIT) as u32 * tokens::TOKEN;
    let overlap = size.overlap.saturating_mul(tokens::TOKEN as usize).min(limit as usize / 2) as u32;
    let mut lines = LineCounter { text: &document.text, offset: 0, line: 1 };
    let mut passages = Vec::new();
    for blocks in sections(&document.blocks) {
        let pieces = pieces::of(&document.text, blocks, limit - overlap, overlap > 0);
        let on_one_page =
            !matches!(blocks[0].place, Place::Page(_)) || blocks[0].place == blocks[blocks.len() - 1].place;
        if on_one_page && pieces.iter().map(|piece| u64::from(piece.size)).sum::<u64>() <= limit.into() {
            passages.push(passage(document, blocks, &pieces, &mut lines));
            continue;
        }
        let mut previous = 0..0;
        for group in plan::group(&pieces, limit - overlap) {
            let first = group.start - repeated(&pieces[previous], overlap);
            passages.push(passage(document, blocks, &pieces[first..group.end], &mut lines));
            previous = group;
        }
    }
    passages
}

/// The runs of blocks that no passage reaches across. Headings without a body go with what follows them, or at the
/// end of a document with what precedes them. A slide is always by itself.
fn sections(blocks: &[Block]) -> impl Iterator<Item = &[Block]> {
    let body_end =
        blocks.iter().rposition(|block| block.kind != Kind::Heading).map_or(0, |last| blocks[last].range.end);
    blocks.chunk_by(move |before, after| {
        if matches!(after.place, Place::Slide(_)) {
            return before.place == after.place;
        }
        before.kind == Kind::Heading
            || after.range.start >= body_end
            || after.kind != Kind::Heading && before.section == after.section
    })
}

/// How many pieces from the end of the previous passage fit in the overlap. Never all of them.
fn repeated(previous: &[Piece], overlap: u32) -> usize {
    let mut total = 0;
    let fits = |piece: &&Piece| {
        total += piece.size;
        overlap > 0 && total <= overlap
    };
    previous.iter().skip(1).rev().take_while(fits).count()
}

fn passage(document: &Extracted, blocks: &[Block], pieces: &[Piece], lines: &mut LineCounter) -> Passage {
    let (first, last) = (&pieces[0], &pieces[pieces.len() - 1]);
    let range = first.range.start..last.range.end;
    let blocks = &blocks[first.block as usize..=last.block as usize];
    let (first, last) = (&blocks[0], &blocks[blocks.len() - 1]);
    let body = blocks.iter().find(|block| block.kind != Kind::Heading).unwrap_or(last);
    let section = body.section.map(|section| document.sections[section as usize].clone());
    let mut passage =
        Passage { text: document.text[range.clone()].to_owned(), section, lines: None, pages: None, place: None };
    match (first.place, last.place) {
        (Place::Lines, _) => passage.lines = Some(lines.of(range)),
        (Place::Page(first), Place::Page(last)) => passage.pages = Some([first, last]),
        (Place::Slide(slide), _) => {
            passage.pages = Some([slide, slide]);
            passage.place = Some(format!("#slide={slide}"));
        }
        (Place::Row(first), Place::Row(last)) => {
            let sheet = sheet_reference(passage.section.as_deref().unwrap_or_default());
            passage.place = Some(format!("#{sheet}!{first}:{last}"));
        }
        _ => {}
    }
    passage
}

/// A sheet's name as a spreadsheet writes it in a reference.
fn sheet_reference(name: &str) -> String {
    if name.chars().all(|c| c.is_alphanumeric() || c == '_') {
        name.to_owned()
    } else {
        format!("'{}'", name.replace('\'', "''"))
    }
}

/// Gives the lines of each range by counting on from the end of the one before.
struct LineCounter<'a> {
    text: &'a str,
    offset: usize,
    line: u32,
}

impl LineCounter<'_> {
    fn of(&mut self, range: Range<usize>) -> [u32; 2] {
        let first = match self.text.get(self.offset..range.start) {
            Some(skipped) => self.line + line_ends(skipped),
            None => self.line - line_ends(&self.text[range.start..self.offset]),
        };
        self.offset = range.end;
        self.line = first + line_ends(&self.text[range]);
        [first, self.line]
    }
}

/// Counts LF, CRLF and lone CR, in a text that does not stop in the middle of a CRLF.
fn line_ends(text: &str) -> u32 {
    let bytes = text.as_bytes();
    let is_end = |byte: u8, next: u8| (byte == b'\n') | (byte == b'\r') & (next != b'\n');
    let following = bytes.get(1..).unwrap_or_default();
    let before_last: u32 = bytes.iter().zip(following).map(|(&byte, &next)| u32::from(is_end(byte, next))).sum();
    before_last + bytes.last().map_or(0, |&last| u32::from(is_end(last, 0)))
}
