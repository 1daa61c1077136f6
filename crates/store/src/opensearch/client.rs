//! HTTP to the cluster: credentials, what is worth another try, and errors that give no secret away.

use std::fmt::Display;
use std::path::PathBuf;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use docent_base::http::{self, Again};
use percent_encoding::percent_decode_str;
use serde_json::Value;
use ureq::Agent;
use ureq::http::{Method, Request};

use crate::error::{Error, Result};

/// Longer than the minute for which the cluster itself waits for a shard.
const PATIENCE: Duration = Duration::from_secs(75);
const LARGEST_REPLY: u64 = 256 << 20;
const IDLE_CONNECTIONS: usize = 32;
const TRIES_WHEN_DOWN: u32 = 5;
pub(super) const TRIES_WHEN_FAILING: u32 = 7;
const TRIES_WHEN_BUSY: u32 = 9;

const CHECK_ADDRESS: &str = "check --server or DOCENT_SERVER and that the cluster is up, then run the command again";
const CHECK_TRUST: &str = "if its certificate is from a private authority, name that PEM file in DOCENT_SERVER_CA";
const CHECK_LOGIN: &str = "check DOCENT_SERVER_USER and DOCENT_SERVER_PASSWORD";
/// The security plugin counts `_msearch`, `_mget` and `_bulk` as actions on the cluster, whatever index they name.
const CHECK_RIGHTS: &str = "to search, a role needs cluster_composite_ops_ro on the cluster, and read and \
    indices:admin/mappings/get on docent-*; to write, cluster_composite_ops, and indices_all on docent-*";
pub(super) const CHECK_HEALTH: &str = "check the cluster's health and its log, then run the command again";

/// An OpenSearch cluster, and how to get in.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Server {
    /// Its address, which may hold a user and a password.
    pub url: String,
    /// The user, in place of the address's.
    pub user: Option<String>,
    /// The password, in place of the address's.
    pub password: Option<String>,
    /// A PEM file of the authorities to trust, in place of the system's.
    pub ca_file: Option<PathBuf>,
    /// The file that tells this machine from others. The first write makes it.
    pub identity_file: PathBuf,
}

/// Connections to one cluster.
pub struct Client {
    agent: Agent,
    /// Without credentials, and without a slash at the end.
    address: String,
    /// `user:password` in Base64.
    login: Option<String>,
    password: String,
}

/// Why one request failed.
pub(super) struct RequestFault {
    pub status: u16,
    /// OpenSearch's name for it, if it gave one.
    pub kind: String,
    /// How often it is worth trying in all.
    pub tries: u32,
    asked_pause: Duration,
    error: Box<Error>,
}

pub(super) type Attempt<T> = Result<T, RequestFault>;

impl RequestFault {
    pub fn says(&self, words: &str) -> bool {
        self.error.to_string().contains(words)
    }
}

impl From<RequestFault> for Error {
    fn from(fault: RequestFault) -> Self {
        *fault.error
    }
}

impl Client {
    /// Connects to nothing yet.
    pub fn new(server: &Server) -> Result<Self> {
        let uri = http::parse_url(&server.url).filter(|uri| uri.query().is_none()).ok_or_else(|| Error::Server {
            address: "given".into(),
            reason: "is not an http or https address".into(),
            hint: "write it as https://HOST:9200, with the login in DOCENT_SERVER_USER and DOCENT_SERVER_PASSWORD",
        })?;
        let address = format!("{}{}", http::origin(&uri), uri.path().trim_end_matches('/'));
        let tls = http::tls_config(server.ca_file.as_deref()).map_err(|error| Error::Server {
            address: address.clone(),
            reason: format!("cannot be verified: {error}"),
            hint: "DOCENT_SERVER_CA must name a PEM file of certificates",
        })?;
        let in_address = uri.authority().and_then(|authority| authority.as_str().rsplit_once('@'));
        let mut in_address = in_address.into_iter().flat_map(|(login, _)| login.splitn(2, ':'));
        let [user, password] = [&server.user, &server.password].map(|given| {
            let written = in_address.next().map(|part| percent_decode_str(part).decode_utf8_lossy().into_owned());
            given.clone().or(written).unwrap_or_default()
        });
        let login = (!user.is_empty()).then(|| BASE64_STANDARD.encode(format!("{user}:{password}")));
        let config = http::config(PATIENCE)
            .tls_config(tls)
            .max_idle_connections(IDLE_CONNECTIONS)
            .max_idle_connections_per_host(IDLE_CONNECTIONS);
        Ok(Self { agent: config.build().new_agent(), address, login, password })
    }

    /// What may be shown.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// A request that can be repeated without harm, and is. A `body` of null is none.
    pub(super) fn call(&self, method: Method, path: &str, body: &Value) -> Attempt<Value> {
        retry(|| self.call_once(method.clone(), path, body))
    }

