//! YAML as JSON values, built from the parser's events so that nesting and aliases can be bounded.

use foldhash::HashMap;
use saphyr::Scalar;
use saphyr_parser::{Event, Parser, StrInput};
use serde_json::{Map, Value};

use super::REQUIRED;

const MAX_DEPTH: usize = 32;
/// What a document may grow to with its aliases written out: its text in bytes, and [`NODE_SIZE`] a value.
const MAX_SIZE: usize = 4 << 20;
const NODE_SIZE: usize = 32;

#[derive(Debug)]
pub(super) enum Failure {
    /// Not YAML, at this line counted from 0.
    Syntax(usize, String),
    /// Past a limit, which no repair can help.
    Limit(String),
}

/// The first document in `text`. A name or description stays text even if it looks like a number.
///
/// `size` is what earlier parts of the same file have used of the limit.
pub(super) fn parse(text: &str, size: &mut usize) -> Result<Value, Failure> {
    let mut reader = Reader { parser: Parser::new_from_str(text), anchors: HashMap::default(), size };
    reader.next()?;
    if !matches!(reader.next()?, Event::DocumentStart(_)) {
        return Ok(Value::Null);
    }
    let first = reader.next()?;
    let value = reader.value(first, 0, false)?;
    // What follows a complete value is found to be wrong only when it is read.
    reader.next()?;
    reader.next()?;
    Ok(value)
}

struct Reader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, (Value, usize)>,
    size: &'a mut usize,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Result<Event<'a>, Failure> {
        match self.parser.next_event() {
            Some(Ok((event, _))) => Ok(event),
            Some(Err(error)) => Err(Failure::Syntax(error.marker().line().saturating_sub(1), error.info().to_owned())),
            None => Ok(Event::StreamEnd),
        }
    }

    fn value(&mut self, event: Event<'a>, depth: usize, as_text: bool) -> Result<Value, Failure> {
        check_depth(depth)?;
        let size_before = *self.size;
        self.grow(NODE_SIZE)?;
        let (value, anchor) = match event {
            Event::Scalar(text, style, anchor, tag) => {
                self.grow(text.len())?;
                let value = match Scalar::parse_from_cow_and_metadata(text.clone(), style, tag.as_ref()) {
                    Some(Scalar::Null) => Value::Null,
                    _ if as_text => text.into(),
                    Some(Scalar::Boolean(value)) => value.into(),
                    Some(Scalar::Integer(value)) => value.into(),
                    Some(Scalar::FloatingPoint(value)) if value.is_finite() => value.0.into(),
                    _ => text.into(),
                };
                (value, anchor)
            }
            Event::SequenceStart(anchor, _) => (self.sequence(depth)?, anchor),
            Event::MappingStart(anchor, _) => (self.mapping(depth)?, anchor),
            Event::Alias(anchor) => {
                let (value, size) = self.anchors.get(&anchor).cloned().unwrap_or_default();
                self.grow(size)?;
                check_depth(depth + depth_of(&value))?;
                (value, 0)
            }
            _ => return Err(Failure::Syntax(0, "a value is missing".into())),
        };
        if anchor != 0 {
            self.anchors.insert(anchor, (value.clone(), *self.size - size_before));
        }
        Ok(value)
    }

    fn sequence(&mut self, depth: usize) -> Result<Value, Failure> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                Event::SequenceEnd => return Ok(items.into()),
                event => items.push(self.value(event, depth + 1, false)?),
            }
        }
    }

    fn mapping(&mut self, depth: usize) -> Result<Value, Failure> {
        let mut fields = Map::new();
        loop {
            let key = match self.next()? {
                Event::MappingEnd => return Ok(fields.into()),
                event => match self.value(event, depth + 1, true)? {
                    Value::String(key) => key,
                    // Spelling out a nested key would double its escapes at every level.
                    _ => "?".to_owned(),
                },
            };
            let event = self.next()?;
            let value = self.value(event, depth + 1, depth == 0 && REQUIRED.contains(&key.as_str()))?;
            fields.insert(key, value);
        }
    }

    fn grow(&mut self, size: usize) -> Result<(), Failure> {
        *self.size += size;
        if *self.size > MAX_SIZE {
            return Err(Failure::Limit(format!("its aliases expand to more than {} MB", MAX_SIZE >> 20)));
        }
        Ok(())
    }
}

pub(super) fn check_depth(depth: usize) -> Result<(), Failure> {
    if depth > MAX_DEPTH { Err(Failure::Limit(format!("it nests deeper than {MAX_DEPTH} levels"))) } else { Ok(()) }
}

fn depth_of(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth_of).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth_of).max().unwrap_or(0),
        _ => 0,
    }
}
