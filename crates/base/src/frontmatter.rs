//! The block of fields at the top of a Markdown file.

use crate::yaml::{self, Fault, Loose};

const MAX_BYTES: usize = 64 << 10;

pub struct Frontmatter<'a> {
    /// What stands between the fences.
    pub block: &'a str,
    /// The number of the block's first line, counted from 1.
    pub first_line: usize,
    /// The offset of what follows the closing fence.
    pub end: usize,
    pub is_toml: bool,
}

impl<'a> Frontmatter<'a> {
    pub fn of(text: &'a str) -> Option<Self> {
        let (mut at, mut first_line, mut fence) = (0, 1, "");
        while fence.is_empty() {
            (fence, first_line) = (next_line(text, &mut at)?, first_line + 1);
        }
        let is_rule = |line: &str| line.len() >= 3 && line.bytes().all(|byte| byte == b'-');
        let (start, is_toml) = (at, fence == "+++");
        if !is_toml && !is_rule(fence.trim_start()) {
            return None;
        }
        let block = loop {
            let (end, line) = (at, next_line(text, &mut at)?);
            if if is_toml { line == fence } else { is_rule(line) || line == "..." } {
                break &text[start..end];
            }
        };
        // Prose can stand between two rules too, so a block of any other look must show a field.
        let is_usual = fence.len() == 3 && next_line(block, &mut 0) != Some("");
        let is_field = |line: &str| line.starts_with(char::is_lowercase) && yaml::split_key(line).is_some();
        (is_usual || block.split(['\n', '\r']).any(is_field)).then_some(Self { block, first_line, end: at, is_toml })
    }

    /// Where the body of `text` begins.
    pub fn length(text: &str) -> usize {
        Frontmatter::of(text).map_or(0, |front| front.end)
    }

    /// The fields of a YAML block, read as their author meant them, with the file's line numbers.
    pub fn read(&self) -> Result<Loose, Fault> {
        if self.block.len() > MAX_BYTES {
            let cause = format!("the frontmatter is longer than {} KB", MAX_BYTES >> 10);
            return Err(Fault::new(self.first_line - 1, cause));
        }
        yaml::parse_loosely(self.block, self.first_line)
    }
}

/// The line at `at` without trailing space, whichever way it ends. Moves `at` past it.
fn next_line<'a>(text: &'a str, at: &mut usize) -> Option<&'a str> {
    let rest = text.get(*at..).filter(|rest| !rest.is_empty())?;
    let length = rest.find(['\n', '\r']).unwrap_or(rest.len());
    *at = text.len().min(*at + length + if rest[length..].starts_with("\r\n") { 2 } else { 1 });
    Some(rest[..length].trim_end())
}

#[cfg(test)]
mod tests {
    use super::Frontmatter;

    #[test]
    fn fields_are_told_from_prose_between_rules() {
        for front in ["---\na: b\n---\n", "\r\n--- \r\n\r\na: b\r\n...\r\n", "+++\ra = 1\r+++\r", "---\n---\n"] {
            assert_eq!(Frontmatter::length(&format!("{front}Body\n---\n")), front.len(), "{front:?}");
        }
        for text in ["", "a: b\n---\n", "---\na: b\n", "---\n\nNote: prose.\n\n---\n", "-----\nTitle\n-----\n"] {
            assert_eq!(Frontmatter::length(text), 0, "{text:?}");
        }
    }
}
