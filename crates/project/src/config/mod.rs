//! The settings of a project: its own config laid over the user's.

mod layer;
mod places;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use docent_rank::Mode;

pub use self::places::{UserDirs, find_root};
use crate::{Error, files, yaml};

/// The project's config, relative to its root.
pub const CONFIG_FILE: &str = ".docent/config.yaml";
/// Where else a project's config can be, strongest first.
pub const OLDER_CONFIG_FILES: [&str; 4] = [".docent/config.yml", ".docentrc.yaml", ".docentrc.yml", ".docentrc"];
/// The default `search_paths` where text leaves the machine, together with the documents directly in the root.
pub(crate) const DEFAULT_SEARCH_PATHS: [&str; 3] = [".docent", "docs", "doc"];

/// The settings in force. Whatever a project's files may not decide has already been left out, with a warning.
#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    /// Patterns over skill ids, as typed. `None` enables all.
    pub skills: Option<Vec<String>>,
    /// What `ask` keeps indexed. `None` is the default set.
    pub search_paths: Option<Vec<SearchPath>>,
    /// The same for source files. `None` is the whole project.
    pub code_paths: Option<Vec<SearchPath>>,
    /// Globs of documents to leave out.
    pub exclude: Vec<String>,
    /// Whether `ask` updates the index.
    pub refresh: bool,
    /// The embedding model for new collections: a name, or an absolute folder.
    pub model: Option<String>,
    /// The reranking model: a name, or an absolute folder.
    pub rerank_model: Option<String>,
    /// How to rank.
    pub mode: Option<Mode>,
    /// The project's own collection.
    pub collection: Option<String>,
    /// An OpenSearch cluster. Only ever from the user config.
    pub server: Option<String>,
    /// An OpenAI-compatible endpoint. Only ever from the user config.
    pub embeddings_url: Option<String>,
    /// How skills are found and offered.
    pub skill_retrieval: SkillRetrieval,
    /// What was ignored, each with its file and line.
    pub warnings: Vec<String>,
}

/// A file or folder of documents.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SearchPath {
    /// Absolute.
    pub path: PathBuf,
    /// Whether the user config named a place outside the project. If not, links must not be followed out of it.
    pub trusted: bool,
}

/// The `skill-retrieval` section.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SkillRetrieval {
    /// Folders of skills, absolute, the project's first.
    pub roots: Vec<PathBuf>,
    /// The most skills to offer at once.
    pub top_k: usize,
    /// Whether the hook offers any.
    pub inject: bool,
    /// Whether a skill's trigger phrases count.
    pub triggers: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            skills: None,
            search_paths: None,
            code_paths: None,
            exclude: Vec::new(),
            refresh: true,
            model: None,
            rerank_model: None,
            mode: None,
            collection: None,
            server: None,
            embeddings_url: None,
            skill_retrieval: SkillRetrieval { roots: Vec::new(), top_k: 6, inject: true, triggers: true },
            warnings: Vec::new(),
        }
    }
}

impl Config {
    /// Reads the user config and then the files of the project at `root`, which is absolute. None need exist.
    pub fn load(root: &Path, dirs: &UserDirs) -> Result<Self, Error> {
        let user = [(dirs.config.join("config.yaml"), true)];
        let project = OLDER_CONFIG_FILES.into_iter().rev().chain([CONFIG_FILE]).map(|name| (root.join(name), false));
        let mut config = Self::default();
        for (file, is_users) in user.into_iter().chain(project) {
            let Some(text) = files::read_text(&file)? else { continue };
            let entries = yaml::parse(&text).map_err(|fault| Error::fault(&file, fault))?;
            layer::Layer { config: &mut config, file: &file, is_users, root, dirs }.apply(&entries)?;
        }
        Ok(config)
    }
}
