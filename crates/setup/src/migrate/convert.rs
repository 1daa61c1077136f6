//! Turns one runbook or template of version 0.9 into the files of a skill.

use std::path::Path;

use docent_base::Frontmatter;
use docent_base::yaml::{self, Entry, Fault, Value, quoted};
use docent_project::older::OlderKind;
use docent_project::{NamePattern, Template, Values, files, key, one_line, slug, writable_folder};

/// Within the 1,024 that a skill may have.
const MAX_DESCRIPTION_CHARS: usize = 1000;
/// Those that `tell` always supplies.
const OWN_VARIABLES: [&str; 4] = ["title", "statement", "number", "date"];

pub(super) struct Converted {
    /// The last segment of its id.
    pub name: String,
    /// `SKILL.md` comes last, since it is what makes the folder a skill.
    pub files: Vec<(&'static str, String)>,
}

struct Source<'a> {
    entries: Vec<Entry>,
    body: &'a str,
    /// How many lines come before the body.
    body_offset: usize,
}

pub(super) fn convert(kind: OlderKind, stem: &str, text: &str) -> Result<Converted, Fault> {
    let (front, body) = text.split_at(Frontmatter::length(text));
    let body = &body[body.len() - body.trim_start_matches(['\r', '\n']).len()..];
    let body_offset = text[..text.len() - body.len()].matches('\n').count();
    let source = Source { entries: yaml::parse(front)?, body, body_offset };

    // `tell --type` took a template's `name`. A runbook's is often a whole title, and its file's name is the handle.
    let declared = source.text("name")?.unwrap_or_default();
    let is_handle = kind == OlderKind::Template && slug(declared) == declared.to_lowercase();
    let name = [if is_handle { declared } else { "" }, stem, declared, kind.name()].map(slug);
    let name = name.into_iter().find(|name| !name.is_empty()).unwrap_or_default();

    let description = match source.text("description")? {
        Some(description) => description.into(),
        None => source.derive_description(kind, &name),
    };
    let description: String = one_line(&description).chars().take(MAX_DESCRIPTION_CHARS).collect();
    let mut skill = format!("---\nname: {}\ndescription: {}\n", quoted(&name), quoted(&description));
    let mut triggers = source.texts("use_when")?;
    triggers.extend(source.texts("examples")?);
    triggers.extend(source.texts("triggers")?);
    triggers.extend(source.text("name")?.filter(|declared| slug(declared) != name));
    for (key, items) in [("triggers", triggers), ("tags", source.texts("tags")?)] {
        if !items.is_empty() {
            skill += &format!("{key}:\n");
            skill.extend(items.iter().map(|item| format!("  - {}\n", quoted(item))));
        }
    }

    let mut metadata = source.other_fields();
    let mut files = Vec::new();
    let mut steps = body.to_owned();
    if kind == OlderKind::Template {
        metadata.extend(source.doc_metadata(&name)?);
        files.push(("template.md", body.into()));
        steps = format!(
            "# Write a document of the type {name}\n\n\
             1. Run `docent tell \"STATEMENT\" --type {name} --title \"TITLE\"`.\n\
             2. Open the file that it names, and fill in the sections that remain.\n"
        );
    }
    if !metadata.is_empty() {
        skill += "metadata:\n";
        let is_plain = |key: &str| key.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_'));
        let line = |(key, value): (String, String)| {
            format!("  {}: {}\n", if is_plain(&key) { key } else { quoted(&key) }, quoted(&value))
        };
        skill.extend(metadata.into_iter().map(line));
    }
    files.push(("SKILL.md", format!("{skill}---\n\n{steps}")));
    Ok(Converted { name, files })
}

fn find<'a>(entries: &'a [Entry], key: &str) -> Option<&'a Entry> {
    entries.iter().find(|entry| entry.key == key && !entry.is_null())
}

