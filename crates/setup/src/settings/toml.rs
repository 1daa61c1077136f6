//! Edits Codex's TOML settings in place, keeping their comments and layout.

use docent_base::yaml::Fault;
use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::parts::VARIABLES;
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
    if servers.get("docent").is_none() {
        let mut entry = Table::new();
        entry["command"] = value(&program.path);
        entry["args"] = value(Array::from_iter(["mcp"]));
        servers.insert("docent", Item::Table(entry));
    }
    let Some(entry) = servers.get_mut("docent").filter(|entry| is_docents(entry, program)) else { return Ok(None) };
    let before = entry.to_string();
    if let Some(old) = entry["command"].as_value_mut().filter(|old| old.as_str() != Some(&program.path)) {
        let comments = old.decor().clone();
        *old = (&program.path).into();
        *old.decor_mut() = comments;
    }
    if let Some(names) = entry["env_vars"].or_insert(value(Array::new())).as_array_mut() {
        let known = |name: &&str| names.iter().any(|known| known.as_str() == Some(name));
        let missing: Vec<_> = VARIABLES.split(' ').filter(|name| !known(name)).collect();
        missing.into_iter().for_each(|name| names.push(name));
    }
    let is_same = entry.to_string() == before;
    Ok(Some(if is_same { text.into() } else { print(&document, text) }))
}

pub(super) fn server_program(text: &str, program: &Program) -> Result<Option<String>, Fault> {
    let document = parse(text)?;
    let entry = document.get(SERVERS).and_then(|servers| servers.get("docent"));
    Ok(entry.filter(|entry| is_docents(entry, program)).and_then(command).map(Into::into))
}

/// `None` if the entry stays, since the user has edited it.
pub(super) fn remove_server(text: &str, program: &Program) -> Result<Option<String>, Fault> {
    let mut document = parse(text)?;
    let servers = document.get_mut(SERVERS).and_then(Item::as_table_like_mut);
    let entry = servers.and_then(|servers| servers.remove("docent")).filter(|entry| is_docents(entry, program));
    let Some(entry) = entry else { return Ok(Some(text.into())) };
    if !is_unedited(&entry) {
        return Ok(None);
    }
    // The parser gives a table the comments above it, but they are the user's.
    let above = entry.as_table().and_then(|table| table.decor().prefix()?.as_str()).unwrap_or_default();
    if above.contains('#') {
        document.set_trailing(format!("{}\n{}", above.trim_end(), document.trailing().as_str().unwrap_or_default()));
    }
    Ok(Some(print(&document, text)))
}

fn is_docents(entry: &Item, program: &Program) -> bool {
    command(entry).is_some_and(|path| program.is_docent(path))
}

fn is_unedited(entry: &Item) -> bool {
    let has_comment = entry.to_string().replace(command(entry).unwrap_or_default(), "").contains('#');
    entry.as_table_like().is_some_and(|table| table.iter().all(is_as_written)) && !has_comment
}

fn all_among(item: &Item, ours: &str) -> bool {
    item.as_array()
        .is_some_and(|items| items.iter().all(|item| ours.split(' ').any(|ours| item.as_str() == Some(ours))))
}

fn is_as_written((key, item): (&str, &Item)) -> bool {
    match key {
        "args" => all_among(item, "mcp"),
        "env_vars" => all_among(item, VARIABLES),
        // Codex itself notes there which tools the user has allowed.
        _ => key == "command" || key == "tools",
    }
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
