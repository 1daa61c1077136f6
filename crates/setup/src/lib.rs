//! What is run once, and changes when an agent does: `init` and `migrate`.

mod agent;
mod init;
mod migrate;

pub use agent::Agent;
pub use init::{InitRequest, init};
pub use migrate::migrate;