impl Source<'_> {
    fn text(&self, key: &str) -> Result<Option<&str>, Fault> {
        Ok(find(&self.entries, key).map(Entry::text).transpose()?.filter(|text| !text.is_empty()))
    }

    fn texts(&self, key: &str) -> Result<Vec<&str>, Fault> {
        let texts = find(&self.entries, key).map(Entry::texts).transpose()?;
        Ok(texts.into_iter().flatten().map(|(text, _)| text).collect())
    }

    fn line_of(&self, key: &str) -> usize {
        find(&self.entries, key).map_or(1, |entry| entry.line)
    }

    /// Such as `author`, which a skill keeps in its `metadata`.
    fn other_fields(&self) -> Values {
        let used = ["name", "description", "tags", "use_when", "examples", "triggers", "directory", "filename_prefix"];
        let others =
            self.entries.iter().filter(|entry| !used.contains(&&*entry.key) && !entry.key.starts_with("docent-"));
        others.filter_map(|entry| Some((entry.key.clone(), entry.text().ok()?.into()))).collect()
    }

    /// A runbook's title and first paragraph of prose.
    fn derive_description(&self, kind: OlderKind, name: &str) -> String {
        let name = name.replace('-', " ");
        if kind == OlderKind::Template {
            return format!("Write a document of the type {name}.");
        }
        let (mut title, mut prose, mut in_code) = (None, Vec::new(), false);
        for line in self.body.lines().map(str::trim) {
            let is_fence = line.starts_with("```") || line.starts_with("~~~");
            in_code ^= is_fence;
            let is_step = line.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(['.', ')']);
            let is_markup = line.starts_with(['#', '-', '=', '|', '<', '!']) || line.starts_with("* ");
            if !(in_code || is_fence || is_step || is_markup || line.is_empty()) {
                prose.push(line.trim_start_matches('>').replace("**", ""));
            } else if !prose.is_empty() {
                break;
            } else if !in_code && line.starts_with('#') {
                title = title.or(Some(line.trim_matches('#').trim()));
            }
        }
        let title = title.filter(|title| !title.is_empty()).map_or_else(|| format!("Runbook: {name}"), Into::into);
        format!("{}. {}", title.trim_end_matches('.'), prose.join(" "))
    }

    fn doc_metadata(&self, name: &str) -> Result<Values, Fault> {
        let in_body = |fault: Fault| Fault::new(fault.line + self.body_offset, fault.cause);
        let sample = OWN_VARIABLES.map(|name| (name.into(), "sample".into())).into();
        Template::parse(self.body).and_then(|template| template.fill(&sample)).map_err(in_body)?;

        let directory = self.text("directory")?.unwrap_or(name).replace('\\', "/");
        let folder =
            writable_folder(&Path::new(".docent").join(directory.strip_prefix(".docent/").unwrap_or(&directory)))
                .map_err(|why| Fault::new(self.line_of("directory"), format!("`directory: {directory}` {why}")))?;

        let prefix = self.text("filename_prefix")?.unwrap_or_default().replace("{{today}}", "{{date}}");
        let mut file_name = prefix.clone();
        if !prefix.is_empty() && !prefix.ends_with(['-', '_']) {
            file_name.push('-');
        }
        let is_numbered =
            self.body.split("{{").skip(1).any(|tag| tag.split("}}").next().map(str::trim) == Some("number"));
        file_name += if is_numbered && !prefix.contains("number}}") { "{{number}}-{{slug}}.md" } else { "{{slug}}.md" };
        NamePattern::parse(&file_name)
            .map_err(|why| Fault::new(self.line_of("filename_prefix"), format!("`filename_prefix: {prefix}` {why}")))?;

        let mut metadata = Values::from([
            (key::TEMPLATE.into(), "template.md".into()),
            (key::FOLDER.into(), files::slashed(&folder)),
            (key::FILENAME.into(), file_name),
        ]);
        let mut required = Vec::new();
        for (name, fields) in self.variables()? {
            match find(fields, "default") {
                // To Handlebars, the text "false" would be true.
                Some(default) if default.text().is_ok_and(|text| text == "false") => {}
                Some(default) => {
                    let items: Vec<_> = default.texts()?.into_iter().map(|(text, _)| text).collect();
                    metadata.insert(format!("{}{name}", key::DEFAULT), items.join(", "));
                }
                None if OWN_VARIABLES.contains(&name) => {}
                None => required
                    .extend(find(fields, "required").map(Entry::flag).transpose()?.filter(|&is| is).and(Some(name))),
            }
        }
        if !required.is_empty() {
            metadata.insert(key::REQUIRED.into(), required.join(" "));
        }
        Ok(metadata)
    }

    fn variables(&self) -> Result<Vec<(&str, &[Entry])>, Fault> {
        let Some(variables) = find(&self.entries, "variables") else { return Ok(Vec::new()) };
        let Value::List(items) = &variables.node.value else { return Err(variables.expected("a list")) };
        let mut found = Vec::new();
        for item in items {
            let nameless = || Fault::new(item.line, "a variable needs a `name`");
            found.push(match &item.value {
                Value::Text(name) => (name.as_str(), &[][..]),
                Value::Map(fields) => (find(fields, "name").ok_or_else(nameless)?.text()?, fields.as_slice()),
                _ => return Err(nameless()),
            });
        }
        Ok(found)
    }
}
