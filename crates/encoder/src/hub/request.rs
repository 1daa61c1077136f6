//! Asks the hub for one file, and follows it to wherever it is stored.

use std::time::Duration;

use ureq::http::{Response, StatusCode, Uri};
use ureq::{Agent, Body};

use super::{Hub, is_hash};
use crate::http;

const MOST_REDIRECTS: usize = 10;

pub(super) struct Client<'a> {
    agent: Agent,
    hub: &'a Hub,
    endpoint: Option<Uri>,
}

/// A file that has begun to arrive.
pub(super) struct Arrival {
    pub commit: Option<String>,
    /// A large file's SHA-256, or a small one's git object id.
    pub hash: Option<String>,
    pub size: Option<u64>,
    pub body: Body,
}

impl<'a> Client<'a> {
    pub fn new(hub: &'a Hub) -> Client<'a> {
        Client { agent: http::agent(Duration::from_secs(300)), hub, endpoint: http::parse_url(&hub.endpoint) }
    }

    pub fn host(&self) -> String {
        self.endpoint.as_ref().map_or_else(|| "HF_ENDPOINT".to_owned(), http::origin)
    }

    /// `None` if the model has no such file.
    pub fn get(&self, name: &str, revision: &str, file: &str) -> Result<Option<Arrival>, String> {
        self.endpoint.as_ref().ok_or("it is not an http or https address")?;
        let mut url = format!("{}/{name}/resolve/{revision}/{file}", self.hub.endpoint.trim().trim_end_matches('/'));
        let (mut commit, mut hash, mut size) = (None, None, None);
        for _ in 0..MOST_REDIRECTS {
            let uri: Uri = url.parse().map_err(|_| "it redirects to a malformed address")?;
            let at_hub = http::origin(&uri) == self.host();
            let mut request = self.agent.get(&uri).header("accept-encoding", "identity");
            if let Some(token) = self.hub.token.as_ref().filter(|_| at_hub) {
                request = request.header("authorization", format!("Bearer {token}"));
            }
            let response = request.call().map_err(|error| http::describe(&error))?;
            let status = response.status();
            // A storage server's own tag, or a redirect's, is no hash of the file.
            let own_tag = header(&response, "etag").filter(|_| at_hub && status.is_success());
            let tag = header(&response, "x-linked-etag")
                .or(own_tag)
                .map(|tag| tag.trim_start_matches("W/").trim_matches('"'));
            hash = hash.or(tag.filter(|tag| is_hash(tag, 40) || is_hash(tag, 64)).map(str::to_lowercase));
            commit = commit.or(header(&response, "x-repo-commit").filter(|id| is_hash(id, 40)).map(str::to_owned));
            size = size.or(header(&response, "x-linked-size").and_then(|size| size.parse().ok()));
            match header(&response, "location").filter(|_| status.is_redirection()) {
                Some(path) if path.starts_with('/') => url = http::origin(&uri) + path,
                Some(next) if url.starts_with("https:") && !next.starts_with("https:") => {
                    return Err("it redirects to an address without TLS".to_owned());
                }
                Some(next) => url = next.to_owned(),
                None if status == StatusCode::NOT_FOUND && at_hub => return Ok(None),
                None if status != StatusCode::OK => return Err(format!("the server answered {status}")),
                None if header(&response, "content-type").is_some_and(|kind| kind.starts_with("text/html")) => {
                    return Err("a web page came in place of the file, as from a proxy that wants a login".to_owned());
                }
                None => {
                    let body = response.into_body();
                    return Ok(Some(Arrival { commit, hash, size: size.or(body.content_length()), body }));
                }
            }
        }
        Err("it redirects without end".to_owned())
    }
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}
