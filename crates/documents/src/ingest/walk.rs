//! Finds the files that scopes hold, on all cores.

use std::collections::{BTreeMap, HashSet};
use std::fs::{DirEntry, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use docent_base::Stamp;
use docent_extract::{Format, Kind};
use docent_store::sources::Root;
use rayon::prelude::*;

use super::foreign;
use super::git::{GIT, GITATTRIBUTES, GITIGNORE, Ignores, is_worktree};
use super::rules::{Rules, SKILL_FILE};
use super::scope::Scope;

/// A file to index.
pub(super) struct File {
    pub path: PathBuf,
    pub format: Format,
    pub bytes: u64,
    /// `None` if its metadata cannot be read.
    pub stamp: Option<Stamp>,
}

/// What the walks found.
#[derive(Default)]
pub(super) struct Walked {
    /// By source.
    pub files: BTreeMap<String, File>,
    pub passed_over: BTreeMap<String, usize>,
    pub warnings: Vec<String>,
    /// Folders that could not be listed, of whose files nothing is known.
    pub unlisted: Vec<PathBuf>,
    /// Folders that there was no time to list.
    pub unvisited: HashSet<PathBuf>,
}

/// What one entry came to.
enum Finding {
    File(String, File),
    PassedOver(&'static str),
    Unsupported(PathBuf),
    Unnameable(String),
    Unlisted(PathBuf, io::Error),
    Unvisited(PathBuf),
    /// Links are followed afterwards and in order, so that which of two is taken does not depend on the threads.
    Link(Visit),
}

#[derive(Clone)]
struct Visit {
    path: PathBuf,
    /// The path by which the walk came there, if that led through a link.
    reached_by: Option<PathBuf>,
}

/// The walk of one scope.
struct Walk<'a> {
    root: &'a Root,
    rules: &'a Rules,
    scope: &'a Scope,
    applies_exclusions: bool,
    deadline: Option<Instant>,
}

pub(super) fn walk<'a>(
    root: &Root,
    rules: &Rules,
    scopes: impl IntoIterator<Item = &'a Scope>,
    deadline: Option<Instant>,
) -> Walked {
    let (mut found, mut files) = (Walked::default(), Vec::new());
    for scope in scopes {
        let is_excluded = rules.exclude_all_of(&scope.path);
        if scope.is_named || !is_excluded && !rules.bar(&scope.path, &rules.project_root) {
            Walk { root, rules, scope, applies_exclusions: !is_excluded, deadline }.run(&mut found, &mut files);
        }
    }
    // A map is built far sooner from sorted entries. Of a file that two walks found, the later finding stays.
    files.par_sort_by(|a, b| a.0.cmp(&b.0));
    found.files = files.into_iter().collect();
    found.warnings.sort();
    found.warnings.dedup();
    found
}

