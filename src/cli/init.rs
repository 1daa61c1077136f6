use std::io::{self, IsTerminal};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use docent_project::Workspace;
use docent_rank::Mode;
use docent_setup::{Agent, InitRequest};

use crate::context::Context;
use crate::failure::Result;
use crate::ui::style;

/// Write a config that fits this project, and connect coding agents
#[derive(clap::Args)]
#[command(after_help = "Examples:
  docent init --agent claude
  docent init --agent claude,codex --user --dry-run
  docent init --remove")]
#[command(group = clap::ArgGroup::new("agents_or_remove").args(["agent", "remove"]).multiple(true))]
pub(super) struct Args {
    /// Register the MCP server and the hook with this agent; can be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(Agent::ALL.map(Agent::name)).try_map(|name| name.parse::<Agent>()))]
    agent: Vec<Agent>,
    /// Register in your own settings, for every project, and leave this project alone
    #[arg(long, requires = "agents_or_remove")]
    user: bool,
    /// Say what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Undo the registration; without --agent, that of every agent, and the config if it is unedited
    #[arg(long)]
    remove: bool,
}

pub(super) fn run(args: Args, context: &Context) -> Result {
    let Args { agent: agents, user, dry_run, remove } = args;
    let request = InitRequest { agents, user, dry_run, remove, executable: std::env::current_exe()? };
    // A broken config must not stand in the way of removal.
    let workspace = (!remove).then(|| context.workspace()).transpose()?;
    let (_, root) = context.host.locate(".".as_ref())?;
    let mut reply = docent_setup::init(&root, &context.host.dirs, &request)?;
    reply.next_actions.extend(workspace.and_then(|workspace| offer_model(&workspace, context, dry_run)));

    context.ui.warn_people(&reply.warnings);
    context.ui.reply(&reply, |reply, out| {
        for file in &reply.files {
            let action = if dry_run { format!("would be {}", file.action) } else { file.action.into() };
            out.styled(style::GOOD, action).line(format_args!(" {}", file.path));
        }
        if reply.files.is_empty() {
            out.line(if remove { "Nothing to remove." } else { "Nothing to change." });
        }
        out.next_actions(&reply.next_actions);
    })
}

/// Downloads a missing model if the user agrees. Otherwise, returns how to do it later.
fn offer_model(workspace: &Workspace, context: &Context, dry_run: bool) -> Option<String> {
    let (model, engine) = (workspace.model(), &context.host.engine);
    if workspace.mode() == Mode::Keyword || engine.models().is_present(&model) {
        return None;
    }
    if !dry_run && (context.host.options.allow_model_download || agrees(&model, context)) {
        match super::models::fetch_for_ask(&model, context) {
            Ok(_) => return None,
            // The files are written, and search works without the model.
            Err(error) => context.ui.warn(&error.to_string()),
        }
    }
    Some(format!("run `docent models fetch` to download {model}; until then, search is by keywords alone"))
}

fn agrees(model: &str, context: &Context) -> bool {
    if context.ui.json || !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        return false;
    }
    let models = context.host.engine.second_model(model).map_or(String::new(), |second| format!(" and {second}"));
    eprint!("Download {}{models} now, to search by meaning as well as by keywords? [y/N] ", model.escape_debug());
    let mut answer = String::new();
    io::stdin().read_line(&mut answer).is_ok() && matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}
