//! Finds the files that a scope holds.

use std::collections::{BTreeMap, HashSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use docent_extract::Format;
use ignore::{DirEntry, WalkBuilder};

use super::gitignore::Gitignores;
use super::scope::{Exclusions, Scope};
use crate::error::Result;
use crate::index::{DEFAULT_INDEX_FOLDER, Index};
use crate::sources::Root;
use docent_base::Stamp;

const SKILL_FILE: &str = "SKILL.md";
const NEVER_WALKED: [&str; 3] = [".git", "node_modules", DEFAULT_INDEX_FOLDER];

/// A file to index.
pub(super) struct File {
    pub path: PathBuf,
    pub format: Format,
    pub bytes: u64,
    /// `None` if its metadata cannot be read.
    pub fingerprint: Option<Stamp>,
}

/// What the walks found.
#[derive(Default)]
pub(super) struct Found {
    /// By source.
    pub files: BTreeMap<String, File>,
    pub passed_over: BTreeMap<String, usize>,
    pub warnings: Vec<String>,
}

/// Walks scopes one after another.
pub(super) struct Walker<'a> {
    root: &'a Root,
    rules: Arc<Rules>,
    counts_ignored: bool,
}

struct Rules {
    exclusions: Exclusions,
    barred_folders: Vec<PathBuf>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    found: Found,
    gitignores: Gitignores,
    /// Entries that got past `.gitignore`, in the present walk.
    entries_seen: usize,
    /// The targets of the links that were followed, in the present walk.
    link_targets: HashSet<PathBuf>,
}

impl<'a> Walker<'a> {
    pub fn new(index: &Index, root: &'a Root) -> Result<Self> {
        let barred_folders = index.settings.barred_folders.iter().chain([&index.folder]).cloned().collect();
        let rules = Rules { exclusions: Exclusions::new(&index.settings)?, barred_folders, state: Mutex::default() };
        Ok(Self { root, rules: Arc::new(rules), counts_ignored: false })
    }

    /// Also counts what `.gitignore` hides, which costs a second listing of each folder.
    pub fn counting_ignored(self) -> Self {
        Self { counts_ignored: true, ..self }
    }

    pub fn finish(self) -> Found {
        std::mem::take(&mut self.rules.state().found)
    }

    pub fn walk(&self, scope: &Scope) {
        let project_root = &self.rules.exclusions.project_root;
        let is_excluded = self.rules.exclusions.cover_all_of(&scope.path);
        if !scope.is_named && (is_excluded || self.rules.is_barred(&scope.path, project_root)) {
            return;
        }
        if scope.path.is_dir() {
            self.rules.state().gitignores = Gitignores::at(&scope.path, project_root);
        }
        let (rules, walked) = (self.rules.clone(), scope.clone());
        let walk = WalkBuilder::new(&scope.path)
            .standard_filters(false)
            .follow_links(true)
            .filter_entry(move |entry| rules.admits(entry, &walked, !is_excluded))
            .build();
        let mut entries_listed = 0;
        for entry in walk {
            match entry {
                Ok(entry) if !is_folder(&entry) => self.take(&entry, scope),
                Ok(folder) if self.counts_ignored => {
                    entries_listed += folder.path().read_dir().map_or(0, Iterator::count)
                }
                Ok(_) => {}
                Err(error) => {
                    let mut state = self.rules.state();
                    state.entries_seen += 1;
                    match error.io_error().map(std::io::Error::kind) {
                        None | Some(ErrorKind::NotFound) => state.pass_over("broken or circular link", 1),
                        Some(_) => state.found.warnings.push(format!("cannot look at {error}")),
                    }
                }
            }
        }
        let mut state = self.rules.state();
        let ignored = entries_listed.saturating_sub(std::mem::take(&mut state.entries_seen));
        state.pass_over("ignored by .gitignore", ignored);
        state.link_targets.clear();
    }

