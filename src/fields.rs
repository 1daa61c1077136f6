//! Reads the typed requests out of the JSON objects that `session` and MCP receive.

use docent_documents::{Filters, MAX_HITS, SearchRequest};
use serde::de::{Deserialize, DeserializeOwned};
use serde_json::{Map, Value};

use crate::failure::{Exit, Failure, Result};

/// A request's fields. Unknown ones are ignored.
pub(crate) struct Fields<'a> {
    pub object: &'a Map<String, Value>,
    /// What errors call the request, as in `invalid session request field 'query'`.
    pub kind: &'static str,
}

impl Fields<'_> {
    /// A field that may be absent or null.
    pub fn optional<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let value = self.object.get(name).unwrap_or(&Value::Null);
        // Clients that have only one type of number write 5 as 5.0.
        let whole = value.as_f64().filter(|number| number.fract() == 0.0).map(|number| Value::from(number as i64));
        Option::deserialize(whole.as_ref().unwrap_or(value)).map_err(|error| self.invalid(name, error))
    }

    pub fn required<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        self.optional(name)?.ok_or_else(|| self.invalid(name, "it is required"))
    }

    /// A string that is not blank.
    pub fn text(&self, name: &str) -> Result<String> {
        Some(self.required::<String>(name)?)
            .filter(|text| !text.trim().is_empty())
            .ok_or_else(|| self.invalid(name, "it is blank"))
    }

    /// A number of results.
    pub fn count(&self, name: &str) -> Result<Option<usize>> {
        match self.optional(name)? {
            Some(count) if !(1..=MAX_HITS).contains(&count) => {
                Err(self.invalid(name, format!("it must be from 1 to {MAX_HITS}")))
            }
            count => Ok(count),
        }
    }

    /// A search whose number of hits is under `count_name`.
    pub fn search(&self, count_name: &str) -> Result<SearchRequest> {
        let defaults = SearchRequest::new(self.text("query")?);
        let min_score = self.optional::<f64>("min_score")?;
        if min_score.is_some_and(|floor| !(0.0..=1.0).contains(&floor)) {
            return Err(self.invalid("min_score", "it must be from 0 to 1"));
        }
        let filters = Filters {
            doc_id: self.optional("doc_id")?,
            source: self.optional("source")?,
            title: self.optional("title")?,
            path_glob: self.optional("path_glob")?,
            ..Filters::default()
        };
        Ok(SearchRequest {
            top_k: self.count(count_name)?.unwrap_or(defaults.top_k),
            filters,
            min_score,
            rerank: self.optional("rerank")?.unwrap_or(false),
            rerank_candidates: self.count("rerank_candidates")?,
            ..defaults
        })
    }

    pub fn invalid(&self, name: &str, reason: impl ToString) -> Failure {
        Failure::new(Exit::Other, format!("invalid {} field '{name}'", self.kind)).with_hint(reason.to_string())
    }
}
