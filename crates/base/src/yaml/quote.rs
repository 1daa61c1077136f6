//! Puts in the quotes that people leave out.
//!
//! To YAML, `!github/issue` is a tag, `*/commit` an alias and `{{today}}` a mapping, and `Harden: errors` is no
//! value at all. Their authors meant text. Every line stays where it was, so errors still name the right one.

use super::tree::Fault;

/// `text` as a double-quoted scalar.
pub fn quoted(text: &str) -> String {
    // JSON's escapes are YAML's, but JSON leaves alone some characters that YAML forbids or takes for line ends.
    let escape = |c: char| match c {
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' => format!("\\u{:04x}", c as u32),
        c => c.into(),
    };
    serde_json::Value::from(text).to_string().chars().map(escape).collect()
}

const MAX_MARGIN: usize = 128;

pub(super) fn bare_values(text: &str) -> Result<String, Fault> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    // Text pasted from a web page has no-break spaces, which YAML does not take for spaces.
    let text = text.replace(":\u{a0}", ": ").replace("-\u{a0}", "- ");
    let mut quoter = Quoter {
        whole: &text,
        out: String::with_capacity(text.len() + 16),
        flow_depth: 0,
        open_quote: None,
        margin: 0,
    };
    // Lines indented deeper than this continue a scalar, and hold no syntax.
    let mut scalar_indent = None;
    for (index, line) in text.lines().enumerate() {
        let content = line.trim_start_matches(' ');
        let indent = line.len() - content.len();
        if content.trim().is_empty() || scalar_indent.is_some_and(|outer| indent > outer) {
            quoter.out.push_str(if content.trim().is_empty() { "" } else { line });
        } else if quoter.open_quote.is_some() {
            quoter.continue_flow(line);
        } else if content.trim_start().starts_with('#') {
            quoter.out.push_str(line.trim_start());
        } else if content.trim_start().starts_with("// ") {
            // A comment, in a file of JSON.
        } else if line.starts_with("```") {
            return Err(Fault::new(index + 1, "this is a Markdown code fence; remove it and the one at the end"));
        } else if quoter.flow_depth > 0 {
            quoter.continue_flow(line);
        } else if let Some(space) = content.chars().next().filter(|first| first.is_whitespace()) {
            let name = if space == '\t' { "a tab".into() } else { format!("the character U+{:04X}", space as u32) };
            return Err(Fault::new(index + 1, format!("indented with {name}; YAML needs plain spaces")));
        } else {
            scalar_indent = quoter.block(line);
        }
        quoter.out.push('\n');
    }
    Ok(quoter.out)
}

struct Quoter<'a> {
    whole: &'a str,
    out: String,
    flow_depth: usize,
    open_quote: Option<char>,
    /// A column past that of whatever owns the open bracket or quote.
    margin: usize,
}

