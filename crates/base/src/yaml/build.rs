//! Builds the tree from the parser's events, so that nesting and aliases can be bounded.

use std::collections::HashMap;

use saphyr_parser::{Event, Parser, ScalarStyle, StrInput};

use super::tree::{Entry, Fault, Node, Value};

const MAX_DEPTH: usize = 32;
/// How many bytes anchors and aliases may copy in all: nested ones grow exponentially.
const MAX_COPIED_BYTES: usize = 1 << 20;

/// `copied` is what earlier parts of the same file have used of the limit.
pub(super) fn entries(text: &str, first_line: usize, copied: &mut usize) -> Result<Vec<Entry>, Fault> {
    let mut builder = TreeBuilder { parser: Parser::new_from_str(text), first_line, anchors: HashMap::new(), copied };
    let mut entries = None;
    loop {
        match builder.next()? {
            (Event::StreamEnd, _) => return Ok(entries.unwrap_or_default()),
            (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
            (event, line) => match builder.node(event, line, 0)?.value {
                Value::Null => {}
                _ if entries.is_some() => return Err(Fault::new(line, "a second document begins here, after `---`")),
                Value::Map(map) => entries = Some(map),
                _ => return Err(Fault::new(line, "expected lines of the form `key: value`")),
            },
        }
    }
}

pub(super) fn check_depth(depth: usize, line: usize) -> Result<(), Fault> {
    if depth > MAX_DEPTH {
        return Err(Fault::limit(line, format!("nested deeper than the limit of {MAX_DEPTH} levels")));
    }
    Ok(())
}

struct TreeBuilder<'a> {
    parser: Parser<'a, StrInput<'a>>,
    first_line: usize,
    anchors: HashMap<usize, Node>,
    copied: &'a mut usize,
}

impl<'a> TreeBuilder<'a> {
    fn next(&mut self) -> Result<(Event<'a>, usize), Fault> {
        let before = self.first_line - 1;
        match self.parser.next_event() {
            Some(Ok((event, span))) => Ok((event, before + span.start.line())),
            Some(Err(error)) => {
                Err(Fault::new(before + error.marker().line(), format!("not valid YAML: {}", error.info())))
            }
            None => Ok((Event::StreamEnd, 0)),
        }
    }

    fn node(&mut self, event: Event<'a>, line: usize, depth: usize) -> Result<Node, Fault> {
        check_depth(depth, line)?;
        let is_bare = matches!(event, Event::Scalar(_, ScalarStyle::Plain, _, None));
        let (value, anchor) = match event {
            Event::Scalar(text, _, anchor, _) if is_bare && is_null(&text) => (Value::Null, anchor),
            Event::Scalar(text, _, anchor, _) => (Value::Text(text.into_owned()), anchor),
            Event::SequenceStart(anchor, _) => (Value::List(self.items(depth)?), anchor),
            Event::MappingStart(anchor, _) => (Value::Map(self.entries(depth)?), anchor),
            Event::Alias(anchor) => {
                let node = self.anchors.get(&anchor).ok_or_else(|| Fault::new(line, "an alias contains itself"))?;
                return copy(node, line, depth, self.copied);
            }
            _ => return Err(Fault::new(line, "expected a value")),
        };
        let node = Node { line, value, is_bare };
        if anchor > 0 {
            self.anchors.insert(anchor, copy(&node, line, depth, self.copied)?);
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
        let mut entries = Vec::new();
        loop {
            let (key, line) = match self.next()? {
                (Event::MappingEnd, _) => return Ok(entries),
                (Event::Scalar(key, ..), line) => (key.into_owned(), line),
                (_, line) => return Err(Fault::new(line, "a key must be text")),
            };
            let (event, value_line) = self.next()?;
            entries.push(Entry { key, line, node: self.node(event, value_line, depth + 1)? });
        }
    }
}

fn is_null(text: &str) -> bool {
    matches!(text, "" | "~" | "null" | "Null" | "NULL")
}

fn copy(node: &Node, line: usize, depth: usize, copied: &mut usize) -> Result<Node, Fault> {
    *copied += weigh(node, line, depth)?;
    if *copied > MAX_COPIED_BYTES {
        return Err(Fault::limit(line, "aliases expand past the limit of 1 MiB"));
    }
    Ok(Node { line, ..node.clone() })
}

fn weigh(node: &Node, line: usize, depth: usize) -> Result<usize, Fault> {
    check_depth(depth, line)?;
    let inner: Result<usize, Fault> = match &node.value {
        Value::Null => Ok(0),
        Value::Text(text) => Ok(text.len()),
        Value::List(items) => items.iter().map(|item| weigh(item, line, depth + 1)).sum(),
        Value::Map(map) => map.iter().map(|entry| Ok(entry.key.len() + weigh(&entry.node, line, depth + 1)?)).sum(),
    };
    Ok(size_of::<Node>() + inner?)
}
