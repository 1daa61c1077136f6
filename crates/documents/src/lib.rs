//! Documents in, cited passages out: ingest, the store, search and snapshots.
//!
//! An [`Index`] is one collection as one request sees it. Each operation takes a typed request and gives a typed
//! reply, whose serialised form is the JSON that users get.
//!
//! Internal to Docent: this crate's interface can change in any release.

mod doctor;
mod engine;
mod error;
mod failpoint;
mod filter;
mod freshness;
mod ids;
mod index;
mod ingest;
mod inventory;
mod records;
mod remove;
mod search;
mod show;
mod snapshot;
mod sources;
mod store;

pub use doctor::{Check, DoctorReply};
pub use engine::{Endpoint, Engine, Event, Listener};
pub use error::{Error, Result};
pub use filter::check_glob;
pub use index::{DEFAULT_COLLECTION, DEFAULT_INDEX_FOLDER, Index, Settings, missing_model_warning};
pub use ingest::{FileError, IngestReply, IngestRequest, PassedOver, Refreshed, SearchScope};
pub use inventory::{CatalogReply, CollectionSummary, CollectionsReply, StatsReply};
pub use remove::{DropReply, RemoveReply};
pub use search::{Filters, Hit, MAX_HITS, MAX_QUERY_BYTES, SearchReply, SearchRequest};
pub use show::{Metadata, Passage, ShowReply};
pub use snapshot::{ExportReply, ImportReply, ImportRequest};
pub use store::Server;
