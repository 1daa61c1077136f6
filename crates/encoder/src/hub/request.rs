//! Asks the hub for one file, and follows it to wherever it is stored.

use std::time::Duration;

use docent_base::http::{self, Again};
use ureq::http::{Method, Response, StatusCode, Uri};
use ureq::{Agent, Body};

use super::cache::is_hash;

const MOST_REDIRECTS: usize = 10;
const ATTEMPTS: u32 = 5;

pub(super) struct Client {
    agent: Agent,
    address: String,
    token: Option<String>,
}

pub(super) enum HubAnswer {
    Present(Promise),
    /// The hub itself says that this commit has no such file.
    AbsentFrom(String),
    /// Any other 404, which may be a proxy's, and is not to be remembered.
    NotFound,
}

/// What the hub says of a file. Mirrors say it only in answer to HEAD, which is how Python's client asks.
pub(super) struct Promise {
    pub commit: Option<String>,
    /// A large file's SHA-256, or a small one's git object id.
    pub hash: Option<String>,
    pub size: Option<u64>,
}

impl Client {
    pub fn new(address: &str, token: Option<String>) -> Client {
        let address = address.trim().trim_end_matches('/').to_owned();
        Client { agent: http::agent(Duration::from_secs(300)), address, token }
    }

    pub fn host(&self) -> String {
        http::parse_url(&self.address).as_ref().map_or_else(|| "HF_ENDPOINT".to_owned(), http::origin)
    }

    pub fn describe(&self, name: &str, revision: &str, file: &str) -> Result<HubAnswer, String> {
        let response = self.ask(Method::HEAD, name, revision, file)?;
        let status = response.status();
        let commit = header(&response, "x-repo-commit").filter(|id| is_hash(id, 40)).map(str::to_owned);
        if status == StatusCode::NOT_FOUND {
            let commit = commit.filter(|_| header(&response, "x-error-code") == Some("EntryNotFound"));
            return Ok(commit.map_or(HubAnswer::NotFound, HubAnswer::AbsentFrom));
        } else if !status.is_redirection() {
            check(&response)?;
        }
        // A redirect's own tag and length are not the file's.
        let fact = |linked, own| header(&response, linked).or(header(&response, own).filter(|_| status.is_success()));
        let tag = fact("x-linked-etag", "etag").map(|tag| tag.trim_start_matches("W/").trim_matches('"'));
        Ok(HubAnswer::Present(Promise {
            commit,
            hash: tag.filter(|tag| is_hash(tag, 40) || is_hash(tag, 64)).map(str::to_lowercase),
            size: fact("x-linked-size", "content-length").and_then(|size| size.parse().ok()),
        }))
    }

    pub fn open(&self, name: &str, revision: &str, file: &str) -> Result<Body, String> {
        let response = self.ask(Method::GET, name, revision, file)?;
        check(&response).map(|()| response.into_body())
    }

    /// Waits out the hub's rate limit.
    fn ask(&self, method: Method, name: &str, revision: &str, file: &str) -> Result<Response<Body>, String> {
        let attempt = || match self.follow(&method, name, revision, file) {
            Ok(response) if response.status() == StatusCode::TOO_MANY_REQUESTS => {
                let asked_pause = reset(&response).unwrap_or_else(|| http::asked_pause(response.headers()));
                let reason = format!("its rate limit is reached, for {} s more", asked_pause.as_secs().max(1));
                Err((reason, Again { tries: ATTEMPTS, asked_pause }))
            }
            other => other.map_err(|reason| (reason, Again::default())),
        };
        http::retry(attempt, |(_, again)| *again).map_err(|(reason, _)| reason)
    }

    /// Follows redirects; for HEAD, only as far as the hub, since what stores the file knows nothing about it.
    fn follow(&self, method: &Method, name: &str, revision: &str, file: &str) -> Result<Response<Body>, String> {
        http::parse_url(&self.address).ok_or("it is not an http or https address")?;
        let mut url = format!("{}/{name}/resolve/{revision}/{file}", self.address);
        for _ in 0..MOST_REDIRECTS {
            let uri: Uri = url.parse().map_err(|_| "it redirects to a malformed address")?;
            let request = if method == Method::HEAD { self.agent.head(&uri) } else { self.agent.get(&uri) };
            let mut request = request.header("accept-encoding", "identity");
            if let Some(token) = self.token.as_ref().filter(|_| http::origin(&uri) == self.host()) {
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

/// From a header such as `RateLimit: "resolvers";r=0;t=55`.
fn reset(response: &Response<Body>) -> Option<Duration> {
    let seconds = header(response, "ratelimit")?.split([';', ',']).find_map(|part| part.trim().strip_prefix("t="))?;
    seconds.parse().ok().map(Duration::from_secs)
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
