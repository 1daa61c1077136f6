//! Names inside what an agent reads. It may paste a suggested command into a shell, where a name must stay a name.

/// `text` as one word of a command, on one line, and without a backtick that could end the command's own.
pub fn shell_word(text: &str) -> String {
    if !text.contains(is_unsafe) {
        return shlex::try_quote(text).unwrap_or_default().into_owned();
    }
    let mut word = String::from("$'");
    for c in text.chars() {
        match c {
            '\n' => word.push_str(r"\n"),
            '\'' | '\\' => word.extend(['\\', c]),
            c if is_unsafe(c) => word.extend(c.to_string().bytes().map(|byte| format!("\\{byte:03o}"))),
            c => word.push(c),
        }
    }
    word + "'"
}

/// `name` as it is, or quoted if it could pass for a line, a label such as `next: ` or a command of ours.
pub fn inert_name(name: &str) -> String {
    if name.contains(is_unsafe) || name.contains(": ") { shell_word(name) } else { name.to_owned() }
}

fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '`' | '\u{2028}' | '\u{2029}')
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_shell_reads_the_name_back() {
        for name in ["plain.md", "it's $HOME", "a\nb", "`a`1 it's \\n", "é\u{2028}\t\u{1b}"] {
            let word = shell_word(name);
            assert!(!word.contains(is_unsafe), "{word}");
            let run = std::process::Command::new("bash").args(["-c", &format!("printf %s {word}")]).output().unwrap();
            assert_eq!(String::from_utf8(run.stdout).unwrap(), name);
        }
    }
}
