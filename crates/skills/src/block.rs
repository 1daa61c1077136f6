//! Skills as an agent reads them: a line each, then where their files are.

use std::fmt::Write;
use std::path::MAIN_SEPARATOR;
use std::sync::Arc;

use crate::file::FILE_NAME;
use crate::skill::Skill;

const NAME_CHARS: usize = 80;
/// A description says first what its skill does. The rest is mostly on when to use it, which has been decided.
const DESCRIPTION_CHARS: usize = 200;
const PATH_CHARS: usize = 1024;

/// A Markdown list of `skills` and their paths, without a final line end. No skill can add a line of its own.
///
/// A skill that `is_known` to the reader is only named.
pub fn describe(skills: &[&Skill], is_known: impl Fn(&Skill) -> bool) -> String {
    let mut text = String::new();
    let mut groups: Vec<Vec<&Skill>> = Vec::new();
    for &skill in skills {
        let name = one_line(&skill.name.replace('*', ""), NAME_CHARS);
        let (id, description) = (one_line(&skill.id, PATH_CHARS), one_line(&skill.description, DESCRIPTION_CHARS));
        if is_known(skill) {
            let _ = writeln!(text, "- **{name}** ({id}): as above");
            continue;
        }
        let _ = writeln!(text, "- **{name}** ({id}): {description}");
        let shares_root = |other: &Skill| Arc::ptr_eq(&other.root, &skill.root) && !other.is_root && !skill.is_root;
        match groups.iter_mut().find(|group| shares_root(group[0])) {
            Some(group) => group.push(skill),
            None => groups.push(vec![skill]),
        }
    }
    for group in &groups {
        let pattern = || format!("{}{MAIN_SEPARATOR}{{id}}{MAIN_SEPARATOR}{FILE_NAME}", group[0].root.display());
        let line = match group[..] {
            [skill] => format!("File: {}", skill.path().display()),
            _ if groups.len() == 1 => format!("Files: {}", pattern()),
            _ => {
                let ids: Vec<&str> = group.iter().map(|skill| skill.id.as_str()).collect();
                format!("Files: {} for {}", pattern(), ids.join(", "))
            }
        };
        text.push('\n');
        text.extend(line.chars().map(|c| if breaks_line(c) { ' ' } else { c }));
    }
    text.trim_end_matches('\n').to_owned()
}

/// `text` on one line of at most `limit` characters, without control characters, cut after a word where it can be.
pub fn one_line(text: &str, limit: usize) -> String {
    let words = text.split(|c: char| c.is_whitespace() || breaks_line(c)).filter(|word| !word.is_empty());
    let mut line = words.collect::<Vec<_>>().join(" ");
    if line.chars().nth(limit).is_some() {
        let end = line.char_indices().nth(limit.saturating_sub(1)).map_or(0, |(at, _)| at);
        line.truncate(line[..end].rfind(' ').filter(|space| end - space < 30).unwrap_or(end));
        line.push('…');
    }
    line
}

fn breaks_line(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_has_no_breaks_and_keeps_to_its_limit() {
        assert_eq!(one_line(" a\n\n## b\u{2028}- c\u{85}\u{1b}[0m ", 80), "a ## b - c [0m");
        assert_eq!(one_line("ship the container", 18), "ship the container");
        assert_eq!(one_line("ship the container", 17), "ship the…");
        assert_eq!(one_line("合約轉換", 3), "合約…");
    }
}
