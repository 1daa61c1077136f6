use crate::context::Context;
use crate::failure::{Exit, Failure, Result};
use crate::ui::style;

/// Check the index and the model, and say how to mend what is wrong
#[derive(clap::Args)]
#[command(after_help = "Example:\n  docent doctor")]
pub(super) struct Args;

pub(super) fn run(context: &Context) -> Result {
    let reply = context.workspace()?.doctor()?;
    context.ui.reply(&reply, |reply, out| {
        for check in &reply.checks {
            if check.ok {
                out.styled(style::GOOD, "[OK]")
            } else {
                out.styled(style::ERROR, "[FAIL]")
            };
            out.line(format_args!(" {}: {}", check.name, check.message));
        }
        for warning in
            reply.warnings.iter().filter(|warning| reply.checks.iter().all(|check| check.message != **warning))
        {
            out.styled(style::WARNING, "[NOTE]").line(format_args!(" {warning}"));
        }
    })?;
    if reply.ok { Ok(()) } else { Err(Failure::new(Exit::Model, "doctor checks failed")) }
}
