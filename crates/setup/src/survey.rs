//! Looks at a project, and writes the config that fits it.

use std::path::Path;

use docent_base::yaml;
use docent_project::document_folders::contains;
use docent_project::{PROJECT_SKILLS, files};

const SKILL_FOLDERS: [&str; 8] = [
    ".agents/skills",
    ".claude/skills",
    ".codex/skills",
    ".cursor/skills",
    ".gemini/skills",
    ".github/skills",
    ".opencode/skills",
    "skills",
];

pub(crate) fn config_text(root: &Path) -> String {
    let list = |indent: &str, paths: &[String]| {
        let is_plain = |path: &str| path.chars().all(|c| c.is_alphanumeric() || "._/".contains(c));
        let item =
            |path: &String| format!("{indent}- {}\n", if is_plain(path) { path.clone() } else { yaml::quoted(path) });
        paths.iter().map(item).collect::<String>()
    };
    let holds_skills = |folder: &&str| contains(&root.join(folder), 4, &|name| name == "SKILL.md");
    let roots: Vec<String> = SKILL_FOLDERS.into_iter().filter(holds_skills).map(Into::into).collect();
    let roots = if roots.is_empty() {
        "  # roots: [\"~/skill-libraries\"]\n".into()
    } else {
        format!("  roots:\n{}", list("    ", &roots))
    };
    format!(
        "# Docent's settings for this project. Every key is optional.\n\
         version: \"1.0.0\"\n\n\
         {skills}\n\
         # `docent ask` keeps all of the project's documents and code indexed, unless these name less.\n\
         # search_paths: [.docent, docs, README.md]\n\
         # code_paths: [src]\n\n\
         # Files to leave out.\n\
         # exclude: [\"docs/archive/**\"]\n\n\
         # For documents that are not in English.\n\
         # model: multilingual\n\n\
         skill-retrieval:\n  \
           # Folders of skills besides .docent/skills.\n\
         {roots}  \
           # The most skills to offer for one prompt.\n  \
           # top_k: 6\n",
        skills = skills_block(root),
    )
}

/// The config's `skills` key. It opts out of what does not fit, so that a skill added later works at once.
pub(crate) fn skills_block(root: &Path) -> String {
    let remotes = git_config(root);
    let is_github = |line: &str| line.trim_start().starts_with("url") && line.to_lowercase().contains("github");
    let mut block = "# Which skills are enabled, by id. `*` is one segment, `!` opts out, and the last match wins.\n\
                     skills:\n  - \"**\"  # the bundled groups (docent, project, git, github) and your own, such as custom/*\n"
        .to_owned();
    for (group, fits, why) in [
        ("git", remotes.is_some(), "not a git repository"),
        ("github", remotes.is_some_and(|text| text.lines().any(is_github)), "no GitHub remote"),
    ] {
        if !fits && !root.join(PROJECT_SKILLS).join(group).exists() {
            block += &format!("  - \"!{group}/*\"  # {why}\n");
        }
    }
    block
}

/// The repository's config, if there is a repository. It is read, because running git would obey it.
fn git_config(root: &Path) -> Option<String> {
    let read = |path: &Path| files::read_text(path).ok().flatten();
    let top = root.ancestors().find(|folder| folder.join(".git").exists())?;
    let mut git = top.join(".git");
    // In a worktree or submodule, `.git` is a file that names the real folder.
    if let Some(pointer) = read(&git) {
        git = top.join(pointer.trim_start_matches("gitdir:").trim());
    }
    if let Some(common) = read(&git.join("commondir")) {
        git.push(common.trim());
    }
    Some(read(&git.join("config")).unwrap_or_default())
}
