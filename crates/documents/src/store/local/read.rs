//! Answers a reader's questions from one transaction.

use std::collections::HashSet;
use std::ops::Range;
use std::path::PathBuf;
use std::{panic, thread};

use docent_rank::{Bm25, Bm25Params, KeySet, Quantized};
use rusqlite::ToSql;

use super::View;
use super::rows::{self, CHUNK_COLUMNS, DOCUMENT_COLUMNS, Entry, PENDING, select};
use crate::doctor::Check;
use crate::error::{Error, Result};
use crate::filter::Filter;
use crate::records::{Chunk, Collection, Document, Ledger, Located, TextHash};
use crate::sources::resolve;
use crate::store::{Candidate, Candidates, Probe, Reader};

impl Reader for View<'_> {
    fn root(&self) -> Result<Option<PathBuf>> {
        Ok(rows::setting::<String>(self.sql(), "root")?.map(|root| resolve(&self.store.folder.join(root))))
    }

    fn collections(&self) -> Result<Vec<Collection>> {
        Ok(Entry::all(self.sql())?.into_iter().map(|entry| entry.collection).collect())
    }

    fn documents(&self, name: &str, filter: &Filter) -> Result<Vec<Document>> {
        let entry = Entry::named(self.sql(), name)?;
        self.matching(&entry, filter, DOCUMENT_COLUMNS, |row| Ok(rows::document(row)?.1))
    }

    fn chunks(&self, name: &str, document: &Document, positions: Range<usize>) -> Result<Vec<Chunk>> {
        let Some((first_key, stored)) = Entry::named(self.sql(), name)?.document(self.sql(), &document.source)? else {
            return Ok(Vec::new());
        };
        let key = |position: usize| first_key + position.min(stored.chunks) as i64;
        let keys = key(positions.start)..key(positions.end);
        let chunks = rows::chunks_in(self.sql(), keys.clone())?;
        if chunks.len() != keys.count() {
            return Err(Error::Damaged(format!("chunks of {} are missing", document.source)));
        }
        Ok(chunks.into_iter().map(|(_, chunk)| chunk).collect())
    }

    fn vectors(&self, name: &str, hashes: &[TextHash]) -> Result<Vec<Option<Quantized>>> {
        let entry = Entry::named(self.sql(), name)?;
        hashes.iter().map(|&hash| entry.vector(self.sql(), hash)).collect()
    }

    fn candidates(&self, name: &str, probe: &Probe<'_>) -> Result<Candidates> {
        let entry = Entry::named(self.sql(), name)?;
        let searchable = self.searchable(&entry)?;
        let (keywords, live) = (searchable.keywords(self, &entry)?, &searchable.live);
        let score = || Bm25::score(probe.keywords, keywords, live, Bm25Params::default());
        let (bm25, filtered) = if probe.filter.is_empty() {
            (score(), None)
        } else {
            // A glob is tried on every source, which takes about as long as the scoring.
            thread::scope(|threads| {
                let scoring = threads.spawn(score);
                let filtered = self.keys_matching(&entry, probe.filter)?;
                Ok::<_, Error>((scoring.join().unwrap_or_else(|cause| panic::resume_unwind(cause)), Some(filtered)))
            })?
        };
        let within = filtered.as_ref().unwrap_or(live);

        let vectors =
            probe.vector.map(|query| Ok::<_, Error>((query, searchable.vectors(self, &entry)?))).transpose()?;
        let by_keywords = bm25.top(probe.depth, within).into_iter();
        let by_vector = vectors.iter().flat_map(|(query, segments)| query.nearest(segments, probe.depth, within));
        let mut keys: Vec<u64> = by_keywords.chain(by_vector).map(|row| row.key).collect();
        keys.sort_unstable();
        keys.dedup();

        let cosine = |key: u64| -> Result<Option<f32>> {
            let Some((query, segments)) = vectors else { return Ok(None) };
            if (key as i64) < entry.embedded_until {
                return Ok(query.cosine_of(segments, key));
            }
            // Still in the queue, but an earlier version of its file may have left a vector for the same text.
            let lookup = "SELECT components FROM chunks JOIN vectors USING (text_hash) WHERE key = ?1 AND model = ?2";
            let stored = select(self.sql(), lookup, [key as i64, entry.model_key()], |row| rows::vector(row, 0))?;
            Ok(stored.first().and_then(|vector| query.cosine(vector)))
        };
        let candidate = |key| Ok(Candidate { key, bm25: bm25.of(key), cosine: cosine(key)? });
        let rows = keys.into_iter().map(candidate).collect::<Result<_>>()?;
        Ok(Candidates { rows, word_values: bm25.word_values().to_vec() })
    }

    fn locate(&self, _name: &str, key: u64) -> Result<Located> {
        let keys = key as i64..(key as i64).saturating_add(1);
        let found = rows::chunks_in(self.sql(), keys.clone())?.pop().zip(rows::documents_in(self.sql(), keys)?.pop());
        let ((key, chunk), (first_key, document)) = found.ok_or_else(|| {
            Error::Store("a derived file names a chunk that is not there; `docent doctor` finds it".into())
        })?;
        Ok(Located { document, position: (key - first_key) as usize, chunk })
    }

    fn pending_count(&self, name: &str) -> Result<usize> {
        let parameters = Entry::named(self.sql(), name)?.pending_parameters();
        Ok(select(self.sql(), &format!("SELECT count(*) {PENDING}"), parameters, |row| rows::count(row, 0))?[0])
    }

    fn pending_texts(&self, name: &str, limit: usize) -> Result<Vec<(TextHash, String)>> {
        let parameters = Entry::named(self.sql(), name)?.pending_parameters();
        let query = format!("SELECT {CHUNK_COLUMNS} {PENDING} ORDER BY key LIMIT {limit}");
        let mut seen = HashSet::new();
        let chunks = select(self.sql(), &query, parameters, rows::chunk)?;
        let texts = chunks.into_iter().map(|(_, chunk)| (crate::records::TextHash::of(&chunk), chunk.embedded_text()));
        Ok(texts.filter(|(hash, _)| seen.insert(*hash)).collect())
    }

    fn ledger(&self, name: &str) -> Result<Ledger> {
        let query = "SELECT ledger FROM collections WHERE name = ?1";
        Ok(select(self.sql(), query, [name], |row| rows::from_json(&row.get::<_, String>(0)?))?
            .pop()
            .unwrap_or_default())
    }

    fn is_published(&self, name: &str) -> Result<bool> {
        self.segments_are_complete(&Entry::named(self.sql(), name)?)
    }

    fn examine(&self, name: &str) -> Vec<Check> {
        super::examine::examine(self, name)
    }
}

