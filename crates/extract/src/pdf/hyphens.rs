//! Hyphens at line ends: dropped from a word that was only divided, kept in a compound.

use std::collections::HashSet;

use crate::layout::{Line, is_unspaced};

/// How the PDF library writes any hyphen that it finds at the end of a line.
pub(super) const SOFT_HYPHEN: char = '\u{AD}';

/// The pairs of words that the document hyphenates within a line, in lower case.
pub(super) struct Hyphens(HashSet<(String, String)>);

impl Hyphens {
    pub fn of(pages: &[Vec<Line>]) -> Hyphens {
        let pairs = pages.iter().flatten().flat_map(|line| &line.spans).flat_map(|span| {
            span.text.match_indices('-').map(|(at, _)| words_around(&span.text[..at], &span.text[at + 1..]))
        });
        Hyphens(pairs.map(|(left, right)| (left.to_lowercase(), right.to_lowercase())).collect())
    }

    /// The lines as one text, in which a word that was divided between two is whole again.
    pub fn join(&self, lines: &[impl AsRef<str>]) -> String {
        let lines: Vec<&str> = lines.iter().map(AsRef::as_ref).collect();
        let mut text = String::new();
        for (index, line) in lines.iter().enumerate() {
            let stem = line.strip_suffix([SOFT_HYPHEN, '-']).filter(|stem| stem.ends_with(char::is_alphanumeric));
            match (stem, lines.get(index + 1)) {
                (Some(stem), Some(next)) if next.starts_with(char::is_alphanumeric) => {
                    let (left, right) = words_around(stem, next);
                    text.extend([stem, if self.is_compound(left, right) { "-" } else { "" }]);
                }
                (_, Some(next)) if wraps_without_space(line, next) => text.push_str(line),
                _ => match line.strip_suffix(SOFT_HYPHEN) {
                    Some(stem) => text.extend([stem, "-\n"]),
                    None => text.extend([line, "\n"]),
                },
            }
        }
        text
    }

    fn is_compound(&self, left: &str, right: &str) -> bool {
        let both = |case: fn(char) -> bool| left.ends_with(case) && right.starts_with(case);
        let may_be_one_word =
            both(char::is_alphabetic) && (both(char::is_uppercase) || !right.starts_with(char::is_uppercase));
        !may_be_one_word || self.0.contains(&(left.to_lowercase(), right.to_lowercase()))
    }
}

/// Whether a full line of Chinese or Japanese runs on into the next, which it does in the middle of any word.
fn wraps_without_space(line: &str, next: &str) -> bool {
    const FULL_LINE: usize = 16;
    line.ends_with(is_unspaced) && next.starts_with(is_unspaced) && line.chars().count() >= FULL_LINE
}

fn words_around<'a>(before: &'a str, after: &'a str) -> (&'a str, &'a str) {
    let separator = |c: char| !c.is_alphanumeric();
    (before.rsplit(separator).next().unwrap_or_default(), after.split(separator).next().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_japanese_word_is_whole_across_a_line_end_but_a_short_line_stays_one() {
        let lines = ["注意", "この引数を用いると同じ場所に元のオリジナ", "ルファイルが残ります。"];
        assert_eq!(
            Hyphens::of(&[]).join(&lines),
            "注意\nこの引数を用いると同じ場所に元のオリジナルファイルが残ります。\n"
        );
    }
}
