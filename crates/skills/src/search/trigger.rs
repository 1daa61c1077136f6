//! Trigger phrases that stand in a prompt word for word.
//!
//! A skill's vector knows nothing of its triggers, so the evidence stays weak just where an author needs them: for
//! prompts in other words than the description's.

use docent_rank::{Language, Query};

use crate::skill::Skill;

/// Whether `prompt` holds one of the skill's phrases of two words or more. Reads the skill's file.
pub(super) fn is_triggered(skill: &Skill, prompt: &str) -> bool {
    // A doc skill's phrases, such as "we decided", are cues for `tell`, and no request.
    if skill.metadata("docent-template").is_some() {
        return false;
    }
    let Ok(file) = skill.read() else { return false };
    let prompt = spaced_words(prompt);
    file.trigger_phrases().any(|phrase| {
        phrase.split_whitespace().count() >= 2
            && !Query::new(phrase, [Language::ENGLISH]).is_all_stop_words()
            && phrase.contains(char::is_alphanumeric)
            && prompt.contains(&spaced_words(phrase))
    })
}

/// In lower case, with one space around each word, so that one such text is found in another only as whole words.
pub fn spaced_words(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    format!(" {} ", words.collect::<Vec<_>>().join(" ").to_lowercase())
}
