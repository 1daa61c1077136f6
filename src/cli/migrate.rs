use crate::context::Context;
use crate::failure::Result;
use crate::ui::style;

/// Upgrade a Docent 0.9 project: its runbooks and templates become skills
#[derive(clap::Args)]
#[command(after_help = "Example:\n  docent migrate --dry-run")]
pub(super) struct Args {
    /// Say what would be converted, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub(super) fn run(args: &Args, context: &Context) -> Result {
    let reply = docent_setup::migrate(&context.workspace()?.root, args.dry_run)?;
    context.ui.reply(&reply, |reply, out| {
        let (Some(backup), Some(config)) = (&reply.backup, &reply.config) else {
            out.line("Nothing to migrate: this is not a Docent 0.9 project.");
            return;
        };
        for conversion in &reply.converted {
            out.plain(format_args!("{} -> ", conversion.source)).styled(style::STRONG, &conversion.id).line("");
        }
        out.line(match reply.dry_run {
            true => format!("{config} would gain a version, and the originals would go to {backup}."),
            false => format!("{config} gained a version, and the originals are in {backup}."),
        });
        out.next_actions(&reply.next_actions);
    })
}
