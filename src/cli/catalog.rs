use docent_project::CatalogRequest;

use crate::context::Context;
use crate::failure::Result;
use crate::ui::{count, style};

/// List the collection's documents
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  docent catalog --collection manuals\n  docent catalog --path docs --limit 20")]
pub(super) struct Args {
    #[command(flatten)]
    request: CatalogRequest,
}

pub(super) fn run(args: &Args, context: &Context) -> Result {
    let page = context.workspace()?.catalog(&args.request)?;
    context.ui.warn_people(&page.limitations);
    context.ui.reply(&page, |page, out| {
        let reply = &page.reply;
        let mut documents: Vec<_> = reply.documents.iter().collect();
        documents.sort_by_key(|document| &document.source);
        for document in documents {
            let language = document.language.as_ref().map(|code| format!(", {code}")).unwrap_or_default();
            out.place(&document.source).plain(format_args!("  {}{language}  ", count(document.chunks, "chunk")));
            out.styled(style::DIM, &document.doc_id);
            out.standing(document.date.as_deref(), document.status, document.superseded_by.as_deref()).line("");
        }
        let (documents, chunks) =
            (count(reply.summary.document_count, "document"), count(reply.summary.chunk_count, "chunk"));
        out.line(format_args!("{documents} and {chunks} in the collection `{}`.", reply.collection));
        for limitation in &reply.limitations {
            out.line(format_args!("Note: {limitation}."));
        }
        if let Some(offset) = page.next_offset {
            out.field("next", format_args!("for more, add --offset {offset}"));
        }
    })
}
