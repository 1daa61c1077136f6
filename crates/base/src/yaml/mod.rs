//! YAML as people type it, read into a tree that remembers lines. Scalars stay text: the key decides their type.

mod build;
mod loose;
mod quote;
mod tree;

pub use self::loose::Loose;
pub(crate) use self::loose::{parse_loosely, split_key};
pub use self::quote::quoted;
pub use self::tree::{Entry, Fault, Node, Value, to_json};

/// The entries of a document that is one mapping, or is empty. What could mean two things is refused.
pub fn parse(text: &str) -> Result<Vec<Entry>, Fault> {
    let entries = build::entries(&quote::bare_values(text)?, 1, &mut 0)?;
    refuse_repeats(&entries).map(|()| entries)
}

fn refuse_repeats(entries: &[Entry]) -> Result<(), Fault> {
    let mut seen = std::collections::HashSet::new();
    for entry in entries {
        if !seen.insert(&entry.key) {
            return Err(Fault::new(entry.line, format!("`{}` is given twice", entry.key)));
        }
        refuse_repeats(entry.entries().unwrap_or_default())?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn brackets_and_quotes_may_close_in_any_column() {
        for text in [
            "a:\n  b: [\n    \"x y\",\n    z\n]\nc: d",
            "a:\n  b: [\n'x y', # one\n\tz,\n  ]\nc: d",
            "a: {\nb: [\"x\ny\", z]\n}\nc: d",
            "a:\n  b:\n  - \"x\ny\"\n  - z\nc: d",
            "a:\n  b:\n    [\n  x y, z\n]\nc: d",
        ] {
            let entries = super::parse(text).unwrap();
            assert_eq!(super::to_json(&entries), json!({"a": {"b": ["x y", "z"]}, "c": "d"}), "{text}");
            assert_eq!(entries[1].line, text.lines().count());
        }
    }
}
