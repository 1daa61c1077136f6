//! YAML as people type it, read into a tree that remembers lines. Scalars stay text: the key decides their type.

mod quote;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use saphyr_parser::{Event, Parser, ScalarStyle};

use crate::Error;

const MAX_DEPTH: usize = 32;
/// How many bytes aliases may copy in all: nested ones grow exponentially.
const MAX_ALIAS_BYTES: usize = 1 << 20;

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub line: usize,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Null,
    Text(String),
    List(Vec<Node>),
    Map(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub key: String,
    /// The key's line.
    pub line: usize,
    pub node: Node,
}

/// What is wrong on a line, before it is known in which file.
#[derive(Debug)]
pub(crate) struct Fault {
    pub line: usize,
    pub cause: String,
}

impl Fault {
    pub fn new(line: usize, cause: impl Into<String>) -> Self {
        Self { line, cause: cause.into() }
    }

    pub fn in_file(self, path: &Path) -> Error {
        Error::invalid(path, self.line, self.cause)
    }
}

/// The entries of a document that is one mapping, or is empty.
pub(crate) fn parse(text: &str) -> Result<Vec<Entry>, Fault> {
    let text = quote::bare_values(text)?;
    let mut reader = Reader { parser: Parser::new_from_str(&text), anchors: HashMap::new(), copied: 0 };
    let mut entries = None;
    loop {
        let (event, line) = reader.next()?;
        match event {
            Event::StreamEnd => return Ok(entries.unwrap_or_default()),
            Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd => {}
            event => match reader.node(event, line, 0)?.value {
                Value::Null => {}
                _ if entries.is_some() => return Err(Fault::new(line, "a second document begins here, after `---`")),
                Value::Map(map) => entries = Some(map),
                _ => return Err(Fault::new(line, "expected lines of the form `key: value`")),
            },
        }
    }
}

struct Reader<'a> {
    parser: Parser<'a, saphyr_parser::StrInput<'a>>,
    anchors: HashMap<usize, Node>,
    copied: usize,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Result<(Event<'a>, usize), Fault> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => Ok((event, span.start.line())),
            Some(Err(error)) => Err(Fault::new(error.marker().line(), format!("not valid YAML: {}", error.info()))),
            None => Ok((Event::StreamEnd, 0)),
        }
    }

    fn node(&mut self, event: Event<'a>, line: usize, depth: usize) -> Result<Node, Fault> {
        if depth > MAX_DEPTH {
            return Err(Fault::new(line, format!("nested deeper than the limit of {MAX_DEPTH} levels")));
        }
        let (value, anchor) = match event {
            Event::Scalar(text, ScalarStyle::Plain, anchor, _) if is_null(&text) => (Value::Null, anchor),
            Event::Scalar(text, _, anchor, _) => (Value::Text(text.into_owned()), anchor),
            Event::SequenceStart(anchor, _) => (Value::List(self.items(depth)?), anchor),
            Event::MappingStart(anchor, _) => (Value::Map(self.entries(depth)?), anchor),
            Event::Alias(anchor) => {
                let node = self.anchors.get(&anchor).ok_or_else(|| Fault::new(line, "an alias contains itself"))?;
                self.copied += node.weight();
                if self.copied > MAX_ALIAS_BYTES {
                    return Err(Fault::new(line, "aliases expand past the limit of 1 MiB"));
                }
                (node.value.clone(), 0)
            }
            _ => return Err(Fault::new(line, "expected a value")),
        };
        let node = Node { line, value };
        if anchor > 0 {
            self.anchors.insert(anchor, node.clone());
        }
        Ok(node)
    }

    fn items(&mut self, depth: usize) -> Result<Vec<Node>, Fault> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd, _) => return Ok(items),
                (event, line) => items.push(self.node(event, line, depth + 1)?),
            }
        }
    }

    fn entries(&mut self, depth: usize) -> Result<Vec<Entry>, Fault> {
        let (mut entries, mut seen) = (Vec::new(), HashSet::new());
        loop {
            let (key, line) = match self.next()? {
                (Event::MappingEnd, _) => return Ok(entries),
                (Event::Scalar(key, ..), line) => (key.into_owned(), line),
                (_, line) => return Err(Fault::new(line, "a key must be text")),
            };
            if !seen.insert(key.clone()) {
                return Err(Fault::new(line, format!("`{key}` is given twice")));
            }
            let (event, value_line) = self.next()?;
            entries.push(Entry { key, line, node: self.node(event, value_line, depth + 1)? });
        }
    }
}

