//! What each coding agent needs, and in which file.

use std::path::PathBuf;

use docent_project::UserDirs;
use serde_json::{Value, json};

use super::program::Program;
use crate::Agent;

/// In every file that is wholly ours. One without it belongs to the user.
pub(super) const MARK: &str = "Written by `docent init`";
const SUMMARY: &str = "Find the skills that fit a task";
const HOOK_SECONDS: u32 = 5;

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
