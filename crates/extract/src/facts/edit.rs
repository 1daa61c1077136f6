//! Writes a status or a link into a Markdown record, in the form that the record already has, and changes nothing else.

use std::ops::Range;

use docent_base::yaml;

use super::fields::cells;
use super::header::Spot;
use super::model::Relation;
use super::names::is_timed;
use super::outline::{LineRole, Outline};
use super::states::is_lone_state;
use super::structure::{Structure, Unit};

/// What a record is to say of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Note {
    SupersededBy,
    WithdrawnBy,
    AmendedBy,
    /// A field of its own, such as `Supersedes`.
    Field(Relation),
}

/// `text` with `note` and the Markdown `link` in the header of the whole document, or of one of its parts.
pub fn annotate(source: &str, text: &str, part: Option<usize>, note: Note, link: &str) -> String {
    let body = text.strip_prefix('\u{feff}').unwrap_or(text);
    let structure = Structure::of(source, Outline::of_markup(source, body));
    let outline = &structure.outline;
    let unit = part.and_then(|part| structure.parts.get(part)).unwrap_or(&structure.whole);
    let is_entry =
        structure.record_type.as_deref() == Some("journal") && is_timed(&outline.sections[unit.section].title);
    let clause = match note {
        Note::SupersededBy => format!("superseded by {link}"),
        Note::WithdrawnBy => format!("withdrawn by {link}"),
        Note::AmendedBy | Note::Field(_) => format!("amended by {link}"),
    };
    let (range, words) = match (note, &unit.header.spot) {
        (Note::Field(relation), _) => new_field(outline, unit, relation.label(), link),
        (_, Some(Spot::Body { line, value })) => {
            let start = outline.lines[*line].start;
            (start + value.start..start + value.end, restated(&outline.lines[*line].text[value.clone()], note, &clause))
        }
        (_, Some(Spot::Front { line, value })) => {
            in_frontmatter(outline, *line, value, &restated(value, note, &clause))
        }
        // A new line would move the later entries, so that a citation of one would come to mean another.
        (_, None) if is_entry => {
            let heading = &outline.lines[outline.sections[unit.section].lines.start];
            let end = heading.start + heading.text.len();
            (end..end, format!(" ({clause})"))
        }
        (Note::AmendedBy, None) => new_field(outline, unit, Relation::AmendedBy.label(), link),
        (_, None) => new_field(outline, unit, "Status", &clause),
    };
    let skipped = text.len() - body.len();
    [&text[..skipped + range.start], &words, &body[range.end..]].concat()
}

/// The status `value` with `clause` in its place, or after it where something would be lost.
fn restated(value: &str, note: Note, clause: &str) -> String {
    match note {
        Note::AmendedBy => format!("{}; {clause}", value.trim_end_matches('.')),
        _ if !is_lone_state(value) => format!("{}; {clause}", value.trim_end_matches('.')),
        _ if value.contains(char::is_uppercase) => clause[..1].to_uppercase() + &clause[1..],
        _ => clause.to_owned(),
    }
}

/// Replaces `old` on its key's line or, where it stands below the key, on the next line that has it.
fn in_frontmatter(outline: &Outline, line: usize, old: &str, new: &str) -> (Range<usize>, String) {
    let key_line = &outline.lines[line];
    let after_key = key_line.start + key_line.text.find([':', '=']).map_or(0, |at| at + 1);
    let end_of_front = docent_base::Frontmatter::length(outline.text).max(after_key);
    let Some(start) = outline.text[after_key..end_of_front].find(old).map(|at| after_key + at) else {
        return (after_key..key_line.start + key_line.text.len(), format!(" {}", yaml::quoted(new)));
    };
    let range = start..start + old.len();
    let before = &outline.text[after_key..start];
    if before.ends_with(['"', '\'']) {
        (range.start - 1..range.end + 1, yaml::quoted(new))
    } else if before.contains(['>', '|']) || !(new.contains(": ") || new.contains(" #") || before.contains('[')) {
        (range, new.to_owned())
    } else {
        (range, yaml::quoted(new))
    }
}

/// Adds a field after the others, or else below the heading.
fn new_field(outline: &Outline, unit: &Unit, key: &str, value: &str) -> (Range<usize>, String) {
    let newline = if outline.text.contains("\r\n") { "\r\n" } else { "\n" };
    // adr-tools keeps links in the Status section.
    if let Some(Spot::Body { line, .. }) = unit.header.spot
        && outline.section_at(line) != unit.section
        && is_lone_state(outline.lines[line].text)
    {
        return (end_of(outline, line), format!("{newline}{newline}{key} {value}"));
    }
    let last_field = unit.header.lines.last().copied().filter(|&at| cells(outline.lines[at].text).is_none());
    if let Some(last) = last_field {
        let line = outline.lines[last].text;
        return match ["- ", "* ", "+ "].into_iter().find(|bullet| line.starts_with(bullet)) {
            Some(bullet) => (end_of(outline, last), format!("{newline}{bullet}{key}: {value}")),
            None => (end_of(outline, last), format!("{newline}{newline}{key}: {value}")),
        };
    }
    let lines = outline.sections[unit.section].lines.clone();
    match lines.take_while(|&at| outline.lines[at].role == LineRole::Title).last() {
        Some(heading) => {
            let is_tight = outline.lines.get(heading + 1).is_some_and(|line| line.role != LineRole::Blank);
            (
                end_of(outline, heading),
                format!("{newline}{newline}- {key}: {value}{}", if is_tight { newline } else { "" }),
            )
        }
        None => (0..0, format!("- {key}: {value}{newline}{newline}")),
    }
}

fn end_of(outline: &Outline, at: usize) -> Range<usize> {
    let start = outline.lines[at].start;
    let end = outline.text[start..].find(['\r', '\n']).map_or(outline.text.len(), |length| start + length);
    end..end
}
