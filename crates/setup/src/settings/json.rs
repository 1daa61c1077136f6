//! Edits an agent's JSON settings in place, keeping their comments and layout.

use docent_base::yaml::Fault;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::{Value, json};

use super::program::Program;

/// A noncharacter, which stands for a backslash while the text is edited.
const BACKSLASH: char = '\u{fdd0}';

pub(super) struct SettingsFile<'a> {
    text: &'a str,
    root: CstRootNode,
    top: CstObject,
    program: &'a Program,
}

impl<'a> SettingsFile<'a> {
    pub fn parse(text: &'a str, program: &'a Program) -> Result<Self, Fault> {
        // Comments and trailing commas are common in these files. No agent reads the rest of what the parser allows.
        let options = ParseOptions {
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            ..ParseOptions::default()
        };
        let root = CstRootNode::parse(&without_half_characters(text), &options)
            .map_err(|error| Fault::new(error.line_display(), format!("not valid JSON: {}", error.kind())))?;
        let top = root.object_value_or_create().ok_or_else(|| Fault::new(1, "expected a JSON object"))?;
        Ok(Self { text, root, top, program })
    }

    /// The edited text, or nothing if all that is left is an empty frame.
    pub fn finish(self) -> String {
        let mut text = self.root.to_string();
        if !self.text.contains(BACKSLASH) {
            text = text.replace(BACKSLASH, "\\");
        }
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
        if let (Some(old), Some(wanted)) = (old.object_value(), entry["env"].as_object()) {
            let env = self.object(&old, "env")?;
            for (name, value) in wanted.iter().filter(|(name, _)| env.get(name).is_none()) {
                env.append(name, input(value));
            }
        }
        Ok(true)
    }

    /// Returns false if the entry stays, since the user has edited it.
    pub fn remove_server(&self, table: &str, ours: &Value) -> bool {
        let Some((servers, entry)) = self.server(table) else { return true };
        let arguments = |entry: &Value| entry["command"].as_array().map(|words| words[1..].to_vec());
        let found = entry.to_serde_value().unwrap_or_default();
        if arguments(&found) != arguments(ours) || !holds_only(&entry, ours) {
            return false;
        }
        remove(&servers, "docent");
        remove_if_empty(&self.top, table);
        true
    }

    pub fn server_path(&self, table: &str) -> Option<String> {
        text_of(&self.server_program(&self.server(table)?.1)?)
    }

    /// The object of servers, and the entry in it that starts a Docent.
    fn server(&self, table: &str) -> Option<(CstObject, CstObject)> {
        let servers = self.servers(self.top.object_value(table)?);
        let entry = servers.object_value("docent").filter(|entry| self.server_program(entry).is_some())?;
        Some((servers, entry))
    }

    /// Returns false if a command of the user's runs the hook already.
    pub fn add_hook(&self, event: &str, entry: &Value, versioned: bool) -> Result<bool, Fault> {
        if versioned && self.top.get("version").is_none() {
            self.top.insert(0, "version", input(&json!(1)));
        }
        let hooks = self.object(&self.top, "hooks")?;
        let entries = hooks.array_value_or_create(event).ok_or_else(|| self.expected(event, "a list"))?;
        let found: Vec<_> = entries.elements().iter().flat_map(|entry| self.our_hooks(entry)).collect();
        if found.is_empty() {
            entries.append(input(entry));
        }
        for (hook, _) in found.iter().filter(|(_, program)| program.is_some()) {
            let command = hook_in(entry)["command"].as_str().unwrap_or_default();
            hook.get("command").and_then(|old| old.value()).into_iter().for_each(|old| set_text(old, command));
        }
        Ok(found.iter().all(|(_, program)| program.is_some()))
    }

    /// Returns false if a hook stays, since the user has written or edited it.
    pub fn remove_hook(&self, event: &str, ours: &Value) -> bool {
        let Some(hooks) = self.top.object_value("hooks") else { return true };
        let mut removed_all = true;
        for entry in hooks.array_value(event).map(|entries| entries.elements()).unwrap_or_default() {
            let group = entry.as_object().and_then(|group| group.array_value("hooks"));
            for (hook, program) in self.our_hooks(&entry) {
                if program.is_none() || !holds_only(&hook, hook_in(ours)) {
                    removed_all = false;
                    continue;
                }
                hook.remove();
                if group.as_ref().is_some_and(|group| group.elements().is_empty() && !has_comment(&entry)) {
                    entry.clone().remove();
                }
                remove_if_empty(&hooks, event);
                remove_if_empty(&self.top, "hooks");
            }
        }
        removed_all
    }

    pub fn hook_path(&self, event: &str) -> Option<String> {
        let entries = self.top.object_value("hooks")?.array_value(event)?.elements();
        entries.iter().flat_map(|entry| self.our_hooks(entry)).find_map(|(_, program)| program)
    }

    /// The hooks that run Docent's in one entry, which is a hook or a group of them; with the program, if it is plain.
    fn our_hooks(&self, entry: &CstNode) -> Vec<(CstObject, Option<String>)> {
        let group = entry.as_object().and_then(|group| group.array_value("hooks"));
        let hooks = group.map_or_else(|| vec![entry.clone()], |group| group.elements());
        let recognize = |hook: CstObject| {
            let command = text_of(&hook.get("command")?.value()?)?;
            self.program.is_run_by(&command).then(|| (hook, self.program.of_plain_hook(&command)))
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

/// JavaScript writes half of a cut emoji as `\ud83d`, which the parser refuses, and which must stay as it is.
fn without_half_characters(text: &str) -> String {
    let mut mended = text.as_bytes().to_vec();
    docent_base::mend_surrogates(&mut mended);
    let is_half =
        |at: usize| text[at..].starts_with("\\u") && text.as_bytes().get(at..at + 6) != mended.get(at..at + 6);
    let is_free = !text.contains(BACKSLASH);
    text.char_indices().map(|(at, c)| if is_free && is_half(at) { BACKSLASH } else { c }).collect()
}

fn hook_in(entry: &Value) -> &Value {
    entry.pointer("/hooks/0").unwrap_or(entry)
}

/// Whether `found` has none of the user's words beside its command. Agents add a `type` and empty members themselves.
fn holds_only(found: &CstObject, ours: &Value) -> bool {
    let members = found.to_serde_value();
    members
        .as_ref()
        .and_then(Value::as_object)
        .is_some_and(|members| members.iter().all(|(key, value)| is_as_written(key, value, ours)))
        && !has_comment(&found.clone().into())
}

fn is_as_written(key: &str, value: &Value, ours: &Value) -> bool {
    match value {
        _ if key == "command" || key == "type" => true,
        Value::Object(members) => members.iter().all(|(name, value)| ours[key][name] == *value),
        Value::Number(_) => ours[key].is_number(),
        _ => ours[key] == *value,
    }
}

fn has_comment(node: &CstNode) -> bool {
    node.is_comment() || node.children().iter().any(has_comment)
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
