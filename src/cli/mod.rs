//! The command line: a file for each command.

mod ask;
mod catalog;
mod collections;
mod completions;
mod doctor;
mod eval;
mod export;
mod hook;
mod import;
mod ingest;
mod init;
mod man;
mod mcp;
mod migrate;
mod models;
mod remove;
mod search;
mod show;
mod skill_search;
mod skills;
mod start;
mod stats;
mod tell;
mod usage;
mod verify;

use std::io;
use std::process::ExitCode;
use std::time::Instant;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::context::{Context, EXTRACT_WORKER, GlobalArgs, Persona};
use crate::failure::{Failure, Result};
use crate::ui::Ui;

const EXAMPLES: &str = "Examples:
  docent ask \"how long are backups kept?\"
  docent init --agent claude
  docent help ask";

/// Tells a coding agent what a project knows and how it works: cited passages, and the skills that fit
#[derive(Parser)]
#[command(version, propagate_version = true, arg_required_else_help = true, args_override_self = true)]
#[command(after_help = EXAMPLES, after_long_help = format!("{EXAMPLES}\n\n{}", include_str!("reference.txt")))]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: GlobalArgs,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    Start(start::Args),
    Ask(ask::Args),
    Verify(verify::Args),
    Tell(tell::Args),
    Init(init::Args),
    Mcp(mcp::Args),
    SkillSearch(skill_search::Args),
    Skills(skills::Args),
    Hook(hook::Args),
    Ingest(ingest::Args),
    Search(search::Args),
    Show(show::Args),
    Stats(stats::Args),
    Catalog(catalog::Args),
    Remove(remove::Args),
    Collections(collections::Args),
    Export(export::Args),
    Import(import::Args),
    Models(models::Args),
    Doctor(doctor::Args),
    Eval(eval::Args),
    Migrate(migrate::Args),
    /// Answer JSON requests, one a line, keeping the models loaded
    #[command(after_help = "Example:\n  echo '{\"id\":1,\"op\":\"search\",\"query\":\"backups\"}' | docent session")]
    Session,
    Completions(completions::Args),
    Man(man::Args),
}

/// Runs the program with the process's arguments.
pub fn main(persona: Persona) -> ExitCode {
    let started = Instant::now();
    if std::env::args_os().nth(1).is_some_and(|word| word == EXTRACT_WORKER) {
        let served = docent_extract::serve_worker(io::stdin().lock(), io::stdout().lock());
        return if served.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE };
    }
    let cli = match parse(persona) {
        Ok(cli) => cli,
        Err(error) => return usage::explain(error, &definition(persona)),
    };
    let context = Context::new(persona, cli.global);
    let outcome = run(cli.command, &context);
    context.ui.trace(|| format!("took {:.1?}", started.elapsed()));
    context.host.engine.leave_files_open();
    outcome.map_or_else(|failure| report(&context.ui, &failure), |()| ExitCode::SUCCESS)
}

fn parse(persona: Persona) -> Result<Cli, clap::Error> {
    let matches = definition(persona).try_get_matches().or_else(|_| {
        // Only the named command was built, which is quicker. Help, and advice on a mistake, need them all.
        let mut whole = definition(persona);
        whole.build();
        whole.try_get_matches()
    })?;
    Cli::from_arg_matches(&matches)
}

fn run(command: Command, context: &Context) -> Result {
    match command {
        Command::SkillSearch(args) => skill_search::run(args, context),
        Command::Ask(args) => ask::run(args, context),
        Command::Verify(args) => verify::run(args, context),
        Command::Eval(args) => eval::run(args, context),
        Command::Skills(args) => skills::run(args, context),
        Command::Hook(args) => hook::run(&args, context),
        Command::Ingest(args) => ingest::run(args, context),
        Command::Search(args) => search::run(args, context),
        Command::Show(args) => show::run(&args, context),
        Command::Stats(args) => stats::run(&args, context),
        Command::Catalog(args) => catalog::run(&args, context),
        Command::Remove(args) => remove::run(&args, context),
        Command::Collections(args) => collections::run(args, context),
        Command::Export(args) => export::run(&args, context),
        Command::Import(args) => import::run(args, context),
        Command::Models(args) => models::run(args, context),
        Command::Start(_) => start::run(context),
        Command::Mcp(args) => mcp::run(args, context),
        Command::Tell(args) => tell::run(args, context),
        Command::Init(args) => init::run(args, context),
        Command::Migrate(args) => migrate::run(&args, context),
        Command::Doctor(_) => doctor::run(context),
        Command::Session => crate::session::serve(context),
        Command::Completions(args) => completions::run(&args, definition(context.persona), context),
        Command::Man(args) => man::run(&args, definition(context.persona), context),
    }
}

/// Every command and flag. The help, the completions, the man pages and `docs/commands.md` are all made from it.
///
/// A command has its flags and its summary only once it is built or parsed.
pub fn definition(persona: Persona) -> clap::Command {
    Cli::command().name(persona.name())
}

fn report(ui: &Ui, failure: &Failure) -> ExitCode {
    ui.show_failure(failure);
    ExitCode::from(failure.exit as u8)
}
