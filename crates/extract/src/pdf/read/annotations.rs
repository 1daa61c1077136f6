//! What was filled into a page's form fields and written in its comments, which is no part of the page's own text.

use pdfrum::{Annotation, Dict, Document, Name, Page, Subtype};

use super::glyphs::clean;
use crate::inline::{check_box, comment};
use crate::layout::{Line, Span};

const PASSWORD_FLAG: i64 = 1 << 13;
const PUSH_BUTTON_FLAG: i64 = 1 << 16;

/// Fields inherit from their parents, which could go round in a circle.
const MAX_PARENTS: usize = 8;

/// Puts each field's value into the line that it stands in, beside its label.
pub(super) fn add_form_entries(document: &Document, page: &Page, lines: &mut Vec<Line>) {
    for widget in page.annotations().filter(|widget| widget.subtype() == Subtype::Widget && !widget.is_hidden()) {
        let Some(text) = entry(document, &widget).filter(|text| !text.is_empty()) else { continue };
        let bounds = widget.rect().abs();
        let span = Span { text, left: bounds.x0, right: bounds.x1, is_monospaced: false };
        let distance = |line: &Line| {
            let gaps = line.spans.iter().map(|other| (other.left - span.right).max(span.left - other.right));
            gaps.fold(f64::MAX, f64::min)
        };
        let beside = lines.iter_mut().filter(|line| (bounds.y0..bounds.y1).contains(&(line.height + 0.3 * line.size)));
        if let Some(line) = beside.min_by(|a, b| distance(a).total_cmp(&distance(b))) {
            line.spans.insert(line.spans.partition_point(|other| other.left < span.left), span);
        } else {
            let below = lines.iter().rposition(|line| line.height > bounds.y0).map_or(0, |above| above + 1);
            lines.insert(below, Line { spans: vec![span], height: bounds.y0, size: bounds.height() });
        }
    }
}

fn entry(document: &Document, widget: &Annotation) -> Option<String> {
    let [parent, kind, flags, value, state, options] = ["Parent", "FT", "Ff", "V", "AS", "Opt"].map(Name::from);
    let chain = std::iter::successors(Some(widget.dict().clone()), |field| field.dict(&parent, document));
    let chain: Vec<Dict> = chain.take(MAX_PARENTS).collect();
    let with = |key: &Name| chain.iter().find(|field| field.contains_key(key));
    let flags = with(&flags).and_then(|field| field.int(&flags, document)).unwrap_or(0);
    match with(&kind)?.name(&kind)?.as_ref() {
        b"Btn" if flags & PUSH_BUTTON_FLAG == 0 => {
            let shown = widget.dict().name(&state).or_else(|| with(&value)?.name(&value));
            Some(check_box(shown.is_some_and(|state| state.as_ref() != b"Off")).into())
        }
        b"Tx" if flags & PASSWORD_FLAG == 0 => Some(clean(&with(&value)?.text(&value, document)?)),
        b"Ch" => {
            let field = with(&value)?;
            let chosen: Vec<String> = match field.array(&value, document) {
                Some(list) => (0..list.len()).filter_map(|index| list.text_at(index)).collect(),
                None => vec![field.text(&value, document)?],
            };
            // An option may be a pair: the value that is stored, and the words that are shown.
            let options = with(&options).and_then(|field| field.array(&options, document)).unwrap_or_default();
            let shown = |stored: String| {
                let mut pairs = (0..options.len()).filter_map(|index| options.array_at(index, document));
                let pair = pairs.find(|pair| pair.text_at(0).as_ref() == Some(&stored));
                pair.and_then(|pair| pair.text_at(1)).unwrap_or(stored)
            };
            Some(clean(&chosen.into_iter().map(shown).collect::<Vec<_>>().join(", ")))
        }
        _ => None,
    }
}

/// Comments, and text that was typed onto the page.
pub(super) fn notes(page: &Page) -> Vec<String> {
    let notes = page.annotations().filter(|note| !note.is_hidden()).filter_map(|note| match note.subtype() {
        Subtype::Link | Subtype::Widget | Subtype::Popup => None,
        Subtype::FreeText => Some(clean(&note.contents()?)),
        _ => Some(comment(note.title().as_deref(), &clean(&note.contents()?))),
    });
    notes.collect()
}
