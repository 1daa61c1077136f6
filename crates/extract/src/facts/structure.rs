//! Which sections of a document are records, and the header of each.

use std::ops::Range;

use super::front::{self, Item};
use super::header::{FieldReach, Header, Spot};
use super::names::{self, Serial, is_timed};
use super::outline::Outline;
use super::releases::Stamp;
use super::vocabulary::{Key, key_named};

/// The whole document, or a section that is a record of its own.
pub(super) struct Unit {
    /// The section of its heading; 0 for a document without a title.
    pub section: usize,
    /// All the sections that it covers.
    pub sections: Range<usize>,
    pub header: Header,
}

pub(super) struct Structure<'a> {
    pub outline: Outline<'a>,
    pub front: Vec<Item>,
    pub record_type: Option<String>,
    pub whole: Unit,
    pub parts: Vec<Unit>,
    /// For each section, the date and version that it gives itself.
    pub stamps: Vec<Stamp>,
}

impl<'a> Structure<'a> {
    pub fn of(source: &str, mut outline: Outline<'a>) -> Self {
        let front = front::items(outline.text);
        let mut record_type = names::type_by_place(source);
        let has_entries = outline.sections.iter().any(|section| is_timed(&section.title));
        if record_type.is_none() && has_entries && names::date_by_name(source).is_some() {
            record_type = Some("journal".into());
        }
        let is_journal = has_entries && record_type.as_deref() == Some("journal");
        if is_journal {
            put_under_entries(&mut outline);
        }
        let is_changelog = record_type.as_deref() == Some("changelog");
        let title = title_of(&outline, is_changelog);
        let is_record =
            !is_changelog && !is_journal && (record_type.is_some() || has_label(&outline.sections[title].title));
        let reach = if is_record { FieldReach::Section } else { FieldReach::Opening };

        let mut stamps = vec![Stamp::default(); outline.sections.len()];
        let mut parts = Vec::new();
        for index in (1..outline.sections.len()).filter(|&index| index != title) {
            let mut header = Header::default();
            let is_entry = is_journal && is_timed(&outline.sections[index].title);
            if is_entry {
                header.read_entry_mark(&mut outline, index);
            }
            let heading = &outline.sections[index].title;
            if !is_entry && (is_journal || key_named(heading) != Key::Other) {
                continue;
            }
            let sections = outline.subtree(index);
            header.read_fields(
                &outline,
                index,
                if has_label(heading) { FieldReach::Section } else { FieldReach::Opening },
            );
            if !is_entry {
                read_field_sections(&mut header, &outline, children(&outline, index), has_label(heading));
                let stamp = Stamp::of_heading(heading);
                let date = header.date().or(stamp.date);
                stamps[index] = Stamp { date, release: stamp.release.filter(|_| is_changelog || date.is_some()) };
            }
            if has_label(heading) {
                header.read_title(heading);
            }
            let is_dated_note = stamps[index].date.is_some() && stamps[index].release.is_none() && !is_changelog;
            let states = header.said.status().is_some() || !header.said.links.is_empty();
            if is_entry || is_dated_note || states || has_label(heading) {
                parts.push(Unit { section: index, sections, header });
            }
        }

        let mut header = Header::default();
        header.read_front(&front);
        header.read_fields(&outline, 0, reach);
        if title > 0 {
            header.read_fields(&outline, title, reach);
            if key_named(&outline.sections[title].title) == Key::Title {
                header.read_section(&outline, title, Key::Title);
            }
        }
        if !is_journal {
            let mut sections: Vec<usize> = children(&outline, 0).chain(children(&outline, title)).collect();
            sections.sort_unstable();
            sections.dedup();
            read_field_sections(&mut header, &outline, sections.into_iter(), is_record);
        }
        let heading = header.title.clone().unwrap_or_else(|| outline.sections[title].title.clone());
        if !is_journal && (is_record || Serial::of_source(source).is_some()) {
            header.read_title(&heading);
        }
        let whole = Unit { section: title, sections: 0..outline.sections.len(), header };
        Self { outline, front, record_type, whole, parts, stamps }
    }
}

fn has_label(heading: &str) -> bool {
    Serial::of(heading.trim_start_matches('[')).is_some_and(|serial| !serial.label.is_empty())
}

/// A heading within a journal's entry belongs to that entry, whatever its level.
fn put_under_entries(outline: &mut Outline) {
    let mut entry_level = 0;
    for section in &mut outline.sections {
        if is_timed(&section.title) {
            entry_level = section.level;
        } else {
            section.level += entry_level;
        }
    }
}

/// The sections directly under the one at `parent`.
fn children(outline: &Outline, parent: usize) -> impl Iterator<Item = usize> {
    let end = outline.subtree(parent).end;
    let within = move |index: usize| Some(index).filter(|&index| index < end);
    std::iter::successors(within(parent + 1), move |&child| within(outline.subtree(child).end))
}

/// A record's own fields come first. A Status section counts only where they give none, so that a statement which is
/// quoted further down cannot change a record's status.
fn read_field_sections(header: &mut Header, outline: &Outline, sections: impl Iterator<Item = usize>, is_record: bool) {
    let stated = header.said.status();
    let is_settled = matches!(header.spot, Some(Spot::Body { .. })) && stated.is_some();
    for section in sections {
        let key = key_named(&outline.sections[section].title);
        match key {
            Key::Status if is_settled => {}
            Key::Fields | Key::Link(_) if !is_record && header.spot.is_none() => {}
            Key::Status | Key::Date(0) | Key::Fields | Key::Link(_) => header.read_section(outline, section, key),
            _ if !is_settled => header.read_heading(outline, section),
            _ => {}
        }
    }
}

/// The section whose heading names the whole document, or 0.
fn title_of(outline: &Outline, is_changelog: bool) -> usize {
    let Some(first) = outline.sections.get(1) else { return 0 };
    let stamp = Stamp::of_heading(&first.title);
    if !matches!(key_named(&first.title), Key::Other | Key::Title)
        || is_timed(&first.title)
        || is_changelog && !stamp.is_empty()
    {
        return 0;
    }
    let peers: Vec<usize> =
        (2..outline.sections.len()).filter(|&index| outline.sections[index].level <= first.level).collect();
    let has_status_peer = peers.iter().any(|&index| key_named(&outline.sections[index].title) == Key::Status);
    let is_top = first.level == 1 || has_label(&first.title) || has_status_peer;
    usize::from(peers.is_empty() || is_top && !peers.iter().any(|&peer| is_entry(outline, peer)))
}

fn is_entry(outline: &Outline, index: usize) -> bool {
    let heading = &outline.sections[index].title;
    let mut header = Header::default();
    header.read_fields(outline, index, FieldReach::Opening);
    read_field_sections(&mut header, outline, children(outline, index), false);
    key_named(heading) == Key::Other
        && (has_label(heading) || Stamp::of_heading(heading).date.is_some() || header.said.status().is_some())
}
