//! A doc skill, as the recipe for one type of document.

use std::path::{Path, PathBuf};

use docent_extract::{Serial, dates_in};
use docent_skills::{Origin, Skill};
use jiff::Zoned;

use super::naming::{self, NamePattern};
use super::template::{Template, Values};
use crate::{Error, files};

/// The keys of a doc skill's `metadata`.
pub mod key {
    pub const TEMPLATE: &str = "docent-template";
    pub const FOLDER: &str = "docent-folder";
    pub const FILENAME: &str = "docent-filename";
    pub const APPEND: &str = "docent-append";
    pub const REQUIRED: &str = "docent-required";
    /// Followed by a variable's name.
    pub const DEFAULT: &str = "docent-default-";
}

/// The type of document that `skill` writes, if it is a doc skill.
pub(super) fn type_of(skill: &Skill) -> Option<&str> {
    skill.metadata(key::TEMPLATE).and(skill.id.rsplit('/').next())
}

pub(super) struct DocType {
    pub name: String,
    pub skill: Skill,
    /// Relative to the project root.
    pub folder: PathBuf,
    pub file_name: NamePattern,
    /// The digits of `{{number}}`, and the form of `{{date}}` in a file's name.
    pub number_width: usize,
    pub date_format: &'static str,
    /// Whether a file that exists gains an entry, instead of a neighbour.
    pub appends: bool,
    pub template: Template,
    pub template_path: PathBuf,
    required: Vec<String>,
    defaults: Values,
}

impl DocType {
    pub fn of(skill: &Skill) -> Result<Self, Error> {
        let path = skill.path();
        let file = skill.read().map_err(|problem| Error::invalid(&problem.path, problem.line, problem.message))?;
        let fields =
            file.frontmatter["metadata"].as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        let metadata: Values = fields
            .map(|(key, value)| (key.clone(), value.as_str().map_or_else(|| value.to_string(), Into::into)))
            .collect();
        let get = |key: &str| metadata.get(key).map(|value| value.trim());

        let name = type_of(skill).unwrap_or_default().to_owned();
        let folder = get(key::FOLDER).map_or_else(|| format!(".docent/{name}"), |folder| folder.replace('\\', "/"));
        let file_name = get(key::FILENAME).unwrap_or("{{slug}}.md");
        let template = get(key::TEMPLATE).unwrap_or_default();
        let template_path = skill.folder().join(template);
        let unreadable = |problem: docent_skills::Problem| invalid(&path, key::TEMPLATE, template, &problem.message);
        let text = files::decode(&template_path, &skill.read_file(template).map_err(unreadable)?)?;
        if text.len() as u64 > files::MAX_TEXT_BYTES {
            return Err(Error::invalid(&template_path, None, "larger than the limit of 1 MiB"));
        }
        let required = get(key::REQUIRED).unwrap_or_default().split([',', ' ']).filter(|name| !name.is_empty());
        let defaults =
            metadata.iter().filter_map(|(key, value)| Some((key.strip_prefix(key::DEFAULT)?.into(), value.clone())));
        Ok(Self {
            folder: naming::writable_folder(Path::new(&folder))
                .map_err(|why| invalid(&path, key::FOLDER, &folder, why))?,
            file_name: NamePattern::parse(file_name).map_err(|why| invalid(&path, key::FILENAME, file_name, why))?,
            appends: get(key::APPEND).is_some_and(|value| value.eq_ignore_ascii_case("true")),
            template: Template::parse(&text).map_err(|fault| Error::fault(&template_path, fault))?,
            required: required.map(Into::into).collect(),
            defaults: defaults.collect(),
            number_width: 4,
            date_format: "%Y-%m-%d",
            skill: skill.clone(),
            template_path,
            name,
        })
    }

    /// A rule is a decision without sections to fill in, so the bundled skill for decisions serves it too.
    pub fn rule(adr: &Skill) -> Result<Self, Error> {
        let mut rule = Self { name: "rule".into(), folder: ".docent/rules".into(), ..Self::of(adr)? };
        rule.name_files("rule-{{number}}-{{slug}}.md");
        rule.use_template("rule.md")?;
        Ok(rule)
    }

