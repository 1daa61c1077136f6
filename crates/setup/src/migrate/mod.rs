//! Upgrades a project of version 0.9, whose runbooks and templates become skills.
//!
//! Every step can be repeated, and the config's `version` is written last. Until then a run reads the backup as well as
//! the originals, so after an interruption it makes the same plan and does what is left of it.

mod config;
mod convert;
mod privacy;

use std::collections::HashSet;
use std::fs::Permissions;
use std::path::Path;

use docent_project::files::{self, MAX_TEXT_BYTES};
use docent_project::older::{BACKUP, OlderKind, config_entries, needs_migration, sources};
use docent_project::{CONFIG_FILE, Error, FolderWriter, OLDER_CONFIG_FILES, PROJECT_SKILLS};
use serde::Serialize;

use self::convert::Converted;
use self::privacy::Privacy;

const ALL_SKILLS: &str = "# Which skills are enabled, by id. `*` is one segment, `!` opts out, and the last match wins.\n\
                          skills:\n  - \"**\"\n";

/// What `migrate` did, or would do.
#[derive(Debug, Default, Serialize)]
pub struct MigrateReply {
    /// Templates first, then runbooks.
    pub converted: Vec<Conversion>,
    /// The folder that holds the originals, unless there was nothing to do.
    pub backup: Option<String>,
    /// The config that gained a version.
    pub config: Option<String>,
    pub dry_run: bool,
    pub next_actions: Vec<String>,
}

/// One runbook or template. Paths are relative to the project root.
#[derive(Debug, Serialize)]
pub struct Conversion {
    /// `runbook` or `template`.
    pub kind: &'static str,
    pub source: String,
    pub id: String,
    /// The skill's `SKILL.md`.
    pub path: String,
}

/// Upgrades the project at `root`. Nothing is written unless every file can be converted.
pub fn migrate(root: &Path, dry_run: bool) -> Result<MigrateReply, Error> {
    let writer = FolderWriter::in_project(root)?;
    if !needs_migration(root)? {
        return Ok(MigrateReply { dry_run, ..MigrateReply::default() });
    }
    let mut plan = MigrationPlan { writer: &writer, creations: Vec::new(), ids: HashSet::new() };
    let sources = sources(root)?;
    let converted = sources.iter().map(|(kind, path)| plan.add_source(*kind, path)).collect::<Result<Vec<_>, _>>()?;

    let config_name = [CONFIG_FILE, OLDER_CONFIG_FILES[0]].into_iter().find(|name| root.join(name).exists());
    let config_name = config_name.unwrap_or(CONFIG_FILE);
    let config_path = writer.resolve(config_name)?;
    let old_config = files::read_bytes(&config_path, MAX_TEXT_BYTES)?;
    let skills = config_entries(root, "skills")?.is_empty().then_some(ALL_SKILLS);
    let config = config::upgrade(&files::decode(&config_path, old_config.as_deref().unwrap_or_default())?, skills)
        .map_err(|fault| Error::fault(&config_path, fault))?;
    if let Some(bytes) = old_config {
        plan.back_up("config.yaml", bytes, &Privacy::of(&config_path, writer.base()))?;
    }

    let next_actions = if dry_run {
        vec!["run `docent migrate` to make these changes".into()]
    } else {
        plan.creations
            .iter()
            .try_for_each(|(path, bytes, permissions)| writer.create_with(path, bytes, permissions.clone()))?;
        converted.iter().try_for_each(|conversion| writer.remove(&conversion.source))?;
        writer.replace(config_name, config.as_bytes())?;
        vec![
            format!("read the descriptions of the skills in {PROJECT_SKILLS}/custom, and run `docent skills lint`"),
            format!("commit .docent, and delete {BACKUP} once you no longer need the originals"),
        ]
    };
    Ok(MigrateReply { converted, backup: Some(BACKUP.into()), config: Some(config_name.into()), dry_run, next_actions })
}

struct MigrationPlan<'a> {
    writer: &'a FolderWriter,
    /// The files that do not exist yet, in the order to write them.
    creations: Vec<(String, Vec<u8>, Option<Permissions>)>,
    ids: HashSet<String>,
}

impl MigrationPlan<'_> {
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>, Error> {
        files::read_bytes(&self.writer.resolve(path)?, MAX_TEXT_BYTES)
    }

    fn add_source(&mut self, kind: OlderKind, path: &str) -> Result<Conversion, Error> {
        let (source, backup) = (format!(".docent/{path}"), format!("{BACKUP}/{path}"));
        let bytes = match self.read(&source)? {
            Some(bytes) => bytes,
            None => self.read(&backup)?.unwrap_or_default(),
        };
        let file = self.writer.base().join(&source);
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let skill = convert::convert(kind, &stem, &files::decode(&file, &bytes)?)
            .map_err(|fault| Error::fault(&file, fault))?;
        let privacy = Privacy::of(&file, self.writer.base());
        self.back_up(path, bytes, &privacy)?;
        let id = self.add_skill(kind, skill, &privacy)?;
        Ok(Conversion { kind: kind.name(), source, path: format!("{PROJECT_SKILLS}/{id}/SKILL.md"), id })
    }

    /// Takes the first id that is free, or that an interrupted run had begun to write.
    fn add_skill(&mut self, kind: OlderKind, skill: Converted, privacy: &Privacy) -> Result<String, Error> {
        let mut attempt = 0;
        loop {
            attempt += 1;
            // The last segment is a doc skill's type, so a clash moves the skill to another folder.
            let id = match attempt {
                1 => format!("custom/{}", skill.name),
                2 => format!("custom/from-{}s/{}", kind.name(), skill.name),
                _ => format!("custom/from-{}s-{}/{}", kind.name(), attempt - 1, skill.name),
            };
            let (mut missing, mut is_taken) = (Vec::new(), self.ids.contains(&id));
            for (name, text) in &skill.files {
                let path = format!("{PROJECT_SKILLS}/{id}/{name}");
                match self.read(&path)? {
                    Some(found) => is_taken |= found != text.as_bytes(),
                    None => missing.push((path, text.clone().into_bytes(), privacy.permissions.clone())),
                }
            }
            if !is_taken {
                self.keep_out_of_git(&format!("{PROJECT_SKILLS}/{id}"), privacy)?;
                self.creations.extend(missing);
                self.ids.insert(id.clone());
                return Ok(id);
            }
        }
    }

    fn back_up(&mut self, path: &str, bytes: Vec<u8>, privacy: &Privacy) -> Result<(), Error> {
        self.keep_out_of_git(BACKUP, privacy)?;
        let mut target = format!("{BACKUP}/{path}");
        for copy in 2.. {
            match self.read(&target)? {
                Some(found) if found == bytes => return Ok(()),
                Some(_) => target = format!("{BACKUP}/{path}.{copy}"),
                None => break,
            }
        }
        self.creations.push((target, bytes, privacy.permissions.clone()));
        Ok(())
    }

    /// The rule that hid the original need not match its copies, so their folder gets one, before they are written.
    fn keep_out_of_git(&mut self, folder: &str, privacy: &Privacy) -> Result<(), Error> {
        let path = format!("{folder}/.gitignore");
        let is_planned = self.creations.iter().any(|creation| creation.0 == path);
        if privacy.is_ignored_by_git && !is_planned && self.read(&path)?.is_none() {
            self.creations.push((
                path,
                b"# `docent migrate` made this from a file that git ignored.\n*\n".into(),
                None,
            ));
        }
        Ok(())
    }
}
