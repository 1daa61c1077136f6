//! The part of a description that says what a skill is not for.

const CUES: [&str; 17] = [
    "do not use",
    "don't use",
    "never use",
    "do not trigger",
    "don't trigger",
    "do not invoke",
    "do not activate",
    "not for ",
    "not when ",
    "not intended for",
    "not meant for",
    "not suitable for",
    "should not be used",
    "does not cover",
    "does not handle",
    "skip when",
    "skip for",
];

/// What the skill is for, and what it is not for: from a cue to the end of its sentence, and each "For X, see Y".
pub(crate) fn split(description: &str) -> (String, String) {
    let (mut wanted, mut excluded) = (String::new(), String::new());
    for sentence in description.split_inclusive(". ").flat_map(|sentence| sentence.split_inclusive(".\n")) {
        let lower = sentence.to_ascii_lowercase();
        let refers = lower.trim_start().starts_with("for ") && (lower.contains(", see ") || lower.contains(" instead"));
        let begins_word = |&at: &usize| !lower[..at].ends_with(char::is_alphanumeric);
        let cue = CUES.iter().filter_map(|cue| lower.find(cue).filter(begins_word)).min();
        let (before, after) = sentence.split_at(if refers { 0 } else { cue.unwrap_or(sentence.len()) });
        wanted.push_str(before);
        excluded.push_str(after);
    }
    // With nothing left, it was a rule and no exclusion: "Never use raw SQL".
    if wanted.trim().is_empty() { (excluded, wanted) } else { (wanted, excluded) }
}
