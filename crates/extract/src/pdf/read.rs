//! The only code that calls `pdfrum`.

use pdfrum::{CharBox, Document, Name, OpenOptions, Page, RenderSession, TextIndex, TextPage};
use unicode_normalization::UnicodeNormalization;

use super::Bookmark;
use super::columns::{Row, Span};
use super::hyphens::SOFT_HYPHEN;
use crate::builder::single_spaced;
use crate::limits::{MAX_PAGES, MAX_UNPACKED_BYTES};
use crate::{Error, Format};

/// The rows of each page in the order that they are drawn, and the outline.
pub(super) fn read(bytes: &[u8], password: Option<&str>) -> Result<(Vec<Vec<Row>>, Vec<Bookmark>), Error> {
    // A file that only restricts printing opens without a password, and refuses a wrong one.
    let document = match (open(bytes, None), password) {
        (Err(Error::PasswordNeeded), Some(_)) => open(bytes, password),
        (opened, _) => opened,
    }?;
    let count = document.page_count();
    if count > MAX_PAGES {
        return Err(Error::TooManyPages { pages: count });
    }
    let mut session = RenderSession::default();
    let mut readable = false;
    let mut pages = Vec::new();
    for index in 0..count {
        let page = document.page(index);
        readable |= page.is_ok();
        let read_page = |page: Page| {
            let mut rows = rows(&page.text_on(&mut session));
            rows.extend(form_entries(&document, &page));
            rows
        };
        pages.push(page.map(read_page).unwrap_or_default());
    }
    if !readable {
        return Err(Error::damaged(Format::Pdf, "it has no page that can be read"));
    }
    let outline = document.outline();
    let bookmarks = outline.iter().map(|entry| Bookmark {
        title: entry.title(),
        depth: entry.depth(),
        page: entry.page_index().map(|page| u32::from(page) as usize),
    });
    Ok((pages, bookmarks.collect()))
}

fn open(bytes: &[u8], password: Option<&str>) -> Result<Document, Error> {
    let mut options = OpenOptions::default();
    options.password = password.map(|password| password.as_bytes().to_vec());
    options.limits.max_decoded_stream_len = MAX_UNPACKED_BYTES as usize;
    Document::from_bytes_with(bytes.to_vec(), &options).map_err(|error| match error {
        pdfrum::Error::WrongPassword if password.is_some() => Error::PasswordWrong,
        pdfrum::Error::WrongPassword => Error::PasswordNeeded,
        pdfrum::Error::Open(cause) => Error::damaged(Format::Pdf, cause),
        other => Error::damaged(Format::Pdf, other),
    })
}

fn rows(page: &TextPage) -> Vec<Row> {
    let glyph = |offset| page.runs.char_index(TextIndex::new(offset)).and_then(|index| page.chars.get(index.get()));
    let mut characters: Vec<_> = page.search_text.iter().enumerate().map(|(offset, &c)| (c, glyph(offset))).collect();
    // The library turns Hebrew and Arabic words round even where they were drawn in reading order.
    for word in characters.split_mut(|(c, _)| !matches!(c, '\u{590}'..='\u{65F}' | '\u{66E}'..='\u{6EF}')) {
        if let [(_, Some(first)), .., (_, Some(last))] = word
            && first.origin.x + 1.0 < last.origin.x
        {
            word.reverse();
        }
    }
    let mut rows = RowBuilder::default();
    for (character, glyph) in characters {
        match glyph {
            _ if matches!(character, '\r' | '\n') => rows.line_ended = true,
            Some(glyph) if !character.is_whitespace() => rows.draw(character, glyph),
            _ => rows.text.push(character),
        }
    }
    rows.end_row();
    rows.finished
}

/// What was typed or chosen in the page's form fields, which is no part of the page's own text.
fn form_entries(document: &Document, page: &Page) -> Vec<Row> {
    const PASSWORD_FLAG: i64 = 1 << 13;
    let entries = page.annotations().filter(|widget| !widget.is_hidden()).filter_map(|widget| {
        let parent = widget.dict().dict(&Name::from("Parent"), document);
        let field = |key: &Name| {
            [Some(widget.dict()), parent.as_ref()].into_iter().flatten().find(|dict| dict.contains_key(key))
        };
        let [kind, flags, value] = ["FT", "Ff", "V"].map(Name::from);
        let is_text = matches!(field(&kind)?.name(&kind)?.as_ref(), b"Tx" | b"Ch");
        let is_secret = field(&flags).and_then(|field| field.int(&flags, document)).unwrap_or(0) & PASSWORD_FLAG != 0;
        let text = clean(&field(&value)?.text(&value, document)?);
        let bounds = widget.rect();
        (is_text && !is_secret && !text.is_empty()).then(|| Row {
            spans: vec![Span { text, left: bounds.x0, right: bounds.x1 }],
            height: bounds.y0,
            size: bounds.height(),
        })
    });
    entries.collect()
}

