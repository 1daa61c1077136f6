//! What extraction gives.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A document's text and its structure.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Extracted {
    /// The decoded file for the text formats; otherwise the words that a reader sees.
    pub text: String,
    /// docctl's measure of size: pages with text, Word's body paragraphs, or else runs of lines between blank ones.
    /// Slides and sheet rows count one each.
    pub units: usize,
    /// What could not be read, in a file that was read in part.
    pub warnings: Vec<String>,
    /// In order, without overlap; only white space lies between them.
    pub blocks: Vec<Block>,
    /// The heading paths that blocks refer to, such as `Install > Linux`. In a workbook, the sheets' names.
    pub sections: Vec<String>,
}

/// A heading, a paragraph, a listing or a table row.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Block {
    /// Its bytes in [`Extracted::text`]: never empty, and without white space at either end.
    pub range: Range<usize>,
    /// What it is.
    pub kind: BlockKind,
    /// An index into [`Extracted::sections`]. A heading is in the section that it starts.
    pub section: Option<u32>,
    /// Where a reader finds it.
    pub place: Place,
}

/// What a block is, as far as dividing a document is concerned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BlockKind {
    /// A title, or what belongs with one: front matter, an anchor. It means little without the text that follows.
    Heading,
    /// Sentences.
    Prose,
    /// Lines that belong together.
    Code,
    /// A row of a table.
    Row,
}

/// Where a block is in its file. Numbers count from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Place {
    /// The format has no fixed places, so the section is all there is.
    #[default]
    Flow,
    /// The text is the file, so the block's range gives its lines.
    Lines,
    /// On this page of a PDF.
    Page(u32),
    /// On this slide.
    Slide(u32),
    /// In this row of the sheet that the block's section names.
    Row(u32),
}
