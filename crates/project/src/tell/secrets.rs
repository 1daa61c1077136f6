//! Finds a key or token that is plainly one. A record is committed and shown to every later session.

/// What it is, how it starts, and how many characters follow at least.
const TOKENS: [(&str, &[&str], usize); 17] = [
    ("an API key", &["sk-", "sk_live_", "sk_test_", "rk_live_", "xai-", "gsk_", "pplx-", "r8_"], 16),
    ("a GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], 20),
    ("a GitLab token", &["glpat-", "gldt-", "glrt-"], 20),
    ("an AWS access key", &["AKIA", "ASIA"], 16),
    ("a Google key", &["AIza", "GOCSPX-", "ya29."], 24),
    ("a Slack token", &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xapp-"], 10),
    ("a webhook's secret", &["whsec_"], 20),
    ("an npm token", &["npm_"], 36),
    ("a PyPI token", &["pypi-AgE"], 30),
    ("a Hugging Face token", &["hf_"], 30),
    ("a SendGrid key", &["SG."], 40),
    ("a DigitalOcean token", &["dop_v1_"], 40),
    ("a Vault token", &["hvs."], 24),
    ("a Docker token", &["dckr_pat_"], 20),
    ("a Shopify token", &["shpat_", "shpss_"], 30),
    ("an age key", &["AGE-SECRET-KEY-1"], 40),
    ("a signed web token", &["eyJhbGci", "eyJ0eXAi"], 50),
];
/// The last word of a name whose value is a secret.
const NAMES: [&str; 8] = ["password", "passwd", "passphrase", "secret", "token", "key", "apikey", "bearer"];
/// A password may be short, but a key of fewer characters is more likely the name of one.
const MIN_PASSWORD_CHARS: usize = 8;
const MIN_KEY_CHARS: usize = 20;

/// What kind of secret `text` has in it, if any.
pub(super) fn secret_in(text: &str) -> Option<&'static str> {
    let mut keys = text.split("-----BEGIN ").skip(1).filter_map(|rest| rest.split_once("-----"));
    if keys.any(|(kind, body)| {
        kind.contains("PRIVATE KEY") && body.split_whitespace().take(8).any(|line| line.len() >= 32)
    }) {
        return Some("a private key");
    }
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c));
    let in_address = || text.split_whitespace().any(has_password).then_some("an address with a password");
    words.find_map(token_kind).or_else(in_address).or_else(|| has_named_secret(text).then_some("a password or key"))
}

fn token_kind(word: &str) -> Option<&'static str> {
    let is_token = |start: &&str, length: usize| {
        word.strip_prefix(*start).is_some_and(|rest| rest.trim_end_matches('.').len() >= length && is_random(rest))
    };
    TOKENS
        .iter()
        .find(|(_, starts, length)| starts.iter().any(|start| is_token(start, *length)))
        .map(|(kind, ..)| *kind)
}

/// Neither words joined by hyphens nor a stand-in such as `xxxx` or `YOUR_KEY`.
fn is_random(text: &str) -> bool {
    text.split(['-', '_', '.']).any(is_dense)
}

fn is_dense(run: &str) -> bool {
    let has = |class: fn(&u8) -> bool| run.as_bytes().iter().any(class);
    let is_varied = run.bytes().any(|byte| Some(byte) != run.bytes().next());
    is_varied && (run.len() >= 16 || run.len() >= 8 && has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic))
}

fn has_password(word: &str) -> bool {
    let login = word.split_once("://").and_then(|(_, rest)| rest.split('/').next()?.rsplit_once('@'));
    let password = login.and_then(|(login, _)| login.split_once(':'));
    password.is_some_and(|(user, password)| password != user && is_password(password))
}

fn is_password(value: &str) -> bool {
    let is_reference =
        value.starts_with(['$', '<', '{', '%', '/', '~', '.']) || value.contains("://") || value.contains('(');
    let has = |class: fn(char) -> bool| value.chars().any(class);
    let is_name = value.contains('_') && !has(char::is_lowercase);
    value.len() >= MIN_PASSWORD_CHARS && !is_reference && !is_name && has(char::is_numeric) && has(char::is_alphabetic)
}

/// `API_KEY=…`, "the password is …".
fn has_named_secret(text: &str) -> bool {
    let words = text
        .split(|c: char| c.is_whitespace() || "=\"'`,;".contains(c))
        .filter(|word| !matches!(*word, "" | ":" | "is" | "now"));
    let words: Vec<&str> = words.collect();
    words.windows(2).any(|pair| {
        let name = pair[0].trim_end_matches(':').rsplit(['_', '-', '.']).next().unwrap_or_default().to_lowercase();
        let value = pair[1].trim_end_matches('.');
        let is_key = value.len() >= MIN_KEY_CHARS && is_random(value) && !value.contains('.');
        let is_worded = value.split(['-', '/', '.']).filter(|part| part.chars().all(char::is_alphabetic)).count() >= 2;
        NAMES.contains(&&*name) && is_password(value) && !is_worded && (name.starts_with("pass") || is_key)
    })
}

#[cfg(test)]
mod tests {
    use super::secret_in;

    #[test]
    fn a_clear_secret_is_found_and_talk_of_one_is_not() {
        // Put together here, so that no scanner takes this file for a leak.
        let body = "q7Zr".repeat(10);
        let starts =
            ["the key is sk-", "sk-ant-api03-", "ghp_", "(AKIA", "API_KEY=", "Authorization: Bearer ", "db://app:"];
        let pem = format!("-----BEGIN RSA PRIVATE {}-----\n{body}", "KEY");
        let others = [pem, "the staging password is Tr0ub4dor&3.".to_owned()];
        for text in starts.iter().map(|start| format!("{start}{body}@host")).chain(others) {
            assert!(secret_in(&text).is_some(), "{text}");
        }
        for text in [
            "Keys start with sk- and are kept in the vault; ours is sk-xxxxxxxxxxxxxxxxxxxxxxxx.",
            "We use sk-learn-compatible-estimators and npm_config_registry_for_private_packages_only.",
            "The task-0123456789abcdef0123 failed at commit 4ff4e75d1c2dd04ff4e75d1c2dd04ff4e75d1c2d.",
            "Set API_KEY=$OPENAI_API_KEY, and password: <your-password-1>. The token is OAUTH2_REFRESH_TOKEN_NAME.",
            "Tests use postgres://postgres:postgres@localhost:5432/app. The cache key is user-profile-v2-by-account-id.",
            "A file that starts with -----BEGIN PRIVATE KEY----- is refused. The password is rotated monthly.",
        ] {
            assert_eq!(secret_in(text), None, "{text}");
        }
    }
}
