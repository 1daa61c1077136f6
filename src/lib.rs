//! Docent's front ends: the command line, `session`, the hook and MCP. They only translate, and only they print.
//!
//! Internal to Docent: this library exists so that the `docent` and `docctl` programs can share it.

mod cli;
mod failure;
mod fields;
mod hook;
mod mcp;
mod session;
mod ui;

pub use cli::{Persona, definition, main};
