//! Picks the reader for a format, and decides which process runs it.

use std::panic::catch_unwind;
use std::path::PathBuf;
use std::time::Duration;

use crate::decode::decode_document;
use crate::worker::Pool;
use crate::{Error, Extracted, Format, html, office, pdf, text};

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
