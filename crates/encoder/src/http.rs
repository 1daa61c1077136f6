//! What every HTTP client in Docent shares.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use ureq::Agent;
use ureq::config::ConfigBuilder;
use ureq::http::Uri;
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};
use ureq::typestate::AgentScope;

use crate::Error;

/// TLS that trusts the system's certificate store or, like curl's `--cacert`, just the authorities in a PEM file.
pub fn tls_config(ca_pem: Option<&Path>) -> Result<TlsConfig, Error> {
    let Some(path) = ca_pem else { return Ok(trusting(RootCerts::PlatformVerifier)) };
    let pem = fs::read(path).map_err(Error::io(path))?;
    let mut certificates = Vec::new();
    for item in parse_pem(&pem) {
        if let PemItem::Certificate(certificate) = item.map_err(io::Error::other).map_err(Error::io(path))? {
            certificates.push(certificate);
        }
    }
    if certificates.is_empty() {
        return Err(Error::io(path)(io::Error::other("it holds no PEM certificate")));
    }
    Ok(trusting(RootCerts::new_with_certs(&certificates)))
}

fn trusting(roots: RootCerts) -> TlsConfig {
    #[allow(deprecated, reason = "the other provider needs a far heavier C build")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    TlsConfig::builder().unversioned_rustls_crypto_provider(provider).root_certs(roots).build()
}

pub(crate) fn agent(patience: Duration) -> Agent {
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
