//! What several crates need and none is about.

mod files;
mod frontmatter;
pub mod http;
mod json;
mod privacy;
mod shell;
mod spacing;
mod stamp;
pub mod yaml;

pub use files::{checkout_of, on_path, write_whole};
pub use frontmatter::Frontmatter;
pub use json::mend_surrogates;
pub use privacy::{close_to_others, is_private};
pub use shell::{inert_name, shell_word};
pub use spacing::single_spaced;
pub use stamp::Stamp;
