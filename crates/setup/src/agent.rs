//! The coding agents that Docent plugs into.

use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agent {
    Claude,
    Codex,
    Gemini,
    Cursor,
    Copilot,
    OpenCode,
}

impl Agent {
    pub const ALL: [Self; 6] = [Self::Claude, Self::Codex, Self::Gemini, Self::Cursor, Self::Copilot, Self::OpenCode];

    /// The name that `--agent` takes.
    pub fn name(self) -> &'static str {
        ["claude", "codex", "gemini", "cursor", "copilot", "opencode"][self as usize]
    }

    /// What the user must still do in the agent after `init`.
    pub(crate) fn next_action(self) -> &'static str {
        match self {
            Self::Claude => "restart Claude Code, and approve the `docent` server when it asks",
            Self::Codex => {
                "restart Codex, trust the project, and approve the hook in `/hooks`; until then it is skipped"
            }
            Self::Gemini => "restart Gemini CLI, and trust the folder when it asks",
            Self::Cursor => "restart Cursor, and enable the `docent` server in its MCP settings",
            Self::Copilot => "restart Copilot CLI, and trust the folder when it asks",
            Self::OpenCode => "restart OpenCode",
        }
    }
}

impl FromStr for Agent {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let unknown = || format!("the agents are {}", Self::ALL.map(Self::name).join(", "));
        Self::ALL.into_iter().find(|agent| agent.name().eq_ignore_ascii_case(name)).ok_or_else(unknown)
    }
}