fn is_null(text: &str) -> bool {
    matches!(text, "" | "~" | "null" | "Null" | "NULL")
}

impl Node {
    fn weight(&self) -> usize {
        size_of::<Self>()
            + match &self.value {
                Value::Null => 0,
                Value::Text(text) => text.len(),
                Value::List(items) => items.iter().map(Self::weight).sum(),
                Value::Map(entries) => entries.iter().map(|entry| entry.key.len() + entry.node.weight()).sum(),
            }
    }
}

impl Entry {
    pub fn is_null(&self) -> bool {
        matches!(self.node.value, Value::Null)
    }

    pub fn expected(&self, what: &str) -> Fault {
        let found = match &self.node.value {
            Value::Null => "nothing".into(),
            Value::Text(text) => format!("`{text}`"),
            Value::List(_) => "a list".into(),
            Value::Map(_) => "nested keys".into(),
        };
        Fault::new(self.line, format!("`{}` must be {what}, not {found}", self.key))
    }

    pub fn text(&self) -> Result<&str, Fault> {
        match &self.node.value {
            Value::Text(text) => Ok(text.trim()),
            _ => Err(self.expected("text")),
        }
    }

    pub fn flag(&self) -> Result<bool, Fault> {
        match self.text().map(str::to_ascii_lowercase).as_deref() {
            Ok("true" | "yes" | "on") => Ok(true),
            Ok("false" | "no" | "off") => Ok(false),
            _ => Err(self.expected("true or false")),
        }
    }

    pub fn entries(&self) -> Result<&[Entry], Fault> {
        match &self.node.value {
            Value::Map(entries) => Ok(entries),
            _ => Err(self.expected("indented `key: value` lines")),
        }
    }

    /// The texts of a list, each with its line. A lone text is a list of one, and empty items are passed over.
    pub fn texts(&self) -> Result<Vec<(&str, usize)>, Fault> {
        let items = match &self.node.value {
            Value::List(items) => items.as_slice(),
            Value::Map(_) => return Err(self.expected("a list")),
            _ => std::slice::from_ref(&self.node),
        };
        let mut texts = Vec::new();
        for item in items {
            match &item.value {
                Value::Text(text) if !text.trim().is_empty() => texts.push((text.trim(), item.line)),
                Value::Text(_) | Value::Null => {}
                _ => return Err(Fault::new(item.line, format!("each item of `{}` must be text; quote it", self.key))),
            }
        }
        Ok(texts)
    }
}

/// `text` as a double-quoted scalar.
pub(crate) fn quoted(text: &str) -> String {
    // JSON's escapes are YAML's, but JSON leaves alone some characters that YAML forbids or takes for line ends.
    let escape = |c: char| match c {
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' => format!("\\u{:04x}", c as u32),
        c => c.into(),
    };
    serde_json::Value::from(text).to_string().chars().map(escape).collect()
}

/// The length of the frontmatter at the top of a Markdown text, its fences included; 0 if there is none.
pub(crate) fn frontmatter_length(text: &str) -> usize {
    let (mut length, mut fences) = (0, 0);
    for line in text.split_inclusive('\n') {
        length += line.len();
        match line.trim_end() {
            "---" if fences == 1 => return length,
            "---" => fences = 1,
            other if fences == 0 && !other.is_empty() => break,
            _ => {}
        }
    }
    0
}
