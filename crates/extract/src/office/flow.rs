//! The paragraphs, lists, tables and notes of Word documents and slides.

use std::collections::BTreeMap;

use office_oxide::DocumentIR;
use office_oxide::ir::{Element, InlineContent, List, Note, Table, inline_to_text};
use office_oxide::pptx::PptxDocument;

use crate::builder::Builder;
use crate::limits::MAX_NESTING;
use crate::{BlockKind, Error, Place};

pub(super) fn write_document(content: &DocumentIR, builder: &mut Builder) -> Result<(), Error> {
    let elements = || content.sections.iter().flat_map(|section| &section.elements);
    let notes = elements().filter_map(|element| match element {
        Element::Footnote(note) => Some((NoteId::Foot(note.id), note)),
        Element::Endnote(note) if !is_comment(note) => Some((NoteId::End(note.id), note)),
        _ => None,
    });
    let mut writer = Writer { builder, notes: notes.collect(), cited: Vec::new() };
    let mut paragraphs = 0;
    for element in elements() {
        let before = writer.builder.document.blocks.len();
        writer.element(element, 0)?;
        if matches!(element, Element::Paragraph(_) | Element::Heading(_) | Element::List(_) | Element::CodeBlock(_)) {
            paragraphs += writer.builder.document.blocks.len() - before;
        }
        // A note follows the text that cites it, so that it is found under the same heading.
        for id in std::mem::take(&mut writer.cited) {
            if let Some(note) = writer.notes.remove(&id) {
                writer.elements(&note.content, 1)?;
            }
        }
    }
    for note in std::mem::take(&mut writer.notes).into_values() {
        writer.elements(&note.content, 1)?;
    }
    builder.document.units = paragraphs;
    Ok(())
}

pub(super) fn write_slides(deck: &PptxDocument, content: &DocumentIR, builder: &mut Builder) -> Result<(), Error> {
    let mut writer = Writer { builder, notes: BTreeMap::new(), cited: Vec::new() };
    // Sections past the last slide hold the template's text.
    for (number, (slide, section)) in (1..).zip(deck.slides.iter().zip(&content.sections)) {
        if slide.parse_error.is_some() {
            writer.builder.document.warnings.push(format!("slide {number} cannot be read"));
            continue;
        }
        let before = writer.builder.document.blocks.len();
        writer.builder.place = Place::Slide(number);
        writer.builder.enter(0, "");
        writer.elements(&section.elements, 0)?;
        writer.elements(section.speaker_notes.as_deref().unwrap_or_default(), 1)?;
        writer.builder.document.units += usize::from(writer.builder.document.blocks.len() > before);
    }
    Ok(())
}

/// The library hands comments over as endnotes with this marker.
fn is_comment(note: &Note) -> bool {
    note.marker.as_deref().is_some_and(|marker| marker.starts_with("Comment"))
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum NoteId {
    Foot(u32),
    End(u32),
}

struct Writer<'a> {
    builder: &'a mut Builder,
    /// The notes that are yet to be written.
    notes: BTreeMap<NoteId, &'a Note>,
    /// The notes cited since notes were last written.
    cited: Vec<NoteId>,
}

impl Writer<'_> {
    fn elements(&mut self, elements: &[Element], depth: usize) -> Result<(), Error> {
        elements.iter().try_for_each(|element| self.element(element, depth))
    }

    fn element(&mut self, element: &Element, depth: usize) -> Result<(), Error> {
        if depth > MAX_NESTING {
            return Err(Error::TooDeep);
        }
        match element {
            Element::Heading(heading) if depth == 0 => {
                let title = self.inline(&heading.content);
                self.builder.push_heading(heading.level.into(), &title);
            }
            Element::Paragraph(paragraph) if depth == 0 && paragraph.style.as_deref() == Some("Title") => {
                let title = self.inline(&paragraph.content);
                self.builder.push_heading(0, &title);
            }
            Element::Heading(heading) => self.paragraph(&heading.content),
            Element::Paragraph(paragraph) => self.paragraph(&paragraph.content),
            Element::CodeBlock(code) => _ = self.builder.push(BlockKind::Code, &code.content),
            Element::List(list) => self.list(list, depth + 1)?,
            Element::Table(table) => self.table(table, depth + 1)?,
            Element::TextBox(text_box) => self.elements(&text_box.content, depth + 1)?,
            _ => {}
        }
        Ok(())
    }

    fn paragraph(&mut self, content: &[InlineContent]) {
        let text = self.inline(content);
        self.builder.push(BlockKind::Prose, &text);
    }

    fn inline(&mut self, content: &[InlineContent]) -> String {
        self.cited.extend(content.iter().filter_map(|item| match item {
            InlineContent::FootnoteRef(note) => Some(NoteId::Foot(note.note_id)),
            InlineContent::EndnoteRef(note) => Some(NoteId::End(note.note_id)),
            _ => None,
        }));
        inline_to_text(content)
    }

    fn list(&mut self, list: &List, depth: usize) -> Result<(), Error> {
        for item in &list.items {
            self.elements(&item.content, depth)?;
            if let Some(nested) = &item.nested {
                self.list(nested, depth + 1)?;
            }
        }
        Ok(())
    }

    fn table(&mut self, table: &Table, depth: usize) -> Result<(), Error> {
        for row in &table.rows {
            let mut cells = Vec::new();
            for cell in &row.cells {
                let mut builder = Builder::default();
                let mut inner = Writer { builder: &mut builder, notes: BTreeMap::new(), cited: Vec::new() };
                inner.elements(&cell.content, depth)?;
                self.cited.append(&mut inner.cited);
                cells.push(builder.document.text);
            }
            self.builder.push_row(&cells);
        }
        Ok(())
    }
}
