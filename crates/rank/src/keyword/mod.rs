//! The inverted index and BM25.

mod bm25;
mod segment;

pub use bm25::{Bm25, Bm25Params};
pub use segment::{KeywordBuilder, KeywordSegment};
