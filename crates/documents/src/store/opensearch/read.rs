//! Answers a reader's questions.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::PathBuf;

use docent_rank::Quantized;
use serde_json::{Value, json};

use super::client::{Attempt, retry};
use super::indexes::Target;
use super::schema::{CHUNK, HEAD, Head, Row};
use super::search::{all_of, count, hits, list, term, total, vector};
use super::vectors::{embedded, pending};
use super::{Listed, View};
use crate::doctor::Check;
use crate::error::{Error, Result};
use crate::filter::Filter;
use crate::records::{Chunk, Collection, Document, Ledger, Located, TextHash};
use crate::store::{Candidates, Probe, Reader};

const MAX_LANGUAGES: usize = 200;

impl Reader for View<'_> {
    /// Each teammate has the project in a place of their own.
    fn root(&self) -> Result<Option<PathBuf>> {
        Ok(None)
    }

    fn collections(&self) -> Result<Vec<Collection>> {
        self.client.names()?.iter().filter_map(|name| self.collection(name).transpose()).collect()
    }

    fn collection(&self, name: &str) -> Result<Option<Collection>> {
        let Some(target) = self.target(name)? else { return Ok(None) };
        let chunks = json!({"sum": {"field": "chunks"}});
        let mut documents = count(term("kind", HEAD));
        documents["aggs"] = json!({
            "chunks": chunks,
            "languages": {"terms": {"field": "language", "size": MAX_LANGUAGES}, "aggs": {"chunks": chunks}},
            "latest": {"terms": {"field": "last_ingest_at", "size": 1, "order": {"_key": "desc"}}},
        });
        let one_vector = json!({
            "size": 1, "track_total_hits": false, "query": embedded(&target), "sort": ["_doc"],
            "_source": ["model"], "docvalue_fields": ["vector"],
        });
        let bodies = [documents, count(pending(&target)), one_vector];
        let replies = retry(|| self.search_present(&target, &bodies))?;
        let sums = &replies[0]["aggregations"];
        let chunks_in = |group: &Value| group["chunks"]["value"].as_f64().unwrap_or(0.0) as usize;
        let language = |bucket: &Value| Some((bucket["key"].as_str()?.to_owned(), chunks_in(bucket)));
        Ok(Some(Collection {
            name: name.to_owned(),
            dimensions: hits(&replies[2]).iter().find_map(|hit| vector(hit, &target.meta)).map(|one| one.values.len()),
            model: target.meta.model,
            last_ingest_at: sums["latest"]["buckets"][0]["key"].as_str().map(str::to_owned),
            document_count: total(&replies[0]),
            chunk_count: chunks_in(sums),
            languages: list(&sums["languages"]["buckets"]).iter().filter_map(language).collect(),
            has_pending: total(&replies[1]) > 0,
        }))
    }

    fn documents(&self, name: &str, filter: &Filter) -> Result<Vec<Document>> {
        let Some(target) = self.target(name)? else { return Ok(Vec::new()) };
        let hand_out = |head: Head| {
            let document = head.document_for(self.owner.as_ref());
            let is_anothers = head.owner.is_some() && head.owner != self.owner;
            self.listed.borrow_mut().insert(document.source.clone(), Listed { version: head.version, is_anothers });
            document
        };
        Ok(self.consistently(|| self.heads_matching(&target, filter))?.into_iter().map(hand_out).collect())
    }

    fn chunks(&self, name: &str, document: &Document, positions: Range<usize>) -> Result<Vec<Chunk>> {
        let version = self.listed.borrow().get(&document.source).map(|listed| listed.version.clone());
        let Some((target, version)) = self.target(name)?.zip(version) else { return Ok(Vec::new()) };
        let positions = positions.start.min(document.chunks)..positions.end.min(document.chunks);
        let range = json!({"range": {"position": {"gte": positions.start, "lt": positions.end}}});
        let query = all_of([term("kind", CHUNK), term("version", &version.0), range]);
        let body = json!({"query": query, "sort": ["position"], "docvalue_fields": ["vector"]});
        let (chunks, vectors) = self.consistently(|| {
            let (mut chunks, mut vectors) = (Vec::new(), HashMap::new());
            self.for_each_hit(&target, body.clone(), |hit| {
                let Row { chunk, .. } = self.parse(&hit["_source"])?;
                vectors.insert(crate::records::TextHash::of(&chunk), vector(hit, &target.meta));
                chunks.push(chunk);
                Ok(())
            })?;
            Ok((chunks, vectors))
        })?;
        if chunks.len() != positions.len() {
            let hint = "it may have been replaced just now; run the command again, and then `docent doctor`";
            return Err(self.client.fault(1, format!("lacks chunks of {}", document.source), hint).into());
        }
        self.chunk_vectors.replace(vectors);
        Ok(chunks)
    }

    fn vectors(&self, name: &str, hashes: &[TextHash]) -> Result<Vec<Option<Quantized>>> {
        if let Some(at_hand) = hashes.iter().map(|hash| self.chunk_vectors.borrow().get(hash).cloned()).collect() {
            return Ok(at_hand);
        }
        let stored = self.target(name)?.map(|target| self.stored_vectors(&target, hashes)).transpose()?;
        Ok(hashes.iter().map(|hash| stored.as_ref()?.get(hash).cloned()).collect())
    }

    fn candidates(&self, name: &str, probe: &Probe<'_>) -> Result<Candidates> {
        self.target(name)?.map_or(Ok(Candidates::default()), |target| self.find_candidates(&target, probe))
    }

    fn locate(&self, _name: &str, key: u64) -> Result<Located> {
        self.located.borrow().get(key as usize).cloned().ok_or_else(|| Error::Store("no such candidate".into()))
    }

    fn pending_count(&self, name: &str) -> Result<usize> {
        let Some(target) = self.target(name)? else { return Ok(0) };
        Ok(total(&retry(|| self.search_present(&target, &[count(pending(&target))]))?[0]))
    }

    fn pending_texts(&self, name: &str, limit: usize) -> Result<Vec<(TextHash, String)>> {
        let Some(target) = self.target(name)? else { return Ok(Vec::new()) };
        let shuffled =
            json!({"function_score": {"query": pending(&target), "random_score": {}, "boost_mode": "replace"}});
        let body = [json!({"size": limit, "track_total_hits": false, "query": shuffled})];
        let replies = retry(|| self.search_present(&target, &body))?;
        let rows = hits(&replies[0]).iter().map(|hit| self.parse(&hit["_source"])).collect::<Attempt<Vec<Row>>>()?;
        let mut seen = HashSet::new();
        let texts = rows.iter().map(|row| (crate::records::TextHash::of(&row.chunk), row.chunk.embedded_text()));
        Ok(texts.filter(|(hash, _)| seen.insert(*hash)).collect())
    }

    /// A ledger serves refreshes, and a shared collection is never refreshed.
    fn ledger(&self, _name: &str) -> Result<Ledger> {
        Ok(Ledger::default())
    }

    fn is_published(&self, _name: &str) -> Result<bool> {
        Ok(true)
    }

    fn examine(&self, name: &str) -> Vec<Check> {
        self.checks(name)
    }
}

