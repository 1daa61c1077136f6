//! Writes a snapshot from one consistent view of the store.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::Serialize;
use zip::write::SimpleFileOptions;

use super::archive::archive_path;
use super::format::{ChunkLine, CollectionEntry, FORMAT, MANIFEST, Manifest, VERSION};
use crate::error::{Error, Result};
use crate::failpoint::failpoint;
use crate::filter::Filter;
use crate::index::Index;
use crate::records::{Chunk, Collection};
use crate::store::Reader;

/// Vectors hardly compress, so more effort would buy little.
const COMPRESSION_LEVEL: i64 = 2;

/// Where a snapshot was written.
#[derive(Debug, Serialize)]
pub struct ExportReply {
    /// The archive, as an absolute path.
    pub archive_path: String,
    /// The documents in it.
    pub files_exported: usize,
    /// The index that it was made from.
    pub index_path: String,
}

impl Index {
    /// Writes every collection of a local index, or the named one of a server, replacing `archive` only when done.
    pub fn export(&self, archive: &Path) -> Result<ExportReply> {
        let path = archive_path(&self.settings.current_folder, archive)?;
        let no_index = || Error::NoIndex(self.settings.index_path.clone());
        let reader = self.reader()?.ok_or_else(no_index)?;
        let collections = self.own_collections(&*reader)?;
        if collections.is_empty() {
            return Err(no_index());
        }
        let folder = path.parent().unwrap_or(&path);
        #[cfg_attr(not(unix), expect(unused_mut))]
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let draft =
            std::fs::create_dir_all(folder).and_then(|()| builder.tempfile_in(folder)).map_err(Error::io(folder))?;
        let files_exported = write_archive(&*reader, collections, draft.as_file(), &path)?;
        failpoint("write-snapshot")?;
        draft.as_file().sync_data().and_then(|()| Ok(draft.persist(&path)?)).map_err(Error::io(&path))?;
        Ok(ExportReply {
            archive_path: path.display().to_string(),
            files_exported,
            index_path: self.settings.index_path.clone(),
        })
    }
}

fn write_archive(
    reader: &dyn Reader,
    collections: Vec<Collection>,
    file: &std::fs::File,
    path: &Path,
) -> Result<usize> {
    let zip_failed = |error| Error::io(path)(io::Error::from(error));
    let options = SimpleFileOptions::default().compression_level(Some(COMPRESSION_LEVEL)).large_file(true);
    let mut zip = zip::ZipWriter::new(BufWriter::new(file));
    let mut entries = Vec::new();
    for Collection { name, model, .. } in collections {
        let file = format!("collections/{}.jsonl", entries.len() + 1);
        zip.start_file(&file, options).map_err(zip_failed)?;
        let mut documents = reader.documents(&name, &Filter::default())?;
        documents.sort_by(|a, b| a.source.cmp(&b.source));
        for document in &documents {
            let chunks = reader.chunks(&name, document, 0..document.chunks)?;
            let vectors =
                reader.vectors(&name, &chunks.iter().map(crate::records::TextHash::of).collect::<Vec<_>>())?;
            write_line(&mut zip, document).map_err(Error::io(path))?;
            for (chunk, vector) in chunks.into_iter().zip(vectors) {
                let vector = vector.map(|vector| BASE64_STANDARD.encode(vector.as_bytes()));
                write_line(&mut zip, &ChunkLine { chunk, vector }).map_err(Error::io(path))?;
            }
        }
        entries.push(CollectionEntry { name, embedding_model: model, document_count: documents.len(), file });
    }
    let count = entries.iter().map(|entry| entry.document_count).sum();
    zip.start_file(MANIFEST, options).map_err(zip_failed)?;
    write_line(&mut zip, &Manifest { format: FORMAT.into(), version: VERSION, collections: entries })
        .map_err(Error::io(path))?;
    zip.finish().map_err(zip_failed)?.flush().map_err(Error::io(path))?;
    Ok(count)
}

fn write_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    out.write_all(&line)
}
