//! Vectors in the cluster: the search for the nearest, their reuse, and giving them to chunks that have none.

use std::collections::{HashMap, HashSet};

use docent_rank::{Quantized, VectorQuery};
use serde_json::{Value, json};

use super::action::If;
use super::client::retry;
use super::indexes::CollectionIndex;
use super::schema::{self, CHUNK, ChunkRecord, hash_term};
use super::search::{PAGE, all_of, hits, not, term, vector};
use super::view::ClusterView;
use crate::error::Result;
use crate::records::TextHash;

/// One plus the cosine. The query comes as a string, a character a dimension, since Painless reads a list's boxed
/// numbers several times more slowly.
const EXACT_SCORE: &str = "String query = params.query; int zero = params.zero; BytesRef stored = doc['vector'].value; \
    byte[] bytes = stored.bytes; int start = stored.offset; int width = stored.length; int dot = 0; \
    if (width != query.length()) { return 0; } \
    for (int i = 0; i < width; ++i) { dot += (query.charAt(i) - zero) * bytes[start + i]; } \
    return Math.max(0, 1 + dot * params.step * doc['scale'].value);";
/// The largest component of the script's query. A sum over 16,000 dimensions still fits an `int`.
const QUERY_PEAK: f32 = 1023.0;
/// The character that stands for 0.
const QUERY_ZERO: u32 = 1056;

/// A query for the chunks that have a vector.
pub(super) fn embedded(target: &CollectionIndex) -> Value {
    term("model", &target.meta.model)
}

pub(super) fn pending(target: &CollectionIndex) -> Value {
    all_of([term("kind", CHUNK), not(embedded(target))])
}

/// A query for the `count` nearest chunks among `filter`'s; `None` if no vector of this width was ever stored.
pub(super) fn nearest(target: &CollectionIndex, query: &VectorQuery, filter: Value, count: usize) -> Option<Value> {
    let (unit, filter) = (query.unit(), all_of([filter, embedded(target)]));
    if target.meta.knn {
        let field = Some(schema::knn_field(unit.len())).filter(|field| target.fields.contains(field))?;
        return Some(json!({"knn": {field: {"vector": Quantized::new(unit).values, "k": count, "filter": filter}}}));
    }
    let step = unit.iter().fold(f32::MIN_POSITIVE, |peak, value| peak.max(value.abs())) / QUERY_PEAK;
    let letter = |value: &f32| char::from_u32(QUERY_ZERO.saturating_add_signed((value / step).round() as i32));
    let params = json!({"query": unit.iter().filter_map(letter).collect::<String>(), "zero": QUERY_ZERO, "step": step});
    Some(json!({"script_score": {"query": filter, "script": {"source": EXACT_SCORE, "params": params}}}))
}

impl ClusterView<'_> {
    /// The vectors that any chunk of the collection has for these texts.
    pub(super) fn stored_vectors(
        &self,
        target: &CollectionIndex,
        hashes: &[TextHash],
    ) -> Result<HashMap<TextHash, Quantized>> {
        let bodies: Vec<_> = hashes.chunks(PAGE).map(|hashes| vectors_query(target, hashes)).collect();
        let entry = |hit: &Value| {
            let hash = u64::from_str_radix(hit["fields"]["text_hash"][0].as_str()?, 16).ok()?;
            Some((TextHash(hash), vector(hit, &target.meta)?))
        };
        Ok(retry(|| self.search_present(target, &bodies))?.iter().flat_map(hits).filter_map(entry).collect())
    }

    /// Writes again, with its vector, each pending chunk that has one of these texts.
    pub(super) fn fill_in(&self, target: &mut CollectionIndex, vectors: &HashMap<TextHash, Quantized>) -> Result<()> {
        self.map_widths(target, vectors)?;
        let query = all_of([pending(target), with_text(&vectors.keys().copied().collect::<Vec<_>>())]);
        let body = json!({"query": query, "sort": ["version", "position"], "seq_no_primary_term": true});
        let actions = self.consistently(|| {
            let mut actions = Vec::new();
            self.for_each_hit(target, body.clone(), |hit| {
                let row: ChunkRecord = self.parse(&hit["_source"])?;
                // The condition keeps a chunk that was deleted meanwhile from coming back.
                let condition = If::Still(self.parse(hit)?);
                actions.push(row.put(&target.meta, vectors.get(&TextHash::of(&row.chunk)), condition).0);
                Ok(())
            })?;
            Ok(actions)
        })?;
        self.client.bulk(target, &actions)?;
        Ok(self.client.refresh(target)?)
    }

    /// Gives the k-NN plugin a field for vectors like these.
    pub(super) fn map_widths(
        &self,
        target: &mut CollectionIndex,
        vectors: &HashMap<TextHash, Quantized>,
    ) -> Result<()> {
        for width in vectors.values().map(|vector| vector.values.len()).collect::<HashSet<_>>() {
            if target.meta.knn && target.fields.insert(schema::knn_field(width)) {
                self.client.amend_mapping(target, &schema::knn_mapping(width))?;
            }
        }
        Ok(())
    }
}

fn vectors_query(target: &CollectionIndex, hashes: &[TextHash]) -> Value {
    json!({
        "size": hashes.len(), "track_total_hits": false, "sort": ["_doc"],
        "query": all_of([embedded(target), with_text(hashes)]), "collapse": {"field": "text_hash"},
        "_source": ["model"], "docvalue_fields": ["vector"],
    })
}

fn with_text(hashes: &[TextHash]) -> Value {
    json!({"terms": {"text_hash": hashes.iter().copied().map(hash_term).collect::<Vec<_>>()}})
}
