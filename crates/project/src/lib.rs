//! A project as a whole: its config, and the operations that join its documents and its skills.
//!
//! Internal to Docent: this crate's interface can change in any release.

mod ask;
mod config;
mod error;
mod eval;
mod files;
mod init;
mod migrate;
mod scopes;
mod skills;
mod start;
mod status;
mod tell;
mod verify;
mod workspace;
mod writer;

use docent_base::yaml;

pub use ask::{AskReply, AskRequest, Citation, Confidence};
pub use config::{Config, SearchPath, SkillRetrieval, UserDirs, find_root};
pub use error::Error;
pub use eval::{EvalReply, EvalRequest};
pub use init::{Agent, FileChange, InitReply, InitRequest, init};
pub use migrate::{Conversion, MigrateReply, migrate};
pub use skills::{FoundSkill, SkillExplanation, SkillReply, SkillSearchReply, SkillSearchRequest, SkillSummary};
pub use start::{Group, ListedSkill, MAX_REPLY_BYTES, StartReply, group_of};
pub use status::IndexStatus;
pub use tell::{MAX_STATEMENT_BYTES, TellReply, TellRequest};
pub use verify::{Claim, VerifyReply};
pub use workspace::{Host, Options, Workspace};
