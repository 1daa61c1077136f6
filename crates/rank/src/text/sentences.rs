//! Where sentences end.

/// Splits `text` after each full stop, question mark or the like, and at blank lines.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let end = marks(rest).find(|&(at, mark)| ends_sentence(mark, &rest[at + mark.len()..]));
        let (sentence, after) = rest.split_at(end.map_or(rest.len(), |(at, mark)| at + mark.len()));
        rest = after;
        (!sentence.is_empty()).then_some(sentence)
    })
}

fn ends_sentence(mark: &str, after: &str) -> bool {
    match mark {
        "\n" => after.trim_start_matches([' ', '\r']).starts_with('\n'),
        "." | "?" | "!" => {
            after.starts_with(char::is_whitespace) && !after.trim_start().starts_with(char::is_lowercase)
        }
        _ => true,
    }
}

/// As `match_indices` would find them, but without decoding the many characters that cannot be one.
fn marks(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let may_begin_one = |byte: u8| matches!(byte, b'.' | b'?' | b'!' | b'\n' | 0xc0..);
    text.bytes().enumerate().filter(move |&(_, byte)| may_begin_one(byte)).filter_map(|(at, _)| {
        let after = text[at..].strip_prefix(['.', '?', '!', '\n', '。', '？', '！', '।', '؟'])?;
        Some((at, &text[at..text.len() - after.len()]))
    })
}
