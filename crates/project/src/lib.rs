//! A project as a whole: its config, and the operations that join its documents and its skills.
//!
//! Internal to Docent: this crate's interface can change in any release.

mod config;
mod error;
mod files;
mod yaml;

pub use config::{Config, SearchPath, SkillRetrieval, UserDirs, find_root};
pub use error::Error;
