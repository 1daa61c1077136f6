//! What a model is for.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ModelRole {
    /// Turns a text into a vector.
    Embedding,
    /// Scores a query and a passage together.
    Reranking,
}

impl fmt::Display for ModelRole {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            ModelRole::Embedding => "embedding",
            ModelRole::Reranking => "reranking",
        })
    }
}
