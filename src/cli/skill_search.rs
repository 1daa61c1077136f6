use std::path::{Path, PathBuf};

use docent_project::{SkillExplanation, SkillSearchReply, SkillSearchRequest};
use docent_skills::{WordScore, one_line};
use serde_json::json;

use crate::context::Context;
use crate::failure::{Exit, Failure, Result};
use crate::ui::{Text, count, style};

/// How many of a field's words `--explain` shows to people.
const SHOWN_WORDS: usize = 8;

/// Find the skills that fit a task; with no words, count the skills
#[derive(clap::Args)]
#[command(after_help = "Examples:
  docent skill-search open a pull request
  docent skill-search ship the new container --explain")]
pub(super) struct Args {
    /// The task, in any words
    words: Vec<String>,
    #[command(flatten)]
    request: SkillSearchRequest,
}

pub(super) fn run(args: Args, context: &Context) -> Result {
    let roots = args.request.roots.iter().map(|root| skill_folder(root, context)).collect::<Result<Vec<_>>>()?;
    let (workspace, query) = (context.workspace()?, args.words.join(" "));
    if query.trim().is_empty() {
        let library = workspace.skill_library_with(&roots);
        library.warnings().iter().for_each(|warning| context.ui.warn(warning));
        let roots: Vec<String> = library.roots().iter().map(|root| root.display().to_string()).collect();
        return context.ui.reply(&json!({"count": library.skills().len(), "roots": roots}), |_, out| {
            out.line(count(library.skills().len(), "skill"));
            for root in &roots {
                out.field("root", root);
            }
        });
    }
    let request = SkillSearchRequest { query, roots, ..args.request };
    let reply = workspace.skill_search(&request)?;
    reply.warnings.iter().for_each(|warning| context.ui.warn(warning));
    context.ui.reply(&reply, render)
}

/// The real path of a folder of skills that the user named, or of the folder of a `SKILL.md`.
pub(super) fn skill_folder(typed: &Path, context: &Context) -> Result<PathBuf> {
    let path = typed.to_str().map_or_else(|| typed.to_owned(), |typed| context.host.dirs.expand(typed));
    let path = if path.ends_with("SKILL.md") && path.is_file() { path.with_file_name(".") } else { path };
    context.host.locate(&path).ok().map(|(real, _)| real).filter(|path| path.is_dir()).ok_or_else(|| {
        Failure::new(Exit::BadPath, format!("{} is not a folder", typed.display()))
            .with_hint("name a folder that has SKILL.md files below it")
    })
}

fn render(reply: &SkillSearchReply, out: &mut Text) {
    if reply.skills.is_empty() {
        out.line("No skill matches. `docent skills list` shows those that are enabled.");
    }
    // The text has one line for each skill, and then the paths.
    for (position, line) in reply.text.lines().enumerate() {
        out.line(line);
        if let Some(found) = reply.skills.get(position)
            && let Some(why) = &found.explain
        {
            explain(found.score, why, out);
        }
    }
}

fn explain(score: f64, why: &SkillExplanation, out: &mut Text) {
    let cosine = why.cosine.map(|cosine| format!(", cosine {cosine:.2}")).unwrap_or_default();
    out.styled(style::DIM, format_args!("    score {score:.2}{cosine}, evidence {:.2}: ", why.evidence));
    out.line(if why.inject { "the hook would inject it" } else { "the hook would not inject it" });
    if let Some(reason) = why.reason {
        out.field("    because", reason);
    }
    for (field, words) in [("    description", &why.description), ("    body", &why.body)] {
        let shown = |word: &WordScore| format!("{} {:.1}", one_line(&word.word, 40), word.score);
        if !words.is_empty() {
            out.field(field, words.iter().take(SHOWN_WORDS).map(shown).collect::<Vec<_>>().join(", "));
        }
    }
}
