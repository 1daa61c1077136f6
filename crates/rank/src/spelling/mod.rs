//! Finds the words of a collection that a query's word may stand for: its completions, its neighbours, its compounds.

mod distance;
mod guess;
mod lexicon;

pub(crate) use distance::Distance;
pub use guess::{Guess, guess_words};
pub(crate) use lexicon::entries_of;
pub use lexicon::{Lexicon, MAX_ENTRIES, WordLookup, for_each_entry};
