//! What several crates need and none is about.

mod frontmatter;
pub mod http;
mod json;
mod shell;
mod stamp;
pub mod yaml;

pub use frontmatter::Frontmatter;
pub use json::mend_surrogates;
pub use shell::{inert_name, shell_word};
pub use stamp::Stamp;
