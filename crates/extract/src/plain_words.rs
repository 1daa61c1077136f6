//! Code as a model of English reads it best: `signHTTPCookie(secret_key)` is `sign HTTP Cookie secret key`.

/// Appends the words of `text` to `into`, each after a space, until that has `limit` bytes.
pub fn push_plain_words(into: &mut String, text: &str, limit: usize) {
    for run in text.split(|c: char| !c.is_alphanumeric()) {
        let mut rest = run;
        while !rest.is_empty() {
            let (word, after) = rest.split_at(first_word_bytes(rest));
            if into.len() + word.len() >= limit {
                return;
            }
            into.extend([if into.is_empty() { "" } else { " " }, word]);
            rest = after;
        }
    }
}

/// A word ends before a capital, unless it has only capitals and the next is not the start of a word either.
fn first_word_bytes(run: &str) -> usize {
    let capitals = run.find(|c: char| !c.is_uppercase()).unwrap_or(run.len());
    let small = run[capitals..].find(char::is_uppercase).unwrap_or(run.len() - capitals);
    let last_capital = run.floor_char_boundary(capitals.saturating_sub(1));
    let starts_word = small > 1 && run[capitals..].starts_with(char::is_lowercase);
    if last_capital > 0 && starts_word { last_capital } else { capitals + small }
}

/// The words of a file's name and of the folder that it is in.
pub fn path_words(source: &str) -> String {
    let start = source.rmatch_indices('/').nth(1).map_or(0, |(at, _)| at + 1);
    let mut words = String::new();
    push_plain_words(&mut words, &source[start..], usize::MAX);
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_divided_where_their_case_changes() {
        let mut words = String::new();
        push_plain_words(&mut words, "getHTTPServer(IDs, SHA256, größe_Ändern); left_out", 44);
        assert_eq!(words, "get HTTP Server IDs SHA256 größe Ändern");
        assert_eq!(["a/b/JsonReader.java", "Makefile"].map(path_words), ["b Json Reader java", "Makefile"]);
    }
}