impl View<'_> {
    pub(super) fn heads_matching(&self, target: &Target, filter: &Filter) -> Attempt<Vec<Head>> {
        let query = all_of(conditions(filter).into_iter().chain([term("kind", HEAD)]));
        let mut heads = Vec::new();
        self.for_each_hit(target, json!({"query": query, "sort": ["key"]}), |hit| {
            let head: Head = self.parse(&hit["_source"])?;
            heads.extend(filter.path.as_ref().is_none_or(|path| path.matches(&head.document.source)).then_some(head));
            Ok(())
        })?;
        Ok(heads)
    }
}

/// As much of `filter` as the cluster can apply, to heads and chunks alike: all but a glob.
pub(super) fn conditions(filter: &Filter) -> Vec<Value> {
    let exact = [("doc_id", &filter.doc_id), ("source", &filter.source), ("title", &filter.title)];
    let mut conditions: Vec<_> =
        exact.into_iter().filter_map(|(field, value)| Some(term(field, value.as_ref()?))).collect();
    if let Some(folders) = filter.path.as_ref().and_then(|path| path.folders()) {
        let within = |folder: &String| {
            [term("source", folder), json!({"prefix": {"source": format!("{}/", folder.trim_end_matches('/'))}})]
        };
        conditions.push(json!({"bool": {"should": folders.iter().flat_map(within).collect::<Vec<_>>()}}));
    }
    conditions
}