    pub(super) fn call_once(&self, method: Method, path: &str, body: &Value) -> Attempt<Value> {
        let body = if body.is_null() { String::new() } else { body.to_string() };
        self.send(method, path, "application/json", &body)
    }

    pub(super) fn post_lines(&self, path: &str, lines: &str) -> Attempt<Value> {
        self.send(Method::POST, path, "application/x-ndjson", lines)
    }

    fn send(&self, method: Method, path: &str, content_type: &str, body: &str) -> Attempt<Value> {
        let mut request = Request::builder().method(&method).uri(format!("{}/{path}", self.address));
        if let Some(login) = &self.login {
            request = request.header("authorization", format!("Basic {login}"));
        }
        let exchange = || {
            let mut response = match method {
                Method::GET => self.agent.run(request.body(())?)?,
                _ => self.agent.run(request.header("content-type", content_type).body(body)?)?,
            };
            let bytes = response.body_mut().with_config().limit(LARGEST_REPLY).read_to_vec()?;
            Ok((response, bytes))
        };
        let (response, bytes) = exchange().map_err(|error| self.unreachable(&error))?;
        let reply: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        if response.status().is_success() {
            return if reply.is_object() { Ok(reply) } else { Err(self.nonsense("no JSON object")) };
        }
        let asked_pause = http::asked_pause(response.headers());
        Err(RequestFault { asked_pause, ..self.refusal(response.status().as_u16(), &reply["error"]) })
    }

    fn unreachable(&self, error: &ureq::Error) -> RequestFault {
        let cause = http::describe(error);
        let (tries, hint) = match error {
            _ if cause.contains("certificate") => (1, CHECK_TRUST),
            _ if http::is_passing(error) => (TRIES_WHEN_DOWN, CHECK_ADDRESS),
            _ => (1, CHECK_ADDRESS),
        };
        self.fault(tries, format!("cannot be reached: {cause}"), hint)
    }

    /// The fault that OpenSearch's `error` object describes, for a request or for one item of it.
    pub(super) fn refusal(&self, status: u16, error: &Value) -> RequestFault {
        let cause = error.pointer("/root_cause/0").unwrap_or(error);
        let kind = cause["type"].as_str().unwrap_or_default();
        let (tries, hint) = match (status, kind) {
            (429, _) => (TRIES_WHEN_BUSY, "the cluster is overloaded or its disk is full; run the command again later"),
            (401, _) => (1, CHECK_LOGIN),
            (403, _) => (1, CHECK_RIGHTS),
            (_, "illegal_state_exception" | "script_exception") => (1, CHECK_HEALTH),
            (500 | 502..=504, _) | (_, "search_context_missing_exception") => (TRIES_WHEN_FAILING, CHECK_HEALTH),
            (_, "index_not_found_exception") => (1, "the collection was just dropped or replaced; run it again"),
            (_, "") => (1, CHECK_ADDRESS),
            _ => (1, CHECK_HEALTH),
        };
        // A refusal of the credentials may quote them in any form.
        let words = cause["reason"].as_str().or(cause.as_str()).filter(|_| status != 401);
        let words = words.map(|words| format!(": {}", self.quotable(words))).unwrap_or_default();
        RequestFault { status, kind: kind.to_owned(), ..self.fault(tries, format!("answered {status}{words}"), hint) }
    }

    /// Fails unless every shard took part in `reply`. The cluster itself calls a partial result a success.
    pub(super) fn check_complete(&self, reply: &Value) -> Attempt<()> {
        let shards = &reply["_shards"];
        let [Some(total), Some(successful)] = ["total", "successful"].map(|key| shards[key].as_u64()) else {
            return Err(self.nonsense("no count of shards"));
        };
        let reason = match reply["timed_out"] == true {
            true => "timed out with a partial result".to_owned(),
            false if successful < total => format!("gave a partial result, from {successful} of {total} shards"),
            false => return Ok(()),
        };
        Err(self.fault(TRIES_WHEN_FAILING, reason, CHECK_HEALTH))
    }

    pub(super) fn nonsense(&self, detail: impl Display) -> RequestFault {
        let detail = self.quotable(&detail.to_string());
        self.fault(1, format!("does not answer as an OpenSearch with Docent's indexes would ({detail})"), CHECK_ADDRESS)
    }

    pub(super) fn fault(&self, tries: u32, reason: String, hint: &'static str) -> RequestFault {
        let error = Box::new(Error::Server { address: self.address.clone(), reason, hint });
        RequestFault { status: 0, kind: String::new(), tries, asked_pause: Duration::ZERO, error }
    }

    /// The server's words on one line, and without our secrets.
    fn quotable(&self, words: &str) -> String {
        http::quotable(words, self.login.iter().chain([&self.password]).map(String::as_str))
    }
}

pub(super) fn retry<T>(attempt: impl FnMut() -> Attempt<T>) -> Attempt<T> {
    http::retry(attempt, |fault| Again { tries: fault.tries, asked_pause: fault.asked_pause })
}
