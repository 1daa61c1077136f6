//! The only code that calls `pdfrum`.

use pdfrum::{CharBox, Document, OpenOptions, RenderSession, TextIndex, TextPage};
use unicode_normalization::UnicodeNormalization;

use super::{Bookmark, Line};
use crate::builder::single_spaced;
use crate::limits::{MAX_PAGES, MAX_UNPACKED_BYTES};
use crate::{Error, Format};

/// The lines of each page in reading order, and the outline.
pub(super) fn read(bytes: &[u8], password: Option<&str>) -> Result<(Vec<Vec<Line>>, Vec<Bookmark>), Error> {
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
        pages.push(page.map(|page| lines(&page.text_on(&mut session))).unwrap_or_default());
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

fn lines(page: &TextPage) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut start = 0;
    for characters in page.search_text.split(|&c| c == '\n') {
        let glyph = |offset: usize| -> Option<&CharBox> {
            let index = page.runs.char_index(TextIndex::new(start + offset))?;
            page.chars.get(index.get()).filter(|_| !characters[offset].is_whitespace())
        };
        let text = clean(characters);
        if !text.is_empty() {
            let first = (0..characters.len()).find_map(glyph);
            let last = (0..characters.len()).rev().find_map(glyph);
            lines.push(Line {
                text,
                top: first.map_or(0.0, |glyph| glyph.origin.y),
                bottom: last.map_or(0.0, |glyph| glyph.origin.y),
                size: first.map_or(0.0, |glyph| glyph.loose_char_box.height()),
            });
        }
        start += characters.len() + 1;
    }
    lines
}

/// A line as someone would type it: ligatures and other presentation forms as their letters, no control characters.
fn clean(characters: &[char]) -> String {
    let mut text = String::with_capacity(characters.len());
    for &c in characters {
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
