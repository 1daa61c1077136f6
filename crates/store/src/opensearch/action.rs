//! One item of a bulk write.

use serde::{Deserialize, Serialize};
use serde_json::json;

/// Where a record stands in its shard's history, for compare-and-set.
#[derive(Clone, Copy, Deserialize)]
pub(super) struct Revision {
    #[serde(rename = "_seq_no")]
    pub seq_no: u64,
    #[serde(rename = "_primary_term")]
    pub primary_term: u64,
}

/// One item's lines. Every action names its record's id, so sending one twice does no harm.
pub(super) struct Action(pub String);

/// When an action applies.
#[derive(Clone, Copy)]
pub(super) enum If {
    Always,
    Absent,
    Still(Revision),
}

impl Action {
    pub fn put(id: &str, routing: &str, condition: If, record: &impl Serialize) -> Self {
        let Self(head) =
            Self::new(if matches!(condition, If::Absent) { "create" } else { "index" }, id, routing, condition);
        Self(head + &serde_json::to_string(record).expect("a record has only string keys") + "\n")
    }

    pub fn delete(id: &str, routing: &str, condition: If) -> Self {
        Self::new("delete", id, routing, condition)
    }

    fn new(verb: &str, id: &str, routing: &str, condition: If) -> Self {
        let mut about = json!({"_id": id, "routing": routing});
        if let If::Still(Revision { seq_no, primary_term }) = condition {
            (about["if_seq_no"], about["if_primary_term"]) = (seq_no.into(), primary_term.into());
        }
        Self(format!("{}\n", json!({verb: about})))
    }
}
