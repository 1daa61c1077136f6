//! What a record says, without its fields and its reasons.

use super::fields::fields_of;
use super::outline::{LineRole, Outline};
use super::structure::{Structure, Unit};
use super::vocabulary::{Key, key_named};

/// The headings under which records put their point, the likeliest first.
const GIST_HEADINGS: [&str; 16] = [
    "decision outcome",
    "decision",
    "decisions",
    "the decision",
    "décision",
    "entscheidung",
    "decisión",
    "decisão",
    "决策",
    "决定",
    "決定",
    "rule",
    "summary",
    "abstract",
    "purpose",
    "notes",
];

/// The point of the whole document, and then that of each of its parts.
pub fn gists(source: &str, text: &str) -> Vec<String> {
    let structure = Structure::of(source, Outline::of_markup(source, text));
    [&structure.whole].into_iter().chain(&structure.parts).map(|unit| gist_of(&structure, unit)).collect()
}

pub fn is_gist_heading(heading: &str) -> bool {
    gist_rank(heading).is_some()
}

/// Whether a passage has nothing but headings, fields and a status.
pub fn is_only_header(source: &str, text: &str) -> bool {
    let outline = Outline::of_markup(source, text);
    let is_field = |at: usize| outline.lines[at].text.len() < 100 && !fields_of(outline.lines[at].text).is_empty();
    let structure = Structure::of(source, Outline::of_markup(source, text));
    let is_stated = |at: usize| {
        structure.whole.header.lines.contains(&at) || structure.parts.iter().any(|part| part.header.lines.contains(&at))
    };
    (0..outline.sections.len()).all(|section| {
        key_named(&outline.sections[section].title) != Key::Other
            || outline.sections[section].lines.clone().all(|at| match outline.lines[at].role {
                LineRole::Text => is_stated(at) || structure.whole.header.spot.is_some() && is_field(at),
                role => role != LineRole::Quoted,
            })
    })
}

fn gist_rank(heading: &str) -> Option<usize> {
    let heading = heading.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase();
    GIST_HEADINGS.iter().position(|known| *known == heading)
}

pub(super) fn gist_of(Structure { outline, record_type, .. }: &Structure, unit: &Unit) -> String {
    if record_type.as_deref() == Some("journal") && unit.sections.start > 0 {
        return text_of(outline, unit, unit.sections.clone()).unwrap_or_default();
    }
    let named = unit.sections.clone().filter_map(|index| Some((gist_rank(&outline.sections[index].title)?, index)));
    let mut named: Vec<_> = named.collect();
    named.sort_unstable();
    let mut others = unit.sections.clone().filter(|&index| key_named(&outline.sections[index].title) == Key::Other);
    let in_named = named.into_iter().find_map(|(_, index)| {
        text_of(outline, unit, index..index + 1).or_else(|| text_of(outline, unit, outline.subtree(index)))
    });
    in_named.or_else(|| others.find_map(|index| text_of(outline, unit, index..index + 1))).unwrap_or_default()
}

/// Without the first heading and the unit's fields.
fn text_of(outline: &Outline, unit: &Unit, sections: std::ops::Range<usize>) -> Option<String> {
    let first = &outline.sections[sections.start].lines;
    let start = first.clone().find(|&at| outline.lines[at].role != LineRole::Title).unwrap_or(first.end);
    let lines = (start..outline.sections[sections.end - 1].lines.end).filter(|at| !unit.header.lines.contains(at));
    Some(lines.map(|at| outline.lines[at].text).collect::<Vec<_>>().join("\n").trim().to_owned())
        .filter(|text| !text.is_empty())
}
