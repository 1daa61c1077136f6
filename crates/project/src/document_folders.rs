//! Where a project's documents seem to be.

use std::path::Path;

use crate::files;

const DOCUMENT_FOLDERS: [&str; 19] = [
    "docs",
    "doc",
    "documentation",
    "documents",
    "wiki",
    "notes",
    "adr",
    "adrs",
    "decisions",
    "rfcs",
    "spec",
    "specs",
    "design",
    "guides",
    "manual",
    "manuals",
    "handbook",
    "runbooks",
    "book",
];
const NOT_OURS: [&str; 9] =
    ["node_modules", "target", "vendor", "third_party", "dist", "build", "venv", "tests", "testdata"];

/// Whether `path` is `.docent`, a folder that [`find_document_folders`] could find, or a document in the root.
pub(crate) fn is_usual_search_path(path: &str) -> bool {
    match path.rsplit_once('/') {
        Some((above, name)) => above.matches('/').count() < 2 && DOCUMENT_FOLDERS[..2].contains(&&*name.to_lowercase()),
        None => path == ".docent" || DOCUMENT_FOLDERS.contains(&&*path.to_lowercase()) || is_document(path),
    }
}

/// A folder with one of the usual names, or else the first that holds a document.
pub(crate) fn likeliest_document_folder(root: &Path) -> Option<String> {
    let mut usual = Vec::new();
    find_document_folders(root, "", &mut usual);
    let holds_documents = |name: &String| !NOT_OURS.contains(&&**name) && contains(&root.join(name), 2, &is_document);
    usual.into_iter().next().or_else(|| names_in(root).into_iter().find(holds_documents))
}

/// At the top, any of the usual names; in the packages of a larger repository, only `docs` and `doc`.
fn find_document_folders(root: &Path, prefix: &str, found: &mut Vec<String>) {
    let depth = prefix.matches('/').count();
    let usual = if depth == 0 { &DOCUMENT_FOLDERS[..] } else { &DOCUMENT_FOLDERS[..2] };
    for name in names_in(&root.join(prefix)) {
        let path = format!("{prefix}{name}");
        if !is_real_folder(&root.join(&path)) || NOT_OURS.contains(&&*name) {
            continue;
        }
        if usual.contains(&&*name.to_lowercase()) && contains(&root.join(&path), 4, &is_document) {
            found.push(path);
        } else if depth < 2 && !root.join(&path).join("SKILL.md").exists() {
            find_document_folders(root, &format!("{path}/"), found);
        }
    }
}

pub fn contains(folder: &Path, depth: usize, wanted: &dyn Fn(&str) -> bool) -> bool {
    names_in(folder).iter().any(|name| wanted(name) || (depth > 1 && contains(&folder.join(name), depth - 1, wanted)))
}

fn is_document(name: &str) -> bool {
    docent_extract::Format::of(Path::new(name)).is_some()
}

fn is_real_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
}

/// Hidden names and unreadable folders have no bearing on the config.
fn names_in(folder: &Path) -> Vec<String> {
    files::names_in(folder).unwrap_or_default().into_iter().filter(|name| !name.starts_with('.')).collect()
}