impl View<'_> {
    /// Reads `columns`, whose second is the source, of each document that `filter` lets through.
    fn matching<T>(
        &self,
        entry: &Entry,
        filter: &Filter,
        columns: &str,
        read: impl Fn(&rusqlite::Row<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let keys = entry.keys();
        let conditions = [("doc_id", &filter.doc_id), ("source", &filter.source), ("title", &filter.title)];
        let mut query = format!("SELECT {columns} FROM documents WHERE ");
        let mut parameters: Vec<&dyn ToSql> = Vec::new();
        for (column, value) in conditions.into_iter().filter_map(|(column, value)| Some((column, value.as_ref()?))) {
            query += &format!("collection = ? AND {column} = ? AND ");
            parameters.extend([&entry.id as &dyn ToSql, value]);
        }
        let sources = filter.path.as_ref().and_then(|path| sources_around(path.folders()?));
        if let Some(sources) = &sources {
            query += "collection = ? AND source >= ? AND source < ?";
            parameters.extend([&entry.id as &dyn ToSql, &sources.start, &sources.end]);
        } else {
            query += "first_key >= ? AND first_key < ?";
            parameters.extend([&keys.start as &dyn ToSql, &keys.end]);
        }
        let found = select(self.sql(), &query, &*parameters, |row| {
            let source = row.get_ref(1)?.as_str().unwrap_or_default();
            filter.path.as_ref().is_none_or(|path| path.matches(source)).then(|| read(row)).transpose()
        })?;
        Ok(found.into_iter().flatten().collect())
    }

    fn keys_matching(&self, entry: &Entry, filter: &Filter) -> Result<KeySet> {
        let ranges = self.matching(entry, filter, "first_key, source, chunks", |row| {
            let first = row.get::<_, i64>(0)? as u64;
            Ok(first..first + rows::count(row, 2)? as u64)
        })?;
        Ok(ranges.into_iter().collect())
    }
}

/// A range that holds every source in `folders`, so that the index on sources spares a look at all the others.
fn sources_around(folders: &[String]) -> Option<Range<String>> {
    let names = || folders.iter().map(|folder| folder.trim_end_matches('/'));
    // `0` is the character after `/`.
    Some(names().min()?.to_owned()..names().map(|name| format!("{name}0")).max()?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sources::is_within;

    #[test]
    fn the_range_around_folders_holds_all_that_is_within_them() {
        let sources =
            ["/abs/a.md", "a.md", "docs", "docs-old/a.md", "docs/a.md", "docs/é/z.md", "docs0/a.md", "z/a.md"];
        for folders in [&["docs"][..], &["docs/"], &["docs", "docs-old"], &["é", "docs/é"], &["/"], &["a.md"]] {
            let range = sources_around(&folders.iter().map(ToString::to_string).collect::<Vec<_>>()).unwrap();
            for source in sources.iter().filter(|source| folders.iter().any(|folder| is_within(source, folder))) {
                assert!(range.contains(&source.to_string()), "{source} is not in {range:?}");
            }
        }
        assert!(!sources_around(&["docs".into()]).unwrap().contains(&"docs0/a.md".to_owned()));
    }
}
