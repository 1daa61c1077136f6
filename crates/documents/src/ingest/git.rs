//! What git ignores: `.gitignore` files, a repository's `info/exclude` and the user's own list, but no tracked file.
//!
//! The `ignore` crate's walk could read the same lists, but it cannot make the exception for tracked files, and it
//! follows a `.gitignore` that is a link, where one to a device would take all memory.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};

pub(super) const GIT: &str = ".git";
pub(super) const GITIGNORE: &str = ".gitignore";
pub(super) const GITATTRIBUTES: &str = ".gitattributes";

/// The rules that are in force in one folder.
#[derive(Clone, Default)]
pub(super) struct Ignores {
    /// The weakest first.
    lists: Vec<Arc<Gitignore>>,
    /// What `.gitattributes` files mark as generated or vendored, in the same order.
    marked: Vec<Arc<Gitignore>>,
    repository: Option<Arc<Repository>>,
}

struct Repository {
    top: PathBuf,
    ignores_case: bool,
    /// Sorted. Asked for only once something matches a rule.
    tracked: OnceLock<Vec<Vec<u8>>>,
}

/// The rules of any folder, each worked out once.
#[derive(Default)]
pub(super) struct IgnoresByFolder(Mutex<HashMap<PathBuf, Ignores>>);

impl IgnoresByFolder {
    /// Rules count from the top of the folder's repository, or where there is none, from `floor`.
    pub fn get(&self, folder: &Path, floor: &Path) -> Ignores {
        if let Some(known) = self.0.lock().unwrap_or_else(PoisonError::into_inner).get(folder) {
            return known.clone();
        }
        let is_repository = |folder: &Path| folder.join(GIT).exists();
        let inherits = |parent: &&Path| parent.starts_with(floor) || parent.ancestors().any(is_repository);
        let above = folder.parent().filter(|_| !is_repository(folder)).filter(inherits);
        let above = above.map(|parent| self.get(parent, floor)).unwrap_or_default();
        let ignores = above.enter(folder, is_repository(folder), true);
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(folder.to_owned(), ignores.clone());
        ignores
    }
}

impl Ignores {
    /// The rules inside `folder`, where these hold beside it. Rules from further up do not reach into a repository.
    pub fn enter(&self, folder: &Path, is_repository: bool, may_have_list: bool) -> Self {
        let mut inside = if is_repository { Self::of_repository(folder) } else { self.clone() };
        let list = folder.join(GITIGNORE);
        // Like git, this follows no link here.
        if may_have_list && list.symlink_metadata().is_ok_and(|metadata| metadata.is_file()) {
            inside.add(folder, &list);
        }
        let attributes = folder.join(GITATTRIBUTES);
        if may_have_list && attributes.symlink_metadata().is_ok_and(|metadata| metadata.is_file()) {
            inside.marked.extend(marked_by(folder, &attributes).map(Arc::new));
        }
        inside
    }

