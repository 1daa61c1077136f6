//! Reads the slips that agents tolerate, such as an unquoted colon, one `key: value` entry at a time.

use serde_json::{Map, Value};

use super::REQUIRED;
use super::yaml::{self, Failure};

/// A key and the lines up to the next one.
pub(super) struct Entry<'a> {
    pub key: &'a str,
    /// Counted from 0.
    pub line: usize,
    /// What follows the colon.
    pub value: &'a str,
    pub rest: &'a [&'a str],
}

/// The entries whose keys are indented as far as the first one.
pub(super) fn entries<'a>(lines: &'a [&'a str]) -> Vec<Entry<'a>> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut level = None;
    let is_key =
        |&at: &usize| split_key(lines[at]).is_some() && indent(lines[at]) <= *level.get_or_insert(indent(lines[at]));
    let starts: Vec<usize> = (0..lines.len()).filter(is_key).collect();
    let ends = starts.iter().copied().skip(1).chain([lines.len()]);
    let entry = |(&line, end): (&usize, usize)| {
        let (key, value) = split_key(lines[line])?;
        Some(Entry { key, line, value, rest: &lines[line + 1..end] })
    };
    starts.iter().zip(ends).filter_map(entry).collect()
}

fn split_key(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let key = key.trim().trim_matches(['"', '\'']);
    let is_word = key.starts_with(char::is_alphanumeric)
        && key.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_' | '.'));
    let is_spaced = value.is_empty() || value.starts_with(char::is_whitespace);
    (is_word && (is_spaced || REQUIRED.contains(&key))).then(|| (key, value.trim()))
}

/// Each entry as YAML reads it alone, or else as its author must have meant it.
pub(super) fn mapping(entries: &[Entry], depth: usize, size: &mut usize) -> Result<Map<String, Value>, Failure> {
    yaml::check_depth(depth)?;
    entries.iter().map(|entry| Ok((entry.key.to_owned(), entry.read(depth, size)?))).collect()
}

impl Entry<'_> {
    fn read(&self, depth: usize, size: &mut usize) -> Result<Value, Failure> {
        let alone = format!("\"{}\": {}\n{}\n", self.key, self.value, self.rest.join("\n"));
        let cause = match yaml::parse(&alone, size) {
            Ok(Value::Object(mut fields)) if fields.len() == 1 => {
                return Ok(fields.remove(self.key).unwrap_or_default());
            }
            Err(Failure::Limit(limit)) => return Err(Failure::Limit(limit)),
            Err(Failure::Syntax(_, cause)) => Some(cause),
            Ok(_) => None,
        };
        if depth == 0 && REQUIRED.contains(&self.key) {
            let text = self.text();
            return match cause {
                Some(cause) if is_unclosed(&text) => Err(Failure::Syntax(self.line, cause)),
                _ => Ok(text.into()),
            };
        }
        let mut lines = self.rest.iter().map(|line| line.trim()).filter(|line| !line.is_empty()).peekable();
        match lines.peek().filter(|_| self.value.is_empty()) {
            Some(first) if first.starts_with("- ") => {
                Ok(lines.map(|line| unquote(line.strip_prefix("- ").unwrap_or(line))).collect())
            }
            Some(first) if split_key(first).is_some() => Ok(mapping(&entries(self.rest), depth + 1, size)?.into()),
            _ => Ok(self.text().into()),
        }
    }

    /// The value's lines as one line of plain text.
    pub fn text(&self) -> String {
        let is_block_header = matches!(self.value, "|" | "|-" | "|+" | ">" | ">-" | ">+");
        let first = if is_block_header { "" } else { self.value };
        let rest = self.rest.iter().filter(|line| !line.starts_with('#')).map(|line| line.trim());
        let lines: Vec<&str> = [first].into_iter().chain(rest).filter(|line| !line.is_empty()).collect();
        unquote(&lines.join(" ")).to_owned()
    }

    /// Whether YAML would cut unquoted text short: at a word such as `#42`, which it takes for a comment, or at a
    /// line that is not indented and has a colon, which it takes for a key.
    pub fn is_cut_short(&self) -> bool {
        let has_false_comment =
            |line: &&str| line.trim().split(" #").nth(1).is_some_and(|after| after.starts_with(char::is_alphanumeric));
        let is_false_key = |line: &&str| line.starts_with(char::is_alphanumeric);
        let mut lines = [self.value].into_iter().chain(self.rest.iter().copied()).filter(|line| !line.starts_with('#'));
        lines
            .clone()
            .find(|line| !line.is_empty())
            .is_some_and(|first| !first.trim().starts_with(['"', '\'', '|', '>']))
            && (self.rest.iter().any(is_false_key) || lines.any(|line| has_false_comment(&line)))
    }
}

fn unquote(text: &str) -> &str {
    ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(text)
}

/// Whether `text` opens a quote or bracket and never closes it, so that its end is anyone's guess.
fn is_unclosed(text: &str) -> bool {
    let pairs = [('"', '"'), ('\'', '\''), ('[', ']'), ('{', '}')];
    pairs.into_iter().any(|(open, close)| text.strip_prefix(open).is_some_and(|rest| !rest.contains(close)))
}
