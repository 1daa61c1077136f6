//! The tables that are typed into text, other than Markdown's own: where their headers and rows are.

use std::ops::Range;

use crate::lines::{Line, Lines, lines};

/// With fewer lines that have as many separators, they may be chance.
const FEWEST_SEPARATED_LINES: usize = 8;

pub(super) struct Found {
    pub header: Range<usize>,
    /// Where each row after the header starts.
    pub rows: Vec<usize>,
    pub end: usize,
}

/// Takes the table that starts with a line, if there is one. The lines are those after it.
type Finder = for<'a> fn(Line<'a>, &mut Lines<'a>) -> Option<Found>;

const FINDERS: [Finder; 6] = [grid, bordered, directive, fenced, tagged, underlined];

pub(super) fn find(text: &str) -> Vec<Found> {
    let mut found = Vec::new();
    let mut lines = lines(text);
    let mut is_first = true;
    while let Some(line) = lines.next() {
        let is_gap = line.is_blank() || is_fence(&line);
        // Every kind starts a paragraph or a listing, or else with a mark of its own.
        if !is_gap && (is_first || line.text.trim_start().starts_with(['|', '+', '<', ',', '='])) {
            for finder in FINDERS.into_iter().chain(is_first.then_some(separated as Finder)) {
                let mut rest = lines.clone();
                if let Some(table) = finder(line, &mut rest) {
                    found.push(table);
                    lines = rest;
                    break;
                }
            }
        }
        is_first = is_gap || line.text.ends_with(':');
    }
    found.retain(|table| !table.rows.is_empty());
    found
}

fn is_fence(line: &Line) -> bool {
    let text = line.text.trim_start();
    text.starts_with("```") || text.starts_with("~~~") || matches!(text, "----" | "....")
}

fn is_row(line: &Line) -> bool {
    !line.is_blank() && !is_fence(line)
}

/// Whether it is two or more runs of `stroke`, with nothing but `joints` between them.
fn is_rule(line: &Line, strokes: &[char], joints: &[char]) -> bool {
    let text = line.text.trim_start();
    text.chars().all(|c| strokes.contains(&c) || joints.contains(&c))
        && text.split(joints).filter(|run| !run.is_empty()).count() > 1
}

fn take_while<'a>(lines: &mut Lines<'a>, accept: impl Fn(&Line) -> bool) -> Vec<Line<'a>> {
    let taken: Vec<Line> = lines.clone().take_while(accept).collect();
    lines.by_ref().take(taken.len()).for_each(drop);
    taken
}

/// A table from its header and the lines below it, of which `starts_row` is told each index.
fn table(header: Range<usize>, body: &[Line], starts_row: impl Fn(usize) -> bool) -> Found {
    let rows = (0..body.len()).filter(|&index| !body[index].is_blank() && starts_row(index));
    let end = body.iter().rfind(|line| !line.is_blank()).map_or(header.end, Line::end);
    Found { header, rows: rows.map(|index| body[index].start).collect(), end }
}

/// `+---+---+`, as reStructuredText and database clients draw it.
fn grid<'a>(top: Line<'a>, lines: &mut Lines<'a>) -> Option<Found> {
    let is_border = |line: &Line| line.text.trim_start().starts_with('+') && is_rule(line, &['-', '='], &['+']);
    is_border(&top).then_some(())?;
    let all = take_while(lines, |line| line.text.trim_start().starts_with(['|', '+']));
    let double = all.iter().position(|line| is_border(line) && line.text.contains('='));
    let Some(below) = double.or(all.iter().position(is_border)).filter(|&below| below > 0) else {
        return Some(table(top.range(), &[], |_| false));
    };
    let body = &all[below + 1..];
    let is_ruled = body.iter().filter(|line| is_border(line)).count() > 1;
    let starts_row = |index: usize| !is_border(&body[index]) && (!is_ruled || is_border(&all[below + index]));
    Some(table(all[0].start..all[below - 1].end(), body, starts_row))
}

/// reStructuredText's simple table, between lines of `===  ===`.
fn bordered<'a>(top: Line<'a>, lines: &mut Lines<'a>) -> Option<Found> {
    const MOST_HEADER_LINES: usize = 4;
    is_rule(&top, &['='], &[' ']).then_some(())?;
    let is_inside = |line: &Line| !is_rule(line, &['='], &[' ']);
    let above = take_while(lines, is_inside);
    lines.next()?;
    if above.len() > MOST_HEADER_LINES || lines.clone().next().is_none_or(|line| line.is_blank()) {
        return Some(table(above.first()?.range(), &above[1..], |index| above[index + 1].indent() <= top.indent()));
    }
    let body = take_while(lines, is_inside);
    lines.next()?;
    Some(table(above.first()?.start..above.last()?.end(), &body, |index| body[index].indent() <= top.indent()))
}

