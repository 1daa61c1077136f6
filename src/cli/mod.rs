//! The command line: global flags here, and a file for each command.

pub(crate) mod ask;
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
pub(crate) mod verify;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueHint};
use docent_documents::Index;
use docent_extract::Extractor;
use docent_project::{Host, Options, Workspace};
use docent_rank::Mode;

use crate::failure::{Failure, Result};
use crate::ui::Ui;

const EXTRACT_WORKER: &str = "extract-worker";
const EXAMPLES: &str = "Examples:
  docent ask \"how long are backups kept?\"
  docent init --agent claude
  docent help ask";

/// The name that the program runs under. The two differ only in three defaults.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Persona {
    /// `auto` mode, a project root found by going up, and recursive ingest.
    Docent,
    /// `vector` mode, the current folder as the root, and flat ingest.
    Docctl,
}

impl Persona {
    fn name(self) -> &'static str {
        match self {
            Self::Docent => "docent",
            Self::Docctl => "docctl",
        }
    }
}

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

#[derive(Args)]
#[command(next_help_heading = "Global options")]
struct GlobalArgs {
    /// The index folder [default: .docctl in the project root]
    #[arg(long, global = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
    index_path: Option<PathBuf>,
    /// Which collection of documents to use [default: the config's, else `default`]
    #[arg(long, global = true, value_name = "NAME")]
    collection: Option<String>,
    /// Rank by meaning, by keywords or both; auto is hybrid once the model is there [default: auto; docctl: vector]
    #[arg(long, global = true, value_parser = PossibleValuesParser::new(Mode::ALL.map(Mode::name)).try_map(|name| name.parse::<Mode>()))]
    mode: Option<Mode>,
    /// Print one line of JSON
    #[arg(long, global = true)]
    json: bool,
    /// Say on stderr which project and settings are used, and how long it took
    #[arg(long, global = true)]
    verbose: bool,
    /// Download a model that is needed and missing
    #[arg(long, global = true)]
    allow_model_download: bool,
    /// Keep the collection in this OpenSearch cluster [default: DOCENT_SERVER, else the user config's]
    #[arg(long, global = true, value_name = "URL")]
    server: Option<String>,
    /// Embed documents through this OpenAI-compatible endpoint; its key is DOCENT_EMBEDDINGS_KEY
    #[arg(long, global = true, value_name = "URL", env = "DOCENT_EMBEDDINGS_URL", hide_env_values = true)]
    embeddings_url: Option<String>,
}

#[derive(Subcommand)]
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

/// What every command gets.
pub(crate) struct Context {
    pub persona: Persona,
    pub ui: Arc<Ui>,
    pub host: Host,
}

impl Context {
    fn new(persona: Persona, global: GlobalArgs) -> Self {
        let ui = Arc::new(Ui::new(global.json, global.verbose));
        let options = Options {
            index_path: global.index_path,
            collection: global.collection,
            mode: global.mode,
            allow_model_download: global.allow_model_download,
            server: global.server,
            embeddings_url: global.embeddings_url.filter(|url| !url.is_empty()),
            default_mode: if persona == Persona::Docctl { Mode::Vector } else { Mode::Auto },
            root_is_current_folder: persona == Persona::Docctl,
        };
        let extractor = Extractor::isolated(own_program(), vec![EXTRACT_WORKER.into()]);
        let listener = ui.clone();
        Self { persona, ui, host: Host::new(options, extractor, Box::new(move |event| listener.show_event(event))) }
    }

    /// The project of the current folder. Prints the config's warnings.
    pub fn workspace(&self) -> Result<Workspace> {
        let workspace = self.host.workspace(".".as_ref())?;
        workspace.config.warnings.iter().for_each(|warning| self.ui.warn(warning));
        self.ui.trace(|| format!("project {}, mode {}", workspace.root.display(), workspace.mode()));
        Ok(workspace)
    }

    pub fn index(&self) -> Result<Index> {
        Ok(self.workspace()?.index()?)
    }
}

/// Runs the program with the process's arguments.
pub fn main(persona: Persona) -> ExitCode {
    let started = Instant::now();
    if std::env::args_os().nth(1).is_some_and(|word| word == EXTRACT_WORKER) {
        let served = docent_extract::serve_worker(io::stdin().lock(), io::stdout().lock());
        return if served.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE };
    }
    let cli = match definition(persona).try_get_matches().and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli,
        Err(error) => return usage::explain(error, &definition(persona)),
    };
    let context = Context::new(persona, cli.global);
    let outcome = run(cli.command, &context);
    context.ui.trace(|| format!("took {:.1?}", started.elapsed()));
    outcome.map_or_else(|failure| report(&context.ui, &failure), |()| ExitCode::SUCCESS)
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
        Command::Stats(_) => stats::run(context),
        Command::Catalog(_) => catalog::run(context),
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
        Command::Completions(args) => completions::run(&args, context),
        Command::Man(args) => man::run(&args, context),
    }
}

/// Every command and flag. The help, the completions, the man pages and `docs/commands.md` are all made from it.
pub fn definition(persona: Persona) -> clap::Command {
    Cli::command().name(persona.name())
}

fn report(ui: &Ui, failure: &Failure) -> ExitCode {
    ui.show_failure(failure);
    ExitCode::from(failure.exit as u8)
}

/// On Linux this still names the running program after an upgrade has replaced its file.
fn own_program() -> PathBuf {
    let running = PathBuf::from("/proc/self/exe");
    if running.exists() { running } else { std::env::current_exe().unwrap_or_else(|_| "docent".into()) }
}
