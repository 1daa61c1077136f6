//! Whether a record holds. The serialised form is part of the stored formats.

use std::fmt;

use serde::{Deserialize, Serialize};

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

impl Status {
    pub const ALL: [Status; 6] =
        [Self::Proposed, Self::Accepted, Self::Rejected, Self::Deprecated, Self::Superseded, Self::Withdrawn];

    pub fn name(self) -> &'static str {
        match self {
            Self::Proposed => "proposed",
            Self::Accepted => "accepted",
            Self::Rejected => "rejected",
            Self::Deprecated => "deprecated",
            Self::Superseded => "superseded",
            Self::Withdrawn => "withdrawn",
        }
    }

    /// Whether it is over: it once held, or never will.
    pub fn is_retired(self) -> bool {
        !matches!(self, Self::Proposed | Self::Accepted)
    }

    /// Accepted or unmarked.
    pub fn is_current(status: Option<Status>) -> bool {
        matches!(status, None | Some(Self::Accepted))
    }
}

impl fmt::Display for Status {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}
