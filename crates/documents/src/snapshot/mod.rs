//! Snapshots: a whole index as one zip file, in a form that does not depend on the store.

mod archive;
mod docctl;
mod export;
mod format;
mod import;

pub use export::ExportReply;
pub use import::{ImportReply, ImportRequest};
