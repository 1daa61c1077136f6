//! How an agent's settings name this program.

use std::env;
use std::path::Path;

use crate::Agent;

pub(super) struct Program {
    /// `docent`, or an absolute path.
    pub path: String,
}

impl Program {
    /// A project's settings are shared, so they use the bare name if that finds `executable`. The user's own take the
    /// whole path, since a desktop app may not have the shell's `PATH`.
    pub fn locate(executable: &Path, for_user: bool) -> Self {
        let name = format!("docent{}", env::consts::EXE_SUFFIX);
        // `docctl` has other defaults.
        let sibling = executable.with_file_name(&name);
        let executable =
            if executable.file_stem() == Some("docctl".as_ref()) && sibling.is_file() { &sibling } else { executable };
        let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        let on_path = folders.iter().map(|folder| folder.join(&name)).find(|path| path.is_absolute() && path.is_file());
        let path = match on_path.filter(|found| found.canonicalize().ok() == executable.canonicalize().ok()) {
            Some(_) if !for_user => "docent".into(),
            found => found.as_deref().unwrap_or(executable).to_string_lossy().into_owned(),
        };
        // Each of Windows's shells takes `/`, and one of them swallows `\`.
        Self { path: if cfg!(windows) { path.replace('\\', "/") } else { path } }
    }

    /// For a shell.
    pub fn hook_command(&self, agent: Agent) -> String {
        let path = &self.path;
        let word = if path.chars().all(|c| c.is_ascii_alphanumeric() || "/._-:".contains(c)) {
            path.clone()
        } else if cfg!(windows) {
            format!("\"{path}\"")
        } else {
            format!("'{}'", path.replace('\'', r"'\''"))
        };
        format!("{word} hook --agent {}", agent.name())
    }

    /// Whether `path` names a Docent, this one or one installed elsewhere, and not a wrapper of the user's.
    pub fn is_docent(&self, path: &str) -> bool {
        path == self.path || matches!(path.rsplit(['/', '\\']).next(), Some("docent" | "docent.exe"))
    }

    /// If `command` runs Docent's hook: whether it has just the form that `init` writes.
    pub fn recognize_hook(&self, command: &str) -> Option<bool> {
        let (word, flags) = command.rsplit_once(" hook")?;
        let is_ours = |&agent: &Agent| flags.strip_prefix(" --agent ") == Some(agent.name());
        let agent = Agent::ALL.into_iter().find(is_ours);
        if agent.is_some_and(|agent| command == self.hook_command(agent)) {
            return Some(true);
        }
        let quoted = ['\'', '"'].iter().find_map(|&quote| word.strip_prefix(quote)?.strip_suffix(quote));
        let is_one_word = quoted.is_some() || !word.contains(' ');
        let is_plain = agent.is_some() && is_one_word && self.is_docent(quoted.unwrap_or(word));
        (is_plain || word.split(' ').any(|word| self.is_docent(word.trim_matches(['\'', '"'])))).then_some(is_plain)
    }
}
