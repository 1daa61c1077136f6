//! A project's main folders, by the files that are in them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

const MAX_FOLDERS: usize = 8;

/// A folder, and the paths below it.
pub(super) struct Tree<'a> {
    pub path: String,
    pub files: Vec<&'a str>,
}

/// The largest first. A folder that only holds packages, or one other folder, gives way to what it holds.
pub(super) fn main_folders(sources: &[String]) -> Vec<Tree<'_>> {
    let mut open = Tree { path: String::new(), files: sources.iter().map(String::as_str).collect() }.children();
    let mut main = Vec::new();
    while let Some(tree) = open.pop() {
        let children = tree.children();
        let holds_packages = !tree.is_package() && children.iter().filter(|child| child.is_package()).count() > 1;
        if holds_packages || matches!(&children[..], [only] if only.files.len() == tree.files.len()) {
            open.extend(children);
        } else {
            main.push(tree);
        }
    }
    main.sort_by_key(|tree| (Reverse(tree.files.len()), tree.path.clone()));
    main.truncate(MAX_FOLDERS);
    main
}

impl Tree<'_> {
    fn children(&self) -> Vec<Self> {
        let mut children = BTreeMap::<_, Vec<_>>::new();
        for (name, below) in self.files.iter().filter_map(|file| file.split_once('/')) {
            children.entry(name).or_default().push(below);
        }
        children.retain(|name, _| !name.starts_with('.'));
        children.into_iter().map(|(name, files)| Self { path: format!("{}{name}/", self.path), files }).collect()
    }

    fn is_package(&self) -> bool {
        self.files.iter().any(|file| !file.contains('/') && docent_extract::is_manifest(file))
    }

    /// The two commonest extensions, each with its count: `41 .rs, 3 .md`.
    pub fn contents(&self) -> String {
        let mut counts = BTreeMap::new();
        for extension in self.files.iter().filter_map(|file| Path::new(file).extension()?.to_str()) {
            *counts.entry(extension).or_insert(0) += 1;
        }
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_by_key(|&(_, count)| Reverse(count));
        let commonest: Vec<_> =
            counts.iter().take(2).map(|(extension, count)| format!("{count} .{extension}")).collect();
        commonest.join(", ")
    }
}
