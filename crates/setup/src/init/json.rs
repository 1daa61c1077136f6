//! Edits an agent's JSON settings in place, keeping their comments and layout.

use docent_base::yaml::Fault;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::{Value, json};

use super::program::Program;

pub(super) struct Settings<'a> {
    text: &'a str,
    root: CstRootNode,
    top: CstObject,
    program: &'a Program,
}

impl<'a> Settings<'a> {
    pub fn parse(text: &'a str, program: &'a Program) -> Result<Self, Fault> {
        // Comments and trailing commas are common in these files. No agent reads the rest of what the parser allows.
        let options = ParseOptions {
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            ..ParseOptions::default()
        };
        let root = CstRootNode::parse(text, &options)
            .map_err(|error| Fault::new(error.line_display(), format!("not valid JSON: {}", error.kind())))?;
        let top = root.object_value_or_create().ok_or_else(|| Fault::new(1, "expected a JSON object"))?;
        Ok(Self { text, root, top, program })
    }

    /// The edited text, or nothing if all that is left is an empty frame.
    pub fn finish(self) -> String {
        let text = self.root.to_string();
        let bare: String = text.split_whitespace().collect();
        if text != self.text && (bare == "{}" || bare == r#"{"version":1}"#) { String::new() } else { text }
    }

    /// Returns false if the name `docent` is taken by an entry that the user made.
    pub fn add_server(&self, table: &str, entry: &Value) -> Result<bool, Fault> {
        let servers = self.servers(self.object(&self.top, table)?);
        let Some(old) = servers.get("docent") else {
            servers.append("docent", input(entry));
            return Ok(true);
        };
        let Some(path) = old.object_value().and_then(|old| self.server_program(&old)) else { return Ok(false) };
        set_text(path, &self.program.path);
        Ok(true)
    }

    pub fn remove_server(&self, table: &str) {
        let Some(servers) = self.top.object_value(table).map(|table| self.servers(table)) else { return };
        if servers.object_value("docent").and_then(|entry| self.server_program(&entry)).is_some() {
            remove(&servers, "docent");
            remove_if_empty(&self.top, table);
        }
    }

    pub fn add_hook(&self, event: &str, entry: &Value, versioned: bool) -> Result<(), Fault> {
        if versioned && self.top.get("version").is_none() {
            self.top.insert(0, "version", input(&json!(1)));
        }
        let hooks = self.object(&self.top, "hooks")?;
        let entries = hooks.array_value_or_create(event).ok_or_else(|| self.expected(event, "a list"))?;
        let command = entry["command"].as_str().or(entry["hooks"][0]["command"].as_str()).unwrap_or_default();
        let found: Vec<_> = entries.elements().iter().flat_map(|entry| self.our_hooks(entry)).collect();
        if found.is_empty() {
            entries.append(input(entry));
        }
        for (hook, _) in found.into_iter().filter(|&(_, is_plain)| is_plain) {
            hook.get("command").and_then(|old| old.value()).into_iter().for_each(|old| set_text(old, command));
        }
        Ok(())
    }

    pub fn remove_hook(&self, event: &str) {
        let Some(hooks) = self.top.object_value("hooks") else { return };
        for entry in hooks.array_value(event).map(|entries| entries.elements()).unwrap_or_default() {
            let group = entry.as_object().and_then(|group| group.array_value("hooks"));
            let ours = self.our_hooks(&entry);
            if ours.is_empty() {
                continue;
            }
            ours.into_iter().for_each(|(hook, _)| hook.remove());
            if group.is_some_and(|group| group.elements().is_empty()) {
                entry.remove();
            }
            remove_if_empty(&hooks, event);
            remove_if_empty(&self.top, "hooks");
        }
    }

    /// Docent's hooks in one entry, which is a hook or a group of them; each with whether `init` wrote it so.
    fn our_hooks(&self, entry: &CstNode) -> Vec<(CstObject, bool)> {
        let group = entry.as_object().and_then(|group| group.array_value("hooks"));
        let hooks = group.map_or_else(|| vec![entry.clone()], |group| group.elements());
        let recognize = |hook: CstObject| {
            let is_plain = self.program.recognize_hook(&text_of(&hook.get("command")?.value()?)?)?;
            Some((hook, is_plain))
        };
        hooks.iter().filter_map(CstNode::as_object).filter_map(recognize).collect()
    }

    /// OpenCode 2 nests its servers one level deeper.
    fn servers(&self, table: CstObject) -> CstObject {
        let nested = table
            .object_value("servers")
            .filter(|nested| nested.get("type").is_none() && nested.get("command").is_none());
        nested.filter(|_| table.get("docent").is_none()).unwrap_or(table)
    }

    /// The string that names the program, if that is a Docent.
    fn server_program(&self, entry: &CstObject) -> Option<CstNode> {
        let command = entry.get("command")?.value()?;
        let path = command.as_array().map_or(Some(command), |words| words.elements().into_iter().next())?;
        self.program.is_docent(&text_of(&path)?).then_some(path)
    }

    fn object(&self, parent: &CstObject, key: &str) -> Result<CstObject, Fault> {
        parent.object_value_or_create(key).ok_or_else(|| self.expected(key, "an object"))
    }

    fn expected(&self, key: &str, what: &str) -> Fault {
        let line = self.text.lines().position(|line| line.contains(&format!("\"{key}\""))).unwrap_or(0);
        Fault::new(line + 1, format!("`{key}` must be {what}"))
    }
}

fn text_of(node: &CstNode) -> Option<String> {
    node.as_string_lit()?.decoded_value().ok()
}

fn set_text(node: CstNode, text: &str) {
    if let Some(literal) = node.as_string_lit().filter(|_| text_of(&node).as_deref() != Some(text)) {
        literal.set_raw_value(json!(text).to_string());
    }
}

fn remove(parent: &CstObject, key: &str) {
    if let Some(member) = parent.get(key) {
        member.remove();
    }
}

/// A container that holds a comment is not empty.
fn remove_if_empty(parent: &CstObject, key: &str) {
    let value = parent.get(key).and_then(|member| member.value()).map(|value| value.to_string());
    if value.is_some_and(|value| matches!(&*value.split_whitespace().collect::<String>(), "{}" | "[]")) {
        remove(parent, key);
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(members) => {
            CstInputValue::Object(members.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}
