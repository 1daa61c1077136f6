//! Where sentences end.

/// Splits `text` after each full stop, question mark or the like, and at blank lines.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let ends_here = |&(at, mark): &(usize, &str)| {
            let after = &rest[at + mark.len()..];
            match mark {
                "\n" => after.trim_start_matches([' ', '\r']).starts_with('\n'),
                "." | "?" | "!" => {
                    after.starts_with(char::is_whitespace) && !after.trim_start().starts_with(char::is_lowercase)
                }
                _ => true,
            }
        };
        let end = rest.match_indices(['.', '?', '!', '\n', '。', '？', '！', '।', '؟']).find(ends_here);
        let (sentence, after) = rest.split_at(end.map_or(rest.len(), |(at, mark)| at + mark.len()));
        rest = after;
        (!sentence.is_empty()).then_some(sentence)
    })
}
