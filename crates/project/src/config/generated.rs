//! The config that `init` writes, which holds no choice of the user's until someone edits it.

use super::detect::SKILL_FOLDERS;
use crate::document_folders::is_usual_search_path;

pub const NEW_CONFIG: &str = include_str!("new.yaml");
/// Release 1.0's, without the lines in which it wrote down what it saw.
const FIRST_FRAME: &str = include_str!("first_frame.yaml");
const FIRST_FINDINGS: [&str; 7] = [
    "  - \"!git/*\"  # not a git repository",
    "  - \"!github/*\"  # no GitHub remote",
    "# The default fits this project: .docent, docs, doc and the documents directly in the root.",
    "# search_paths: [.docent, docs, README.md]",
    "search_paths:",
    "  # roots: [\"~/skill-libraries\"]",
    "  roots:",
];

/// Whether `init`, of any release, could have written all of `text`.
pub fn is_unedited(text: &str) -> bool {
    text.lines().eq(NEW_CONFIG.lines()) || text.lines().filter(|line| !is_finding(line)).eq(FIRST_FRAME.lines())
}

fn is_finding(line: &str) -> bool {
    let search_path = line.strip_prefix("  - ").map(|item| item.trim_matches('"'));
    FIRST_FINDINGS.contains(&line)
        || line.strip_prefix("    - ").is_some_and(|root| SKILL_FOLDERS.contains(&root))
        || search_path.is_some_and(is_usual_search_path)
}
