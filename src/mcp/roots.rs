//! The folders that the client works in, which need not be where it started the server.
#![allow(deprecated, reason = "agents still name their folders by roots, and the protocol has nothing in their place")]

use std::env;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use rmcp::RoleServer;
use rmcp::model::{InputRequest, InputRequiredResult, InputResponses, ListRootsResult, ProtocolVersion};
use rmcp::service::RequestContext;
use serde::Deserialize;
use tokio::sync::Mutex;

const PATIENCE: Duration = Duration::from_secs(5);
const QUESTION: &str = "roots";

/// What the client last said.
#[derive(Clone, Default)]
pub(super) struct Roots(Arc<Mutex<Option<Vec<PathBuf>>>>);

impl Roots {
    pub async fn forget(&self) {
        *self.0.lock().await = None;
    }

    pub async fn of(&self, caller: &RequestContext<RoleServer>, answers: Option<&InputResponses>) -> Vec<PathBuf> {
        let roots = if has_roots(caller) && !is_stateless(caller) {
            let mut known = self.0.lock().await;
            if known.is_none() {
                let listed = tokio::time::timeout(PATIENCE, caller.peer.list_roots()).await;
                *known = Some(folders(listed.ok().and_then(Result::ok)));
            }
            known.clone().unwrap_or_default()
        } else {
            folders(answers.and_then(|answers| ListRootsResult::deserialize(answers.get(QUESTION)?).ok()))
        };
        // Cursor names its folders here.
        match env::var("WORKSPACE_FOLDER_PATHS") {
            Ok(list) if roots.is_empty() => list.split(',').map(PathBuf::from).collect(),
            _ => roots,
        }
    }
}

/// In the revision without a handshake, a server asks by its reply, and the client calls again with the answer.
pub(super) fn question_for(caller: &RequestContext<RoleServer>) -> Option<InputRequiredResult> {
    let questions = [(QUESTION.into(), InputRequest::ListRoots(Default::default()))];
    (has_roots(caller) && is_stateless(caller)).then(|| InputRequiredResult::from_input_requests(questions.into()))
}

fn has_roots(caller: &RequestContext<RoleServer>) -> bool {
    caller.client_capabilities().is_some_and(|capabilities| capabilities.roots.is_some())
}

fn is_stateless(caller: &RequestContext<RoleServer>) -> bool {
    caller.protocol_version().is_some_and(|version| version.as_str() >= ProtocolVersion::V_2026_07_28.as_str())
}

fn folders(listed: Option<ListRootsResult>) -> Vec<PathBuf> {
    listed.iter().flat_map(|listed| &listed.roots).filter_map(|root| folder(&root.uri)).collect()
}

fn folder(uri: &str) -> Option<PathBuf> {
    let (host, path) = uri.strip_prefix("file://")?.split_once('/')?;
    let path = percent_decode_str(path).decode_utf8().ok()?;
    // On Windows the path begins with its drive, and another host is a network share.
    match (host.is_empty() || host.eq_ignore_ascii_case("localhost"), cfg!(windows)) {
        (true, true) => Some(path.as_ref().into()),
        (true, false) => Some(format!("/{path}").into()),
        (false, true) if host.ends_with(':') => Some(format!("{host}/{path}").into()),
        (false, true) => Some(format!("//{host}/{path}").into()),
        (false, false) => None,
    }
}
