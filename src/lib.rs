//! Docent's front ends: the command line, `session`, the hook and MCP. Only they print.
//!
//! Internal to Docent: this library exists so that the `docent` and `docctl` programs can share it.

mod backlog;
mod cli;
mod context;
mod failure;
mod hook;
mod mcp;
mod operations;
mod session;
mod ui;

pub use cli::{definition, main};
pub use context::Persona;
