//! Finds `SKILL.md` files, keeps an index of them in a cache, and ranks them for a prompt.
//!
//! A [`Library`] is opened anew for every call. Opening looks at each folder's and file's timestamp, reads only what
//! has changed, and never fails: a file that cannot be used is left out, and [`lint`] says why.
//!
//! Internal to Docent: this crate's interface can change in any release.

mod block;
mod bundled;
mod exclusion;
mod file;
#[cfg(test)]
mod file_tests;
mod index;
mod library;
mod lint;
mod paths;
mod problem;
mod search;
mod select;
mod skill;
#[cfg(test)]
mod testing;

pub use block::{describe, one_line};
pub use file::SkillFile;
pub use library::{Library, LibrarySettings};
pub use lint::{lint, lint_folder};
pub use problem::{Level, Problem};
pub use search::{
    Explanation, Ranking, Search, SkillHit, Withheld, WordScore, cues, request_in, spaced_words, vector_of_prompt,
};
pub use skill::{Origin, Skill};
