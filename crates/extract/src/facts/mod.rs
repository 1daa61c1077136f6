//! What a document says of itself.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Chunk;

/// The facts of a whole document. The serialised form is part of the stored formats.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    /// The title that the document gives itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heading: Option<String>,
    /// `YYYY-MM-DD`. It holds for each chunk that has none of its own, and so does the status.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
    /// What it says of other records. They are looked up when the collection is read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<Link>,
    /// Its frontmatter's values by key, all in lower case, for filters.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub fields: BTreeMap<String, Vec<String>>,
}

/// Whether a record holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Proposed,
    Accepted,
    Rejected,
    Deprecated,
    Superseded,
    Withdrawn,
}

/// One record's word about another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    pub relation: Relation,
    /// The other record, as the document names it.
    pub target: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    Supersedes,
    SupersededBy,
    Amends,
    AmendedBy,
    Withdraws,
}

impl Facts {
    /// The facts of the document with these chunks. It needs no file, so it also serves a document whose file is gone.
    pub fn derive(_source: &str, chunks: &mut [Chunk]) -> Facts {
        let first_section = chunks.iter().find_map(|chunk| chunk.section.as_deref());
        let heading = first_section.and_then(|section| section.split(" > ").next());
        Facts { heading: heading.map(str::to_owned), ..Facts::default() }
    }
}
