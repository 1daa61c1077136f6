//! What a document of an earlier format lacks. The folder, the snapshot and the server count their formats alike.

use docent_extract::{Chunk, Facts};

use crate::records::Document;

/// Works from the chunks, since the file may be gone. Their text stays as it is, and so do their vectors.
pub fn revise(format: i64, document: &mut Document, chunks: &mut [Chunk]) {
    if format < 2 {
        document.facts = Facts::derive(&document.source, chunks);
        document.note_spans(chunks);
    }
}
