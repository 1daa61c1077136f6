//! Reads files into documents and chunks, on all cores, a bounded batch ahead of the writer.

use std::io::Read;
use std::ops::ControlFlow;

use docent_extract::{Extractor, MAX_FILE_BYTES};
use docent_rank::Language;
use rayon::prelude::*;

use super::FileError;
use super::walk::File;
use crate::error::Result;
use crate::ids;
use crate::records::{Chunk, Document};
use docent_base::Stamp;

/// Raise it when extraction or chunking changes enough that indexed files should be read again.
pub(super) const PIPELINE: u32 = 1;
const BATCH_FILES: usize = 64;
const BATCH_BYTES: u64 = 16 << 20;

/// A file that is new, or may have changed.
pub(super) struct Wanted<'a> {
    pub source: &'a str,
    pub file: &'a File,
    /// The content that needs no new chunks.
    pub indexed_hash: Option<String>,
    pub is_indexed: bool,
}

pub(super) enum Reading {
    /// Only its metadata had changed.
    Same(Stamp),
    New {
        document: Document,
        chunks: Vec<Chunk>,
        warnings: Vec<String>,
    },
    Failed(FileError),
}

/// Calls `consume` on this thread with each file's reading, in order, until it fails or breaks.
///
/// A break takes effect at the end of a batch. Its files have been read by then, and a slow one would otherwise be read
/// again by every later run.
pub(super) fn read_all(
    wanted: &[Wanted<'_>],
    extractor: &Extractor,
    mut consume: impl FnMut(&Wanted<'_>, Reading) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let read_batch = |batch: &[Wanted<'_>]| -> Vec<Reading> {
        batch.par_iter().with_max_len(1).map(|wanted| read(wanted, extractor).unwrap_or_else(Reading::Failed)).collect()
    };
    std::thread::scope(|threads| {
        let (sender, receiver) = std::sync::mpsc::sync_channel(1);
        threads.spawn(move || batches(wanted).try_for_each(|batch| sender.send(read_batch(batch)).ok()));
        for (batch, readings) in batches(wanted).zip(receiver) {
            let mut is_over = false;
            for (wanted, reading) in batch.iter().zip(readings) {
                is_over |= consume(wanted, reading)?.is_break();
            }
            if is_over {
                break;
            }
        }
        Ok(())
    })
}

fn batches<'a, 'b>(mut rest: &'a [Wanted<'b>]) -> impl Iterator<Item = &'a [Wanted<'b>]> {
    std::iter::from_fn(move || {
        let mut bytes = 0;
        let has_room = |wanted: &&Wanted<'_>| {
            let had_room = bytes < BATCH_BYTES;
            bytes += wanted.file.bytes;
            had_room
        };
        let count = rest.iter().take(BATCH_FILES).take_while(has_room).count();
        rest.split_off(..count).filter(|batch| !batch.is_empty())
    })
}

fn read(wanted: &Wanted<'_>, extractor: &Extractor) -> Result<Reading, FileError> {
    let source = wanted.source;
    let refused = |error: docent_extract::Error| FileError {
        hint: error.hint(),
        has_no_text: error.is_no_text(),
        ..FileError::new(source, error.to_string())
    };
    let unreadable = |error: std::io::Error| FileError {
        hint: Some("check its permissions".into()),
        ..FileError::new(source, format!("cannot be read: {error}"))
    };
    let file = std::fs::File::open(&wanted.file.path).map_err(unreadable)?;
    let metadata = file.metadata().map_err(unreadable)?;
    wanted.file.format.check_size(metadata.len()).map_err(refused)?;
    let seen = Stamp::of(&metadata);
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).map_err(unreadable)?;
    let content_hash = ids::content_hash(&bytes);
    if wanted.indexed_hash.as_ref() == Some(&content_hash) {
        return Ok(Reading::Same(seen));
    }

    let docent_extract::Reading { chunks, units, warnings, .. } =
        extractor.read(source, wanted.file.format, &bytes).map_err(refused)?;
    drop(bytes);
    let text = chunks.iter().flat_map(|chunk| [chunk.gap.as_deref().unwrap_or("\n"), &chunk.text]).collect::<String>();
    let document = Document {
        doc_id: ids::doc_id(source),
        source: source.to_owned(),
        title: ids::title(source),
        content_hash,
        language: Language::detect(&text).map(|language| language.code().to_owned()),
        units,
        chunks: chunks.len(),
        last_ingest_at: ids::now(),
        pipeline: PIPELINE,
        seen: Some(seen),
    };
    let warnings = warnings.iter().map(|warning| format!("{source}: {warning}")).collect();
    Ok(Reading::New { document, chunks, warnings })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_break_throws_away_nothing_of_its_batch() {
        let file =
            File { path: "missing.md".into(), format: docent_extract::Format::Markdown, bytes: 1, fingerprint: None };
        let one = |_| Wanted { source: "missing.md", file: &file, indexed_hash: None, is_indexed: false };
        let (wanted, mut consumed) = ((0..3 * BATCH_FILES).map(one).collect::<Vec<_>>(), 0);
        let stop = |_: &Wanted<'_>, _| {
            consumed += 1;
            Ok(ControlFlow::Break(()))
        };
        read_all(&wanted, &Extractor::in_process(), stop).unwrap();
        assert_eq!(consumed, BATCH_FILES);
    }
}
