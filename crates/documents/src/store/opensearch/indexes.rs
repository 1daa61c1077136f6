//! Which index holds a collection.
//!
//! A collection's name gives an alias, `docent-NAME-HASH`. The index behind it is `ALIAS.RANDOM`, so that an import can
//! fill another and switch in one step. Writers go through `INDEX.w`, an alias that is never moved, so that no document
//! is written half to one index and half to the next.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Value, json};
use ureq::http::Method;

use super::client::{Attempt, CHECK_HEALTH, Client, TRIES_WHEN_FAILING, retry};
use super::random;
use super::schema::{self, FORMAT, Meta};
use crate::error::{Error, Result};
use crate::ids;
use crate::index::DEFAULT_COLLECTION;

/// A collection's index.
#[derive(Clone)]
pub(super) struct Target {
    pub index: String,
    pub meta: Meta,
    /// The fields of its mapping.
    pub fields: BTreeSet<String>,
}

impl Target {
    pub fn alias(&self) -> String {
        alias(&self.meta.collection)
    }

    pub fn write_alias(&self) -> String {
        format!("{}.w", self.index)
    }
}

/// Index names are in lower case and short, so the hash is what keeps collections apart.
fn alias(name: &str) -> String {
    let plain = |letter: char| if letter.is_ascii_alphanumeric() { letter.to_ascii_lowercase() } else { '-' };
    format!(
        "docent-{}-{}",
        name.chars().take(64).map(plain).collect::<String>(),
        &ids::content_hash(name.as_bytes())[..12]
    )
}

impl Client {
    pub(super) fn find(&self, name: &str) -> Result<Option<Target>> {
        if name == DEFAULT_COLLECTION {
            return Err(Error::UnnamedCollection);
        }
        let reply = match self.call(Method::GET, &format!("{}/_mapping", alias(name)), &Value::Null) {
            Err(fault) if fault.kind == "index_not_found_exception" => return Ok(None),
            reply => reply?,
        };
        let (index, about) = entries(&reply).next().ok_or_else(|| self.nonsense("no mapping"))?;
        let meta = &about["mappings"]["_meta"]["docent"];
        if let Some(found) = meta["format"].as_i64().filter(|&found| found > FORMAT) {
            let what = format!("the collection `{name}` at {}", self.address());
            return Err(Error::TooNew { what, found, known: FORMAT });
        }
        let meta = Meta::deserialize(meta).map_err(|_| self.nonsense(format_args!("{index} is not Docent's")))?;
        let fields = entries(&about["mappings"]["properties"]).map(|(field, _)| field.clone()).collect();
        Ok(Some(Target { index: index.clone(), meta: Meta { collection: name.to_owned(), ..meta }, fields }))
    }

    /// The names of the collections that this version can read, and of any that an import is still filling.
    pub(super) fn names(&self) -> Result<BTreeSet<String>> {
        let reply = self.call(Method::GET, "docent-*/_mapping?filter_path=*.mappings._meta", &Value::Null)?;
        let metas =
            entries(&reply).filter_map(|(_, about)| Meta::deserialize(&about["mappings"]["_meta"]["docent"]).ok());
        Ok(metas.filter(|meta| meta.format <= FORMAT).map(|meta| meta.collection).collect())
    }

    /// Makes an index, which is the collection's at once if `is_live`. Returns another machine's if that came first.
    ///
    /// Shards and replicas are left to the cluster's defaults and templates.
    pub(super) fn create(&self, name: &str, model: &str, is_live: bool) -> Result<Target> {
        let meta = Meta { format: FORMAT, collection: name.to_owned(), model: model.to_owned(), knn: true };
        let mut target =
            Target { index: format!("{}.{:08x}", alias(name), random() as u32), meta, fields: BTreeSet::new() };
        let mut aliases = json!({target.write_alias(): {}});
        if is_live {
            // An alias can have only one write index, so of two machines that create a collection one fails.
            aliases[target.alias()] = json!({"is_write_index": true});
        }
        loop {
            let settings = if target.meta.knn { json!({"index.knn": true}) } else { json!({}) };
            let body = json!({"aliases": aliases, "settings": settings, "mappings": schema::mappings(&target.meta)});
            match self.call(Method::PUT, &target.index, &body) {
                // Asking which plugins there are would need rights over the whole cluster.
                Err(fault) if target.meta.knn && fault.status == 400 && fault.says("unknown setting [index.knn]") => {
                    target.meta.knn = false
                }
                // The first answer was lost.
                Err(fault) if fault.kind == "resource_already_exists_exception" => return Ok(target),
                Err(fault) if is_live && fault.kind == "illegal_state_exception" => {
                    return self.find(name)?.ok_or(fault.into());
                }
                outcome => return Ok(outcome.map(|_| target)?),
            }
        }
    }

    pub(super) fn amend_mapping(&self, target: &Target, addition: &Value) -> Attempt<()> {
        self.call(Method::PUT, &format!("{}/_mapping", target.index), addition).map(drop)
    }

    /// In one step, deletes `old` and whatever killed imports left, and makes `new` the collection's index.
    pub(super) fn replace(&self, name: &str, old: Option<&Target>, new: Option<&Target>) -> Result<()> {
        let alias = alias(name);
        let is = |target: Option<&Target>, index: &str| target.is_some_and(|target| target.index == index);
        let siblings = self.call(Method::GET, &format!("{alias}.*/_alias"), &Value::Null)?;
        let doomed = entries(&siblings)
            .filter(|(index, about)| !is(new, index) && (is(old, index) || about["aliases"][&alias].is_null()));
        let mut actions: Vec<_> = doomed.map(|(index, _)| json!({"remove_index": {"index": index}})).collect();
        actions.extend(new.map(|new| json!({"add": {"index": new.index, "alias": alias, "is_write_index": true}})));
        if actions.is_empty() {
            return Ok(());
        }
        let Err(fault) = self.call(Method::POST, "_aliases", &json!({"actions": actions})) else { return Ok(()) };
        // A second try fails where the first succeeded unheard.
        let now = self.find(name)?;
        if now.as_ref().map(|now| &now.index) == new.map(|new| &new.index) { Ok(()) } else { Err(fault.into()) }
    }

    /// Makes what was written visible to searches.
    pub(super) fn refresh(&self, target: &Target) -> Attempt<()> {
        retry(|| {
            let reply = self.call_once(Method::POST, &format!("{}/_refresh", target.write_alias()), &Value::Null)?;
            // A replica that has no node is not among the failed, and needs no refresh.
            match reply["_shards"]["failed"].as_u64() {
                Some(0) => Ok(()),
                _ => Err(self.fault(TRIES_WHEN_FAILING, "could not refresh every shard".into(), CHECK_HEALTH)),
            }
        })
    }
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_alias_is_a_valid_index_name_of_one_collection() {
        assert_eq!(alias("abc"), "docent-abc-ba7816bf8f01");
        let long = "N".repeat(511);
        let names = ["a.b", "a_b", "A.B", &format!("{long}1"), &format!("{long}2")];
        let aliases: BTreeSet<_> = names.into_iter().map(alias).collect();
        assert_eq!(aliases.len(), names.len());
        let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
        assert!(aliases.iter().all(|alias| alias.len() < 100 && alias.bytes().all(is_plain)));
    }
}
