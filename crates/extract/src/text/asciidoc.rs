//! AsciiDoc: `=` headings, delimited listings and paragraphs.

use crate::BlockKind;
use crate::builder::Builder;
use crate::lines::{Line, lines};

pub(super) fn divide(text: &str, builder: &mut Builder) {
    let mut lines = lines(text);
    while let Some(first) = lines.next() {
        if first.is_blank() {
            continue;
        }
        if let Some((level, title)) = heading(&first) {
            builder.enter(level, title);
            builder.mark(BlockKind::Heading, text, first.range());
        } else if let Some(delimiter) = listing_delimiter(&first) {
            let end = lines.find(|line| line.text == delimiter).map_or(text.len(), |line| line.end());
            builder.mark(BlockKind::Code, text, first.start..end);
        } else if is_attribute(&first) {
            let last = lines.advance_while(is_attribute).unwrap_or(first);
            let before_heading = lines.clone().next().is_some_and(|line| heading(&line).is_some());
            builder.mark(
                if before_heading { BlockKind::Heading } else { BlockKind::Prose },
                text,
                first.start..last.end(),
            );
        } else {
            let last = lines.advance_while(|line| !line.is_blank() && listing_delimiter(line).is_none());
            builder.mark(BlockKind::Prose, text, first.start..last.unwrap_or(first).end());
        }
    }
}

fn heading<'a>(line: &Line<'a>) -> Option<(usize, &'a str)> {
    let marker = line.text.chars().next().filter(|c| matches!(c, '=' | '#'))?;
    let title = line.text.trim_start_matches(marker);
    let level = line.text.len() - title.len();
    let closing = format!(" {}", &line.text[..level]);
    (level <= 6 && title.starts_with([' ', '\t'])).then(|| (level, title.strip_suffix(&closing).unwrap_or(title)))
}

/// The line that closes the listing, literal, passthrough or comment block which this line opens.
fn listing_delimiter<'a>(line: &Line<'a>) -> Option<&'a str> {
    if line.text.starts_with("```") {
        return Some("```");
    }
    let marker = line.text.chars().next().filter(|c| matches!(c, '-' | '.' | '+' | '/'))?;
    (line.text.len() >= 4 && line.text.chars().all(|c| c == marker)).then_some(line.text)
}

/// An anchor, an attribute list or a comment, any of which may stand directly above a heading.
fn is_attribute(line: &Line) -> bool {
    line.text.starts_with('[') && line.text.ends_with(']') || line.text.starts_with("// ")
}
