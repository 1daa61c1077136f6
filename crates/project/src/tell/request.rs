//! What `tell` is asked: the one definition of its flags, its session fields and its MCP arguments.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::Error;

/// The longest statement.
pub const MAX_STATEMENT_BYTES: usize = 1 << 20;
const MAX_TITLE_BYTES: usize = 1000;

#[derive(Clone, Debug, Default, clap::Args, Deserialize, JsonSchema)]
pub struct TellRequest {
    /// What to record; kept as typed
    #[arg(skip)]
    pub statement: String,
    /// adr, rfc, prd, runbook, meeting-notes, journal, or one of the project's [default: the one that fits]
    #[arg(long = "type", value_name = "TYPE")]
    #[serde(rename = "type")]
    pub doc_type: Option<String>,
    /// The document's title [default: the statement's first sentence]
    #[arg(long)]
    pub title: Option<String>,
    /// Say what would be written, and write nothing
    #[arg(long)]
    #[serde(default)]
    pub dry_run: bool,
}

impl TellRequest {
    pub(super) fn check(&self) -> Result<(), Error> {
        let (cause, hint) = if self.statement.trim().is_empty() {
            ("the statement is empty", "say what should be written down")
        } else if self.statement.len() > MAX_STATEMENT_BYTES {
            ("the statement is longer than the limit of 1 MiB", "save it as a file in the project's documents instead")
        } else if self.statement.contains('\0') {
            ("the statement contains a NUL character", "send text, not binary data")
        } else if self.title.as_ref().is_some_and(|title| title.len() > MAX_TITLE_BYTES) {
            ("the title is longer than the limit of 1,000 bytes", "put the detail in the statement")
        } else {
            return Ok(());
        };
        Err(Error::Request { cause: cause.into(), hint: hint.into() })
    }
}