    fn take(&self, entry: &DirEntry, scope: &Scope) {
        let mut state = self.rules.state();
        if !scope.covers(entry.path()) {
            return state.pass_over("outside --glob", 1);
        }
        let resolved = (!state.link_targets.is_empty()).then(|| dunce::canonicalize(entry.path()).ok()).flatten();
        let path = resolved.unwrap_or_else(|| entry.path().to_owned());
        let Some(format) = Format::of(&path).filter(|_| entry.file_type().is_some_and(|kind| kind.is_file())) else {
            let extension = path
                .extension()
                .map_or("no extension".into(), |found| format!(".{}", found.to_string_lossy().to_lowercase()));
            return state.pass_over(&format!("unsupported type ({extension})"), 1);
        };
        let source = self.root.source(&path);
        if path.to_str().is_none() {
            return state
                .found
                .warnings
                .push(format!("{source}: the name is not valid Unicode, so it cannot be cited; rename the file"));
        }
        state.found.files.entry(source).or_insert_with(|| {
            let metadata = path.metadata().ok();
            File {
                format,
                bytes: metadata.as_ref().map_or(0, std::fs::Metadata::len),
                fingerprint: metadata.as_ref().map(Stamp::of),
                path,
            }
        });
    }
}

impl Rules {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn admits(&self, entry: &DirEntry, scope: &Scope, applies_exclusions: bool) -> bool {
        let mut state = self.state();
        let (name, path, is_folder) = (entry.file_name().to_string_lossy(), entry.path(), is_folder(entry));
        if state.gitignores.hide(path, is_folder) {
            return false;
        }
        state.entries_seen += 1;
        let objection = if is_folder
            && (NEVER_WALKED.contains(&&*name) || self.barred_folders.iter().any(|barred| barred == path))
        {
            Some("tool folder, such as .git or node_modules")
        } else if is_folder && scope.is_flat() {
            Some("subfolder, and the walk is not recursive")
        } else if name == SKILL_FILE || is_folder && path.join(SKILL_FILE).exists() {
            Some("skill")
        } else if name.starts_with("~$") || name.starts_with("._") {
            Some("lock or resource file")
        } else if applies_exclusions && self.exclusions.cover(path) {
            Some("excluded by the config")
        } else if entry.path_is_symlink() {
            self.objection_to_link(entry, scope, &mut state)
        } else {
            None
        };
        match objection {
            Some(reason) => state.pass_over(reason, 1),
            None if is_folder => state.gitignores.enter(path),
            None => {}
        }
        objection.is_none()
    }

    fn objection_to_link(&self, link: &DirEntry, scope: &Scope, state: &mut State) -> Option<&'static str> {
        let target = dunce::canonicalize(link.path()).unwrap_or_default();
        let Some(base) = [&scope.path, &self.exclusions.project_root].into_iter().find(|base| target.starts_with(base))
        else {
            return Some("link out of the project; name its target to ingest it");
        };
        let is_walked_anyway = is_folder(link) && (target.starts_with(&scope.path) || scope.path.starts_with(&target));
        let is_left_out = self.is_barred(&target, base) || self.exclusions.cover(&target);
        (is_walked_anyway || is_left_out || !state.link_targets.insert(target))
            .then_some("link to what is taken or left out already")
    }

    /// Whether a walk from `base` would stop before it came to `path`.
    fn is_barred(&self, path: &Path, base: &Path) -> bool {
        let mut names = path.strip_prefix(base).into_iter().flatten();
        names.any(|name| NEVER_WALKED.iter().any(|never| name == *never))
            || path.ends_with(SKILL_FILE)
            || self.barred_folders.iter().any(|barred| path.starts_with(barred) && !base.starts_with(barred))
    }
}

impl State {
    fn pass_over(&mut self, reason: &str, count: usize) {
        if count > 0 {
            *self.found.passed_over.entry(reason.to_owned()).or_default() += count;
        }
    }
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}
