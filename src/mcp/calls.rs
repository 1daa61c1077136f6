//! Each tool: from its arguments to a request, and from the reply to JSON.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use docent_project::{AskRequest, Claim, SkillSearchRequest, TellRequest, Workspace};
use serde_json::Value;

use super::{Server, budget};
use crate::failure::{Exit, Failure, Result};
use crate::fields::Fields;
use crate::ui::to_json;

/// Clients give up on a call after a minute. A large library gets the rest of its vectors in later calls.
const SKILL_VECTOR_BUDGET: Duration = Duration::from_secs(5);

type Call = fn(&Server, &Fields) -> Result<Value>;

pub(super) fn find(name: &str) -> Option<Call> {
    Some(match name {
        "start" => |server, fields| Ok(to_json(&workspace(server, fields)?.start()?)),
        "ask" => ask,
        "tell" => tell,
        "skill_search" => skill_search,
        "show" => show,
        "verify" => |server, fields| {
            Ok(to_json(&workspace(server, fields)?.verify(&fields.required::<Vec<Claim>>("citations")?)?))
        },
        // Instructions written for Docent 0.9 still call it.
        "act" => |_, _| {
            Err(Failure::new(Exit::Usage, "there is no `act` tool any more")
                .with_hint("call `ask` with the task: it returns the skills that apply, and `show` gives their steps"))
        },
        _ => return None,
    })
}

/// The project and collection that a call names, or else the server's.
fn workspace(server: &Server, fields: &Fields) -> Result<Workspace> {
    let named = |name| Ok::<_, Failure>(fields.optional::<String>(name)?.filter(|text| !text.is_empty()));
    let folder: PathBuf = match named("path")? {
        None => server.folder.clone(),
        Some(_) if !server.access.any_project => {
            return Err(fields.invalid("path", "this server serves only its own project"));
        }
        Some(path) => server.folder.join(server.host.dirs.expand(&path)),
    };
    if !folder.is_dir() {
        return Err(fields.invalid(
            "path",
            format!("{} is not a folder; to search only some files, use `path_glob`", folder.display()),
        ));
    }
    let mut workspace = server.workspace(&folder)?;
    if let Some(collection) = named("collection")? {
        let own = workspace.index_as_found()?;
        // A cluster also holds the collections of other projects.
        if !server.access.any_project && own.is_shared() && own.settings().collection != collection {
            return Err(fields.invalid("collection", "this server serves only its own project"));
        }
        workspace.host.options.collection = Some(collection);
    }
    Ok(workspace)
}

fn ask(server: &Server, fields: &Fields) -> Result<Value> {
    let workspace = workspace(server, fields)?;
    let reply = workspace.ask(&AskRequest { search: fields.search("limit")?, refresh: true })?;
    if reply.has_vectors_to_finish {
        server.background.finish_vectors(workspace, server.ui.clone());
    }
    within_budget(to_json(&reply), fields, "limit")
}

fn tell(server: &Server, fields: &Fields) -> Result<Value> {
    if !server.access.tell {
        return Err(Failure::new(Exit::Usage, "this server does not offer `tell`")
            .with_hint("its owner can start it with --allow-tell"));
    }
    let (statement, doc_type, title) = (fields.text("statement")?, fields.optional("type")?, fields.optional("title")?);
    Ok(to_json(&workspace(server, fields)?.tell(&TellRequest { statement, doc_type, title, dry_run: false })?))
}

fn skill_search(server: &Server, fields: &Fields) -> Result<Value> {
    let (top_k, deadline) = (fields.count("top_k")?, Some(Instant::now() + SKILL_VECTOR_BUDGET));
    let request = SkillSearchRequest { top_k, deadline, ..SkillSearchRequest::new(fields.text("query")?) };
    let reply = workspace(server, fields)?.skill_search(&request)?;
    reply.warnings.iter().for_each(|warning| server.ui.warn(warning));
    within_budget(to_json(&reply), fields, "top_k")
}

fn show(server: &Server, fields: &Fields) -> Result<Value> {
    let (workspace, id) = (workspace(server, fields)?, fields.text("id")?);
    match workspace.show_skill(&id) {
        Err(docent_project::Error::NoSkill { .. }) if id.contains(':') => {
            Ok(to_json(&workspace.index()?.show(&id, fields.optional("context")?)?))
        }
        skill => {
            let mut reply = to_json(&skill?);
            budget::fit_skill(&mut reply, fields.optional("offset")?.unwrap_or(0));
            Ok(reply)
        }
    }
}

/// A caller who names a count gets that many, whatever their size.
fn within_budget(mut reply: Value, fields: &Fields, count_name: &str) -> Result<Value> {
    if fields.count(count_name)?.is_none() {
        budget::fit_ranking(&mut reply, count_name);
    }
    Ok(reply)
}
