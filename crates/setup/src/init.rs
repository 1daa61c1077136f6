//! Sets a project up: its config, and the MCP server and hook in the settings of coding agents.

use std::path::{Path, PathBuf};

use docent_base::inert_name;
use docent_project::older::needs_migration;
use docent_project::{CONFIG_FILE, Error, FolderWriter, NEW_CONFIG, OLDER_CONFIG_FILES, UserDirs, files, is_unedited};
use serde::Serialize;

use crate::Agent;
use crate::settings::{self, Program, Registration, parts_of};

#[derive(Clone, Debug)]
pub struct InitRequest {
    /// With `remove`, none means all, and the config too if it is unedited.
    pub agents: Vec<Agent>,
    /// Edit the agents' settings for every project, and leave this one alone.
    pub user: bool,
    pub dry_run: bool,
    pub remove: bool,
    /// The running program, which the agents are to start.
    pub executable: PathBuf,
}

/// What `init` did, or would do.
#[derive(Debug, Serialize)]
pub struct InitReply {
    /// The files written, changed or removed; none if all was as it should be.
    pub files: Vec<FileChange>,
    pub dry_run: bool,
    /// What was left alone, and why.
    pub warnings: Vec<String>,
    pub next_actions: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct FileChange {
    /// Relative to the project root; absolute for the user's own settings.
    pub path: String,
    /// `created`, `updated` or `removed`.
    pub action: &'static str,
}

/// Sets up the project at `root`, or undoes that. Nothing is written unless every file can be edited.
pub fn init(root: &Path, dirs: &UserDirs, request: &InitRequest) -> Result<InitReply, Error> {
    let no_home =
        || Error::Request { cause: "there is no home folder".into(), hint: "set HOME, or leave out --user".into() };
    let writer = if request.user {
        FolderWriter::in_home(dirs.home.as_ref().ok_or_else(no_home)?)?
    } else {
        FolderWriter::in_project(root)?
    };
    let program = Program::locate(&request.executable, request.user);
    let mut plan = InitPlan { writer: &writer, program: &program, edits: Vec::new(), warnings: Vec::new() };
    let mut next_actions = Vec::new();

    let removes_all = request.remove && request.agents.is_empty();
    if removes_all && !request.user {
        let config = plan.open(CONFIG_FILE.into())?;
        if is_unedited(&config.new) {
            config.new.clear();
        }
    }
    if !request.remove && !request.user {
        if needs_migration(root)? {
            // A config with a version would hide that the project is old.
            next_actions
                .push("this is a Docent 0.9 project: run `docent migrate`, which also writes the config".into());
        } else if !OLDER_CONFIG_FILES.iter().chain([&CONFIG_FILE]).any(|name| root.join(name).exists()) {
            plan.open(CONFIG_FILE.into())?.new = NEW_CONFIG.into();
        }
    }

    for agent in Agent::ALL.into_iter().filter(|agent| removes_all || request.agents.contains(agent)) {
        for (path, part) in parts_of(agent, &program, writer.base(), request.user.then_some(dirs)) {
            plan.add(path, &part, request.remove)?;
        }
        next_actions.extend((!request.remove).then(|| agent.next_action().into()));
    }
    if request.agents.is_empty() && !request.remove {
        let names = Agent::ALL.map(Agent::name).join("|");
        next_actions.push(format!("connect your coding agent: `docent init --agent {names}`"));
    } else if !request.remove && !request.user && program.path != "docent" {
        next_actions.push(format!(
            "these settings name {}, which others may not have; before committing them, put it on PATH and run this again",
            program.path
        ));
    }

    if removes_all && !request.user {
        let is_removed =
            |path: &Path| plan.edits.iter().any(|edit| root.join(&edit.path) == path && edit.new.is_empty());
        next_actions.extend(leftovers(root, is_removed));
    }

    let mut changes = Vec::new();
    for edit in plan.edits.iter().filter(|edit| edit.old.as_deref().unwrap_or_default() != edit.new) {
        let path = if request.user {
            writer.base().join(&edit.path).display().to_string()
        } else {
            files::slashed(&edit.path)
        };
        changes.push(FileChange { path, action: edit.apply(&writer, request.dry_run)? });
    }
    Ok(InitReply { files: changes, dry_run: request.dry_run, warnings: plan.warnings, next_actions })
}

/// What stays of Docent in the project, as it is the user's or costs time to make again.
fn leftovers(root: &Path, is_removed: impl Fn(&Path) -> bool) -> Option<String> {
    let entries = root.join(".docent").read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let left = entries.chain([root.join(".docctl")]).filter(|path| path.exists() && !is_removed(path));
    let mut names: Vec<_> =
        left.filter_map(|path| Some(inert_name(&files::slashed(path.strip_prefix(root).ok()?)).to_string())).collect();
    names.sort();
    (!names.is_empty())
        .then(|| format!("these were left; delete them if you no longer want them: {}", names.join(", ")))
}

struct InitPlan<'a> {
    writer: &'a FolderWriter,
    program: &'a Program,
    edits: Vec<Edit>,
    warnings: Vec<String>,
}

struct Edit {
    path: PathBuf,
    old: Option<String>,
    /// Empty for a file that is to go.
    new: String,
    has_bom: bool,
}

impl InitPlan<'_> {
    fn open(&mut self, path: PathBuf) -> Result<&mut Edit, Error> {
        if let Some(known) = self.edits.iter().position(|edit| edit.path == path) {
            return Ok(&mut self.edits[known]);
        }
        let file = self.writer.resolve(&path)?;
        let bytes = files::read_bytes(&file, settings::MAX_BYTES)?;
        let has_bom = bytes.as_ref().is_some_and(|bytes| bytes.starts_with("\u{feff}".as_bytes()));
        let old = bytes.map(|bytes| files::decode(&file, &bytes)).transpose()?;
        Ok(self.edits.push_mut(Edit { path, new: old.clone().unwrap_or_default(), old, has_bom }))
    }

    fn add(&mut self, path: PathBuf, part: &Registration, remove: bool) -> Result<(), Error> {
        let (file, program) = (self.writer.base().join(&path), self.program);
        let edit = self.open(path)?;
        let edited = if remove { part.take_out(&edit.new, program) } else { part.put_in(&edit.new, program) };
        let edited = edited.map_err(|fault| Error::fault(&file, fault))?;
        edit.new = edited.text;
        if edited.met_users_work {
            let advice = if remove { "remove it by hand" } else { "for `init`'s, remove it and run this again" };
            let name = part.name();
            self.warnings.push(format!("{} was left alone where you wrote or edited {name}; {advice}", file.display()));
        }
        Ok(())
    }
}

impl Edit {
    fn apply(&self, writer: &FolderWriter, dry_run: bool) -> Result<&'static str, Error> {
        let text = format!("{}{}", if self.has_bom { "\u{feff}" } else { "" }, self.new);
        let action = match self.old {
            _ if self.new.is_empty() => "removed",
            None => "created",
            Some(_) => "updated",
        };
        match action {
            _ if dry_run => {}
            "removed" => writer.remove(&self.path)?,
            "created" => writer.create(&self.path, text.as_bytes())?,
            _ => writer.replace(&self.path, text.as_bytes())?,
        }
        Ok(action)
    }
}
