//! The formats that can be read.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::languages;
use crate::limits::MAX_IN_PROCESS_BYTES;

/// Every extension that [`Format::of`] knows, in lower case.
pub const EXTENSIONS: &[&str] =
    &["md", "markdown", "mdx", "txt", "rst", "adoc", "html", "htm", "pdf", "docx", "pptx", "xlsx"];

/// The two parts of a collection, which are stored and ranked apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Document,
    Code,
}

impl Kind {
    /// What the file at `path` is indexed as, by its name.
    pub fn of(path: &Path) -> Option<Kind> {
        [Kind::Document, Kind::Code].into_iter().find(|&kind| Format::of_kind(path, kind).is_some())
    }
}

/// How a file is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    /// Markdown and MDX.
    Markdown,
    /// Plain text and reStructuredText, which is often saved as `.txt`.
    Text,
    /// AsciiDoc.
    AsciiDoc,
    /// A web page.
    Html,
    /// PDF.
    Pdf,
    /// A Word document.
    Docx,
    /// A PowerPoint presentation.
    Pptx,
    /// An Excel workbook.
    Xlsx,
    /// Source code in any language, and build files.
    Code,
}

impl Format {
    /// The format that a path's extension names, in any case.
    pub fn of(path: &Path) -> Option<Format> {
        Some(match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "md" | "markdown" | "mdx" => Format::Markdown,
            "txt" | "rst" => Format::Text,
            "adoc" => Format::AsciiDoc,
            "html" | "htm" => Format::Html,
            "pdf" => Format::Pdf,
            "docx" => Format::Docx,
            "pptx" => Format::Pptx,
            "xlsx" => Format::Xlsx,
            _ => return None,
        })
    }

    /// The format in which a path is read as this kind, if it is of that kind.
    pub fn of_kind(path: &Path, kind: Kind) -> Option<Format> {
        let document = Format::of(path).filter(|_| !languages::is_build_text(path));
        match kind {
            Kind::Document => document,
            Kind::Code => (document.is_none() && languages::is_code(path)).then_some(Format::Code),
        }
    }

    /// Whether it is a document that people write in an editor.
    pub fn is_text(self) -> bool {
        matches!(self, Format::Markdown | Format::Text | Format::AsciiDoc)
    }

    pub fn kind(self) -> Kind {
        if self == Format::Code { Kind::Code } else { Kind::Document }
    }

    /// Whether the extracted text is the decoded file itself, so that passages are cited by line.
    pub fn is_cited_by_line(self) -> bool {
        self.is_text() || self == Format::Code
    }

    /// Whether a file of this size could harm the process that parses it.
    pub(crate) fn needs_worker(self, bytes: u64) -> bool {
        !self.is_cited_by_line() || bytes > MAX_IN_PROCESS_BYTES
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Format::Markdown => "Markdown",
            Format::Text => "text",
            Format::AsciiDoc => "AsciiDoc",
            Format::Html => "HTML",
            Format::Pdf => "PDF",
            Format::Docx => "Word",
            Format::Pptx => "PowerPoint",
            Format::Xlsx => "Excel",
            Format::Code => "source",
        }
    }
}
