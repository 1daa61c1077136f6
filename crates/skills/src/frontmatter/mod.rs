//! The YAML block at the top of a Markdown file.

mod repair;
#[cfg(test)]
mod tests;
mod yaml;

use serde_json::{Map, Value};

use self::yaml::Failure;

/// The keys that make a file a skill.
pub(crate) const REQUIRED: [&str; 2] = ["name", "description"];
const MAX_BYTES: usize = 64 << 10;

/// A line, counted from 1, and what is wrong there.
pub(crate) type Remark = (usize, String);

#[derive(Debug)]
pub(crate) struct Frontmatter<'a> {
    pub fields: Map<String, Value>,
    /// Each top-level key and its line, in the file's order.
    pub key_lines: Vec<(String, usize)>,
    /// What was read despite not being YAML, or otherwise than YAML would.
    pub slips: Vec<Remark>,
    pub body: &'a str,
}

/// Reads `text`, whose lines end in `\n`.
pub(crate) fn parse(text: &str) -> Result<Frontmatter<'_>, Remark> {
    let (first_line, block, body) = split(text)?;
    let refuse = |failure| match failure {
        Failure::Syntax(line, cause) => (first_line + line, format!("the frontmatter is not valid YAML: {cause}")),
        Failure::Limit(limit) => (first_line, format!("the frontmatter is refused, since {limit}")),
    };
    let lines: Vec<&str> = block.lines().collect();
    let entries = repair::entries(&lines);
    let mut slips = Vec::new();
    let mut fields = match yaml::parse(block, &mut 0) {
        Ok(Value::Object(fields)) => fields,
        Ok(Value::Null) => Map::new(),
        Ok(_) if entries.is_empty() => return Err((first_line, "the frontmatter must be `key: value` lines".into())),
        Ok(_) => {
            slips
                .push((first_line, "the frontmatter is not a YAML mapping; put a space after each key's colon".into()));
            repair::mapping(&entries, 0, &mut 0).map_err(refuse)?
        }
        Err(Failure::Syntax(line, cause)) if !entries.is_empty() => {
            let advice = "it was read as plain text, but other tools may skip the skill; put the value in quotes";
            slips.push((first_line + line, format!("the frontmatter is not valid YAML ({cause}); {advice}")));
            repair::mapping(&entries, 0, &mut 0).map_err(refuse)?
        }
        Err(failure) => return Err(refuse(failure)),
    };
    for entry in REQUIRED.iter().filter_map(|key| entries.iter().rfind(|entry| entry.key == *key)) {
        let is_misread = match fields.get(entry.key) {
            Some(Value::Object(_)) => entry.value.is_empty(),
            Some(Value::String(_)) => entry.is_cut_short(),
            _ => false,
        };
        if is_misread {
            fields.insert(entry.key.to_owned(), entry.text().into());
            let message = format!("YAML does not read all of `{}` as text; put the value in quotes", entry.key);
            slips.push((first_line + entry.line, message));
        }
    }
    let key_lines = entries.iter().map(|entry| (entry.key.to_owned(), first_line + entry.line)).collect();
    Ok(Frontmatter { fields, key_lines, slips, body })
}

/// The number of the block's first line, the block, and what follows it.
fn split(text: &str) -> Result<(usize, &str, &str), Remark> {
    let mut lines = text.split_inclusive('\n').zip(1..).scan(0, |end, (line, number)| {
        let start = std::mem::replace(end, *end + line.len());
        Some((line.trim_end(), number, start..*end))
    });
    let is_fence = |line: &str| line.len() >= 3 && line.bytes().all(|byte| byte == b'-');
    let Some((_, number, opening)) =
        lines.find(|(line, ..)| !line.is_empty()).filter(|(line, ..)| is_fence(line.trim()))
    else {
        return Err((
            1,
            "there is no frontmatter; begin with `name:` and `description:` between two `---` lines".into(),
        ));
    };
    let Some((.., closing)) = lines.find(|(line, ..)| is_fence(line) || *line == "...") else {
        return Err((number, "the frontmatter never ends; close it with a `---` line".into()));
    };
    if closing.start - opening.end > MAX_BYTES {
        return Err((number, format!("the frontmatter is longer than {} KB", MAX_BYTES >> 10)));
    }
    Ok((number + 1, &text[opening.end..closing.start], &text[closing.end..]))
}
