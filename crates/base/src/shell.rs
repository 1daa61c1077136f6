//! Quoting for a shell.

/// `text` as one word of a suggested command. An agent may paste that into a shell, where a name must stay a name.
pub fn shell_word(text: &str) -> String {
    shlex::try_quote(text).unwrap_or_default().into_owned()
}
