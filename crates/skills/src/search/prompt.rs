//! The parts of a long prompt that are read. People put what they want before or after what they paste.

use std::borrow::Cow;

/// How much of each end is searched for words.
const KEYWORD_BYTES: usize = 3000;
/// How much of each end is embedded; about what a small model's window holds.
const VECTOR_BYTES: usize = 1000;

pub(super) fn for_keywords(prompt: &str) -> Cow<'_, str> {
    if prompt.len() <= 2 * KEYWORD_BYTES { prompt.into() } else { ends(prompt, KEYWORD_BYTES).join("\n").into() }
}

pub(super) fn for_vectors(prompt: &str) -> Vec<&str> {
    if prompt.len() <= VECTOR_BYTES { vec![prompt] } else { ends(prompt, VECTOR_BYTES).into() }
}

fn ends(text: &str, bytes: usize) -> [&str; 2] {
    [&text[..text.floor_char_boundary(bytes)], &text[text.ceil_char_boundary(text.len() - bytes)..]]
}
