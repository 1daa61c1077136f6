//! `hook`: the skills for one turn of an agent. Whatever goes wrong, it ends soon, with exit 0 and a clean stdout.
//!
//! The work runs on a thread of its own, which the main thread abandons when time is up. Every file in the cache is
//! replaced whole, so the process may end at any moment.

mod agent;
mod input;

use std::io::{self, Write};
use std::path::Path;
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};
use std::{iter, panic, thread};

use docent_project::Host;
use docent_setup::Agent;

use self::agent::Turn;
use crate::context::Context;

/// After this, no more input is awaited and no more indexing or embedding starts.
const WORK: Duration = Duration::from_millis(1000);
/// After this, the latest answer is printed. The promise is two seconds, start-up and exit included.
const LIMIT: Duration = Duration::from_millis(1700);

/// An envelope, or why there is none.
type Answer = Result<String, String>;

pub(crate) fn serve(agent: Option<Agent>, context: &Context) {
    let started = Instant::now();
    // Gemini shows stderr to the user, so nothing goes there unasked.
    let ui = context.ui.clone();
    panic::set_hook(Box::new(move |panic| ui.trace(|| panic.to_string())));

    let (sender, answers) = mpsc::channel();
    let host = context.host.clone();
    let _ = thread::Builder::new().spawn(move || {
        if let Err(reason) = work(agent, &host, started + WORK, &sender) {
            let _ = sender.send(Err(reason));
        }
    });
    let latest = iter::from_fn(|| answers.recv_timeout(LIMIT.saturating_sub(started.elapsed())).ok()).last();
    match latest.unwrap_or_else(|| Err("there was no answer in time".into())) {
        Ok(envelope) => drop(io::stdout().write_all((envelope + "\n").as_bytes())),
        Err(reason) => context.ui.trace(|| format!("nothing is injected: {reason}")),
    }
}

fn work(agent: Option<Agent>, host: &Host, deadline: Instant, answers: &Sender<Answer>) -> Result<(), String> {
    let input = input::read(agent.is_some(), deadline).ok_or("the input is too long")?;
    let turn = Turn::read(agent, &input).filter(|turn| !turn.prompt.trim().is_empty());
    let turn = turn.ok_or("the input is not a user's prompt from this agent")?;
    let workspace =
        host.workspace(turn.folder.as_deref().unwrap_or(Path::new("."))).map_err(|error| error.to_string())?;
    if !workspace.config.skill_retrieval.inject {
        return Err("the config has `inject: false`".into());
    }
    workspace.skills_for_turn(&turn.prompt, deadline, |block| {
        let envelope = block.map(|block| turn.envelope(agent, &block));
        let _ = answers.send(
            envelope
                .ok_or_else(|| "no skill matches well enough; `docent skill-search --explain PROMPT` says why".into()),
        );
    });
    Ok(())
}