impl Walk<'_> {
    fn run(&self, found: &mut Walked, files: &mut Vec<(String, File)>) {
        let mut targets = HashSet::new();
        let mut findings = self.start_at(Visit { path: self.scope.path.clone(), reached_by: None });
        while !findings.is_empty() {
            let mut links = Vec::from_iter(findings.into_iter().filter_map(|finding| found.note(finding, files)));
            links.sort_by(|a, b| a.path.cmp(&b.path));
            findings = links.into_iter().flat_map(|link| self.follow(link, &mut targets)).collect();
        }
    }

    fn start_at(&self, visit: Visit) -> Vec<Finding> {
        match visit.path.metadata() {
            Ok(metadata) if metadata.is_dir() => self.list(&visit, None, false),
            Ok(metadata) if metadata.is_file() => vec![self.take(visit, &Ignores::default(), || Ok(metadata))],
            Ok(_) => vec![Finding::Unsupported(visit.path)],
            Err(_) => Vec::new(),
        }
    }

    /// `outside` has the rules of the folder above, unless the walk begins here. An ignored folder is entered only for
    /// the files in it that git tracks.
    fn list(&self, folder: &Visit, outside: Option<&Ignores>, is_ignored: bool) -> Vec<Finding> {
        if outside.is_some() && self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return vec![Finding::Unvisited(folder.path.clone())];
        }
        let entries: Vec<DirEntry> = match folder.path.read_dir().and_then(Iterator::collect) {
            Ok(entries) => entries,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Vec::new(),
            Err(error) => return vec![Finding::Unlisted(folder.path.clone(), error)],
        };
        let names = Vec::from_iter(entries.iter().map(DirEntry::file_name));
        let has = |wanted: &str| names.iter().any(|name| name == wanted);
        let ignores = match outside {
            _ if folder.path != self.scope.path && has(SKILL_FILE) => return vec![Finding::PassedOver("skill")],
            Some(_) if has(GIT) && is_worktree(&folder.path) => return vec![Finding::PassedOver("git worktree")],
            Some(_) if foreign::is_tool_made(self.scope, has) => return vec![Finding::PassedOver(foreign::REASON)],
            Some(outside) => outside.enter(&folder.path, has(GIT), has(GITIGNORE) || has(GITATTRIBUTES)),
            None => self.rules.ignores_in(&folder.path, &self.scope.path),
        };
        let is_ignored = is_ignored && !has(GIT);
        let (mut findings, mut subfolders) = (Vec::new(), Vec::new());
        for (entry, name) in entries.iter().zip(&names) {
            let Ok(kind) = entry.file_type() else { continue };
            let visit = Visit { path: entry.path(), reached_by: folder.reached_by.as_ref().map(|by| by.join(name)) };
            let is_ignored = is_ignored || ignores.match_entry(&visit.path, kind.is_dir());
            if is_ignored && !ignores.track(&visit.path) {
                findings.push(Finding::PassedOver("ignored by .gitignore"));
            } else if let Some(reason) = self.objection(&visit.path, &name.to_string_lossy(), kind.is_dir()) {
                findings.push(Finding::PassedOver(reason));
            } else if kind.is_dir() && foreign::is_folder(self.scope, &name.to_string_lossy(), has, &ignores) {
                findings.push(Finding::PassedOver(foreign::REASON));
            } else if kind.is_dir() {
                subfolders.push((visit, is_ignored));
            } else if kind.is_symlink() {
                findings.push(Finding::Link(visit));
            } else if kind.is_file() {
                findings.push(self.take(visit, &ignores, || entry.metadata()));
            } else {
                findings.push(Finding::Unsupported(visit.path));
            }
        }
        // Each entry keeps its folder open, and a deep tree would run out of handles.
        drop(entries);
        findings.par_extend(
            subfolders.par_iter().flat_map_iter(|(visit, is_ignored)| self.list(visit, Some(&ignores), *is_ignored)),
        );
        findings
    }

    fn objection(&self, path: &Path, name: &str, is_folder: bool) -> Option<&'static str> {
        if is_folder && self.rules.is_tool_folder(path) {
            Some("tool folder, such as .git or node_modules")
        } else if is_folder && self.scope.is_flat() {
            Some("subfolder, and the walk is not recursive")
        } else if name == SKILL_FILE {
            Some("skill")
        } else if name.starts_with("~$") || name.starts_with("._") {
            Some("lock or resource file")
        } else {
            (self.applies_exclusions && self.rules.exclude_entry(path)).then_some("excluded by the config")
        }
    }

    fn take(
        &self,
        Visit { path, reached_by }: Visit,
        ignores: &Ignores,
        metadata: impl FnOnce() -> io::Result<Metadata>,
    ) -> Finding {
        if !self.scope.covers(reached_by.as_ref().unwrap_or(&path)) {
            return Finding::PassedOver("outside --glob");
        }
        let Some(format) = self.scope.kinds.each().iter().find_map(|&kind| Format::of_kind(&path, kind)) else {
            return match Kind::of(&path) {
                Some(Kind::Code) => Finding::PassedOver("code, where only documents are taken"),
                Some(Kind::Document) => Finding::PassedOver("document, where only code is taken"),
                None => Finding::Unsupported(path),
            };
        };
        if let Some(reason) = foreign::objection(self.scope, &path, format, ignores) {
            return Finding::PassedOver(reason);
        }
        let source = self.root.source(&path);
        if path.to_str().is_none() {
            return Finding::Unnameable(source);
        }
        let metadata = metadata().ok();
        let (bytes, stamp) = (metadata.as_ref().map_or(0, Metadata::len), metadata.as_ref().map(Stamp::of));
        Finding::File(source, File { path, format, bytes, stamp })
    }

    fn follow(&self, link: Visit, targets: &mut HashSet<PathBuf>) -> Vec<Finding> {
        let (rules, start) = (self.rules, &self.scope.path);
        let Ok(target) = dunce::canonicalize(&link.path) else {
            return vec![Finding::PassedOver("broken or circular link")];
        };
        let Some(base) = [start, &rules.project_root].into_iter().find(|base| target.starts_with(base)) else {
            return vec![Finding::PassedOver("link out of the project; name its target to ingest it")];
        };
        if let Some(reason) = self.objection(&link.path, "", target.is_dir()) {
            return vec![Finding::PassedOver(reason)];
        }
        if target.is_dir() && link.path.starts_with(&target) {
            return vec![Finding::PassedOver("broken or circular link")];
        }
        let is_walked_anyway = target.is_dir() && (target.starts_with(start) || start.starts_with(&target));
        let is_left_out = rules.bar(&target, base) || rules.exclude(&target) || rules.hide(&target, base);
        if is_walked_anyway || is_left_out || !targets.insert(target.clone()) {
            return vec![Finding::PassedOver("link to what is taken or left out already")];
        }
        self.start_at(Visit { path: target, reached_by: link.reached_by.or(Some(link.path)) })
    }
}

impl Walked {
    /// Gives a link back.
    fn note(&mut self, finding: Finding, files: &mut Vec<(String, File)>) -> Option<Visit> {
        match finding {
            Finding::File(source, file) => files.push((source, file)),
            Finding::PassedOver(reason) => self.pass_over(reason),
            Finding::Unsupported(path) => self.pass_over(&match path.extension() {
                Some(extension) => format!("unsupported type (.{})", extension.to_string_lossy().to_lowercase()),
                None => "unsupported type (no extension)".to_owned(),
            }),
            Finding::Unnameable(source) => {
                let warning =
                    format!("{source}: the name is not valid Unicode, so it cannot be cited; rename the file");
                self.warnings.push(warning);
            }
            Finding::Unlisted(folder, error) => {
                self.warnings.push(format!("cannot look at {}: {error}", folder.display()));
                self.unlisted.push(folder);
            }
            Finding::Unvisited(folder) => drop(self.unvisited.insert(folder)),
            Finding::Link(link) => return Some(link),
        }
        None
    }

    fn pass_over(&mut self, reason: &str) {
        match self.passed_over.get_mut(reason) {
            Some(count) => *count += 1,
            None => drop(self.passed_over.insert(reason.to_owned(), 1)),
        }
    }
}
