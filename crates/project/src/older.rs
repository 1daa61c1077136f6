//! Recognises a project of version 0.9, which has runbooks and templates where later ones have skills.

use std::collections::BTreeSet;
use std::path::Path;

use docent_base::yaml::{self, Entry};

use crate::config::{CONFIG_FILE, OLDER_CONFIG_FILES};
use crate::{Error, files};

/// Nothing below it is indexed.
pub(crate) const BACKUPS: &str = ".docent/backup";
pub const BACKUP: &str = ".docent/backup/v0.9";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OlderKind {
    Template,
    Runbook,
}

impl OlderKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Template => "template",
            Self::Runbook => "runbook",
        }
    }
}

/// Whether the project is of version 0.9, or on its way from there.
pub fn needs_migration(root: &Path) -> Result<bool, Error> {
    let is_current = |entry: Entry| entry.text().is_ok_and(|text| !text.trim_start_matches('v').starts_with('0'));
    Ok(!sources(root)?.is_empty() && !config_entries(root, "version")?.into_iter().any(is_current))
}

/// The runbooks and templates, each as a path below `.docent` or the backup.
pub fn sources(root: &Path) -> Result<Vec<(OlderKind, String)>, Error> {
    let mut sources = Vec::new();
    for kind in [OlderKind::Template, OlderKind::Runbook] {
        let mut paths = BTreeSet::new();
        for base in [".docent", BACKUP].map(|base| root.join(base)) {
            let folder = format!("{}s", kind.name());
            let names = files::names_in(&base.join(&folder))?.into_iter().filter(|name| {
                let name = name.to_lowercase();
                name.ends_with(".md") && !name.starts_with('.') && name != "readme.md"
            });
            paths.extend(names.map(|name| format!("{folder}/{name}")).filter(|path| !base.join(path).is_dir()));
        }
        sources.extend(paths.into_iter().map(|path| (kind, path)));
    }
    Ok(sources)
}

/// The entries for `key` in all of the project's config files.
pub fn config_entries(root: &Path, key: &str) -> Result<Vec<Entry>, Error> {
    let mut found = Vec::new();
    for file in OLDER_CONFIG_FILES.into_iter().chain([CONFIG_FILE]).map(|name| root.join(name)) {
        let entries =
            yaml::parse(&files::read_text(&file)?.unwrap_or_default()).map_err(|fault| Error::fault(&file, fault))?;
        found.extend(entries.into_iter().filter(|entry| entry.key == key));
    }
    Ok(found)
}
