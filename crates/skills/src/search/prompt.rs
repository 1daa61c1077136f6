//! The parts of a prompt that are ranked.

use std::borrow::Cow;

/// Up to this length a prompt is one thought, and about fits a small model's window.
const SHORT_BYTES: usize = 1000;
/// How much of each end of a long prompt is read at all.
const END_BYTES: usize = 4000;
/// The longest paragraph or line that is taken for a request of its own.
const REQUEST_BYTES: usize = 500;

/// The prompt and, if it is long, its opening and its close: people ask before or after what they paste.
pub(super) fn parts(prompt: &str) -> Vec<Cow<'_, str>> {
    let prompt = prompt.trim();
    if prompt.len() <= SHORT_BYTES {
        return vec![prompt.into()];
    }
    let whole = if prompt.len() <= 2 * END_BYTES { prompt.into() } else { ends(prompt, END_BYTES).join("\n").into() };
    let [head, tail] = ends(prompt, REQUEST_BYTES);
    let breaks = ["\n\n", "\n\r\n", "\n"];
    let opening = breaks.iter().find_map(|gap| head.split_once(gap)).map_or(head, |(before, _)| before);
    let close = breaks.iter().find_map(|gap| tail.rsplit_once(gap)).map_or(tail, |(_, after)| after);
    vec![whole, opening.into(), close.into()]
}

fn ends(text: &str, bytes: usize) -> [&str; 2] {
    [&text[..text.floor_char_boundary(bytes)], &text[text.ceil_char_boundary(text.len() - bytes)..]]
}
