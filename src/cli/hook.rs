use crate::context::Context;
use crate::failure::Result;
use crate::hook::{self, Agent};

/// Print the skills that fit the prompt on stdin, or nothing; always exits 0
#[derive(clap::Args)]
#[command(after_help = "Example:\n  echo 'open a pull request' | docent hook")]
pub(super) struct Args {
    /// Whose input and output format to use
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    agent: Agent,
}

pub(super) fn run(args: &Args, context: &Context) -> Result {
    hook::serve(args.agent, context);
    Ok(())
}
