use crate::context::Context;
use crate::failure::Result;
use crate::ui::{count, style};

/// List or drop the index's collections
#[derive(clap::Args)]
#[command(after_help = "Example:\n  docent collections list")]
pub(super) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the collections with their counts and models
    #[command(after_help = "Example:\n  docent collections list --json")]
    List,
    /// Delete a collection; its files stay on disk
    #[command(after_help = "Example:\n  docent collections drop manuals")]
    Drop {
        /// The collection, as `collections list` names it
        name: String,
        /// Approve the change; needed only if DOCCTL_REQUIRE_WRITE_APPROVAL=1
        #[arg(long)]
        approve_write: bool,
    },
}

pub(super) fn run(args: Args, context: &Context) -> Result {
    match args.action {
        Action::List => context.ui.reply(&context.index()?.collections()?, |reply, out| {
            for collection in &reply.collections {
                let counts = &collection.counts;
                let (documents, chunks) =
                    (count(counts.document_count, "document"), count(counts.chunk_count, "chunk"));
                out.styled(style::STRONG, &collection.name)
                    .line(format_args!("  {documents}, {chunks}, {}", counts.embedding_model));
            }
            if reply.collections.is_empty() {
                out.line("No collections. `docent ingest PATH` makes one.");
            }
        }),
        Action::Drop { name, approve_write } => {
            let mut workspace = context.workspace()?;
            workspace.host.options.collection = Some(name);
            context.ui.reply(&workspace.index()?.drop_collection(approve_write)?, |reply, out| {
                out.line(format_args!(
                    "Dropped `{}` with its {}.",
                    reply.collection,
                    count(reply.files_removed, "document")
                ));
            })
        }
    }
}
