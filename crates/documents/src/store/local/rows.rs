//! Reading the tables' rows into records.

use std::ops::Range;

use docent_rank::{KeySet, Quantized};
use rusqlite::{Connection, OptionalExtension, Params, Row, params};
use xxhash_rust::xxh3::xxh3_64;

use crate::error::{Error, Result};
use crate::records::{Chunk, Collection, Document, TextHash};
use docent_base::Stamp;

const KEY_BITS: u32 = 40;

pub(super) const DOCUMENT_COLUMNS: &str = "first_key, source, doc_id, title, content_hash, language, units, chunks, \
    last_ingest_at, pipeline, seen_version, seen_device";
pub(super) const CHUNK_COLUMNS: &str = "key, first_line, last_line, first_page, last_page, place, section, text";
/// The rest of a query for the chunks that have no vector; takes [`Entry::pending_parameters`].
pub(super) const PENDING: &str = "FROM chunks WHERE key >= ?1 AND key < ?2 \
    AND NOT EXISTS (SELECT 1 FROM vectors WHERE model = ?3 AND text_hash = chunks.text_hash)";

/// A collection with the store's own bookkeeping. One that does not exist has the id 0, and so no rows.
#[derive(Clone, Default)]
pub(super) struct Entry {
    pub id: i64,
    pub next_key: i64,
    pub embedded_until: i64,
    pub collection: Collection,
}

impl Entry {
    pub fn all(sql: &Connection) -> Result<Vec<Self>> {
        let query = "SELECT id, next_key, embedded_until, name, model, dimensions, last_ingest_at, document_count, \
            chunk_count, languages FROM collections ORDER BY name";
        select(sql, query, [], |row| {
            let (next_key, embedded_until) = (row.get(1)?, row.get(2)?);
            if embedded_until > next_key {
                return Err(Error::Damaged("it lists vectors for chunks that do not exist".into()));
            }
            let collection = Collection {
                name: row.get(3)?,
                model: row.get(4)?,
                dimensions: row.get::<_, Option<u32>>(5)?.map(|width| width as usize),
                last_ingest_at: row.get(6)?,
                document_count: count(row, 7)?,
                chunk_count: count(row, 8)?,
                languages: from_json(&row.get::<_, String>(9)?)?,
                has_pending: embedded_until < next_key,
            };
            Ok(Self { id: row.get(0)?, next_key, embedded_until, collection })
        })
    }

    pub fn named(sql: &Connection, name: &str) -> Result<Self> {
        Ok(Self::all(sql)?.into_iter().find(|entry| entry.collection.name == name).unwrap_or_default())
    }

    /// Every key that the collection has used.
    pub fn keys(&self) -> Range<i64> {
        first_key(self.id)..self.next_key
    }

    pub fn model_key(&self) -> i64 {
        xxh3_64(self.collection.model.as_bytes()) as i64
    }

    pub fn pending_parameters(&self) -> [i64; 3] {
        [self.embedded_until, self.next_key, self.model_key()]
    }

    /// The keys that were not deleted.
    pub fn live_keys(&self, sql: &Connection) -> Result<KeySet> {
        let query = "SELECT start, end FROM gaps WHERE start >= ?1 AND start < ?2";
        let gaps = select(sql, query, [self.keys().start, self.next_key], |row| {
            Ok(count(row, 0)? as u64..count(row, 1)? as u64)
        })?;
        // Callers walk through the keys, which a damaged bound would make endless.
        let deleted = gaps.iter().map(|gap| i128::from(gap.end) - i128::from(gap.start)).sum::<i128>();
        let end = i128::from(self.keys().start) + deleted + self.collection.chunk_count as i128;
        if end != self.next_key.into() {
            return Err(Error::Damaged("its keys do not add up".into()));
        }
        Ok(gaps.into_iter().collect::<KeySet>().complement())
    }

    /// The document with this source, and its first key.
    pub fn document(&self, sql: &Connection, source: &str) -> Result<Option<(i64, Document)>> {
        let query = format!("SELECT {DOCUMENT_COLUMNS} FROM documents WHERE collection = ?1 AND source = ?2");
        Ok(select(sql, &query, params![self.id, source], document)?.pop())
    }

