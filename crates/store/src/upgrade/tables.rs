//! From the tables of format 1. Keys stay as they are, so the vectors, the gaps and the segments need no change.

use rusqlite::Connection;

use super::document::revise;
use crate::error::{Error, Result};
use crate::local::database::SCHEMA;
use crate::local::rows::{self, select};

const SET_ASIDE: &str = "DROP INDEX documents_by_id; DROP INDEX documents_by_title;
    ALTER TABLE collections RENAME TO old_collections;
    ALTER TABLE documents RENAME TO old_documents;
    ALTER TABLE chunks RENAME TO old_chunks";
const COLLECTIONS: &str =
    "INSERT INTO collections SELECT id, name, 0, model, dimensions, last_ingest_at, document_count,
    chunk_count, languages, next_key, embedded_until FROM old_collections;
    INSERT INTO ledgers SELECT name, ledger FROM old_collections";
const DOCUMENTS: &str =
    "SELECT first_key, source, doc_id, title, content_hash, language, units, chunks, last_ingest_at,
    pipeline, seen_version, seen_device, NULL, NULL, NULL, NULL, collection FROM old_documents";
const CHUNKS: &str = "SELECT key, first_line, last_line, first_page, last_page, place, section, text, NULL, NULL
    FROM old_chunks WHERE key >= ?1 AND key < ?1 + ?2 ORDER BY key";
const CLEAR_AWAY: &str = "DROP TABLE old_collections; DROP TABLE old_documents; DROP TABLE old_chunks";

pub(super) fn migrate(sql: &Connection) -> Result<()> {
    sql.execute_batch(SET_ASIDE)?;
    sql.execute_batch(&SCHEMA.replace("CREATE TABLE", "CREATE TABLE IF NOT EXISTS"))?;
    sql.execute_batch(COLLECTIONS)?;
    let documents = select(sql, DOCUMENTS, [], |row| Ok((rows::document(row)?, row.get(16)?)))?;
    for ((first_key, mut document), id) in documents {
        let mut chunks = select(sql, CHUNKS, [first_key, document.chunks as i64], |row| Ok(rows::chunk(row)?.1))?;
        if chunks.len() != document.chunks {
            return Err(Error::Damaged(format!("chunks of {} are missing", document.source)));
        }
        revise(1, &mut document, &mut chunks);
        rows::insert(sql, (id, first_key), &document, &chunks, 0)?;
    }
    Ok(sql.execute_batch(CLEAR_AWAY)?)
}