    pub fn is_bundled_adr(&self) -> bool {
        self.name == "adr" && self.skill.origin == Origin::Bundled
    }

    /// Has new records go into the project's own `folder`, named and numbered like its latest.
    pub fn join_series(&mut self, root: &Path, folder: PathBuf) -> Result<(), Error> {
        let Ok(folder) = naming::writable_folder(&folder) else { return Ok(()) };
        let names = files::names_in(&root.join(&folder))?;
        let numbered =
            names.iter().filter(|name| name.contains('.')).filter_map(|name| Some((Serial::of(name)?, name)));
        let is_dated = |name: &String| dates_in(name).first().is_some_and(|(_, range)| range.start == 0);
        let is_compact = |name: &String| name.bytes().take_while(u8::is_ascii_digit).count() == 8;
        match numbered.max_by_key(|(serial, _)| serial.number) {
            Some((Serial { digits, .. }, latest)) => {
                let separator = if latest[digits.end..].starts_with('_') { '_' } else { '-' };
                self.name_files(&format!("{}{{{{number}}}}{separator}{{{{slug}}}}.md", &latest[..digits.start]));
                self.number_width = digits.len();
                let text = files::read_text(&root.join(&folder).join(latest)).ok().flatten().unwrap_or_default();
                // adr-tools edits and lists only records of its own form.
                if text.lines().any(|line| line.trim_end() == "## Status") {
                    self.use_template("adr-tools.md")?;
                }
            }
            None if names.iter().any(|name| is_dated(name) || is_compact(name)) => {
                self.name_files("{{date}}-{{slug}}.md");
                self.date_format = if names.iter().any(is_compact) { "%Y%m%d" } else { self.date_format };
                self.use_template("dated.md")?;
            }
            None => self.name_files("{{number}}-{{slug}}.md"),
        }
        self.folder = folder;
        Ok(())
    }

    fn name_files(&mut self, pattern: &str) {
        if let Ok(pattern) = NamePattern::parse(pattern) {
            self.file_name = pattern;
        }
    }

    fn use_template(&mut self, name: &str) -> Result<(), Error> {
        let path = self.skill.folder().join(name);
        let bytes = self.skill.read_file(name).map_err(|problem| Error::invalid(&path, None, problem.message))?;
        self.template = Template::parse(&files::decode(&path, &bytes)?).map_err(|fault| Error::fault(&path, fault))?;
        self.template_path = path;
        Ok(())
    }

    /// Adds the time and the defaults to `values`. Returns the required variables that only the caller can supply.
    pub fn complete(&self, values: &mut Values, now: &Zoned) -> Vec<&str> {
        let (today, moment) = (now.date().to_string(), now.strftime("%Y-%m-%dT%H:%M:%S%:z").to_string());
        let defaults = self.defaults.iter().map(|(name, default)| {
            let default = default.replace("{{ ", "{{").replace(" }}", "}}");
            (name.as_str(), default.replace("{{today}}", &today).replace("{{now}}", &moment))
        });
        let time = now.strftime("%H:%M").to_string();
        let clock = [("date", today.clone()), ("today", today.clone()), ("now", moment.clone()), ("time", time)];
        for (name, value) in defaults.chain(clock) {
            values.entry(name.into()).or_insert(value);
        }
        let missing: Vec<_> =
            self.required.iter().map(String::as_str).filter(|&name| !values.contains_key(name)).collect();
        values.extend(missing.iter().map(|&name| (name.into(), format!("TODO({name})"))));
        missing
    }
}

/// Names the line of the skill at `path` that has the `key`.
fn invalid(path: &Path, key: &str, value: &str, why: &str) -> Error {
    let text = files::read_text(path).ok().flatten().unwrap_or_default();
    let line = text.lines().position(|line| line.contains(key)).map(|index| index + 1);
    Error::invalid(path, line, format!("`{key}: {value}` {why}"))
}
