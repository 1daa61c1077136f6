//! What several crates need and none is about.

mod shell;
mod stamp;

pub use shell::shell_word;
pub use stamp::Stamp;
