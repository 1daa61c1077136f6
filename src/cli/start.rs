use docent_project::group_of;

use crate::context::Context;
use crate::failure::Result;
use crate::ui::{count, style};

/// Show the project's skills, and whether its index is ready
#[derive(clap::Args)]
#[command(after_help = "Example:\n  docent start --json")]
pub(super) struct Args {}

pub(super) fn run(context: &Context) -> Result {
    context.ui.reply(&context.workspace()?.start()?, |reply, out| {
        for group in &reply.groups {
            out.styled(style::STRONG, &group.name)
                .styled(style::DIM, format_args!(" ({})", count(group.count, "skill")))
                .line("");
            for skill in reply.skills.iter().filter(|skill| group_of(&skill.id) == group.name) {
                out.plain("  ").styled(style::PLACE, &skill.id).line(format_args!("  {}", skill.description));
            }
        }
        let index = &reply.index;
        let size = format!("{}, {}", count(index.document_count, "document"), count(index.chunk_count, "passage"));
        out.line("").field("index", if index.ready { format!("ready; {size}") } else { "not ready".into() });
        out.next_actions(&reply.next_actions);
    })
}
