//! What several crates need and none is about.

mod frontmatter;
pub mod http;
mod json;
mod privacy;
mod shell;
mod stamp;
pub mod yaml;

pub use frontmatter::Frontmatter;
pub use json::mend_surrogates;
pub use privacy::{close_to_others, is_private};
pub use shell::{inert_name, shell_word};
pub use stamp::Stamp;
