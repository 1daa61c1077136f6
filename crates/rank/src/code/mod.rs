//! A query as it is put to source code: the symbols that it names, and where its words stand in names and lines.

mod matcher;
mod query;

pub use matcher::{Matcher, WordSets};
pub use query::{CodeQuery, Symbol, definition_keyword};