#[derive(Default)]
struct RowBuilder<'a> {
    finished: Vec<Row>,
    row: Row,
    /// Whether the library has ended a line since the last character.
    line_ended: bool,
    /// The open span's text, and its left and right edges.
    text: String,
    extent: Option<(f64, f64)>,
    /// What has been drawn at the current height, and how far to the right it reaches.
    drawn: Vec<(char, &'a CharBox)>,
    reach: f64,
}

impl<'a> RowBuilder<'a> {
    fn draw(&mut self, character: char, glyph: &'a CharBox) {
        let bounds = glyph.loose_char_box;
        let size = bounds.height();
        if std::mem::take(&mut self.line_ended) {
            // It also ends one at a raised or lowered character, as in a formula or a footnote's mark.
            let gap = self.extent.map_or(f64::MAX, |(_, right)| bounds.x0 - right) / self.row.size;
            if !(-0.5..Row::GAP).contains(&gap) || (glyph.origin.y - self.row.height).abs() > 0.5 * self.row.size {
                self.end_row();
            } else if gap > 0.15 {
                self.text.push(' ');
            }
        }
        if self.drawn.last().is_none_or(|(_, last)| (last.origin.y - glyph.origin.y).abs() > size / 2.0) {
            // The library puts no line end after a hyphen that ends a line.
            if self.text.ends_with(SOFT_HYPHEN) {
                self.end_row();
            }
            self.drawn.clear();
            self.reach = f64::MIN;
        }
        if self.is_overprint(character, glyph) {
            return;
        }
        self.drawn.push((character, glyph));
        self.reach = self.reach.max(glyph.origin.x);
        if self.extent.is_some_and(|(_, right)| bounds.x0 - right > Row::GAP * size) && self.text.ends_with(' ') {
            self.end_span();
        }
        if self.extent.is_none() && self.row.spans.is_empty() {
            (self.row.height, self.row.size) = (glyph.origin.y, size);
        }
        let (left, right) = self.extent.unwrap_or((bounds.x0, bounds.x1));
        self.extent = Some((left.min(bounds.x0), right.max(bounds.x1)));
        self.text.push(character);
    }

    /// Whether this is the second printing of a character, a hair to the side, which is how some programs make bold.
    fn is_overprint(&self, character: char, glyph: &CharBox) -> bool {
        const LOOK_BACK: usize = 200;
        let bounds = glyph.loose_char_box;
        let (across, down) = (bounds.width() / 3.0, bounds.height() / 8.0);
        glyph.origin.x < self.reach + across
            && self.drawn.iter().rev().take(LOOK_BACK).any(|&(earlier, at)| {
                let shift = at.origin - glyph.origin;
                // The letters of a ligature share a place too, but within one object.
                earlier == character && at.object != glyph.object && shift.x.abs() < across && shift.y.abs() < down
            })
    }

    fn end_span(&mut self) {
        let text = clean(&self.text);
        let (left, right) = self.extent.take().unwrap_or_default();
        if !text.is_empty() {
            self.row.spans.push(Span { text, left, right });
        }
        self.text.clear();
    }

    fn end_row(&mut self) {
        self.end_span();
        if !self.row.spans.is_empty() {
            self.finished.push(std::mem::take(&mut self.row));
        }
    }
}

/// Text as someone would type it: ligatures and other presentation forms as their letters, no control characters.
fn clean(characters: &str) -> String {
    let mut text = String::with_capacity(characters.len());
    for c in characters.chars() {
        match c {
            '\u{FB00}'..='\u{FDFF}' | '\u{FE70}'..='\u{FEFC}' | '\u{2F00}'..='\u{2FDF}' => text.extend(c.nfkc()),
            c if c.is_whitespace() => text.push(' '),
            c if c.is_control() || c == char::REPLACEMENT_CHARACTER => {}
            c => text.push(c),
        }
    }
    let text = single_spaced(&text);
    if text.is_ascii() { text } else { text.nfc().collect() }
}
