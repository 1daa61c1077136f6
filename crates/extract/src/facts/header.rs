//! Gathers what one record states of itself, and where it does so.

use std::ops::Range;

use jiff::civil::Date;

use super::dates::{compact_date, dates_in, first_date};
use super::fields::{Field, cells, fields_of, trimmed};
use super::front::Item;
use super::outline::{LineRole, Outline, rule};
use super::states::{Said, is_lone_state};
use super::vocabulary::{Key, key_named};

/// Fields stand near the top, and a status is a few lines.
const MAX_LINES: usize = 60;
/// Words that may stand before a date on a line of its own.
const DATE_LEADS: [&str; 16] = [
    "released",
    "release",
    "date",
    "published",
    "posted",
    "on",
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
    "small",
    "sub",
    "em",
];

const ENTRY_MARKS: [&str; 3] = [" (superseded by ", " (withdrawn by ", " (amended by "];

/// Where a status is written.
#[derive(Clone)]
pub(super) enum Spot {
    Front { line: usize, value: String },
    Body { line: usize, value: Range<usize> },
}

#[derive(Default)]
pub(super) struct Header {
    pub said: Said,
    pub title: Option<String>,
    /// The last place that says something of its status.
    pub spot: Option<Spot>,
    /// The lines that hold its fields.
    pub lines: Vec<usize>,
    date: Option<(u8, Date)>,
}

/// How far below a heading fields are looked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FieldReach {
    /// Up to the first prose: in an ordinary page, "Status: accepted" after that describes something else.
    Opening,
    Section,
}

impl Header {
    pub fn date(&self) -> Option<Date> {
        self.date.map(|(_, date)| date).or(self.said.date())
    }

    pub fn read_front(&mut self, items: &[Item]) {
        for Item { key, values, line } in items {
            let key = key_named(key.strip_prefix("extra.").or(key.strip_prefix("params.")).unwrap_or(key));
            for value in values {
                if self.read_value(key, value) && values.len() == 1 {
                    self.spot = Some(Spot::Front { line: *line, value: value.clone() });
                }
            }
        }
    }

    /// Reads the fields that a section starts with.
    pub fn read_fields(&mut self, outline: &Outline, section: usize, reach: FieldReach) {
        // A key whose value is on the lines below it.
        let mut open = None;
        for (count, at) in outline.body(section).take(MAX_LINES).enumerate() {
            let line = outline.lines[at].text;
            let is_indented = line.starts_with("    ") || line.starts_with('\t');
            let fields = if is_indented { Vec::new() } else { fields_of(line) };
            let is_known = fields.iter().any(|field| field.key != Key::Other);
            if is_known {
                for field in &fields {
                    self.read_field(field, at, line);
                }
                open = fields.last().filter(|field| field.value.is_empty()).map(|field| field.key);
            } else if let Some(key) = Some(key_named(line)).filter(|&key| key == Key::Status && line.len() < 24) {
                open = Some(key);
            } else if !(open.is_some_and(|key| self.read_line(key, at, line))
                || self.read_single_row(outline, at)
                || !is_indented && self.read_notice(at, line, reach)
                || count == 0 && self.read_lone_date(line))
            {
                open = None;
                let continues = line.starts_with([' ', '\t']) && at > 0 && outline.lines[at - 1].role == LineRole::Text;
                if reach == FieldReach::Opening && fields.is_empty() && !continues && is_prose(line) {
                    break;
                }
                continue;
            }
            self.lines.push(at);
        }
    }

    /// Reads a section whose heading is a field's name.
    pub fn read_section(&mut self, outline: &Outline, section: usize, key: Key) {
        for at in outline.body(section).take(MAX_LINES) {
            let line = outline.lines[at].text;
            let fields = fields_of(line);
            if cells(line).is_none_or(|cells| cells.len() == 2) && fields.iter().any(|field| field.key != Key::Other) {
                fields.iter().for_each(|field| self.read_field(field, at, line));
            } else if key == Key::Fields {
                self.read_notice(at, line, FieldReach::Opening);
            } else if !line.starts_with("    ") {
                self.read_line(key, at, line);
            }
        }
    }

    /// Reads a heading that is a whole field, such as `## Status: Accepted`.
    pub fn read_heading(&mut self, outline: &Outline, section: usize) {
        let at = outline.sections[section].lines.start;
        let line = outline.lines[at].text;
        let marks = line.len() - line.trim_start_matches(['#', '=', ' ']).len();
        let fields = fields_of(&line[marks..]);
        let Some(Field { key: key @ (Key::Status | Key::Date(0)), value }) = fields.first() else { return };
        self.read_field(&Field { key: *key, value: value.start + marks..value.end + marks }, at, line);
    }

