//! The ranking engine that documents and skills share: text analysis, a BM25 index, a vector scan and fusion.
//!
//! An index is a list of immutable *segments*, each a flat file that is mapped and never parsed. A row is known by
//! a `u64` key that its owner chooses; deletions and filters are both a [`KeySet`] given at query time, so scores
//! are exactly those of an index that never held the deleted rows.
//!
//! Internal to Docent: this crate's interface can change in any release.

mod best;
mod blob;
mod fusion;
mod keys;
mod keyword;
mod mode;
mod text;
mod vector;

pub use best::{Best, Scored};
pub use blob::{Blob, Damaged};
pub use fusion::Scale;
pub use keys::KeySet;
pub use keyword::{Bm25, Bm25Params, KeywordBuilder, KeywordSegment};
pub use mode::Mode;
pub use text::{ANALYSIS_VERSION, Language, Query, QueryWord, Term, for_each_term, sentences};
pub use vector::{Quantized, VectorBuilder, VectorQuery, VectorSegment};
