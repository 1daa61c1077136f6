//! Turns text into the terms that are indexed and asked for.

mod finder;
mod fold;
mod grams;
mod language;
mod numbers;
mod phrases;
mod query;
mod sentences;
mod stemming;
mod stop_words;
mod term;
#[cfg(test)]
mod tests;
mod tokens;

pub use finder::{Finder, Match};
pub(crate) use fold::without_accents;
pub use language::Language;
pub use phrases::Phrases;
pub use query::{Likeness, Query, QueryWord};
pub use sentences::sentences;
pub(crate) use stemming::Stemming;
pub use term::{ANALYSIS_VERSION, Term, for_each_term};
pub(crate) use term::{for_each_stemmed, token_hash};
pub(crate) use tokens::{DEFINITION_MARK, TokenKind, find_parts, for_each_token};
