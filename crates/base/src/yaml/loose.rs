//! Frontmatter is written for tools that forgive much. What is not YAML as a whole is read one entry at a time, and
//! an entry that is not YAML even alone is the text that its author typed.

use super::tree::{Entry, Fault, Node, Value};
use super::{build, quote};

/// Keys that hold words, whatever those look like to YAML.
const PROSE_KEYS: [&str; 3] = ["name", "description", "title"];

#[derive(Debug, Default)]
pub struct Loose {
    /// In the file's order. Of a key that is given twice, the last counts.
    pub entries: Vec<Entry>,
    /// What was read despite not being YAML, or otherwise than YAML would.
    pub slips: Vec<Fault>,
}

/// A key and the lines up to the next one.
struct Typed<'a> {
    key: &'a str,
    line: usize,
    /// What follows the colon.
    value: &'a str,
    rest: &'a [&'a str],
}

pub(crate) fn parse_loosely(text: &str, first_line: usize) -> Result<Loose, Fault> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let lines: Vec<&str> = text.lines().collect();
    let typed = divide(&lines, first_line);
    let mut loose = Loose::default();
    match build::entries(&text, first_line, &mut 0) {
        Ok(entries) => loose.entries = entries,
        Err(fault) if fault.is_limit || typed.is_empty() => return Err(fault),
        Err(fault) => {
            let advice = "it was read as plain text, but other tools may skip the file; put the value in quotes";
            loose.slips.push(Fault::new(fault.line, format!("{}; {advice}", fault.cause)));
            loose.entries = read_each(&typed, 0, &mut 0)?;
        }
    }
    for entry in loose.entries.iter_mut().filter(|entry| PROSE_KEYS.contains(&&*entry.key)) {
        entry.node.is_bare = false;
        let Ok(at) = typed.binary_search_by_key(&entry.line, |typed| typed.line) else { continue };
        let (line, text) = (entry.line, typed[at].text());
        match entry.node.value {
            Value::Text(_) if !loose.slips.is_empty() && is_unclosed(&text) && typed[at].opens(&text) => {
                entry.node.value = Value::Null;
                loose.slips.push(Fault::new(line, "not valid YAML: a quote or bracket is never closed"));
                continue;
            }
            Value::Text(_) if typed[at].is_cut_short() => {}
            Value::Map(_) if typed[at].value.is_empty() => {}
            _ => continue,
        }
        entry.node.value = Value::Text(text);
        let cause = format!("YAML does not read all of `{}` as text; put the value in quotes", entry.key);
        loose.slips.push(Fault::new(line, cause));
    }
    Ok(loose)
}

/// The entries whose keys are indented as far as the first one.
fn divide<'a>(lines: &'a [&'a str], first_line: usize) -> Vec<Typed<'a>> {
    let (mut typed, mut level) = (Vec::<Typed>::new(), None);
    for (at, line) in lines.iter().enumerate() {
        let indent = line.len() - line.trim_start().len();
        match (split_key(line).filter(|_| indent <= *level.get_or_insert(indent)), typed.last_mut()) {
            (Some((key, value)), _) => typed.push(Typed { key, line: first_line + at, value, rest: &[] }),
            (None, Some(last)) => last.rest = &lines[at - last.rest.len()..=at],
            (None, None) => {}
        }
    }
    typed
}

pub(crate) fn split_key(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let key = key.trim().trim_matches(['"', '\'']);
    let is_word = key.starts_with(char::is_alphanumeric)
        && key.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_' | '.'));
    let is_spaced = value.is_empty() || value.starts_with(char::is_whitespace);
    (is_word && (is_spaced || PROSE_KEYS.contains(&key))).then(|| (key, value.trim()))
}

fn read_each(typed: &[Typed], depth: usize, copied: &mut usize) -> Result<Vec<Entry>, Fault> {
    let entry = |typed: &Typed| Ok(Entry { key: typed.key.into(), line: typed.line, node: typed.read(depth, copied)? });
    typed.iter().map(entry).collect()
}

impl Typed<'_> {
    fn read(&self, depth: usize, copied: &mut usize) -> Result<Node, Fault> {
        build::check_depth(depth, self.line)?;
        let alone = format!("key: {}\n{}\n", self.value, self.rest.join("\n"));
        match quote::bare_values(&alone).and_then(|alone| build::entries(&alone, self.line, copied)) {
            Ok(mut entries) if entries.len() == 1 => return Ok(entries.remove(0).node),
            Err(fault) if fault.is_limit => return Err(fault),
            _ => {}
        }
        let node = |value| Node { line: self.line, value, is_bare: false };
        let item = |line: &str| node(Value::Text(unquote(line.strip_prefix("- ").unwrap_or(line)).into()));
        let mut lines = self.rest.iter().map(|line| line.trim()).filter(|line| !line.is_empty()).peekable();
        Ok(node(match lines.peek().filter(|_| self.value.is_empty() && !PROSE_KEYS.contains(&self.key)) {
            Some(first) if first.starts_with("- ") => Value::List(lines.map(item).collect()),
            Some(first) if split_key(first).is_some() => {
                Value::Map(read_each(&divide(self.rest, self.line + 1), depth + 1, copied)?)
            }
            _ => Value::Text(self.text()),
        }))
    }

    /// The value's lines as one line of plain text.
    fn text(&self) -> String {
        let is_block_header = matches!(self.value, "|" | "|-" | "|+" | ">" | ">-" | ">+");
        let first = if is_block_header { "" } else { self.value };
        let rest = self.rest.iter().filter(|line| !line.starts_with('#')).map(|line| line.trim());
        let lines: Vec<&str> = [first].into_iter().chain(rest).filter(|line| !line.is_empty()).collect();
        unquote(&lines.join(" ")).to_owned()
    }

    /// Whether `text` begins right after the colon, where a quote or bracket is syntax.
    fn opens(&self, text: &str) -> bool {
        !self.value.is_empty() && text.starts_with(self.value)
    }

    /// Whether YAML would cut unquoted text short: at a word such as `#42`, which it takes for a comment, or at a
    /// line that is not indented and has a colon, which it takes for a key.
    fn is_cut_short(&self) -> bool {
        let has_false_comment =
            |line: &str| line.trim().split(" #").nth(1).is_some_and(|after| after.starts_with(char::is_alphanumeric));
        let mut lines = [self.value].into_iter().chain(self.rest.iter().copied()).filter(|line| !line.starts_with('#'));
        let first = lines.clone().find(|line| !line.is_empty());
        first.is_some_and(|first| !first.trim().starts_with(['"', '\'', '|', '>']))
            && (self.rest.iter().any(|line| line.starts_with(char::is_alphanumeric)) || lines.any(has_false_comment))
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
