//! Takes documents, or a whole collection, out of the index.

use serde::Serialize;

use crate::error::{Error, Result};
use crate::filter::Filter;
use crate::index::Index;
use crate::sources::is_within;

/// What `remove` took out.
#[derive(Debug, Serialize)]
#[allow(missing_docs, reason = "the manual describes these keys")]
pub struct RemoveReply {
    pub collection: String,
    pub index_path: String,
    pub files_removed: usize,
    pub chunks_removed: usize,
}

/// What `collections drop` took out.
pub type DropReply = RemoveReply;

impl Index {
    /// Takes files and folders out until they are next ingested explicitly. Changes nothing if one is not indexed.
    pub fn remove(&self, paths: &[String], approve_write: bool) -> Result<RemoveReply> {
        self.check_approval(approve_write)?;
        let root = self.open()?.root;
        let mut writer = self.writer("a remove", self.settings.lock_wait)?;
        let documents = writer.documents(self.name(), &Filter::default())?;
        let mut ledger = writer.ledger(self.name())?;
        let mut folders = Vec::new();
        for typed in paths {
            let is_known = |folder: &String| {
                documents
                    .iter()
                    .map(|document| &document.source)
                    .chain(ledger.failures.keys())
                    .any(|source| is_within(source, folder))
            };
            // Like any path on a command line it is meant from here first, and only then as results print it.
            let mut spellings =
                root.spellings(typed, &self.settings.current_folder).into_iter().rev().filter(|_| !typed.is_empty());
            folders.push(spellings.find(is_known).ok_or_else(|| Error::NotIndexed(typed.clone()))?);
        }
        let is_removed = |source: &str| folders.iter().any(|folder| is_within(source, folder));
        let removed: Vec<_> = documents.iter().filter(|document| is_removed(&document.source)).collect();
        removed.iter().try_for_each(|document| writer.remove(self.name(), &document.source))?;
        ledger.scopes.retain(|scope| !is_removed(&scope.source));
        ledger.failures.retain(|source, _| !is_removed(source));
        ledger.removed.retain(|source| !is_removed(source));
        ledger.removed.extend(folders.iter().cloned());
        writer.set_ledger(self.name(), &ledger)?;
        writer.publish()?;
        Ok(self.removal(removed.len(), removed.iter().map(|document| document.chunks).sum()))
    }

    /// Deletes the collection.
    pub fn drop_collection(&self, approve_write: bool) -> Result<DropReply> {
        self.check_approval(approve_write)?;
        let collection = self.open()?.collection;
        let mut writer = self.writer("the drop of a collection", self.settings.lock_wait)?;
        writer.drop_collection(self.name())?;
        writer.publish()?;
        Ok(self.removal(collection.document_count, collection.chunk_count))
    }

    fn removal(&self, files_removed: usize, chunks_removed: usize) -> RemoveReply {
        RemoveReply {
            collection: self.name().to_owned(),
            index_path: self.settings.index_path.clone(),
            files_removed,
            chunks_removed,
        }
    }
}
