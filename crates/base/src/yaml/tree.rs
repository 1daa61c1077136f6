//! What a YAML document is read into.

#[derive(Clone, Debug)]
pub struct Node {
    pub line: usize,
    pub value: Value,
    /// Whether it is a scalar without quotes or a tag.
    pub(super) is_bare: bool,
}

#[derive(Clone, Debug)]
pub enum Value {
    Null,
    Text(String),
    List(Vec<Node>),
    Map(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: String,
    /// The key's line.
    pub line: usize,
    pub node: Node,
}

/// What is wrong on a line, before it is known in which file.
#[derive(Debug)]
pub struct Fault {
    pub line: usize,
    pub cause: String,
    /// Past a limit, which no repair can help.
    pub(super) is_limit: bool,
}

impl Fault {
    pub fn new(line: usize, cause: impl Into<String>) -> Self {
        Self { line, cause: cause.into(), is_limit: false }
    }

    pub(super) fn limit(line: usize, cause: impl Into<String>) -> Self {
        Self { is_limit: true, ..Self::new(line, cause) }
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

/// A JSON object, in which what was typed as a bare number or truth value is one.
pub fn to_json(entries: &[Entry]) -> serde_json::Value {
    entries.iter().map(|entry| (entry.key.clone(), node_to_json(&entry.node))).collect()
}

fn node_to_json(node: &Node) -> serde_json::Value {
    match &node.value {
        Value::Null => serde_json::Value::Null,
        Value::Text(text) => {
            let typed = node.is_bare.then(|| text.to_ascii_lowercase().parse().ok()).flatten();
            typed.unwrap_or_else(|| text.as_str().into())
        }
        Value::List(items) => items.iter().map(node_to_json).collect(),
        Value::Map(entries) => to_json(entries),
    }
}
