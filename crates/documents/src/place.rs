//! The part of a citation that follows the source.

use std::ops::Range;

use docent_extract::Chunk;

#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    Whole,
    Lines([u32; 2]),
    /// A page or a slide.
    Page(u32),
    Rows {
        sheet: String,
        rows: [u32; 2],
    },
    Section(String),
}

impl Place {
    /// Each way to read `citation` as a source and a place, the longest source first, as a name may hold any mark.
    pub(crate) fn readings(citation: &str) -> impl Iterator<Item = (&str, Self)> {
        let cuts = citation.rmatch_indices([':', '#', '§']).map(|(at, _)| citation.split_at(at));
        let with_place = cuts.filter_map(|(source, place)| Some((source.trim_end(), Self::parse(place)?)));
        [(citation, Self::Whole)].into_iter().chain(with_place)
    }

    fn parse(text: &str) -> Option<Self> {
        if let Some(lines) = text.strip_prefix(':').or(text.strip_prefix("#L")) {
            return numbers(&lines.replace('L', ""), ['-', '–']).map(Self::Lines);
        }
        if let Some(page) = text.strip_prefix("#page=").or(text.strip_prefix("#slide=")) {
            return page.parse().ok().map(Self::Page);
        }
        if let Some(section) = text.strip_prefix('§') {
            return Some(Self::Section(section.trim().to_owned()));
        }
        let (sheet, rows) = text.strip_prefix('#')?.rsplit_once('!')?;
        Some(Self::Rows { sheet: sheet.to_owned(), rows: numbers(rows, [':', '-'])? })
    }

    /// The positions of the chunks that are there; `None` if the document has no such place.
    pub(crate) fn among(&self, chunks: &[Chunk]) -> Option<Range<usize>> {
        if let Self::Lines([_, last]) = self
            && chunks.last()?.lines?[1] < *last
        {
            return None;
        }
        let first = chunks.iter().position(|chunk| self.holds(chunk))?;
        Some(first..chunks.iter().rposition(|chunk| self.holds(chunk))? + 1)
    }

    pub(crate) fn holds(&self, chunk: &Chunk) -> bool {
        let overlaps = |[first, last]: [u32; 2], [start, end]: [u32; 2]| start <= last && first <= end;
        match self {
            Self::Whole => true,
            Self::Lines(lines) => chunk.lines.is_some_and(|own| overlaps(own, *lines)),
            Self::Page(page) => chunk.pages.is_some_and(|own| overlaps(own, [*page; 2])),
            Self::Rows { sheet, rows } => match chunk.place.as_deref().and_then(Self::parse) {
                Some(Self::Rows { sheet: own_sheet, rows: own }) => own_sheet == *sheet && overlaps(own, *rows),
                _ => false,
            },
            Self::Section(section) => chunk.section.as_ref() == Some(section),
        }
    }
}

/// One number, or the first and last of a range.
fn numbers(text: &str, between: [char; 2]) -> Option<[u32; 2]> {
    let (first, last) = text.split_once(between).unwrap_or((text, text));
    Some([first.parse().ok()?, last.parse().ok()?]).filter(|[first, last]| (1..=*last).contains(first))
}
