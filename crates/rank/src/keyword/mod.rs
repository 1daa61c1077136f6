//! The inverted index, its dictionary, and BM25.

mod bm25;
mod builder;
mod columns;
mod dictionary;
mod rows;
mod segment;
#[cfg(test)]
mod tests;

pub use bm25::{Bm25, Bm25Params};
pub use builder::KeywordBuilder;
pub use rows::LiveRows;
pub use segment::KeywordSegment;
