use clap_complete::Shell;
use serde_json::json;

use crate::context::Context;
use crate::failure::Result;

/// Print the script that makes a shell complete commands and flags; load it in the shell's start-up file
#[derive(clap::Args)]
#[command(after_help = "Examples:
  eval \"$(docent completions bash)\"
  docent completions fish | source")]
pub(super) struct Args {
    /// The shell to write it for
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub(super) fn run(args: &Args, mut definition: clap::Command, context: &Context) -> Result {
    // The generator panics if a write fails, so it never gets stdout itself.
    let mut bytes = Vec::new();
    clap_complete::generate(args.shell, &mut definition, context.persona.name(), &mut bytes);
    let script = String::from_utf8_lossy(&bytes);
    context.ui.reply(&json!({"script": script}), |_, out| {
        out.block(&script);
    })
}
