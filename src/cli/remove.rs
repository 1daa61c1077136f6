use crate::context::Context;
use crate::failure::Result;
use crate::ui::count;

/// Take files or folders out of the index, until `ingest` names them again
#[derive(clap::Args)]
#[command(after_help = "Example:\n  docent remove docs/archive")]
pub(super) struct Args {
    /// Files and folders; they stay on disk
    #[arg(required = true, value_name = "PATH", value_hint = clap::ValueHint::AnyPath)]
    paths: Vec<String>,
    /// Approve the change; needed only if DOCCTL_REQUIRE_WRITE_APPROVAL=1
    #[arg(long)]
    approve_write: bool,
}

pub(super) fn run(args: &Args, context: &Context) -> Result {
    context.ui.reply(&context.index()?.remove(&args.paths, args.approve_write)?, |reply, out| {
        out.line(format_args!("Removed {} from the index.", count(reply.files_removed, "document")));
    })
}
