//! Everything that is wrong with a library.

mod alike;
mod rules;

use std::path::Path;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::file::SkillFile;
use crate::library::{Library, LibrarySettings, find};
use crate::problem::Problem;
use crate::select::Selection;
use crate::skill::{Origin, Skill};

/// The problems of the library that `settings` describe, sorted by path and line. `config` is where its globs are.
pub fn lint(settings: &LibrarySettings, config: &Path) -> Vec<Problem> {
    let library = Library::open(settings, None);
    let mut problems = library.problems.clone();
    problems.extend(library.indexes.iter().flat_map(|index| index.problems.iter().cloned()));

    let every_skill = || library.enabled.iter().chain(&library.disabled).chain(&library.shadowed);
    let paths: Vec<_> = every_skill().map(Skill::path).chain(library.skipped.iter().cloned()).collect();
    problems.par_extend(paths.par_iter().flat_map_iter(|path| match SkillFile::read(path) {
        Ok(file) => rules::check(path, &file),
        Err(problem) => vec![problem],
    }));
    problems.extend(library.shadowed.iter().filter_map(|skill| shadowing(&library, skill)));
    problems.extend(look_alikes(&library.enabled));
    problems.extend(idle_globs(settings, &every_skill().collect::<Vec<_>>(), config));
    problems.sort();
    problems.dedup();
    problems
}

/// The problems of the skills in one folder, taken alone.
pub fn lint_folder(folder: &Path) -> Vec<Problem> {
    lint(&LibrarySettings { roots: vec![folder.to_owned()], ..LibrarySettings::default() }, folder)
}

fn shadowing(library: &Library, loser: &Skill) -> Option<Problem> {
    let winner = library.get(&loser.id).or_else(|| find(&library.disabled, &loser.id))?;
    let message = format!("the {} skill `{}` is shadowed by {}", loser.origin, loser.id, winner.path().display());
    Some(Problem::warning(&loser.path(), None, message))
}

/// Skills with the same name, and descriptions that ranking cannot tell apart.
fn look_alikes(skills: &[Skill]) -> Vec<Problem> {
    // Of a bundled skill and another, the user can change only the other.
    let report = |later: &Skill, earlier: &Skill, key: &str, message: &dyn Fn(&str) -> String| {
        let (own, other) = if later.origin == Origin::Bundled { (earlier, later) } else { (later, earlier) };
        Problem::warning(&own.path(), own.read().ok().and_then(|file| file.line_of(key)), message(&other.id))
    };
    let mut problems = Vec::new();
    let mut first_by_name: HashMap<&str, &Skill> = HashMap::default();
    for skill in skills {
        let first = *first_by_name.entry(&skill.name).or_insert(skill);
        // This is how a type of document is overridden.
        let are_doc_skills = [first, skill].iter().all(|skill| skill.metadata("docent-template").is_some());
        if first.id != skill.id && !(are_doc_skills && first.origin != skill.origin) {
            let message = |other: &str| format!("duplicate name: `{other}` is also named `{}`", skill.name);
            problems.push(report(skill, first, "name", &message));
        }
    }
    for (later, earlier) in alike::pairs(skills) {
        let message = |other: &str| format!("the description is too alike that of `{other}` to tell the two apart");
        problems.push(report(&skills[later], &skills[earlier], "description", &message));
    }
    problems
}

fn idle_globs(settings: &LibrarySettings, skills: &[&Skill], config: &Path) -> Vec<Problem> {
    let patterns = Selection::new(settings.patterns.as_deref()).0.unwrap_or_default();
    let text = std::fs::read_to_string(config).unwrap_or_default();
    let line_of = |typed: &str| {
        let is_item = |line: &str| line.split([' ', ',', '[', ']', '"', '\'']).any(|item| item == typed);
        text.lines().position(|line| !line.trim_start().starts_with('#') && is_item(line)).map(|index| index + 1)
    };
    let mut problems = Vec::new();
    for pattern in &patterns {
        let (typed, below) = (&pattern.typed, format!("{}/", pattern.typed.trim_start_matches('!')));
        let message = match &pattern.glob {
            Err(cause) => format!("`{typed}` in `skills` is not a glob: {}", cause.kind()),
            Ok(_) if skills.iter().any(|skill| pattern.matches(&skill.id)) => continue,
            Ok(_) if skills.iter().any(|skill| skill.id.starts_with(&below)) => {
                format!("`{typed}` in `skills` matches nothing; `{typed}/**` matches the skills in that folder")
            }
            Ok(_) => format!("`{typed}` in `skills` matches nothing; `*` stands for one folder, `**` for any depth"),
        };
        problems.push(Problem::warning(config, line_of(typed), message));
    }
    if let Some(first) = patterns.first().filter(|_| patterns.iter().all(|pattern| pattern.opts_out)) {
        let message = "`skills` only opts out, which enables no project or bundled skill; begin the list with \"**\"";
        problems.push(Problem::warning(config, line_of(&first.typed), message));
    }
    problems
}
