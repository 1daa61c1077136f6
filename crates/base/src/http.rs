//! What every HTTP client in Docent shares.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};
use std::{fs, io, thread};

use ureq::Agent;
use ureq::config::ConfigBuilder;
use ureq::http::{HeaderMap, Uri};
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};
use ureq::typestate::AgentScope;

const FIRST_PAUSE: Duration = Duration::from_millis(100);
/// A server that asks for a longer pause than this is reported, not waited for.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// Whether a failed request is worth making again.
#[derive(Clone, Copy, Debug, Default)]
pub struct Again {
    /// How often to try in all. Pauses double, so 5, 7 and 9 tries take about 1.5 s, 6 s and 25 s.
    pub tries: u32,
    pub asked_pause: Duration,
}

/// Runs `attempt` until it succeeds or its failure has had its tries, with pauses that differ among clients.
pub fn retry<T, E>(mut attempt: impl FnMut() -> Result<T, E>, again: impl Fn(&E) -> Again) -> Result<T, E> {
    let mut tried = 1;
    loop {
        let outcome = attempt();
        let Again { tries, asked_pause } = outcome.as_ref().err().map(&again).unwrap_or_default();
        if tried >= tries || asked_pause > LONGEST_PAUSE {
            return outcome;
        }
        let percent = 75 + (RandomState::new().hash_one(tried) % 50) as u32;
        thread::sleep(asked_pause.max(FIRST_PAUSE * (1 << (tried - 1)) * percent / 100));
        tried += 1;
    }
}

/// What `Retry-After` asks for, in seconds or as a date; zero without it.
pub fn asked_pause(headers: &HeaderMap) -> Duration {
    let value = headers.get("retry-after").and_then(|value| value.to_str().ok()).unwrap_or_default();
    let seconds = value.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let until_date = || httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).ok();
    seconds.or_else(until_date).unwrap_or_default()
}

/// Whether the connection failed in a way that may pass.
pub fn is_passing(error: &ureq::Error) -> bool {
    matches!(error, ureq::Error::Io(_) | ureq::Error::ConnectionFailed | ureq::Error::Protocol(_))
}

/// A server's words on one short line, and without our secrets.
pub fn quotable<'a>(words: &str, secrets: impl IntoIterator<Item = &'a str>) -> String {
    let secrets = secrets.into_iter().filter(|secret| !secret.is_empty());
    let words = secrets.fold(words.to_owned(), |words, secret| words.replace(secret, "***"));
    words.chars().map(|letter| if letter.is_control() { ' ' } else { letter }).take(300).collect()
}

/// TLS that trusts the system's certificate store or, like curl's `--cacert`, just the authorities in a PEM file.
pub fn tls_config(ca_pem: Option<&Path>) -> io::Result<TlsConfig> {
    let Some(path) = ca_pem else { return Ok(trusting(RootCerts::PlatformVerifier)) };
    let failure = |cause: &dyn std::fmt::Display| io::Error::other(format!("{}: {cause}", path.display()));
    let pem = fs::read(path).map_err(|error| failure(&error))?;
    let mut certificates = Vec::new();
    for item in parse_pem(&pem) {
        if let PemItem::Certificate(certificate) = item.map_err(|error| failure(&error))? {
            certificates.push(certificate);
        }
    }
    if certificates.is_empty() {
        return Err(failure(&"it holds no PEM certificate"));
    }
    Ok(trusting(RootCerts::new_with_certs(&certificates)))
}

fn trusting(roots: RootCerts) -> TlsConfig {
    #[allow(deprecated, reason = "the other provider needs a far heavier C build")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    TlsConfig::builder().unversioned_rustls_crypto_provider(provider).root_certs(roots).build()
}

pub fn agent(patience: Duration) -> Agent {
    config(patience).build().new_agent()
}

/// For a client that leaves statuses and redirects to its caller, and gives up on a server silent for `patience`.
pub fn config(patience: Duration) -> ConfigBuilder<AgentScope> {
    Agent::config_builder()
        .tls_config(trusting(RootCerts::PlatformVerifier))
        .user_agent(concat!("docent/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
        .max_redirects(0)
        .timeout_connect(Some(Duration::from_secs(15)))
        .timeout_per_read(Some(patience))
        .timeout_per_write(Some(patience))
}

/// Parses an `http` or `https` address.
pub fn parse_url(url: &str) -> Option<Uri> {
    let uri: Uri = url.trim().parse().ok()?;
    // An `@` past the host is the end of a password with a `/` or `?` in it, whose start would pass for the host.
    let stray_at = uri.path_and_query()?.as_str().contains('@') || url.contains('#');
    (matches!(uri.scheme_str(), Some("http" | "https")) && uri.host().is_some() && !stray_at).then_some(uri)
}

/// Scheme, host and port: what may be shown of an address, and what decides who gets a secret.
pub fn origin(uri: &Uri) -> String {
    let port = uri.port().map(|port| format!(":{port}")).unwrap_or_default();
    format!("{}://{}{port}", uri.scheme_str().unwrap_or_default(), uri.host().unwrap_or_default())
}

/// Why a request failed, without the address or header that some of ureq's messages quote.
pub fn describe(error: &ureq::Error) -> String {
    match error {
        ureq::Error::BadUri(_) | ureq::Error::Http(_) => "the address or the key is malformed".to_owned(),
        ureq::Error::Io(cause) => cause.to_string(),
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_file_of_authorities_must_hold_a_certificate() {
        let file = tempfile::NamedTempFile::new().unwrap();
        assert!(super::tls_config(Some(file.path())).unwrap_err().to_string().contains("holds no PEM certificate"));
        std::fs::write(&file, "-----BEGIN CERTIFICATE-----\r\nAQID\r\n-----END CERTIFICATE-----\r\n".repeat(2))
            .unwrap();
        let config = super::tls_config(Some(file.path())).unwrap();
        assert!(matches!(config.root_certs(), ureq::tls::RootCerts::Specific(roots) if roots.len() == 2));
    }
}
