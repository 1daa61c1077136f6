//! Command lines that run nothing: a mistake, or a request for help.

use std::env;
use std::ffi::OsStr;
use std::io::Write;
use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue, ErrorKind};

use crate::failure::Exit;

/// Prints the help, or the mistake.
pub(super) fn explain(mut error: clap::Error, definition: &clap::Command) -> ExitCode {
    let meant = meant_command(definition);
    if let Some(tip) = tip(&error, meant) {
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    if error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
        // With no arguments, docctl prints its help on stdout and still exits with the usage code.
        let _ = anstream::stdout().write_all(error.render().ansi().to_string().as_bytes());
    } else {
        let _ = error.print();
    }
    // The usage code from a hook would block the agent's turn.
    if error.use_stderr() && meant != Some("hook") { ExitCode::from(Exit::Usage as u8) } else { ExitCode::SUCCESS }
}

/// The first word that names a command and is no flag's value.
fn meant_command(definition: &clap::Command) -> Option<&str> {
    let words: Vec<_> = env::args_os().collect();
    let mut candidates = words.windows(2).filter(|pair| !takes_value(&pair[0], definition));
    candidates.find_map(|pair| definition.find_subcommand(&pair[1])).map(clap::Command::get_name)
}

fn takes_value(word: &OsStr, definition: &clap::Command) -> bool {
    let name = word.to_str().and_then(|word| word.strip_prefix("--"));
    name.is_some() && definition.get_arguments().any(|flag| flag.get_long() == name && flag.get_action().takes_values())
}

/// Advice for the likely mistakes that are not misspellings.
fn tip(error: &clap::Error, command: Option<&str>) -> Option<&'static str> {
    let flag = error.get(ContextKind::InvalidArg).map(ToString::to_string);
    match (error.kind(), command, flag.as_deref()) {
        (ErrorKind::InvalidSubcommand, None, _) => Some("to ask a question, run 'docent ask \"QUESTION\"'"),
        (ErrorKind::UnknownArgument, Some("ask"), Some("--top-k")) => Some("here that flag is called '--limit'"),
        (ErrorKind::UnknownArgument, Some("search" | "skill-search"), Some("--limit")) => {
            Some("here that flag is called '--top-k'")
        }
        _ => None,
    }
}
