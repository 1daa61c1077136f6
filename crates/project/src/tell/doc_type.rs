//! A doc skill, as the recipe for one type of document.

use std::path::{Path, PathBuf};

use docent_skills::Skill;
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
    /// Relative to the project root.
    pub folder: PathBuf,
    pub file_name: NamePattern,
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
        let invalid = |key: &str, value: &str, why: &str| {
            let text = files::read_text(&path).ok().flatten().unwrap_or_default();
            let line = text.lines().position(|line| line.contains(key)).map(|index| index + 1);
            Error::invalid(&path, line, format!("`{key}: {value}` {why}"))
        };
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
        let unreadable = |problem: docent_skills::Problem| invalid(key::TEMPLATE, template, &problem.message);
        let text = files::decode(&template_path, &skill.read_file(template).map_err(unreadable)?)?;
        if text.len() as u64 > files::MAX_TEXT_BYTES {
            return Err(Error::invalid(&template_path, None, "larger than the limit of 1 MiB"));
        }
        let required = get(key::REQUIRED).unwrap_or_default().split([',', ' ']).filter(|name| !name.is_empty());
        let defaults =
            metadata.iter().filter_map(|(key, value)| Some((key.strip_prefix(key::DEFAULT)?.into(), value.clone())));
        Ok(Self {
            folder: naming::writable_folder(Path::new(&folder)).map_err(|why| invalid(key::FOLDER, &folder, why))?,
            file_name: NamePattern::parse(file_name).map_err(|why| invalid(key::FILENAME, file_name, why))?,
            appends: get(key::APPEND).is_some_and(|value| value.eq_ignore_ascii_case("true")),
            template: Template::parse(&text).map_err(|fault| Error::fault(&template_path, fault))?,
            required: required.map(Into::into).collect(),
            defaults: defaults.collect(),
            template_path,
            name,
        })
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
