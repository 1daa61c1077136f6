//! Adds `version` and `skills` to an older config, by editing its text so that the comments stay.

use docent_base::yaml::{self, Entry, Fault, Value};

const VERSION: &str = "version: \"1.0.0\"";

/// `skills` is the block to add if the config has none; `None` if another of the project's files has that key.
pub(super) fn upgrade(text: &str, skills: Option<&str>) -> Result<String, Fault> {
    let entries = yaml::parse(text)?;
    let find = |key| entries.iter().find(|entry| entry.key == key);
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut lines: Vec<String> = text.lines().map(Into::into).collect();
    let first = lines.iter().position(|line| is_content(line));
    let indent = first.map_or(String::new(), |first| leading_space(&lines[first]).into());
    let is_flow = first.is_some_and(|first| lines[first].trim_start().starts_with('{'));

    let mut added = Vec::new();
    match find("version") {
        Some(old) => {
            let line = &mut lines[old.line - 1];
            let value = line.find("version").and_then(|key| Some(key + line[key..].find(':')? + 1)).unwrap_or(0);
            let end = line[value..]
                .find([',', '}', '#'])
                .map_or(line.len(), |end| value + line[value..value + end].trim_end().len());
            line.replace_range(value..end, " \"1.0.0\"");
        }
        None => added.push(if is_flow { "\"version\": \"1.0.0\"" } else { VERSION }),
    }
    match (find("skills"), skills) {
        (Some(patterns), _) => enable_custom(&mut lines, patterns),
        (None, Some(_)) if is_flow => added.push("\"skills\": [\"**\"]"),
        (None, Some(block)) => added.extend([""].into_iter().chain(block.lines())),
        (None, None) => {}
    }
    if let Some(first) = first.filter(|_| is_flow && !added.is_empty()) {
        let comma = if entries.is_empty() { "" } else { ", " };
        lines[first].insert_str(indent.len() + 1, &format!("{}{comma}", added.join(", ")));
    } else if !added.is_empty() {
        let is_end = |line: &String| matches!(line.trim_end(), "..." | "---");
        let end = first.and_then(|first| Some(first + lines[first..].iter().position(is_end)?)).unwrap_or(lines.len());
        let gap = (end > 0).then_some("");
        let indented = |line: &str| if line.is_empty() { String::new() } else { format!("{indent}{line}") };
        lines.splice(end..end, gap.into_iter().chain(added).map(indented));
    }
    let upgraded = lines.join(newline) + newline;

    if !yaml::parse(&upgraded).is_ok_and(is_current) {
        return Err(Fault::new(1, "`version` cannot be added to a config of this layout; write one key a line"));
    }
    Ok(upgraded)
}

fn is_current(entries: Vec<Entry>) -> bool {
    entries.iter().any(|entry| entry.key == "version" && entry.text().is_ok_and(|text| text == "1.0.0"))
}

fn is_content(line: &str) -> bool {
    !matches!(line.trim_start().chars().next(), None | Some('#' | '%')) && line.trim_end() != "---"
}

/// Puts `custom/**` first, so that the user's own opt-outs still win.
fn enable_custom(lines: &mut Vec<String>, patterns: &Entry) {
    let is_covered = |&(pattern, _): &(&str, usize)| matches!(pattern, "**" | "custom/**");
    if patterns.texts().is_ok_and(|patterns| patterns.iter().any(is_covered)) {
        return;
    }
    let at = patterns.node.line - 1;
    match &patterns.node.value {
        Value::List(_) if lines[at].trim_start().starts_with('-') => {
            lines.insert(at, format!("{}- custom/**", leading_space(&lines[at])));
        }
        Value::List(items) => {
            let key = lines[at].find("skills").unwrap_or(0);
            if let Some(bracket) = lines[at][key..].find('[') {
                lines[at]
                    .insert_str(key + bracket + 1, if items.is_empty() { "\"custom/**\"" } else { "\"custom/**\", " });
            }
        }
        Value::Text(only) => {
            let list = format!("[\"custom/**\", {}]", yaml::quoted(only));
            let typed = [format!("\"{only}\""), format!("'{only}'"), only.clone()];
            if let Some(typed) = typed.iter().find(|typed| lines[at].contains(*typed)) {
                lines[at] = lines[at].replacen(typed, &list, 1);
            }
        }
        Value::Null | Value::Map(_) => {}
    }
}

fn leading_space(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

#[cfg(test)]
mod tests {
    use super::upgrade;

    #[test]
    fn each_layout_keeps_its_text() {
        for (old, new) in [
            ("", "version: \"1.0.0\"\n\nskills: [a]\n"),
            ("# c\r\nroot: x # d", "# c\r\nroot: x # d\r\n\r\nversion: \"1.0.0\"\r\n\r\nskills: [a]\r\n"),
            ("---\n  root: x\n...\n", "---\n  root: x\n\n  version: \"1.0.0\"\n\n  skills: [a]\n...\n"),
            ("{\"root\": \"x\"}", "{\"version\": \"1.0.0\", \"skills\": [\"**\"], \"root\": \"x\"}\n"),
            ("version: 0.9 # c\nskills:\n- !b\n", "version: \"1.0.0\" # c\nskills:\n- custom/**\n- !b\n"),
            ("version:\nskills: [b] # c\n", "version: \"1.0.0\"\nskills: [\"custom/**\", b] # c\n"),
            ("version:\nskills: 'b/*'\n", "version: \"1.0.0\"\nskills: [\"custom/**\", \"b/*\"]\n"),
        ] {
            assert_eq!(upgrade(old, Some("skills: [a]")).unwrap(), new);
        }
    }
}
