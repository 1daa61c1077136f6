//! What an agent needs to know at the start of a session, in few enough bytes that every client shows it whole.

use std::collections::BTreeMap;

use docent_skills::{Library, Origin, one_line};
use serde::Serialize;

use crate::{Error, IndexStatus, Workspace, older};

/// The size of JSON that every agent's client passes on whole.
pub const MAX_REPLY_BYTES: usize = 8000;
/// In a library that does not fit, more skills matter more than whole descriptions.
const SHORT_DESCRIPTION_CHARS: usize = 120;
/// The group of skills that are in no folder.
const NO_GROUP: &str = ".";
/// Stands for the smallest groups, where even the groups do not fit.
const OTHER_GROUPS: &str = "...";

/// The project at a glance.
#[derive(Debug, Serialize)]
pub struct StartReply {
    /// The project's absolute path.
    pub root: String,
    /// The enabled skills by id; in a large library, only some.
    pub skills: Vec<ListedSkill>,
    /// The counts of all the enabled skills.
    pub groups: Vec<Group>,
    /// Whether questions can be answered.
    pub index: IndexStatus,
    /// What to do first.
    pub next_actions: Vec<String>,
}

/// One enabled skill.
#[derive(Debug, Serialize)]
#[allow(missing_docs, reason = "as in the skill's frontmatter")]
pub struct ListedSkill {
    pub id: String,
    pub name: String,
    pub description: String,
}

/// The skills below one top folder.
#[derive(Debug, Serialize)]
pub struct Group {
    /// The folder.
    pub name: String,
    /// How many are enabled.
    pub count: usize,
}

/// The name of the group that the skill `id` is counted in.
pub fn group_of(id: &str) -> &str {
    id.split_once('/').map_or(NO_GROUP, |(folder, _)| folder)
}

impl Workspace {
    /// Loads no model, and changes nothing in the project.
    pub fn start(&self) -> Result<StartReply, Error> {
        let (library, index) = (self.skill_library(), self.index_status()?);
        let mut next_actions = Vec::new();
        if older::needs_migration(&self.root)? {
            next_actions.push(
                "this is a Docent 0.9 project: run `docent migrate` to turn its runbooks and templates into skills"
                    .into(),
            );
        }
        next_actions.extend(index.advice.iter().cloned());
        let warnings = self.config.warnings.iter().cloned().chain(library.warnings());
        next_actions.extend(warnings.take(5).map(|warning| one_line(&warning, 300)));
        next_actions.push("use `ask` before a question or task, and `tell` to record a decision or lesson".into());

        let mut reply = StartReply {
            root: self.root.display().to_string(),
            skills: summaries(&library, usize::MAX),
            groups: groups(&library),
            index,
            next_actions,
        };
        if size(&reply) > MAX_REPLY_BYTES {
            let total = reply.skills.len();
            reply
                .next_actions
                .push(format!("the list of {total} skills is shortened: find the one for a task with skill search"));
            reply.skills.clear();
            let mut room = MAX_REPLY_BYTES.saturating_sub(size(&reply));
            let fits = |skill: &ListedSkill| room.checked_sub(size(skill) + 1).inspect(|&left| room = left).is_some();
            reply.skills = summaries(&library, SHORT_DESCRIPTION_CHARS).into_iter().take_while(fits).collect();
        }
        reply.skills.sort_by(|a, b| a.id.cmp(&b.id));
        Ok(reply)
    }
}

/// The project's own first, and those from large libraries last.
fn summaries(library: &Library, description_chars: usize) -> Vec<ListedSkill> {
    let from = |origin| library.skills().iter().filter(move |skill| skill.origin == origin);
    let skills = [Origin::Project, Origin::Bundled, Origin::Root].into_iter().flat_map(from);
    let summarize = |skill: &docent_skills::Skill| ListedSkill {
        id: skill.id.clone(),
        name: skill.name.clone(),
        description: one_line(&skill.description, description_chars),
    };
    skills.map(summarize).collect()
}

fn groups(library: &Library) -> Vec<Group> {
    let mut counts = BTreeMap::new();
    for skill in library.skills() {
        *counts.entry(group_of(&skill.id)).or_insert(0) += 1;
    }
    let mut groups: Vec<_> = counts.into_iter().map(|(name, count)| Group { name: name.into(), count }).collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.count));
    let mut used = 0;
    let overflows = |group: &Group| {
        used += size(group) + 1;
        used > MAX_REPLY_BYTES * 2 / 3
    };
    let others = groups.split_off(groups.iter().position(overflows).unwrap_or(groups.len()));
    groups.sort_by(|a, b| a.name.cmp(&b.name));
    if !others.is_empty() {
        groups.push(Group { name: OTHER_GROUPS.into(), count: others.iter().map(|group| group.count).sum() });
    }
    groups
}

fn size(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}
