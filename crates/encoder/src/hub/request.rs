//! Asks the hub for one file, and follows it to wherever it is stored.

use std::time::Duration;

use docent_base::http;
use ureq::http::{Method, Response, StatusCode, Uri};
use ureq::{Agent, Body};

use super::{Hub, is_hash};

const MOST_REDIRECTS: usize = 10;

pub(super) struct Client<'a> {
    agent: Agent,
    hub: &'a Hub,
    endpoint: Option<Uri>,
}

/// What the hub says of a file. Mirrors say it only in answer to HEAD, which is how Python's client asks.
pub(super) struct Promise {
    pub commit: Option<String>,
    /// A large file's SHA-256, or a small one's git object id.
    pub hash: Option<String>,
    pub size: Option<u64>,
}

impl<'a> Client<'a> {
    pub fn new(hub: &'a Hub) -> Client<'a> {
        Client { agent: http::agent(Duration::from_secs(300)), hub, endpoint: http::parse_url(&hub.endpoint) }
    }

    pub fn host(&self) -> String {
        self.endpoint.as_ref().map_or_else(|| "HF_ENDPOINT".to_owned(), http::origin)
    }

    /// `None` if the model has no such file.
    pub fn describe(&self, name: &str, revision: &str, file: &str) -> Result<Option<Promise>, String> {
        let response = self.follow(Method::HEAD, name, revision, file)?;
        let status = response.status();
        if status == StatusCode::NOT_FOUND {
            return Ok(None);
        } else if !status.is_redirection() {
            check(&response)?;
        }
        // A redirect's own tag and length are not the file's.
        let fact = |linked, own| header(&response, linked).or(header(&response, own).filter(|_| status.is_success()));
        let tag = fact("x-linked-etag", "etag").map(|tag| tag.trim_start_matches("W/").trim_matches('"'));
        Ok(Some(Promise {
            commit: header(&response, "x-repo-commit").filter(|id| is_hash(id, 40)).map(str::to_owned),
            hash: tag.filter(|tag| is_hash(tag, 40) || is_hash(tag, 64)).map(str::to_lowercase),
            size: fact("x-linked-size", "content-length").and_then(|size| size.parse().ok()),
        }))
    }

    pub fn open(&self, name: &str, revision: &str, file: &str) -> Result<Body, String> {
        let response = self.follow(Method::GET, name, revision, file)?;
        check(&response).map(|()| response.into_body())
    }

    /// Follows redirects; for HEAD, only as far as the hub, since what stores the file knows nothing about it.
    fn follow(&self, method: Method, name: &str, revision: &str, file: &str) -> Result<Response<Body>, String> {
        self.endpoint.as_ref().ok_or("it is not an http or https address")?;
        let mut url = format!("{}/{name}/resolve/{revision}/{file}", self.hub.endpoint.trim().trim_end_matches('/'));
        for _ in 0..MOST_REDIRECTS {
            let uri: Uri = url.parse().map_err(|_| "it redirects to a malformed address")?;
            let request = if method == Method::HEAD { self.agent.head(&uri) } else { self.agent.get(&uri) };
            let mut request = request.header("accept-encoding", "identity");
            if let Some(token) = self.hub.token.as_ref().filter(|_| http::origin(&uri) == self.host()) {
                request = request.header("authorization", format!("Bearer {token}"));
            }
            let response = request.call().map_err(|error| http::describe(&error))?;
            match header(&response, "location").filter(|_| response.status().is_redirection()) {
                Some(path) if path.starts_with('/') => url = http::origin(&uri) + path,
                Some(_) if method == Method::HEAD && header(&response, "x-repo-commit").is_some() => {
                    return Ok(response);
                }
                Some(next) if url.starts_with("https:") && !next.starts_with("https:") => {
                    return Err("it redirects to an address without TLS".to_owned());
                }
                Some(next) => url = next.to_owned(),
                None => return Ok(response),
            }
        }
        Err("it redirects without end".to_owned())
    }
}

fn check(response: &Response<Body>) -> Result<(), String> {
    if response.status() != StatusCode::OK {
        Err(format!("the server answered {}", response.status()))
    } else if header(response, "content-type").is_some_and(|kind| kind.starts_with("text/html")) {
        Err("a web page came in place of the file, as from a proxy that wants a login".to_owned())
    } else {
        Ok(())
    }
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}
