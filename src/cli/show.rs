use crate::context::Context;
use crate::failure::Result;

/// Print one chunk, which is an indexed passage, and on request those around it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  docent show backups-5d41402abc:c0002:9a0364b9 --context 1")]
pub(super) struct Args {
    /// A chunk id from `search` or `ask`
    chunk_id: String,
    /// Also this many chunks on either side, up to 100
    #[arg(long, value_name = "N")]
    context: Option<usize>,
}

pub(super) fn run(args: &Args, context: &Context) -> Result {
    context.ui.reply(&context.index()?.show(&args.chunk_id, args.context)?, |reply, out| {
        let passages = reply.before.iter().flatten().chain([&reply.passage]).chain(reply.after.iter().flatten());
        for (position, passage) in passages.enumerate() {
            if position > 0 {
                out.line("");
            }
            out.passage(passage, None, "");
        }
    })
}
