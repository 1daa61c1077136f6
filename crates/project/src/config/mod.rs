//! The settings of a project: its own config laid over those of the projects around it, and over the user's.

mod detect;
mod family;
mod generated;
mod layer;
mod load;
mod paths;
mod places;
mod settings;
#[cfg(test)]
mod tests;

pub(crate) use self::detect::{skill_folders, unfitting_groups};
pub use self::generated::{NEW_CONFIG, is_unedited};
pub use self::places::{UserDirs, find_root};
pub(crate) use self::settings::DEFAULT_SEARCH_PATHS;
pub use self::settings::{CONFIG_FILE, Config, OLDER_CONFIG_FILES, SearchPath, SkillRetrieval};
