//! What is kept out of an index unless the user names it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use docent_store::sources::Root;
use docent_store::{DEFAULT_INDEX_FOLDER, Document, Origin, RememberedScope, glob};
use globset::GlobMatcher;

use super::git::{GIT, Ignores, IgnoresByFolder, is_worktree};
use super::scope::{Scope, Scopes};
use crate::error::Result;
use crate::index::Index;

pub(super) const SKILL_FILE: &str = "SKILL.md";
const NEVER_WALKED: [&str; 3] = [GIT, "node_modules", DEFAULT_INDEX_FOLDER];

pub(super) struct Rules {
    pub project_root: PathBuf,
    /// The config's `exclude`.
    exclusions: Vec<GlobMatcher>,
    /// That of the repository's other projects, each from its own root.
    of_relatives: Vec<(PathBuf, GlobMatcher)>,
    outermost_root: PathBuf,
    barred_folders: Vec<PathBuf>,
    ignores: IgnoresByFolder,
}

impl Rules {
    pub fn new(index: &Index) -> Result<Self> {
        let settings = &index.settings;
        let mut of_relatives = Vec::new();
        for (root, patterns) in &settings.relatives {
            for pattern in patterns {
                of_relatives.push((root.clone(), exclusion(pattern)?));
            }
        }
        Ok(Self {
            of_relatives,
            outermost_root: settings.outermost_root().clone(),
            project_root: settings.project_root.clone(),
            exclusions: settings.exclude.iter().map(|pattern| exclusion(pattern)).collect::<Result<_>>()?,
            barred_folders: settings.barred_folders.iter().chain([&index.folder]).cloned().collect(),
            ignores: IgnoresByFolder::default(),
        })
    }

    /// Whether the config excludes `path` itself.
    pub fn exclude_entry(&self, path: &Path) -> bool {
        let below = path.strip_prefix(&self.project_root).unwrap_or(path);
        !below.as_os_str().is_empty() && self.exclusions.iter().any(|glob| glob.is_match(below))
            || self.of_relatives.iter().any(|(root, glob)| self.relative_excludes(root, glob, path))
    }

    /// An outer project may leave this whole one out, which must not leave it empty for those who work in it.
    fn relative_excludes(&self, root: &Path, glob: &GlobMatcher, path: &Path) -> bool {
        let matches = |path: &Path| path.strip_prefix(root).is_ok_and(|below| path != root && glob.is_match(below));
        let is_own = || path.starts_with(&self.project_root) || self.project_root.starts_with(path);
        matches(path) && !(is_own() && self.project_root.join("\0").ancestors().any(matches))
    }

    /// Whether it excludes `path`, or a folder above it.
    pub fn exclude(&self, path: &Path) -> bool {
        let top = [&self.project_root, &self.outermost_root].into_iter().find(|top| path.starts_with(top));
        let mut above = path.ancestors().take_while(|above| top.is_none_or(|top| above.starts_with(top)));
        !(self.exclusions.is_empty() && self.of_relatives.is_empty()) && above.any(|path| self.exclude_entry(path))
    }

    /// Whether it excludes everything at `path`, as `archive/**` does without matching `archive` itself.
    pub fn exclude_all_of(&self, path: &Path) -> bool {
        self.exclude(&path.join("\0"))
    }

    pub fn is_tool_folder(&self, path: &Path) -> bool {
        NEVER_WALKED.iter().any(|name| path.ends_with(name)) || self.barred_folders.iter().any(|barred| barred == path)
    }

    /// Whether a walk from `base` would stop at a tool's folder or a skill before it came to `path`.
    pub fn bar(&self, path: &Path, base: &Path) -> bool {
        path.ends_with(SKILL_FILE) || between(base, path).any(|above| self.is_tool_folder(above))
    }

    /// Git's rules in `folder`, for a walk from `base`.
    pub fn ignores_in(&self, folder: &Path, base: &Path) -> Ignores {
        self.ignores.get(folder, if base.starts_with(&self.project_root) { &self.project_root } else { base })
    }

    /// Whether git's rules hide `path` from a walk that begins at `base`.
    pub fn hide(&self, path: &Path, base: &Path) -> bool {
        let mut is_tracked_only = false;
        for entry in Vec::from_iter(between(base, path)).into_iter().rev() {
            let ignores = self.ignores_in(entry.parent().unwrap_or(base), base);
            let is_folder = entry != path || path.is_dir();
            is_tracked_only |= ignores.match_entry(entry, is_folder);
            if is_tracked_only && !ignores.track(entry) || is_folder && is_worktree(entry) {
                return true;
            }
        }
        false
    }
}

/// As in a `.gitignore`, a pattern without a `/` inside matches at any depth.
pub fn exclusion(pattern: &str) -> Result<GlobMatcher> {
    Ok(match pattern.trim_end_matches('/') {
        path if path.contains('/') => glob(path.trim_start_matches("./")),
        name => glob(&format!("**/{name}")),
    }?)
}

/// `path` and the folders above it that lie below `base`.
fn between<'a>(base: &'a Path, path: &'a Path) -> impl Iterator<Item = &'a Path> {
    path.ancestors().take_while(move |above| *above != base && above.starts_with(base))
}

/// Tells of a stored document, without a walk, whether its file is kept out today.
pub(crate) struct KeptOut {
    root: Root,
    rules: Rules,
    scopes: Scopes,
}

impl Index {
    pub(crate) fn kept_out(&self, root: &Root, named: &BTreeSet<RememberedScope>) -> Result<KeptOut> {
        let mut scopes = Scopes::default();
        for RememberedScope { source, recursive, glob, kinds, .. } in named {
            scopes.add(Scope::new(root.path(source), *recursive, Some(glob), *kinds)?);
        }
        for configured in self.settings.search_scopes.iter().flatten() {
            scopes.add(Scope::configured(configured)?);
        }
        Ok(KeptOut { root: root.clone(), rules: Rules::new(self)?, scopes })
    }
}

impl KeptOut {
    /// Whether only a config brought it in from outside the project: one of the user's notes, or an outer project's.
    pub fn is_borrowed(&self, document: &Document) -> bool {
        let path = self.root.path(&document.source);
        let is_named = self.scopes.covering(&path, document.kind).any(|scope| scope.is_named);
        document.origin != Origin::Teammate && document.seen.is_some() && !path.starts_with(&self.root.0) && !is_named
    }

    /// This machine's rules say nothing of a teammate's document, or of one whose file it never had.
    pub fn covers(&self, document: &Document) -> bool {
        let Self { root, rules, scopes } = self;
        let path = root.path(&document.source);
        if document.origin == Origin::Teammate || document.seen.is_none() && !path.exists() {
            return false;
        }
        let is_excluded = rules.exclude(&path);
        let lets_in = |scope: &Scope| {
            (!is_excluded || scope.is_named && rules.exclude_all_of(&scope.path)) && !rules.hide(&path, &scope.path)
        };
        !scopes.covering(&path, document.kind).any(lets_in) && (is_excluded || rules.hide(&path, &rules.project_root))
    }
}
