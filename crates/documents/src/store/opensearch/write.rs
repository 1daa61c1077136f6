//! Gathers a writer's changes, and sends them in batches.

use std::collections::HashMap;
use std::mem::take;
use std::path::Path;

use docent_rank::Quantized;
use serde_json::{Value, json};
use ureq::http::Method;

use super::View;
use super::indexes::Target;
use super::schema::Version;
use crate::error::{Error, Result};
use crate::failpoint::failpoint;
use crate::records::{Chunk, Collection, Document, Embedded, Ledger, TextHash};
use crate::store::{Reader, Writer};
use docent_base::Stamp;

const BATCH_CHUNKS: usize = 2_000;

/// What a writer has yet to send. It is all about one collection.
#[derive(Default)]
pub(super) struct Changes {
    name: String,
    /// The model that the collection is to have.
    model: Option<String>,
    /// The index that is written to, from the first write on.
    target: Option<Target>,
    /// Set once the collection was dropped. What follows goes to a new index, which takes its place when published.
    replacement: Option<Collection>,
    /// By source.
    documents: HashMap<String, (Document, Vec<Chunk>)>,
    chunk_count: usize,
    vectors: HashMap<TextHash, Quantized>,
    sightings: Vec<(Version, Stamp)>,
    /// These wait until the end, so that a renamed file finds its vectors.
    removals: Vec<Version>,
}

impl Writer for View<'_> {
    fn remember_root(&mut self, _root: &Path) -> Result<()> {
        Ok(())
    }

    fn set_model(&mut self, name: &str, model: &str) -> Result<()> {
        self.changes_to(name).model = Some(model.to_owned());
        Ok(())
    }

    fn put(&mut self, name: &str, document: &Document, chunks: &[Chunk]) -> Result<()> {
        failpoint("put-document")?;
        let changes = self.changes_to(name);
        changes.documents.insert(document.source.clone(), (document.clone(), chunks.to_vec()));
        changes.chunk_count += chunks.len();
        if changes.chunk_count >= BATCH_CHUNKS { self.commit() } else { Ok(()) }
    }

    /// A teammate's document stays theirs.
    fn set_seen(&mut self, name: &str, source: &str, seen: Stamp) -> Result<()> {
        let version =
            self.listed.get_mut().get(source).filter(|listed| !listed.is_anothers).map(|listed| listed.version.clone());
        self.changes_to(name).sightings.extend(version.map(|version| (version, seen)));
        Ok(())
    }

    fn remove(&mut self, name: &str, source: &str) -> Result<()> {
        let listed = self.listed.get_mut().remove(source);
        self.changes_to(name).removals.extend(listed.map(|listed| listed.version));
        Ok(())
    }

    fn put_vectors(&mut self, name: &str, vectors: &[Embedded]) -> Result<()> {
        failpoint("put-vectors")?;
        let mut widths = vectors.iter().map(|(_, vector)| vector.values.len());
        if let Changes { replacement: Some(collection), vectors: for_next_batch, .. } = self.changes_to(name) {
            for_next_batch.extend(vectors.iter().cloned());
            return widths.try_for_each(|width| collection.accept_width(width));
        }
        let mut collection = self.collection(name)?.unwrap_or_default();
        widths.try_for_each(|width| collection.accept_width(width))?;
        self.fill_in(&mut self.existing(name)?, &vectors.iter().cloned().collect())
    }

    fn set_ledger(&mut self, _name: &str, _ledger: &Ledger) -> Result<()> {
        Ok(())
    }

    fn drop_collection(&mut self, name: &str) -> Result<()> {
        self.target(name)?;
        self.changes_to(name).replacement = Some(Collection::default());
        Ok(())
    }

    /// The cluster makes the changes searchable within its refresh interval, a second by default.
    fn commit(&mut self) -> Result<()> {
        if self.changes.documents.is_empty() && self.changes.sightings.is_empty() {
            return Ok(());
        }
        let mut target = self.write_target()?;
        let documents: Vec<_> = take(&mut self.changes.documents).into_values().collect();
        let (mut vectors, sightings) = (take(&mut self.changes.vectors), take(&mut self.changes.sightings));
        self.changes.chunk_count = 0;
        if self.changes.replacement.is_none() {
            let hashes: Vec<_> =
                documents.iter().flat_map(|(_, chunks)| chunks).map(crate::records::TextHash::of).collect();
            vectors = self.stored_vectors(&target, &hashes)?;
        }
        self.map_widths(&mut target, &vectors)?;
        self.put_documents(&target, documents, &vectors)?;
        self.note_seen(&target, &sightings)?;
        self.changes.target = Some(target);
        Ok(())
    }

    fn publish(&mut self) -> Result<()> {
        self.commit()?;
        let Changes { model, target, removals, replacement, .. } = &self.changes;
        let is_switch = |model: &String| {
            let current = self.targets.borrow().get(&self.changes.name).cloned().flatten();
            replacement.is_some() || current.is_none_or(|current| current.meta.model != *model)
        };
        let mut written = None;
        if target.is_some() || !removals.is_empty() || model.as_ref().is_some_and(is_switch) {
            let target = self.write_target()?;
            self.remove_documents(&target, &self.changes.removals)?;
            self.client.refresh(&target)?;
            self.sweep(&target)?;
            written = Some(target);
        }
        failpoint("commit")?;
        // From here on the new index may be the collection's, so it is never abandoned.
        let Changes { name, replacement, .. } = take(&mut self.changes);
        let old = self.targets.get_mut().remove(&name).flatten();
        replacement.map_or(Ok(()), |_| self.client.replace(&name, old.as_ref(), written.as_ref()))
    }
}

impl View<'_> {
    /// Deletes the index of an import that failed. Should that fail too, the next import or drop deletes it.
    pub(super) fn abandon_replacement(&self) {
        if let Changes { replacement: Some(_), target: Some(target), .. } = &self.changes {
            let _ = self.client.call_once(Method::DELETE, &target.index, &Value::Null);
        }
    }

    fn changes_to(&mut self, name: &str) -> &mut Changes {
        assert!(self.changes.name.is_empty() || self.changes.name == name, "a writer changes one shared collection");
        name.clone_into(&mut self.changes.name);
        &mut self.changes
    }

    fn existing(&self, name: &str) -> Result<Target> {
        self.target(name)?.ok_or_else(|| Error::NoIndex(self.client.address().to_owned()))
    }

    /// Creates the collection or switches its model only now, so that an ingest that reads nothing changes nothing.
    fn write_target(&mut self) -> Result<Target> {
        let Changes { name, model, target, replacement, .. } = &self.changes;
        let target = match (target, model, self.target(name)?) {
            (Some(target), ..) => target.clone(),
            (None, None, _) => self.existing(name)?,
            (None, Some(model), Some(mut found)) if replacement.is_none() => {
                if found.meta.model != *model {
                    found.meta.model.clone_from(model);
                    self.client.amend_mapping(&found, &json!({"_meta": {"docent": found.meta}}))?;
                }
                found
            }
            (None, Some(model), _) => {
                let created = self.client.create(name, model, replacement.is_none())?;
                if created.meta.model != *model {
                    return Err(Error::OtherModel {
                        collection: name.clone(),
                        has: created.meta.model,
                        wanted: model.clone(),
                    });
                }
                created
            }
        };
        Ok(self.changes.target.insert(target).clone())
    }
}
