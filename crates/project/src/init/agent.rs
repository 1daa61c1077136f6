//! What each coding agent needs, and in which file.

use std::path::PathBuf;
use std::str::FromStr;

use serde_json::{Value, json};

use super::program::Program;
use crate::UserDirs;

/// In every file that is wholly ours. One without it belongs to the user.
pub(super) const MARK: &str = "Written by `docent init`";
const SUMMARY: &str = "Find the skills that fit a task";
const HOOK_SECONDS: u32 = 5;

/// A coding agent that `init` can set up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agent {
    /// Claude Code.
    Claude,
    /// OpenAI's Codex.
    Codex,
    /// Gemini CLI.
    Gemini,
    /// Cursor.
    Cursor,
    /// GitHub Copilot CLI.
    Copilot,
    /// OpenCode.
    OpenCode,
}

/// One thing to register.
pub(super) enum Part {
    /// `entry` is the member `docent` of the object `table`.
    JsonServer { table: &'static str, entry: Value },
    /// The table `mcp_servers.docent`.
    TomlServer,
    /// `entry` is an item of `hooks.EVENT`. A `versioned` file also needs `"version": 1`.
    Hook { event: &'static str, entry: Value, versioned: bool },
    /// A file of our own.
    File(String),
}

impl Agent {
    /// Every agent.
    pub const ALL: [Self; 6] = [Self::Claude, Self::Codex, Self::Gemini, Self::Cursor, Self::Copilot, Self::OpenCode];

    /// The name that `--agent` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Cursor => "cursor",
            Self::Copilot => "copilot",
            Self::OpenCode => "opencode",
        }
    }

    /// What the user must still do in the agent.
    pub(super) fn next_action(self) -> &'static str {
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

    /// The parts and their files: relative to the project, or for a `user` to the home folder.
    pub(super) fn parts(self, program: &Program, user: Option<&UserDirs>) -> Vec<(PathBuf, Part)> {
        let at = |project: &str, home: &str| PathBuf::from(if user.is_some() { home } else { project });
        let hook = program.hook_command(self);
        let nested_hook = |event, timeout| {
            let entry = json!({"hooks": [{"type": "command", "command": hook, "timeout": timeout}]});
            Part::Hook { event, entry, versioned: false }
        };
        let server = |mut entry: Value| {
            (entry["command"], entry["args"]) = (json!(program.path), json!(["mcp"]));
            Part::JsonServer { table: "mcpServers", entry }
        };
        match self {
            Self::Claude => vec![
                (at(".mcp.json", ".claude.json"), server(json!({}))),
                (".claude/settings.json".into(), nested_hook("UserPromptSubmit", HOOK_SECONDS)),
                (".claude/commands/skill-search.md".into(), markdown_command()),
            ],
            Self::Codex => vec![
                (".codex/config.toml".into(), Part::TomlServer),
                (".codex/hooks.json".into(), nested_hook("UserPromptSubmit", HOOK_SECONDS)),
            ],
            Self::Gemini => {
                let command =
                    format!("# {MARK}.\ndescription = \"{SUMMARY}\"\nprompt = '''\n{}'''\n", prompt("{{args}}"));
                vec![
                    (".gemini/settings.json".into(), server(json!({}))),
                    (".gemini/settings.json".into(), nested_hook("BeforeAgent", HOOK_SECONDS * 1000)),
                    (".gemini/commands/skill-search.toml".into(), Part::File(command)),
                ]
            }
            Self::Cursor => {
                let entry = json!({"command": hook, "timeout": HOOK_SECONDS});
                let command = format!("{}\n<!-- {MARK}. -->\n", prompt("(the rest of this message)"));
                vec![
                    (".cursor/mcp.json".into(), server(json!({"type": "stdio"}))),
                    (".cursor/hooks.json".into(), Part::Hook { event: "beforeSubmitPrompt", entry, versioned: true }),
                    (".cursor/commands/skill-search.md".into(), Part::File(command)),
                ]
            }
            Self::Copilot => {
                let entry = json!({"type": "command", "command": hook, "timeoutSec": HOOK_SECONDS});
                let hook = Part::Hook { event: "userPromptTransformed", entry, versioned: true };
                vec![
                    (
                        at(".github/mcp.json", ".copilot/mcp-config.json"),
                        server(json!({"type": "local", "tools": ["*"]})),
                    ),
                    (at(".github/hooks/docent.json", ".copilot/hooks/docent.json"), hook),
                ]
            }
            Self::OpenCode => {
                let config = user.map(|dirs| dirs.config.with_file_name("opencode"));
                let folder = config.clone().unwrap_or_else(|| ".opencode".into());
                let entry = json!({"type": "local", "command": [program.path, "mcp"]});
                let plugin =
                    include_str!("opencode-plugin.ts").replace("\"docent-program\"", &json!(program.path).to_string());
                vec![
                    (config.unwrap_or_default().join("opencode.json"), Part::JsonServer { table: "mcp", entry }),
                    (folder.join("plugins/docent.ts"), Part::File(plugin)),
                    (folder.join("commands/skill-search.md"), markdown_command()),
                ]
            }
        }
    }
}

impl FromStr for Agent {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let unknown = || format!("the agents are {}", Self::ALL.map(Self::name).join(", "));
        Self::ALL.into_iter().find(|agent| agent.name() == name).ok_or_else(unknown)
    }
}

fn markdown_command() -> Part {
    Part::File(format!("---\n# {MARK}.\ndescription: {SUMMARY}\n---\n\n{}", prompt("$ARGUMENTS")))
}

/// It calls the tool and not the command line, so that the user's words never pass through a shell.
fn prompt(arguments: &str) -> String {
    format!(
        "Call the `skill_search` tool of the `docent` MCP server with the task below as its `query`. List the skills that\n\
         it returns, best first. If one clearly fits, read it with the `show` tool and offer to follow it.\n\n\
         Task: {arguments}\n"
    )
}