impl Quoter<'_> {
    /// Copies a line of the form `- key: value`, any part optional. If it ends in a scalar, returns its owner's column.
    fn block(&mut self, line: &str) -> Option<usize> {
        let mut rest = line.trim_start();
        let mut owner = None;
        while let Some(item) = rest.strip_prefix("- ") {
            owner = Some(line.len() - rest.len());
            rest = item.trim_start();
        }
        let key_end = rest.find(|c: char| !(c.is_alphanumeric() || matches!(c, '_' | '-'))).unwrap_or(rest.len());
        let value = rest[key_end..].trim_start_matches(' ').strip_prefix(':');
        let value = value.filter(|value| key_end > 0 && value.chars().next().is_none_or(char::is_whitespace));
        if let Some(value) = value {
            owner = Some(line.len() - rest.len());
            rest = value.trim_start();
        }
        if rest.starts_with('&') {
            rest = rest.trim_start_matches(|c: char| !c.is_whitespace()).trim_start();
        }
        self.out.push_str(&line[..line.len() - rest.len()]);
        let bare = &rest[..before_comment(rest)].trim_end();
        let has_syntax = bare.starts_with(['"', '\'', '[', '{', '|', '>']);
        if self.needs_quotes(bare) || (value.is_some() && !has_syntax && bare.contains(": ")) {
            self.quote(bare);
        } else if bare.starts_with(['[', '{']) || opens_quote(rest) {
            self.margin = (line.len() - rest.len() + 1).min(MAX_MARGIN);
            self.flow(rest);
            return None;
        } else {
            self.out.push_str(rest);
            if bare.is_empty() || (value.is_none() && bare.contains(':')) {
                return None;
            }
        }
        owner
    }

    /// YAML wants the further lines of a bracket or quote indented, the closing one too. Most readers do not.
    fn continue_flow(&mut self, line: &str) {
        self.out.extend(std::iter::repeat_n(' ', self.margin));
        let line = line.trim_start();
        let quoted = self.open_quote.map_or(0, |quote| self.quoted_length(line, quote));
        self.out.push_str(&line[..quoted]);
        self.flow(&line[quoted..]);
    }

    /// How much of `text`, which is inside a quote, belongs to it. Remembers a quote that the line leaves open.
    fn quoted_length(&mut self, text: &str, quote: char) -> usize {
        let end = end_of_quote(text, quote);
        self.open_quote = end.is_none().then_some(quote);
        end.unwrap_or(text.len())
    }

    /// Copies a line, or the end of one, that is inside `[...]` or `{...}`.
    fn flow(&mut self, mut rest: &str) {
        while let Some(first) = rest.chars().next() {
            let length = match first {
                '#' => rest.len(),
                '"' | '\'' => 1 + self.quoted_length(&rest[1..], first),
                '[' | '{' if !rest.starts_with("{{") => {
                    self.flow_depth += 1;
                    1
                }
                ']' | '}' => {
                    self.flow_depth = self.flow_depth.saturating_sub(1);
                    1
                }
                _ if first.is_whitespace() || matches!(first, ',' | ':') => first.len_utf8(),
                _ => {
                    let item = rest[..flow_item_length(rest)].trim_end();
                    if self.needs_quotes(item) || item.contains(['{', '[']) {
                        self.quote(item);
                        rest = &rest[item.len()..];
                        continue;
                    }
                    item.len()
                }
            };
            self.out.push_str(&rest[..length]);
            rest = &rest[length..];
        }
    }

    fn needs_quotes(&self, value: &str) -> bool {
        match value.strip_prefix('*') {
            Some(name) => {
                let is_name = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'));
                !(is_name && self.whole.contains(&format!("&{name}")))
            }
            None => {
                (value.starts_with('!') && !value.starts_with("!!"))
                    || value.starts_with(['@', '`'])
                    || value.starts_with("{{")
            }
        }
    }

    fn quote(&mut self, value: &str) {
        self.out.push('\'');
        self.out.push_str(&value.replace('\'', "''"));
        self.out.push('\'');
    }
}

fn before_comment(text: &str) -> usize {
    let starts_comment = |&(at, _): &(usize, _)| at == 0 || text[..at].ends_with([' ', '\t']);
    text.match_indices('#').find(starts_comment).map_or(text.len(), |(at, _)| at)
}

fn opens_quote(text: &str) -> bool {
    ['"', '\'']
        .into_iter()
        .any(|quote| text.strip_prefix(quote).is_some_and(|rest| end_of_quote(rest, quote).is_none()))
}

fn end_of_quote(text: &str, quote: char) -> Option<usize> {
    let mut chars = text.char_indices();
    while let Some((at, c)) = chars.next() {
        if c == quote {
            return Some(at + 1);
        } else if c == '\\' && quote == '"' {
            chars.next();
        }
    }
    None
}

/// Where an unquoted item ends. The brackets and commas of a glob such as `*.{md,txt}` belong to it.
fn flow_item_length(text: &str) -> usize {
    let mut depth = 0;
    for (at, c) in text.char_indices() {
        match c {
            '{' | '[' => depth += 1,
            '}' | ']' if depth > 0 => depth -= 1,
            ',' | '}' | ']' if depth == 0 => return at,
            ':' if text[at + 1..].chars().next().is_none_or(char::is_whitespace) => return at,
            '#' if text[..at].ends_with([' ', '\t']) => return at,
            _ => {}
        }
    }
    text.len()
}
