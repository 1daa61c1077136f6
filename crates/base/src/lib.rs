//! What several crates need and none is about.

mod json;
mod shell;
mod stamp;

pub use json::mend_surrogates;
pub use shell::{inert_name, shell_word};
pub use stamp::Stamp;
