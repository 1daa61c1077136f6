//! A project as a whole: its config, and the operations that join its documents and its skills.
//!
//! Internal to Docent: this crate's interface can change in any release.

mod config;
mod error;
mod files;
mod init;
mod migrate;
mod skills;
mod tell;
mod workspace;
mod writer;
mod yaml;

pub use config::{Config, SearchPath, SkillRetrieval, UserDirs, find_root};
pub use error::Error;
pub use init::{Agent, FileChange, InitReply, InitRequest, init};
pub use migrate::{Conversion, MigrateReply, migrate};
pub use skills::{FoundSkill, SkillExplanation, SkillReply, SkillSearchReply, SkillSearchRequest, SkillSummary};
pub use tell::{MAX_STATEMENT_BYTES, TellReply, TellRequest};
pub use workspace::{Host, Options, Workspace};
