//! Runs searches, in a reader's point in time or in the present, and accepts only complete results.

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine as _};
use docent_rank::Quantized;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use ureq::http::Method;

use super::client::{Attempt, retry};
use super::indexes::CollectionIndex;
use super::schema::Meta;
use super::view::ClusterView;
use crate::error::Result;

/// Well below the 10,000 hits at which the cluster refuses a page.
pub(super) const PAGE: usize = 2_000;
/// Each search renews it. A killed reader holds the cluster's files no longer than this.
const KEEP_ALIVE: &str = "1m";

/// A query for the records whose `field` is exactly `value`. Nothing in `value` is syntax.
pub(super) fn term(field: &str, value: &str) -> Value {
    json!({"term": {field: value}})
}

pub(super) fn all_of(conditions: impl IntoIterator<Item = Value>) -> Value {
    json!({"bool": {"filter": conditions.into_iter().collect::<Vec<_>>()}})
}

pub(super) fn any_of(conditions: impl IntoIterator<Item = Value>) -> Value {
    // A query without clauses would match everything.
    json!({"bool": {"should": conditions.into_iter().chain([json!({"match_none": {}})]).collect::<Vec<_>>()}})
}

pub(super) fn not(condition: Value) -> Value {
    json!({"bool": {"must_not": condition}})
}

/// A search whose only result is [`total`].
pub(super) fn count(query: Value) -> Value {
    json!({"size": 0, "track_total_hits": true, "query": query})
}

pub(super) fn total(reply: &Value) -> usize {
    reply["hits"]["total"]["value"].as_u64().unwrap_or(0) as usize
}

pub(super) fn list(array: &Value) -> &[Value] {
    array.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn hits(reply: &Value) -> &[Value] {
    list(&reply["hits"]["hits"])
}

/// The vector of a hit that was asked for with `docvalue_fields`, if the collection's model gave it.
pub(super) fn vector(hit: &Value, meta: &Meta) -> Option<Quantized> {
    let encoded = hit["fields"]["vector"][0].as_str().filter(|_| hit["_source"]["model"] == meta.model)?;
    Some(Quantized::from_bytes(&BASE64_STANDARD_NO_PAD.decode(encoded.trim_end_matches('=')).ok()?))
}

impl ClusterView<'_> {
    /// Runs searches that must agree. A point in time dies with its node, so after a fault all run again in a new one.
    pub(super) fn consistently<T>(&self, mut searches: impl FnMut() -> Attempt<T>) -> Result<T> {
        Ok(retry(|| searches().inspect_err(|_| self.close_point_in_time()))?)
    }

    pub(super) fn search(&self, target: &CollectionIndex, body: Value) -> Attempt<Value> {
        Ok(self.search_each(target, vec![body])?.remove(0))
    }

    /// One round trip, with a reply for each body.
    pub(super) fn search_each(&self, target: &CollectionIndex, mut bodies: Vec<Value>) -> Attempt<Vec<Value>> {
        if !self.is_frozen {
            return self.search_present(target, &bodies);
        }
        let id = self.open_point_in_time(target)?;
        bodies.iter_mut().for_each(|body| body["pit"] = json!({"id": id, "keep_alive": KEEP_ALIVE}));
        self.send_searches("_msearch", &bodies)
    }

    /// For statistics, which need no point in time, and which the cluster caches.
    pub(super) fn search_present(&self, target: &CollectionIndex, bodies: &[Value]) -> Attempt<Vec<Value>> {
        let alias = if self.is_frozen { target.alias() } else { target.write_alias() };
        self.send_searches(&format!("{alias}/_msearch"), bodies)
    }

    /// Visits every hit of `body`, whose `sort` must leave no ties.
    pub(super) fn for_each_hit(
        &self,
        target: &CollectionIndex,
        mut body: Value,
        mut visit: impl FnMut(&Value) -> Attempt<()>,
    ) -> Attempt<()> {
        (body["size"], body["track_total_hits"]) = (PAGE.into(), false.into());
        loop {
            let reply = self.search(target, body.clone())?;
            hits(&reply).iter().try_for_each(&mut visit)?;
            let Some(last) = hits(&reply).get(PAGE - 1) else { return Ok(()) };
            body["search_after"] = last["sort"].clone();
        }
    }

    pub(super) fn parse<T: DeserializeOwned>(&self, value: &Value) -> Attempt<T> {
        Deserialize::deserialize(value).map_err(|error| self.client.nonsense(error))
    }

    /// It would expire anyway, so a failure to close it is nobody's concern.
    pub(super) fn close_point_in_time(&self) {
        let ids = Vec::from_iter(self.points_in_time.take().into_values());
        if !ids.is_empty() {
            let _ = self.client.call_once(Method::DELETE, "_search/point_in_time", &json!({"pit_id": ids}));
        }
    }

    fn open_point_in_time(&self, target: &CollectionIndex) -> Attempt<String> {
        if let Some(id) = self.points_in_time.borrow().get(&target.index) {
            return Ok(id.clone());
        }
        let options = format!("keep_alive={KEEP_ALIVE}&allow_partial_pit_creation=false");
        let path = format!("{}/_search/point_in_time?{options}", target.alias());
        let reply = self.client.call_once(Method::POST, &path, &Value::Null)?;
        let id: String = self.parse(&reply["pit_id"])?;
        self.points_in_time.borrow_mut().insert(target.index.clone(), id.clone());
        self.client.check_complete(&reply).map(|()| id)
    }

    fn send_searches(&self, path: &str, bodies: &[Value]) -> Attempt<Vec<Value>> {
        if bodies.is_empty() {
            return Ok(Vec::new());
        }
        let mut reply = self.client.post_lines(path, &bodies.iter().map(search_lines).collect::<String>())?;
        let replies = reply["responses"].as_array_mut().filter(|replies| replies.len() == bodies.len());
        let replies = std::mem::take(replies.ok_or_else(|| self.client.nonsense("results are missing"))?);
        for reply in &replies {
            match &reply["error"] {
                Value::Null => self.client.check_complete(reply)?,
                error => return Err(self.client.refusal(reply["status"].as_u64().unwrap_or(500) as u16, error)),
            }
        }
        Ok(replies)
    }
}

fn search_lines(body: &Value) -> String {
    // Otherwise each shard would rank by its own word frequencies.
    let is_ranked = body["size"] != 0 && body["sort"].is_null();
    let search_type = if is_ranked { "dfs_query_then_fetch" } else { "query_then_fetch" };
    format!("{}\n{body}\n", json!({"search_type": search_type, "allow_partial_search_results": false}))
}
