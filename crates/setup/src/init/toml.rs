//! Edits Codex's TOML settings in place, keeping their comments and layout.

use docent_base::yaml::Fault;
use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::program::Program;

const SERVERS: &str = "mcp_servers";

/// `None` if the name `docent` is taken by an entry that the user made.
pub(super) fn add_server(text: &str, program: &Program) -> Result<Option<String>, Fault> {
    let mut document = parse(text)?;
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    let Some(servers) = document.entry(SERVERS).or_insert(Item::Table(implicit)).as_table_like_mut() else {
        let line = text.lines().position(|line| line.contains(SERVERS)).unwrap_or(0);
        return Err(Fault::new(line + 1, format!("`{SERVERS}` must be a table")));
    };
    match servers.get_mut("docent") {
        Some(old) if command(old) == Some(&program.path) => return Ok(Some(text.into())),
        Some(old) if command(old).is_some_and(|path| program.is_docent(path)) => old["command"] = value(&program.path),
        Some(_) => return Ok(None),
        None => {
            let mut entry = Table::new();
            entry["command"] = value(&program.path);
            entry["args"] = value(Array::from_iter(["mcp"]));
            servers.insert("docent", Item::Table(entry));
        }
    }
    Ok(Some(print(&document, text)))
}

pub(super) fn remove_server(text: &str, program: &Program) -> Result<String, Fault> {
    let mut document = parse(text)?;
    let servers = document.get_mut(SERVERS).and_then(Item::as_table_like_mut);
    let is_ours = |entry: &Item| command(entry).is_some_and(|path| program.is_docent(path));
    let Some(entry) = servers
        .filter(|servers| servers.get("docent").is_some_and(is_ours))
        .and_then(|servers| servers.remove("docent"))
    else {
        return Ok(text.into());
    };
    // The parser gives a table the comments above it, but they are the user's.
    let above = entry.as_table().and_then(|table| table.decor().prefix()?.as_str()).unwrap_or_default();
    if above.contains('#') {
        document.set_trailing(format!("{}\n{}", above.trim_end(), document.trailing().as_str().unwrap_or_default()));
    }
    Ok(print(&document, text))
}

fn command(entry: &Item) -> Option<&str> {
    entry.get("command")?.as_str()
}

fn parse(text: &str) -> Result<DocumentMut, Fault> {
    text.parse().map_err(|error: toml_edit::TomlError| {
        let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start.min(text.len()))];
        Fault::new(
            before.iter().filter(|&&byte| byte == b'\n').count() + 1,
            format!("not valid TOML: {}", error.message()),
        )
    })
}

/// The library writes every line end as LF.
fn print(document: &DocumentMut, original: &str) -> String {
    let text = document.to_string();
    if original.contains("\r\n") { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }
}
