use docent_documents::Filters;

use crate::context::Context;
use crate::failure::Result;
use crate::ui::{count, style};

/// List the collection's documents
#[derive(clap::Args)]
#[command(after_help = "Example:\n  docent catalog --collection manuals")]
pub(super) struct Args;

pub(super) fn run(context: &Context) -> Result {
    context.ui.reply(&context.index()?.catalog(&Filters::default())?, |reply, out| {
        let mut documents: Vec<_> = reply.documents.iter().collect();
        documents.sort_by_key(|document| &document.source);
        for document in documents {
            let language = document.language.as_ref().map(|code| format!(", {code}")).unwrap_or_default();
            out.place(&document.source).plain(format_args!("  {}{language}  ", count(document.chunks, "chunk")));
            out.styled(style::DIM, &document.doc_id).line("");
        }
        let (documents, chunks) =
            (count(reply.summary.document_count, "document"), count(reply.summary.chunk_count, "chunk"));
        out.line(format_args!("{documents} and {chunks} in the collection `{}`.", reply.collection));
    })
}
