//! The formats that can be read.

use std::path::Path;

use serde::{Deserialize, Serialize};

/// Every extension that [`Format::of`] knows, in lower case.
pub const EXTENSIONS: &[&str] =
    &["md", "markdown", "mdx", "txt", "rst", "adoc", "html", "htm", "pdf", "docx", "pptx", "xlsx"];

/// A kind of document.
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

    /// Whether the extracted text is the decoded file itself, so that passages are cited by line.
    pub fn is_verbatim(self) -> bool {
        matches!(self, Format::Markdown | Format::Text | Format::AsciiDoc)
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
        }
    }
}
