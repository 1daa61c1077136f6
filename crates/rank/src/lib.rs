//! What documents and skills rank with: text analysis, a BM25 index with a dictionary of its words, and a vector scan.
//! Each of the two weighs these scores in its own way.
//!
//! An index is a list of immutable *segments*, each a flat file that is mapped and never parsed. A row is known by
//! a `u64` key that its owner chooses. Deletions and filters are each a [`KeySet`] given at query time: deleted rows
//! count in no statistic, while a filter only limits what is returned.
//!
//! Internal to Docent: this crate's interface can change in any release.

mod best;
mod blob;
mod code;
mod fusion;
mod keys;
mod keyword;
mod mode;
mod spelling;
mod text;
mod vector;

pub use best::{Best, Scored};
pub use blob::{Blob, Damaged};
pub use code::{CodeQuery, Matcher, Symbol, WordSets, definition_keyword};
pub use fusion::Scale;
pub use keys::KeySet;
pub use keyword::{Bm25, Bm25Params, KeywordBuilder, KeywordSegment, LiveRows};
pub use mode::Mode;
pub use spelling::{Guess, Lexicon, MAX_ENTRIES, WordLookup, for_each_entry, guess_words};
pub use text::{
    ANALYSIS_VERSION, Finder, Language, Likeness, Match, Phrases, Query, QueryWord, Term, for_each_term, sentences,
};
pub use vector::{Quantized, VectorBuilder, VectorQuery, VectorSegment};
