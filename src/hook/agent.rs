//! What each agent sends a hook, and how it takes an answer.

use std::path::PathBuf;

use docent_setup::Agent;
use serde_json::{Value, json};

/// One turn of a conversation.
pub(super) struct Turn {
    pub prompt: String,
    /// Where the agent works, which need not be where it runs its hooks.
    pub folder: Option<PathBuf>,
    /// Copilot replaces the model's input with our answer, so the answer must carry this on.
    model_input: String,
}

impl Turn {
    /// The turn that `input` describes, if it is one that this hook should answer.
    pub(super) fn read(agent: Option<Agent>, input: &str) -> Option<Turn> {
        if agent.is_none() {
            return Some(Turn { prompt: input.to_owned(), folder: None, model_input: String::new() });
        }
        let mut json = input.as_bytes().to_vec();
        docent_base::mend_surrogates(&mut json);
        let event: Value = serde_json::Deserializer::from_slice(&json).into_iter().next()?.ok()?;
        let prompt = event["prompt"].as_str()?;
        // Cursor and Copilot also run Claude's hooks, beside their own. Claude also runs them on a subagent's result.
        let is_borrowed =
            ["cursor_version", "transformedPrompt", "sessionId"].iter().any(|key| event.get(key).is_some());
        if agent == Some(Agent::Claude) && (is_borrowed || prompt.trim_start().starts_with("<task-notification>")) {
            return None;
        }
        let named = |value: &Value| value.as_str().map(PathBuf::from);
        let folders = match agent {
            Some(Agent::Cursor) => {
                [named(&event["workspace_roots"][0]), std::env::var_os("CURSOR_PROJECT_DIR").map(Into::into)]
            }
            _ => [named(&event["cwd"]), None],
        };
        Some(Turn {
            prompt: prompt.to_owned(),
            folder: folders.into_iter().flatten().find(|folder| folder.is_dir()),
            model_input: event["transformedPrompt"].as_str().unwrap_or(prompt).to_owned(),
        })
    }

    /// What to print so that the model sees `block`.
    pub(super) fn envelope(&self, agent: Option<Agent>, block: &str) -> String {
        let context = |event| json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": block}});
        let envelope = match agent {
            None | Some(Agent::OpenCode) => return block.to_owned(),
            Some(Agent::Claude | Agent::Codex) => context("UserPromptSubmit"),
            Some(Agent::Gemini) => context("BeforeAgent"),
            Some(Agent::Cursor) => json!({"continue": true, "additional_context": block}),
            Some(Agent::Copilot) => json!({"modifiedTransformedPrompt": format!("{}\n\n{block}", self.model_input)}),
        };
        envelope.to_string()
    }
}
