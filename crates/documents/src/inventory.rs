//! What an index holds: `stats`, `catalog` and `collections list`.
#![allow(missing_docs, reason = "the manual describes these keys")]

use serde::Serialize;

use crate::error::{Error, Result};
use crate::filter::Filter;
use crate::index::{Index, Opened};
use crate::records::{Collection, Document};
use crate::store::Reader;

#[derive(Debug, Serialize)]
pub struct StatsReply {
    pub collection: String,
    pub index_path: String,
    #[serde(flatten)]
    pub counts: Counts,
}

#[derive(Debug, Serialize)]
pub struct Counts {
    pub embedding_model: String,
    pub document_count: usize,
    pub chunk_count: usize,
    pub chunks_pending: usize,
    pub last_ingest_at: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct CollectionsReply {
    pub index_path: String,
    pub collections: Vec<CollectionSummary>,
}

#[derive(Debug, Serialize)]
pub struct CollectionSummary {
    pub name: String,
    #[serde(flatten)]
    pub counts: Counts,
}

#[derive(Debug, Serialize)]
pub struct CatalogReply {
    pub collection: String,
    pub index_path: String,
    pub embedding_model: String,
    pub documents: Vec<CatalogEntry>,
    pub summary: CatalogSummary,
}

#[derive(Debug, Serialize)]
pub struct CatalogEntry {
    pub doc_id: String,
    pub source: String,
    pub title: String,
    pub content_hash: String,
    pub language: Option<String>,
    pub units: usize,
    pub chunks: usize,
    pub last_ingest_at: String,
}

#[derive(Debug, Serialize)]
pub struct CatalogSummary {
    pub document_count: usize,
    pub chunk_count: usize,
    pub units_total: usize,
    pub last_ingest_at: Option<String>,
}

impl Index {
    /// The collection's counts.
    pub fn stats(&self) -> Result<StatsReply> {
        let Opened { reader, collection, .. } = self.open()?;
        let counts = counts(&*reader, collection)?;
        Ok(StatsReply { collection: self.name().to_owned(), index_path: self.settings.index_path.clone(), counts })
    }

    /// Every document of the collection, by `doc_id`.
    pub fn catalog(&self) -> Result<CatalogReply> {
        let Opened { reader, collection, .. } = self.open()?;
        let entry =
            |Document { doc_id, source, title, content_hash, language, units, chunks, last_ingest_at, .. }| {
                CatalogEntry { doc_id, source, title, content_hash, language, units, chunks, last_ingest_at }
            };
        let mut documents: Vec<_> = reader.documents(self.name(), &Filter::default())?.into_iter().map(entry).collect();
        documents.sort_by(|a, b| a.doc_id.cmp(&b.doc_id));
        let summary = CatalogSummary {
            document_count: documents.len(),
            chunk_count: documents.iter().map(|document| document.chunks).sum(),
            units_total: documents.iter().map(|document| document.units).sum(),
            last_ingest_at: collection.last_ingest_at,
        };
        let index_path = self.settings.index_path.clone();
        Ok(CatalogReply {
            collection: collection.name,
            index_path,
            embedding_model: collection.model,
            documents,
            summary,
        })
    }

    /// Every collection of the index, by name.
    pub fn collections(&self) -> Result<CollectionsReply> {
        let index_path = self.settings.index_path.clone();
        let reader = self.reader()?.ok_or_else(|| Error::NoIndex(index_path.clone()))?;
        let summary = |collection: Collection| {
            Ok(CollectionSummary { name: collection.name.clone(), counts: counts(&*reader, collection)? })
        };
        Ok(CollectionsReply {
            index_path,
            collections: reader.collections()?.into_iter().map(summary).collect::<Result<_>>()?,
        })
    }
}

fn counts(reader: &dyn Reader, collection: Collection) -> Result<Counts> {
    let Collection { name, model, document_count, chunk_count, last_ingest_at, has_pending, .. } = collection;
    let chunks_pending = if has_pending { reader.pending_count(&name)? } else { 0 };
    Ok(Counts { embedding_model: model, document_count, chunk_count, chunks_pending, last_ingest_at })
}
