use docent_project::{AskReply, AskRequest};

use crate::context::Context;
use crate::failure::Result;
use crate::ui::{Text, style, to_json};

/// Get the passages that answer a question, and the skills that apply; indexes the project as needed
#[derive(clap::Args)]
#[command(after_help = "Examples:
  docent ask \"how long are backups kept?\"
  docent ask \"how do I clear a paper jam?\" --path manuals --limit 3 --json")]
pub(super) struct Args {
    /// The question, in plain words
    #[arg(required = true, value_name = "QUESTION")]
    words: Vec<String>,
    #[command(flatten)]
    request: AskRequest,
    /// Do not rerank [default]
    #[arg(long, overrides_with = "rerank")]
    no_rerank: bool,
}

pub(super) fn run(Args { words, mut request, .. }: Args, context: &Context) -> Result {
    request.search.query = words.join(" ");
    let workspace = context.workspace()?;
    let reply = workspace.ask(&request)?;
    if reply.has_backlog {
        crate::backlog::finish_in_background(&workspace);
    }
    context.ui.reply(&reply, render)
}

fn render(reply: &AskReply, out: &mut Text) {
    for citation in &reply.citations {
        out.passage(&citation.passage, reply.terms.as_ref(), &format!("  score {:.2}", citation.score)).line("");
    }
    if !reply.skills.is_empty() {
        out.styled(style::STRONG, "Skills").line("");
        for skill in reply.skills.iter().map(|found| &found.skill) {
            out.plain(format_args!("- {}: {} ", skill.id, docent_skills::one_line(&skill.description, 200)));
            out.styled(style::DIM, format_args!("({})", skill.path)).line("");
        }
        out.line("");
    }
    out.field("confidence", to_json(&reply.confidence).as_str().unwrap_or_default());
    reply.limitations.iter().fold(&mut *out, |out, limitation| out.field("note", limitation));
    out.next_actions(&reply.next_actions);
}
