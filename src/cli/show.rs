use docent_project::{ShowRequest, Shown};

use crate::context::Context;
use crate::failure::Result;
use crate::ui::Text;

/// Print a passage and on request those around it, or a skill's steps
#[derive(clap::Args)]
#[command(after_help = "Examples:
  docent show backups-5d41402abc:c0002:9a0364b9 --context 1
  docent show git/commit")]
pub(super) struct Args {
    #[command(flatten)]
    request: ShowRequest,
}

pub(super) fn run(args: &Args, context: &Context) -> Result {
    context.ui.reply(&context.workspace()?.show(&args.request)?, render)
}

fn render(shown: &Shown, out: &mut Text) {
    let reply = match shown {
        Shown::Skill(skill) => return super::skills::show(skill, out),
        Shown::Passage(reply) => reply,
    };
    for passage in reply.before.iter().flatten() {
        out.passage(passage, None, "").line("");
    }
    out.passage(&reply.passage, None, "");
    for passage in reply.after.iter().flatten() {
        out.line("").passage(passage, None, "");
    }
    if let Some(next) = &reply.more {
        out.line("").line(format_args!("There is more, from {next} on."));
    }
}
