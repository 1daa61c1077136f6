use clap::builder::PossibleValuesParser;
use docent_setup::Agent;

use crate::context::Context;
use crate::failure::Result;
use crate::hook;

/// Print the skills that fit the prompt on stdin, or nothing; always exits 0
#[derive(clap::Args)]
#[command(after_help = "Example:\n  echo 'open a pull request' | docent hook")]
pub(super) struct Args {
    /// Whose input and output format to use; `text` is the bare prompt in, and the bare block out
    #[arg(long, default_value = "text", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(["text"].into_iter().chain(Agent::ALL.map(Agent::name))))]
    agent: String,
}

pub(super) fn run(args: &Args, context: &Context) -> Result {
    hook::serve(args.agent.parse().ok(), context);
    Ok(())
}
