//! Which doc skill a request means.

use std::collections::BTreeMap;

use docent_skills::{Hit, Library, Origin, Search, Skill, spaced_words};

use super::doc_type::type_of;
use super::naming::one_line;
use crate::Error;

/// A statement says what kind of thing it is at its start. Further on, every type's words turn up by chance.
const OPENING_CHARS: usize = 200;

/// The enabled doc skills, by type.
pub(super) struct Types<'a> {
    library: &'a Library,
    skills: BTreeMap<&'a str, &'a Skill>,
}

impl<'a> Types<'a> {
    /// For one type, the project's skill wins over a root's, and that over the bundled one.
    pub fn of(library: &'a Library) -> Self {
        let mut skills = BTreeMap::new();
        for origin in [Origin::Project, Origin::Root, Origin::Bundled] {
            for skill in library.skills().iter().filter(|skill| skill.origin == origin) {
                if let Some(name) = type_of(skill) {
                    skills.entry(name).or_insert(skill);
                }
            }
        }
        Self { library, skills }
    }

    pub fn names(&self) -> Vec<&'a str> {
        self.skills.keys().copied().collect()
    }

    /// By a type's name or a doc skill's id.
    pub fn named(&self, name: &str) -> Result<&'a Skill, Error> {
        let by_id = self.library.get(name).filter(|skill| name.contains('/') && type_of(skill).is_some());
        let by_type = |name: &str| self.skills.get(name).copied();
        by_id.or(by_type(name)).or(by_type(&name.to_lowercase().replace([' ', '_'], "-"))).ok_or_else(|| {
            let name: String = one_line(name).chars().take(100).collect();
            let cause = match self.library.is_disabled(&name) || self.library.is_disabled(&format!("docent/{name}")) {
                true => format!("the type `{name}` is switched off by `skills` in the config"),
                false => format!("there is no document type `{name}`"),
            };
            let hint = match self.skills.is_empty() {
                true => "enable `docent/*` under `skills` in the config, or leave out the type".into(),
                false => format!("the types are {}", self.names().join(", ")),
            };
            Error::Request { cause, hint }
        })
    }

    /// The best ranked type that the text calls for: by its name or a trigger phrase, or else by several of its words.
    ///
    /// It ranks by keywords. A statement's vector tells its subject, and says little of what kind of record it is.
    pub fn fitting(&self, title: &str, statement: &str) -> Option<&'a Skill> {
        let opening: String = statement.trim_start().chars().take(OPENING_CHARS).collect();
        let query = format!("{title}\n{opening}");
        // An overridden skill takes part: its words still say what the type is for.
        let within = |skill: &Skill| type_of(skill).is_some() && !skill.is_manual();
        let search = Search { within: Some(&within), explain: true, ..Search::new(&query, 10, None) };
        let hits = self.library.search_with(&search).hits;
        let text = spaced_words(&query);
        // "Learned that the runbook is wrong" is a lesson: of several cues, the first counts.
        let cued = hits.iter().filter_map(|hit| Some((first_cue(hit.skill, &text)?, hit))).min_by_key(|&(at, _)| at);
        // The bundled types have their cues listed, and everyday words in their descriptions.
        let needed = |hit: &Hit| if hit.skill.origin == Origin::Bundled { 3 } else { 2 };
        let shares_words =
            |hit: &&Hit| hit.explanation.as_ref().is_some_and(|why| why.description.len() >= needed(hit));
        let best = cued.map(|(_, hit)| hit).or_else(|| hits.iter().find(shares_words))?;
        self.skills.get(type_of(best.skill)?).copied()
    }
}

/// Where in `text` the skill's type or one of its trigger phrases first stands.
fn first_cue(skill: &Skill, text: &str) -> Option<usize> {
    let file = skill.read().ok()?;
    let phrases = file.triggers().into_iter().flat_map(|list| list.split(',')).chain(type_of(skill));
    phrases.map(spaced_words).filter(|phrase| !phrase.trim().is_empty()).filter_map(|phrase| text.find(&phrase)).min()
}
