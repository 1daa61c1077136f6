//! From a file's bytes to its chunks, in whichever process runs it.

use std::panic::{UnwindSafe, catch_unwind};

use serde::{Deserialize, Serialize};

use crate::decode::decode_document;
use crate::{Chunk, Error, Extracted, Facts, Format, chunker, html, office, pdf, text};

/// All that is indexed of one file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// In order, and at least one.
    pub chunks: Vec<Chunk>,
    pub facts: Facts,
    /// See [`Extracted::units`].
    pub units: usize,
    /// What could not be read, in a file that was read in part.
    pub warnings: Vec<String>,
    /// The version to store with it. See [`Extractor::pipeline`](crate::Extractor::pipeline).
    pub pipeline: u32,
}

/// A reading that still lacks its facts and its version.
pub(crate) fn divide(format: Format, bytes: &[u8]) -> Result<Reading, Error> {
    let extracted = extract(format, bytes)?;
    let chunks = chunker::chunk(&extracted, chunker::CHUNK_TOKENS);
    Ok(Reading { chunks, units: extracted.units, warnings: extracted.warnings, ..Reading::default() })
}

/// The text of a file, which has at least one block.
pub(crate) fn extract(format: Format, bytes: &[u8]) -> Result<Extracted, Error> {
    let document = surviving_panic(format, || parse(format, bytes))?;
    if document.blocks.is_empty() { Err(Error::Empty) } else { Ok(document) }
}

fn surviving_panic<T>(format: Format, work: impl FnOnce() -> Result<T, Error> + UnwindSafe) -> Result<T, Error> {
    catch_unwind(work).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Error::Crashed { format, cause: message.unwrap_or("a panic").to_owned() })
    })
}

fn parse(format: Format, bytes: &[u8]) -> Result<Extracted, Error> {
    match format {
        Format::Markdown | Format::Text | Format::AsciiDoc => {
            Ok(text::extract(format, decode_document(bytes)?.into_owned()))
        }
        Format::Html => Ok(html::extract(&decode_document(bytes)?)),
        Format::Pdf => {
            let password = std::env::var(pdf::PASSWORD_VARIABLE).ok().filter(|password| !password.is_empty());
            pdf::extract(bytes, password.as_deref())
        }
        Format::Docx | Format::Pptx | Format::Xlsx => office::extract(format, bytes),
    }
}
