//! The ways to rank.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// What results are ranked by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// `Hybrid` if the model is there, else `Keyword`. Replies name the one that was used.
    #[default]
    Auto,
    /// BM25 and vectors, fused.
    Hybrid,
    /// Vector distance alone.
    Vector,
    /// BM25 alone; never loads a model.
    Keyword,
}

impl Mode {
    /// Every mode.
    pub const ALL: [Self; 4] = [Self::Auto, Self::Hybrid, Self::Vector, Self::Keyword];

    /// The name that flags, config and replies use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Hybrid => "hybrid",
            Self::Vector => "vector",
            Self::Keyword => "keyword",
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

impl FromStr for Mode {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = Self::ALL.into_iter().find(|mode| mode.name() == name);
        known.ok_or_else(|| format!("unknown mode `{name}`; the modes are auto, hybrid, vector and keyword"))
    }
}
