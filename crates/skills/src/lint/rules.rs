//! The rules of the Agent Skills specification. Agents load a skill that breaks them, so each is a warning.

use std::path::Path;

use serde_json::Value;

use crate::file::SkillFile;
use crate::problem::Problem;

const MAX_NAME_CHARS: usize = 64;
const MAX_DESCRIPTION_CHARS: usize = 1024;
const MAX_COMPATIBILITY_CHARS: usize = 500;
const MAX_BODY_LINES: usize = 500;

pub(super) fn check(path: &Path, file: &SkillFile) -> Vec<Problem> {
    let mut problems: Vec<_> =
        file.slips.iter().map(|(line, slip)| Problem::warning(path, Some(*line), slip)).collect();
    let mut warn = |key: &str, message: String| problems.push(Problem::warning(path, file.line_of(key), message));

    let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() && !c.is_uppercase());
    if !file.name.split('-').all(is_word) {
        warn("name", "`name` should be lowercase letters and digits, joined by single hyphens".into());
    }
    let folder = path.parent().and_then(Path::file_name).map(|name| name.to_string_lossy());
    if let Some(folder) = folder.filter(|folder| *folder != file.name) {
        warn("name", format!("`name` should be the same as the skill's folder, `{folder}`"));
    }
    let limits =
        [("name", MAX_NAME_CHARS), ("description", MAX_DESCRIPTION_CHARS), ("compatibility", MAX_COMPATIBILITY_CHARS)];
    for (key, limit) in limits {
        match file.frontmatter[key].as_str().map(|text| text.trim().chars().count()) {
            Some(0) => warn(key, format!("`{key}` is empty; fill it in or leave it out")),
            Some(length) if length > limit => {
                warn(key, format!("`{key}` has {length} characters; the limit is {limit}"))
            }
            _ => {}
        }
    }
    for key in ["compatibility", "license", "allowed-tools"] {
        if file.frontmatter.get(key).is_some_and(|value| !value.is_string()) {
            warn(key, format!("`{key}` should be one string"));
        }
    }
    match file.frontmatter.get("metadata") {
        Some(Value::Object(fields)) => {
            if let Some((key, _)) = fields.iter().find(|(_, value)| !value.is_string()) {
                warn("metadata", format!("the values of `metadata` should be strings, and that of `{key}` is not"));
            }
        }
        Some(_) => warn("metadata", "`metadata` should map keys to strings".into()),
        None => {}
    }

    for (key, line) in &file.key_lines {
        if let Some(last) = file.line_of(key).filter(|last| last != line) {
            problems.push(Problem::warning(
                path,
                Some(*line),
                format!("`{key}` is set again on line {last}, which wins"),
            ));
        }
    }
    let lines = file.body.lines().count();
    if lines > MAX_BODY_LINES {
        let advice = "move detail to files beside it, which agents read only when needed";
        problems.push(Problem::warning(
            path,
            None,
            format!("the body has {lines} lines, over {MAX_BODY_LINES}; {advice}"),
        ));
    }
    problems
}
