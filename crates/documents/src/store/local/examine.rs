//! `doctor`'s look at the store and its derived files. It reads everything, which no other command does.

use docent_rank::{KeywordSegment, VectorSegment};

use super::View;
use super::rows::{self, Entry, select};
use super::segments::Segment;
use crate::doctor::Check;
use crate::error::{Error, Result};

pub(super) fn examine(view: &View<'_>, name: &str) -> Vec<Check> {
    let store = Check::of("store_integrity", check_store(view, name).map(|()| "the store is sound".into()));
    let derived = store.ok.then(|| match find_derived_trouble(view, name) {
        Ok(None) => Check::passed("derived_index", "the derived files match the store"),
        Ok(Some(trouble)) => Check::warning("derived_index", trouble),
        Err(error) => Check::of("derived_index", Err(error)),
    });
    [store].into_iter().chain(derived).collect()
}

fn check_store(view: &View<'_>, name: &str) -> Result<()> {
    let verdict: String = view.sql().query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
    if verdict != "ok" {
        return Err(Error::Damaged(verdict.replace('\n', " ")));
    }
    let entry = Entry::named(view.sql(), name)?;
    let count = |query| {
        Ok::<_, Error>(select(view.sql(), query, [entry.keys().start, entry.next_key], |row| rows::count(row, 0))?[0])
    };
    let documents = count("SELECT count(*) FROM documents WHERE first_key >= ?1 AND first_key < ?2")?;
    let claimed = count("SELECT coalesce(sum(chunks), 0) FROM documents WHERE first_key >= ?1 AND first_key < ?2")?;
    let chunks = count("SELECT count(*) FROM chunks WHERE key >= ?1 AND key < ?2")?;
    if (documents, claimed, chunks) != (entry.collection.document_count, chunks, entry.collection.chunk_count) {
        return Err(Error::Damaged(format!(
            "its {documents} documents should have {claimed} chunks, and it holds {chunks}"
        )));
    }
    Ok(())
}

fn find_derived_trouble(view: &View<'_>, name: &str) -> Result<Option<String>> {
    let entry = Entry::named(view.sql(), name)?;
    let corrupt =
        [corrupt_files::<KeywordSegment>(view, &entry)?, corrupt_files::<VectorSegment>(view, &entry)?].concat();
    Ok(if !corrupt.is_empty() {
        Some(format!(
            "derived files are damaged and may rank wrongly; delete {}, then run `docent ingest PATH`",
            corrupt.join(", ")
        ))
    } else if !view.segments_are_complete(&entry)? {
        Some("the derived files are missing or out of step, which makes searches slow; `docent ingest PATH` rebuilds them".into())
    } else {
        None
    })
}

fn corrupt_files<S: Segment>(view: &View<'_>, entry: &Entry) -> Result<Vec<String>> {
    let listed = view.listed::<S>(entry)?.into_iter();
    let corrupt =
        listed.filter(|listed| listed.segment.as_ref().is_some_and(|segment| segment.contents().0.verify().is_err()));
    Ok(corrupt.map(|listed| view.derived_folder().join(listed.file).display().to_string()).collect())
}