    /// Whether a rule ignores this entry of the folder.
    pub fn match_entry(&self, path: &Path, is_folder: bool) -> bool {
        let mut verdicts = self.lists.iter().rev().map(|list| list.matched(path, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }

    /// Whether this file of the folder is marked as generated or vendored.
    pub fn mark_as_foreign(&self, path: &Path) -> bool {
        let mut verdicts = self.marked.iter().rev().map(|list| list.matched(path, false));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }

    pub fn are_of_repository(&self) -> bool {
        self.repository.is_some()
    }

    /// Whether git tracks `path`, or anything below it.
    pub fn track(&self, path: &Path) -> bool {
        let Some(repository) = &self.repository else { return false };
        let Ok(below) = path.strip_prefix(&repository.top) else { return false };
        let name = Vec::from_iter(below.iter().map(|name| name.as_encoded_bytes())).join(&b'/');
        let folder = [&name[..], b"/"].concat();
        let tracked = repository.tracked.get_or_init(|| tracked_files(&repository.top));
        let first_below = tracked.get(tracked.partition_point(|file| *file < folder));
        tracked.binary_search(&name).is_ok() || first_below.is_some_and(|file| file.starts_with(&folder))
    }

    fn of_repository(top: &Path) -> Self {
        let settings = git(top, &["config", "-z", "--path", "--get-regexp", r"^core\.(excludesfile|ignorecase)$"]);
        let settings = String::from_utf8_lossy(&settings);
        let settings: HashMap<_, _> = settings.split('\0').filter_map(|setting| setting.split_once('\n')).collect();
        let ignores_case = settings.get("core.ignorecase") == Some(&"true");
        let repository = Repository { top: top.to_owned(), ignores_case, tracked: OnceLock::new() };
        let mut ignores = Self { repository: Some(Arc::new(repository)), ..Self::default() };
        let users = settings.get("core.excludesfile").map(|file| top.join(file)).or_else(gitconfig_excludes_path);
        let own = shared_git_folder(top).unwrap_or_else(|| git_folder(top)).join("info/exclude");
        users.into_iter().chain([own]).filter(|list| list.is_file()).for_each(|list| ignores.add(top, &list));
        ignores
    }

    fn add(&mut self, folder: &Path, list: &Path) {
        let mut builder = GitignoreBuilder::new(folder);
        let _ = builder.case_insensitive(self.repository.as_ref().is_some_and(|repository| repository.ignores_case));
        // Git passes over a line that is no pattern, too.
        builder.add(list);
        self.lists.extend(builder.build().ok().filter(|list| !list.is_empty()).map(Arc::new));
    }
}

/// The patterns that have one of GitHub Linguist's attributes, as a list of what to ignore.
fn marked_by(folder: &Path, attributes: &Path) -> Option<Gitignore> {
    let mut builder = GitignoreBuilder::new(folder);
    for line in docent_extract::decode(&fs::read(attributes).ok()?).ok()?.lines() {
        let mut words = line.split_whitespace();
        let Some(pattern) = words.next() else { continue };
        for word in words {
            let sign = match word.trim_end_matches("=true") {
                "linguist-generated" => "",
                // `*.js linguist-vendored` only keeps a language out of a repository's statistics.
                "linguist-vendored" if pattern.contains('/') => "",
                "-linguist-generated"
                | "linguist-generated=false"
                | "-linguist-vendored"
                | "linguist-vendored=false" => "!",
                _ => continue,
            };
            let _ = builder.add_line(None, &format!("{sign}{pattern}"));
        }
    }
    builder.build().ok().filter(|list| !list.is_empty())
}

/// Whether git would leave out a file of the project at `root`.
pub fn is_ignored_by_git(file: &Path, root: &Path) -> bool {
    let rules = IgnoresByFolder::default();
    let is_ignored = |entry: &Path| {
        let ignores = rules.get(entry.parent().unwrap_or(root), root);
        ignores.match_entry(entry, entry != file) && !ignores.track(file)
    };
    file.ancestors().take_while(|entry| *entry != root && entry.starts_with(root)).any(is_ignored)
}

/// Whether `folder` is a second checkout of a repository, made by `git worktree add`.
pub(super) fn is_worktree(folder: &Path) -> bool {
    shared_git_folder(folder).is_some()
}

/// In a worktree or a submodule, `.git` is a file that names it.
fn git_folder(top: &Path) -> PathBuf {
    let named = first_line(&top.join(GIT)).and_then(|line| Some(top.join(line.strip_prefix("gitdir:")?.trim())));
    named.unwrap_or_else(|| top.join(GIT))
}

fn shared_git_folder(top: &Path) -> Option<PathBuf> {
    let own = git_folder(top);
    first_line(&own.join("commondir")).map(|shared| own.join(shared))
}

fn first_line(file: &Path) -> Option<String> {
    Some(file.is_file().then(|| fs::read_to_string(file))?.ok()?.lines().next()?.to_owned())
}

fn tracked_files(top: &Path) -> Vec<Vec<u8>> {
    let mut files = Vec::from_iter(git(top, &["ls-files", "-z"]).split(|&byte| byte == 0).map(<[u8]>::to_vec));
    files.sort();
    files
}

/// What git prints; nothing where it is not installed.
fn git(top: &Path, arguments: &[&str]) -> Vec<u8> {
    let mut command = Command::new("git");
    // A repository's config can name a program to watch its files, and a git hook sets these for another repository.
    command.arg("-C").arg(top).args(["-c", "core.fsmonitor=false"]).args(arguments).env("GIT_NO_LAZY_FETCH", "1");
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"] {
        command.env_remove(variable);
    }
    command.stdin(Stdio::null()).stderr(Stdio::null()).output().map(|output| output.stdout).unwrap_or_default()
}