/// reStructuredText's `list-table` and `csv-table`.
fn directive<'a>(first: Line<'a>, lines: &mut Lines<'a>) -> Option<Found> {
    let (name, _) = first.text.trim_start().strip_prefix(".. ")?.split_once("::")?;
    matches!(name, "list-table" | "csv-table").then_some(())?;
    let options = take_while(lines, |line| !line.is_blank());
    let mut body = take_while(lines, |line| line.is_blank() || line.indent() > first.indent());
    body.retain(|line| !line.is_blank());
    let starts_row = |line: &Line| line.indent() == body[0].indent();
    if let Some(names) = options.iter().find(|line| line.text.trim_start().starts_with(":header:")) {
        return Some(table(names.range(), &body, |index| starts_row(&body[index])));
    }
    let second = 1 + body.iter().skip(1).position(starts_row)?;
    Some(table(body[0].start..body[second - 1].end(), &body[second..], |index| starts_row(&body[second + index])))
}

/// AsciiDoc's, between lines of `|===`. A row is one line, or one paragraph with a line for each cell.
fn fenced<'a>(top: Line<'a>, lines: &mut Lines<'a>) -> Option<Found> {
    let strokes = top.text.strip_prefix(['|', ',', ':'])?;
    (strokes.len() >= 3 && strokes.bytes().all(|byte| byte == b'=')).then_some(())?;
    let all = take_while(lines, |line| line.text != top.text);
    lines.next();
    let has_cells = |line: &Line| !top.text.starts_with('|') || line.text.matches('|').count() > 1;
    let is_start = |index: usize| has_cells(&all[index]) || all[index - 1].is_blank() && all[index].text.contains('|');
    let first = all.iter().position(|line| !line.is_blank())?;
    let second = (first + 1..all.len()).find(|&index| all[index].is_blank() || is_start(index)).unwrap_or(first + 1);
    Some(table(all[first].start..all[second - 1].end(), &all[second..], |index| is_start(second + index)))
}

/// HTML's, as Markdown may hold it.
fn tagged<'a>(top: Line<'a>, lines: &mut Lines<'a>) -> Option<Found> {
    top.text.trim_start().get(..6).filter(|tag| tag.eq_ignore_ascii_case("<table"))?;
    let (mut starts, mut end) = (Vec::new(), top.end());
    for line in [top].into_iter().chain(lines) {
        let text = line.text.to_ascii_lowercase();
        let rows = text.match_indices("<tr").filter(|(at, _)| text[at + 3..].starts_with(['>', ' ']));
        starts.extend(rows.map(|(at, _)| line.start + at));
        end = line.end();
        if text.contains("</table") || text.starts_with('#') {
            break;
        }
    }
    let header = if let [first, second, ..] = starts[..] { first..second } else { top.range() };
    Some(Found { header, rows: starts.into_iter().skip(1).collect(), end })
}

/// Names above a line such as `-----  ---` or `---|---`.
fn underlined<'a>(names: Line<'a>, lines: &mut Lines<'a>) -> Option<Found> {
    lines.next().filter(|line| is_rule(line, &['-', '=', '─'], &[' ', '|', '+', ':', '┼']))?;
    Some(table(names.range(), &take_while(lines, is_row), |_| true))
}

/// Values between tabs, commas, semicolons, bars or several spaces, below a line of names.
fn separated<'a>(names: Line<'a>, lines: &mut Lines<'a>) -> Option<Found> {
    let count = |line: &Line, separator: &str| match separator {
        "  " => line.text.split(separator).filter(|cell| !cell.trim().is_empty()).count(),
        _ => line.text.trim_start().split(separator).count(),
    };
    let sample = || lines.clone().take(FEWEST_SEPARATED_LINES).take_while(is_row);
    let is_names = names.text.ends_with(|c: char| c.is_alphanumeric() || matches!(c, '"' | ')' | '%'));
    (is_names && !names.text.contains(['=', '{', '*', '`']) && sample().count() == FEWEST_SEPARATED_LINES)
        .then_some(())?;
    [("\t", 2), (",", 2), (";", 2), ("|", 2), ("  ", 3)].into_iter().find(|&(separator, fewest)| {
        let columns = count(&names, separator);
        columns >= fewest && !names.text.contains(", ") && sample().all(|line| count(&line, separator) == columns)
    })?;
    Some(table(names.range(), &take_while(lines, is_row), |_| true))
}
