//! Finds where on its page each section of the outline starts.

use std::ops::Range;

use crate::builder::Builder;
use crate::layout::{Bookmark, Line};

/// The most lines that a heading wraps over.
const HEADING_LINES: usize = 3;

/// The start of a section on a page.
pub(super) struct Start {
    pub section: Option<u32>,
    /// The lines of its heading; empty where the page does not show the outline's title.
    pub heading: Range<usize>,
}

/// Adds the outline's sections to `builder`, and returns those that start on each page, in the page's order.
pub(super) fn locate(bookmarks: &[Bookmark], pages: &[Vec<Line>], builder: &mut Builder) -> Vec<Vec<Start>> {
    let mut entries: Vec<Vec<(&str, Option<u32>)>> = vec![Vec::new(); pages.len()];
    for bookmark in bookmarks {
        builder.enter(bookmark.depth, &bookmark.title);
        if let Some(entries) = bookmark.page.and_then(|page| entries.get_mut(page)) {
            entries.push((&bookmark.title, builder.section));
        }
    }
    builder.section = None;
    pages.iter().zip(entries).map(|(lines, entries)| starts(lines, &entries)).collect()
}

fn starts(lines: &[Line], entries: &[(&str, Option<u32>)]) -> Vec<Start> {
    if entries.is_empty() {
        return Vec::new();
    }
    let lines: Vec<String> = lines.iter().map(|line| letters(&line.text())).collect();
    let mut done = 0;
    let starts = entries.iter().map(|&(title, section)| {
        let title = letters(title);
        let heading = (done..lines.len())
            .find_map(|first| heading_length(&lines[first..], &title).map(|length| first..first + length))
            .unwrap_or(done..done);
        done = heading.end;
        Start { section, heading }
    });
    starts.collect()
}

/// How many of these lines spell the title, if they start with it.
fn heading_length(lines: &[String], title: &str) -> Option<usize> {
    if title.is_empty() || lines[0].is_empty() {
        return None;
    }
    let mut spelled = String::new();
    let last = lines.iter().take(HEADING_LINES).position(|line| {
        spelled.push_str(line);
        spelled == title
    })?;
    Some(last + 1)
}

/// The letters of a heading without its numbering, since the page and the outline often differ in the rest.
fn letters(text: &str) -> String {
    let words = text.split_whitespace().skip_while(|word| is_numbering(word));
    words.flat_map(str::chars).filter(|c| c.is_alphabetic()).flat_map(char::to_lowercase).collect()
}

fn is_numbering(word: &str) -> bool {
    word.chars().filter(|c| c.is_alphabetic()).count() < 2
        || word.trim_end_matches('.').chars().all(|c| matches!(c, 'I' | 'V' | 'X'))
        || matches!(word, "Chapter" | "Appendix" | "Part" | "Section")
}
