//! Picks the reader for a format, and decides which process runs it.

use std::panic::catch_unwind;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::decode::decode_document;
use crate::worker::Pool;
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
}

/// Turns files into text. Any number of threads may share one.
pub struct Extractor {
    workers: Option<Pool>,
}

impl Extractor {
    /// Reads every format in this process, where only a panic can be survived.
    pub fn in_process() -> Extractor {
        Extractor { workers: None }
    }

    /// Reads PDF, Office and HTML files in child processes, which `program` and `args` must turn over to
    /// [`serve_worker`](crate::serve_worker). One is started when a caller finds none idle, and is kept for later files.
    pub fn isolated(program: PathBuf, args: Vec<String>) -> Extractor {
        Extractor { workers: Some(Pool::new(program, args)) }
    }

    /// Gives child processes this long for a file, in place of a time that grows with its size.
    pub fn with_deadline(mut self, deadline: Duration) -> Extractor {
        if let Some(workers) = &mut self.workers {
            workers.deadline = Some(deadline);
        }
        self
    }

    /// The chunks and facts of the file that is called `source`.
    pub fn read(&self, source: &str, format: Format, bytes: &[u8]) -> Result<Reading, Error> {
        let extracted = self.extract(format, bytes)?;
        let mut chunks = chunker::chunk(&extracted, chunker::CHUNK_TOKENS);
        let facts = Facts::derive(source, &mut chunks);
        Ok(Reading { chunks, facts, units: extracted.units, warnings: extracted.warnings })
    }

    /// The version of what [`Extractor::read`] makes of this format. A file that was indexed with another, or that
    /// failed under another, is read again.
    pub fn pipeline(&self, format: Format) -> u32 {
        match format {
            Format::Markdown | Format::Text | Format::AsciiDoc => 1,
            Format::Html | Format::Pdf | Format::Docx | Format::Pptx | Format::Xlsx => 1,
        }
    }

    /// The text of a file, which has at least one block.
    pub fn extract(&self, format: Format, bytes: &[u8]) -> Result<Extracted, Error> {
        format.check_size(bytes.len() as u64)?;
        if bytes.is_empty() {
            return Err(Error::Empty);
        }
        match &self.workers {
            Some(workers) if !format.is_verbatim() => workers.extract(format, bytes),
            _ => extract_here(format, bytes),
        }
    }
}

pub(crate) fn extract_here(format: Format, bytes: &[u8]) -> Result<Extracted, Error> {
    let document = catch_unwind(|| read(format, bytes)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Error::Crashed { format, cause: message.unwrap_or("a panic").to_owned() })
    })?;
    if document.blocks.is_empty() { Err(Error::Empty) } else { Ok(document) }
}

fn read(format: Format, bytes: &[u8]) -> Result<Extracted, Error> {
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
