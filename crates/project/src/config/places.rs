//! Where a project and its user keep things.

use std::env;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

/// The user's own folders.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UserDirs {
    /// The home folder, if there is one.
    pub home: Option<PathBuf>,
    /// Holds the user's `config.yaml`.
    pub config: PathBuf,
    /// Holds what is safe to delete.
    pub cache: PathBuf,
    /// Holds what belongs to this machine, and must outlast the cache.
    pub data: PathBuf,
}

impl UserDirs {
    /// The platform's folders. The `XDG_*_HOME` variables are honoured on every platform.
    pub fn from_env() -> Self {
        let platform = etcetera::choose_base_strategy().ok();
        let named = |variable| env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
        let config = named("XDG_CONFIG_HOME").or_else(|| Some(platform.as_ref()?.config_dir()));
        let cache = named("XDG_CACHE_HOME").or_else(|| Some(platform.as_ref()?.cache_dir()));
        // Windows copies its data folder from machine to machine; only the one for caches stays put.
        let local = |platform: &_| {
            if cfg!(windows) { BaseStrategy::cache_dir(platform) } else { BaseStrategy::data_dir(platform) }
        };
        let data = named("XDG_DATA_HOME").or_else(|| platform.as_ref().map(local));
        Self {
            home: platform.map(|platform| platform.home_dir().into()),
            // The user config is trusted, so it must never fall back to a folder that others can write.
            config: config.unwrap_or_else(|| "/nonexistent".into()).join("docent"),
            cache: cache.unwrap_or_else(env::temp_dir).join("docent"),
            data: data.unwrap_or_else(env::temp_dir).join(if cfg!(windows) { "docent-data" } else { "docent" }),
        }
    }

    /// Whether `folder` holds projects and is none itself: the home folder, unless it has a config, or one above it.
    pub fn is_above_projects(&self, folder: &Path) -> bool {
        let holds_home = |home: &PathBuf| dunce::canonicalize(home).is_ok_and(|home| home.starts_with(folder));
        let is_marked_above_home = !self.is_home(folder) && is_marked(folder);
        (folder.parent().is_none() || self.home.as_ref().is_some_and(holds_home))
            && !is_marked_above_home
            && !folder.join(".docent/config.yaml").exists()
    }

    pub fn is_project(&self, folder: &Path) -> bool {
        is_marked(folder) && !self.is_above_projects(folder)
    }

    pub(super) fn is_home(&self, folder: &Path) -> bool {
        self.home
            .as_ref()
            .is_some_and(|home| home == folder || dunce::canonicalize(home).is_ok_and(|home| home == folder))
    }

    /// `path` with a leading `~` replaced by the home folder.
    pub fn expand(&self, path: &str) -> PathBuf {
        match (&self.home, Path::new(path).strip_prefix("~")) {
            (Some(home), Ok(rest)) => home.join(rest),
            _ => path.into(),
        }
    }
}

/// The nearest folder, going up from `cwd`, that has `.docent/` or `.git`; else `cwd`.
///
/// The home folder counts only when it is `cwd`: a dotfiles repository must not make one project of everything.
pub fn find_root(cwd: &Path, dirs: &UserDirs) -> PathBuf {
    cwd.ancestors().find(|&folder| is_marked(folder) && (folder == cwd || !dirs.is_home(folder))).unwrap_or(cwd).into()
}

fn is_marked(folder: &Path) -> bool {
    folder.join(".docent").is_dir() || folder.join(".git").exists()
}
