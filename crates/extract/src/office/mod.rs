//! Word, PowerPoint and Excel files, by `office_oxide`.

mod flow;
mod sheets;

use std::io::Cursor;

use office_oxide::ir::{DocumentIR, Element, inline_to_text};
use office_oxide::options::ParseOptions;
use office_oxide::{Document, DocumentFormat};

use crate::builder::Builder;
use crate::limits::MAX_UNPACKED_BYTES;
use crate::{Error, Extracted, Format};

/// The container of the old binary formats, which also wraps a current file that has a password.
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";

pub(crate) fn extract(format: Format, bytes: &[u8]) -> Result<Extracted, Error> {
    if bytes.starts_with(COMPOUND_FILE) {
        return Err(Error::LockedOrLegacy { format });
    }
    check_unpacked_size(format, bytes)?;
    // The sizes that an archive declares may be false, so the reader gets the limit as well.
    let mut options = ParseOptions::default();
    options.limits.package_bytes = MAX_UNPACKED_BYTES;
    options.limits.part_bytes = MAX_UNPACKED_BYTES;
    let container = match format {
        Format::Pptx => DocumentFormat::Pptx,
        Format::Xlsx => DocumentFormat::Xlsx,
        _ => DocumentFormat::Docx,
    };
    let file = Document::from_reader_with(Cursor::new(bytes.to_vec()), container, &options)
        .map_err(|error| Error::damaged(format, error))?;
    let mut builder = Builder::default();
    if let Some(workbook) = file.as_xlsx() {
        sheets::write(workbook, &mut builder);
    } else {
        let mut content = file.to_ir();
        builder.document.warnings = take_losses(&mut content);
        match file.as_pptx() {
            Some(deck) => flow::write_slides(deck, &content, &mut builder)?,
            None => flow::write_document(&content, &mut builder)?,
        }
    }
    match builder.document.warnings.first() {
        Some(loss) if builder.document.blocks.is_empty() => Err(Error::damaged(format, loss)),
        _ => Ok(builder.document),
    }
}

/// What could not be read. The library also ends the text with this, in brackets, where it would pass for the author's.
fn take_losses(content: &mut DocumentIR) -> Vec<String> {
    if !content.metadata.text_truncated {
        return Vec::new();
    }
    let is_notice = |element: &mut Element| {
        let Element::Paragraph(paragraph) = element else { return false };
        let text = inline_to_text(&paragraph.content);
        text.starts_with('[') && text.ends_with(']')
    };
    if let Some(last) = content.sections.last_mut() {
        while last.elements.pop_if(is_notice).is_some() {}
    }
    std::mem::take(&mut content.metadata.warnings)
}

/// Refuses an archive bomb from its table of contents, before anything is unpacked.
fn check_unpacked_size(format: Format, bytes: &[u8]) -> Result<(), Error> {
    let damaged = |error| Error::damaged(format, error);
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let sizes = (0..archive.len()).filter_map(|index| archive.by_index_raw(index).ok().map(|member| member.size()));
    if sizes.fold(0, u64::saturating_add) > MAX_UNPACKED_BYTES {
        return Err(Error::UnpacksTooLarge);
    }
    Ok(())
}
