//! What each agent sends a hook, and how it takes an answer.

use std::path::PathBuf;

use clap::ValueEnum;
use serde_json::{Value, json};

/// The formats of the hook's input and output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Agent {
    /// The bare prompt in, the bare block out
    #[default]
    Text,
    /// Claude Code's UserPromptSubmit
    Claude,
    /// Codex's UserPromptSubmit
    Codex,
    /// Gemini CLI's BeforeAgent
    Gemini,
    /// Cursor's beforeSubmitPrompt
    Cursor,
    /// Copilot CLI's userPromptTransformed
    Copilot,
}

/// One turn of a conversation.
pub(super) struct Turn {
    pub prompt: String,
    /// Where the agent works, which need not be where it runs its hooks.
    pub folder: Option<PathBuf>,
    /// Copilot replaces the model's input with our answer, so the answer must carry this on.
    model_input: String,
}

impl Agent {
    /// The turn that `input` describes, if it is one that this hook should answer.
    pub(super) fn turn(self, input: &str) -> Option<Turn> {
        if self == Self::Text {
            return Some(Turn { prompt: input.to_owned(), folder: None, model_input: String::new() });
        }
        let mut json = input.as_bytes().to_vec();
        docent_base::mend_surrogates(&mut json);
        let event: Value = serde_json::Deserializer::from_slice(&json).into_iter().next()?.ok()?;
        let prompt = event["prompt"].as_str()?;
        // Cursor and Copilot also run Claude's hooks, beside their own. Claude also runs them on a subagent's result.
        let is_borrowed =
            ["cursor_version", "transformedPrompt", "sessionId"].iter().any(|key| event.get(key).is_some());
        if self == Self::Claude && (is_borrowed || prompt.trim_start().starts_with("<task-notification>")) {
            return None;
        }
        let named = |value: &Value| value.as_str().map(PathBuf::from);
        let folders = match self {
            Self::Cursor => {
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
    pub(super) fn envelope(self, turn: &Turn, block: &str) -> String {
        let context = |event| json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": block}});
        let envelope = match self {
            Self::Text => return block.to_owned(),
            Self::Claude | Self::Codex => context("UserPromptSubmit"),
            Self::Gemini => context("BeforeAgent"),
            Self::Cursor => json!({"continue": true, "additional_context": block}),
            Self::Copilot => json!({"modifiedTransformedPrompt": format!("{}\n\n{block}", turn.model_input)}),
        };
        envelope.to_string()
    }
}
