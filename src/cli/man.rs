use std::fs;
use std::path::PathBuf;

use clap::ValueHint;
use serde_json::json;

use crate::context::Context;
use crate::failure::{Exit, Failure, Result};

/// Write the man pages: one for the program, and one for each command
#[derive(clap::Args)]
#[command(after_help = "Example:\n  docent man ~/.local/share/man/man1")]
pub(super) struct Args {
    /// The folder to write them in; it is made if need be
    #[arg(value_hint = ValueHint::DirPath)]
    dir: PathBuf,
}

pub(super) fn run(Args { dir }: &Args, definition: clap::Command, context: &Context) -> Result {
    let path = dir.display().to_string();
    fs::create_dir_all(dir).and_then(|()| clap_mangen::generate_to(definition, dir)).map_err(|error| {
        Failure::new(Exit::BadPath, format!("cannot write the man pages in {path}: {error}"))
            .with_hint("name a folder that you can write in, such as ~/.local/share/man/man1")
    })?;
    context.ui.reply(&json!({"path": path}), |_, out| {
        out.line(format_args!("Wrote {}.1 and a page for each command in {path}.", context.persona.name()));
    })
}