    /// Reads `(withdrawn by [X](x.md))` at the end of an entry's heading, and takes it out of the section's title.
    pub fn read_entry_mark(&mut self, outline: &mut Outline, section: usize) {
        let at = outline.sections[section].lines.start;
        let line = outline.lines[at].text;
        let start_in = |text: &str| ENTRY_MARKS.iter().filter_map(|mark| text.find(mark)).min();
        if let Some(start) = start_in(line).filter(|_| line.ends_with("))")) {
            self.read_field(&Field { key: Key::Status, value: start + 2..line.len() - 1 }, at, line);
            let title = &mut outline.sections[section].title;
            title.truncate(start_in(title).unwrap_or(title.len()));
        }
    }

    /// Reads a state in brackets, as in `ADR 3: [superseded] Use X`. It counts only where no field gives one.
    pub fn read_title(&mut self, title: &str) {
        let bracketed = title.split(['[', '(']).skip(1).filter_map(|rest| Some(rest.split_once([']', ')'])?.0));
        for marker in bracketed.filter(|_| self.spot.is_none()) {
            if is_lone_state(marker) {
                self.said.read_status(marker);
            } else {
                self.said.read_notice(marker);
            }
        }
    }

    fn read_field(&mut self, field: &Field, at: usize, line: &str) {
        if self.read_value(field.key, &line[field.value.clone()]) {
            self.spot = Some(Spot::Body { line: at, value: field.value.clone() });
        }
    }

    fn read_line(&mut self, key: Key, at: usize, line: &str) -> bool {
        let had = (self.said.links.len(), self.date);
        let unlisted =
            ["- ", "* ", "+ "].iter().find_map(|bullet| line.trim_start().strip_prefix(bullet)).unwrap_or(line);
        let value = trimmed(line, line.len() - unlisted.len()..line.trim_end_matches('|').len());
        let says_status = self.read_value(key, line);
        // A line that only links to an older record is not the one to restate.
        if says_status && (self.spot.is_none() || self.said.links.len() == had.0) {
            self.spot = Some(Spot::Body { line: at, value });
        }
        says_status || had != (self.said.links.len(), self.date)
    }

    /// Returns whether it was a status that said something.
    fn read_value(&mut self, key: Key, value: &str) -> bool {
        match key {
            Key::Status => return self.said.read_status(value),
            Key::Date(rank) if self.date.is_none_or(|(best, _)| rank < best) => {
                self.date = first_date(value).or_else(|| compact_date(value)).map(|date| (rank, date)).or(self.date);
            }
            Key::Title if self.title.is_none() && !value.is_empty() => self.title = Some(value.to_owned()),
            Key::Link(relation) => self.said.read_links(relation, value),
            _ => {}
        }
        false
    }

    fn read_notice(&mut self, at: usize, line: &str, reach: FieldReach) -> bool {
        if reach == FieldReach::Section && self.spot.is_none() && is_lone_state(line.trim_start_matches('>')) {
            return self.read_line(Key::Status, at, line);
        }
        // "Note: This record was superseded by X".
        let after_label = fields_of(line).first().map_or(line, |field| &line[field.value.start..]);
        self.said.read_notice(line) || after_label.len() < line.len() && self.said.read_notice(after_label)
    }

    /// Reads the row at `at` of a table that has only that one, under names of fields. An index of records has more.
    fn read_single_row(&mut self, outline: &Outline, at: usize) -> bool {
        let row = |at: usize| outline.lines.get(at).and_then(|line| Some((line.text, cells(line.text)?)));
        let (Some((line, values)), Some((head, names))) = (row(at), at.checked_sub(2).and_then(row)) else {
            return false;
        };
        let is_ruled = outline.lines[at - 1].text.chars().all(|c| "|-: ".contains(c));
        let keys: Vec<Key> = names.into_iter().map(|name| key_named(&head[name])).collect();
        let is_own = keys.first().is_some_and(|key| matches!(key, Key::Status | Key::Date(_))) && !line.contains(".md");
        if !is_ruled || !is_own || row(at + 1).is_some() {
            return false;
        }
        keys.into_iter().zip(values).for_each(|(key, value)| self.read_field(&Field { key, value }, at, line));
        true
    }

    fn read_lone_date(&mut self, line: &str) -> bool {
        let Some((date, range)) = (line.len() < 80).then(|| dates_in(line).into_iter().next()).flatten() else {
            return false;
        };
        let around = format!("{} {}", &line[..range.start], &line[range.end..]).to_lowercase();
        let is_alone =
            around.split(|c: char| !c.is_alphabetic()).all(|word| word.is_empty() || DATE_LEADS.contains(&word));
        self.date = self.date.or(is_alone.then_some((3, date)));
        is_alone
    }
}

/// Not a badge, a tag, a rule, a directive or a row, any of which can stand among the fields.
fn is_prose(line: &str) -> bool {
    let marks = ["|", "<", "![", "[![", "[!", "> [!", ".. ", "//", ":", "[["];
    line.chars().any(char::is_alphanumeric) && rule(line).is_none() && !marks.iter().any(|mark| line.starts_with(mark))
}
