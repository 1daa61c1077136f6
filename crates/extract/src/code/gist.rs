//! The few words of a chunk of code that are embedded.
//!
//! A model of English makes little of punctuation and keywords, and its time grows with the text. Names and the start of
//! a comment say what the code is about in a sixth of the tokens.

use super::lines::{Line, Part};

const MAX_WORDS: usize = 24;
const MAX_COMMENT_WORDS: usize = 16;

/// The words of `names`, then of the comments, and then those of the code that are new.
pub(super) fn gist(names: &[&str], lines: &[Line<'_>]) -> String {
    let mut gist: Vec<&str> = Vec::new();
    add_new(&mut gist, names.iter().flat_map(|name| words(name)));
    let comments = lines.iter().filter(|line| line.part == Part::Comment).flat_map(|line| words(line.text));
    let comment = Vec::from_iter(comments.take(MAX_COMMENT_WORDS));
    if !comment.iter().any(|word| word.eq_ignore_ascii_case("copyright") || word.eq_ignore_ascii_case("license")) {
        gist.extend(comment);
    }
    let code = lines.iter().filter(|line| line.part != Part::Comment).flat_map(|line| words(line.text));
    add_new(&mut gist, code.filter(|word| !is_keyword(word)));
    gist.join(" ").to_lowercase()
}

fn add_new<'a>(gist: &mut Vec<&'a str>, words: impl Iterator<Item = &'a str>) {
    for word in words {
        if gist.len() >= MAX_WORDS {
            return;
        }
        if !gist.iter().any(|known| known.eq_ignore_ascii_case(word)) {
            gist.push(word);
        }
    }
}

fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "self"
            | "this"
            | "const"
            | "let"
            | "var"
            | "val"
            | "int"
            | "void"
            | "return"
            | "if"
            | "else"
            | "for"
            | "while"
            | "fn"
            | "def"
            | "func"
            | "function"
            | "pub"
            | "public"
            | "private"
            | "protected"
            | "static"
            | "final"
            | "new"
            | "null"
            | "nil"
            | "None"
            | "true"
            | "false"
            | "end"
            | "do"
            | "mut"
            | "use"
            | "import"
            | "struct"
            | "class"
            | "impl"
            | "override"
            | "async"
            | "await"
            | "string"
            | "String"
            | "char"
    )
}

/// Runs of letters, divided where their case changes: `HTTPServer` is two.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    let next = move || {
        rest = &rest[rest.find(char::is_alphabetic)?..];
        let capitals = rest.find(|c: char| !c.is_uppercase()).unwrap_or(rest.len());
        let small =
            rest[capitals..].find(|c: char| !c.is_alphabetic() || c.is_uppercase()).unwrap_or(rest.len() - capitals);
        let last_capital = rest.floor_char_boundary(capitals.saturating_sub(1));
        let (word, after) = rest.split_at(if last_capital > 0 && small > 1 { last_capital } else { capitals + small });
        rest = after;
        Some(word)
    };
    std::iter::from_fn(next).filter(|word| word.len() > 1)
}
