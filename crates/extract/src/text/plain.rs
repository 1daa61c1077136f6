//! Plain text and reStructuredText: paragraphs between blank lines, underlined titles and literal blocks.

use crate::BlockKind;
use crate::builder::Builder;
use crate::limits::MAX_HEADING_CHARS;
use crate::lines::{Line, Lines, lines};

/// Directives whose body is a listing.
const CODE_DIRECTIVES: [&str; 7] =
    ["code", "code-block", "sourcecode", "doctest", "testcode", "parsed-literal", "productionlist"];

/// How a title is adorned: the character, and whether it is also above. Levels follow the order of first use.
type Adornment = (u8, bool);

pub(super) fn divide(text: &str, builder: &mut Builder) {
    let mut lines = lines(text);
    let mut adornments: Vec<Adornment> = Vec::new();
    while let Some(first) = lines.next() {
        if first.is_blank() {
            continue;
        }
        if let Some((title, adornment, end)) = take_title(first, &mut lines) {
            let level = adornments.iter().position(|&known| known == adornment).unwrap_or_else(|| {
                adornments.push(adornment);
                adornments.len() - 1
            });
            builder.enter(level, &title.replace("``", ""));
            builder.mark(BlockKind::Heading, text, first.start..end);
            continue;
        }
        let last = lines.advance_while(|line| !line.is_blank()).unwrap_or(first);
        let opening = first.text.trim_start();
        let directive = opening.strip_prefix(".. ").and_then(|rest| rest.split_once("::"));
        if directive.is_some_and(|(name, _)| CODE_DIRECTIVES.contains(&name)) {
            let end = take_indented(first, &mut lines).unwrap_or(last).end();
            builder.mark(BlockKind::Code, text, first.start..end);
            continue;
        }
        let kind = if opening.starts_with(">>>") {
            BlockKind::Code
        } else if is_label(first) && is_label(last) && is_before_title(lines.clone()) {
            BlockKind::Heading
        } else {
            BlockKind::Prose
        };
        builder.mark(kind, text, first.start..last.end());
        if last.text.ends_with("::")
            && directive.is_none()
            && let Some(literal) = take_indented(last, &mut lines)
        {
            builder.mark(BlockKind::Code, text, last.end()..literal.end());
        }
    }
}

/// Takes the lines that are indented further than `parent`, and returns the last.
fn take_indented<'a>(parent: Line, lines: &mut Lines<'a>) -> Option<Line<'a>> {
    let indent = parent.indent();
    lines.advance_while(|line| line.is_blank() || line.indent() > indent)
}

fn is_label(line: Line) -> bool {
    line.text.starts_with(".. _") && line.text.ends_with(':')
}

fn is_before_title(mut lines: Lines) -> bool {
    lines.find(|line| !line.is_blank()).is_some_and(|first| take_title(first, &mut lines).is_some())
}

/// If a title starts at `first`, takes its other lines and returns its text, adornment and end.
fn take_title<'a>(first: Line<'a>, lines: &mut Lines<'a>) -> Option<(&'a str, Adornment, usize)> {
    let mut ahead = lines.clone();
    let overline = rule(first);
    let title = if overline.is_some() { ahead.next()? } else { first };
    let underline = ahead.next()?;
    let character = rule(underline)?;
    let width = title.text.trim_start().chars().count();
    // People rarely count their dashes, but three under a sentence are more likely a separator or a fence.
    let covers = underline.text.len() >= width.min(4);
    let placed = overline.map_or(title.indent() == 0, |above| above == character);
    if !(covers && placed && width <= MAX_HEADING_CHARS) || title.is_blank() || rule(title).is_some() {
        return None;
    }
    *lines = ahead;
    Some((title.text, (character, overline.is_some()), underline.end()))
}

/// The punctuation character that a line repeats, if that is all it has.
fn rule(line: Line) -> Option<u8> {
    let (&first, rest) = line.text.as_bytes().split_first()?;
    let repeats = first.is_ascii_punctuation() && !rest.is_empty() && rest.iter().all(|&byte| byte == first);
    (repeats && !matches!(line.text, "::" | ".." | "```")).then_some(first)
}