    pub fn vector(&self, sql: &Connection, hash: TextHash) -> Result<Option<Quantized>> {
        let query = "SELECT components FROM vectors WHERE model = ?1 AND text_hash = ?2";
        Ok(select(sql, query, [self.model_key(), hash.0 as i64], |row| vector(row, 0))?.pop())
    }
}

pub(super) fn first_key(collection_id: i64) -> i64 {
    collection_id << KEY_BITS
}

pub(super) fn select<T>(
    sql: &Connection,
    query: &str,
    parameters: impl Params,
    read: impl FnMut(&Row<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    sql.prepare_cached(query)?.query_and_then(parameters, read)?.collect()
}

pub(super) fn execute(sql: &Connection, statement: &str, parameters: impl Params) -> Result<usize> {
    Ok(sql.prepare_cached(statement)?.execute(parameters)?)
}

pub(super) fn setting<T: rusqlite::types::FromSql>(sql: &Connection, key: &str) -> Result<Option<T>> {
    Ok(sql
        .prepare_cached("SELECT value FROM settings WHERE key = ?1")?
        .query_row([key], |row| row.get(0))
        .optional()?)
}

/// A row of [`DOCUMENT_COLUMNS`]: the first key, and the document.
pub(super) fn document(row: &Row<'_>) -> Result<(i64, Document)> {
    let seen = row.get::<_, Option<i64>>(10)?.zip(row.get::<_, Option<i64>>(11)?);
    let document = Document {
        source: row.get(1)?,
        doc_id: row.get(2)?,
        title: row.get(3)?,
        content_hash: row.get(4)?,
        language: row.get(5)?,
        units: count(row, 6)?,
        chunks: count(row, 7)?,
        last_ingest_at: row.get(8)?,
        pipeline: row.get(9)?,
        seen: seen.map(|(version, device)| Stamp { version: version as u64, device: device as u64 }),
    };
    Ok((row.get(0)?, document))
}

/// A row of [`CHUNK_COLUMNS`]: the key, and the chunk.
pub(super) fn chunk(row: &Row<'_>) -> Result<(i64, Chunk)> {
    let pair = |at| -> Result<_> { Ok(row.get::<_, Option<u32>>(at)?.zip(row.get(at + 1)?).map(<[u32; 2]>::from)) };
    Ok((
        row.get(0)?,
        Chunk {
            lines: pair(1)?,
            pages: pair(3)?,
            place: row.get(5)?,
            section: row.get(6)?,
            text: row.get(7)?,
            ..Chunk::default()
        },
    ))
}

pub(super) fn chunks_in(sql: &Connection, keys: Range<i64>) -> Result<Vec<(i64, Chunk)>> {
    let query = format!("SELECT {CHUNK_COLUMNS} FROM chunks WHERE key >= ?1 AND key < ?2 ORDER BY key");
    select(sql, &query, [keys.start, keys.end], chunk)
}

/// The documents that hold any of `keys`, in order, with their first keys.
pub(super) fn documents_in(sql: &Connection, keys: Range<i64>) -> Result<Vec<(i64, Document)>> {
    let query = format!(
        "SELECT {DOCUMENT_COLUMNS} FROM documents WHERE first_key < ?2 \
         AND first_key >= coalesce((SELECT max(first_key) FROM documents WHERE first_key <= ?1), ?1) ORDER BY first_key"
    );
    select(sql, &query, [keys.start, keys.end], document)
}

pub(super) fn vector(row: &Row<'_>, column: usize) -> Result<Quantized> {
    Ok(Quantized::from_bytes(row.get_ref(column)?.as_blob().map_err(|error| Error::Damaged(error.to_string()))?))
}

pub(super) fn count(row: &Row<'_>, column: usize) -> Result<usize> {
    usize::try_from(row.get::<_, i64>(column)?).map_err(|_| Error::Damaged("a count is negative".into()))
}

pub(super) fn from_json<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| Error::Damaged(error.to_string()))
}

pub(super) fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("records have string keys")
}
