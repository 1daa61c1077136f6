//! Footnotes, endnotes and comments, each of which is written once, after the text that cites it.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::numbering::numeral;
use crate::numerals::Numeral;
use crate::office::package::{Links, Package};
use crate::office::xml::Element;

/// Each kind's element, and how it is counted unless the document says otherwise.
const KINDS: [(&str, Numeral); 3] =
    [("footnote", Numeral::Decimal), ("endnote", Numeral::Roman), ("comment", Numeral::Decimal)];

pub(super) struct WordNote {
    pub content: Element,
    pub links: Rc<Links>,
    /// Such as `[3]`. A comment has none.
    pub mark: Option<String>,
}

struct NoteSeries {
    kind: &'static str,
    unwritten: BTreeMap<i64, Element>,
    links: Rc<Links>,
    numeral: Numeral,
    next_number: i64,
}

pub(super) struct Notes([NoteSeries; 3]);

impl Notes {
    pub fn of(package: &Package, links: &Links) -> Notes {
        let settings = package.read(links.first("settings"));
        Notes(KINDS.map(|(kind, usual)| {
            let name = format!("{kind}s");
            let path = links.first(&name);
            // The others are the rules that separate notes from the page.
            let is_note = |note: &Element| matches!(note.attribute("type"), None | Some("normal"));
            let notes = package.read(path).children.into_iter().filter(is_note);
            let counting = settings.child(&format!("{kind}Pr"));
            NoteSeries {
                kind,
                unwritten: notes.filter_map(|note| Some((note.number("id")?, note))).collect(),
                links: Rc::new(path.map(|path| package.links(path)).unwrap_or_default()),
                numeral: numeral(counting.child("numFmt").value()).unwrap_or(usual),
                next_number: counting.child("numStart").number::<i32>("val").map_or(1, i64::from),
            }
        }))
    }

    /// The note that an element such as `footnoteReference` cites.
    pub fn take(&mut self, reference: &Element) -> Option<WordNote> {
        let series = self.0.iter_mut().find(|series| reference.name.starts_with(series.kind))?;
        let content = series.unwritten.remove(&reference.number("id")?)?;
        let is_counted = series.kind != "comment" && !reference.flag("customMarkFollows");
        let mark = is_counted.then(|| format!("[{}]", series.numeral.write(series.next_number)));
        series.next_number += i64::from(is_counted);
        Some(WordNote { content, links: series.links.clone(), mark })
    }

    /// Drops a note whose reference was deleted.
    pub fn discard(&mut self, reference: &Element) {
        let series = self.0.iter_mut().find(|series| reference.name.starts_with(series.kind));
        if let Some((series, id)) = series.zip(reference.number("id")) {
            series.unwritten.remove(&id);
        }
    }

    /// One that nothing has cited, such as the reply to a comment.
    pub fn take_uncited(&mut self) -> Option<WordNote> {
        self.0.iter_mut().find_map(|series| {
            Some(WordNote { content: series.unwritten.pop_first()?.1, links: series.links.clone(), mark: None })
        })
    }
}
