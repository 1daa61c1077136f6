//! The phrases that a query puts in quotes. The index has no positions, so they are looked for in texts.

use super::fold::without_accents;
use super::grams::is_unspaced;
use super::tokens::for_each_token;

/// More are part of something pasted.
const MAX_PHRASES: usize = 4;

/// Each is two words or more. Case, accents and punctuation make no difference; order and endings do.
#[derive(Clone, Debug, Default)]
pub struct Phrases(Vec<String>);

impl Phrases {
    pub fn of(query: &str) -> Self {
        let pieces: Vec<&str> = query.split(['"', '“', '”', '„', '«', '»', '「', '」']).collect();
        let quoted = pieces[..pieces.len() - 1].iter().skip(1).step_by(2);
        let is_several = |piece: &&&str| piece.trim().contains(char::is_whitespace) || piece.contains(is_unspaced);
        let phrases: Vec<String> =
            quoted.filter(is_several).map(|piece| spaced_words(piece)).filter(|words| words.len() > 1).collect();
        Self(if phrases.len() > MAX_PHRASES { Vec::new() } else { phrases })
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn are_in(&self, text: &str) -> bool {
        let words = spaced_words(text);
        self.0.iter().all(|phrase| words.contains(phrase))
    }
}

/// With a space on both sides of each word. In a script without spaces, each character is one.
fn spaced_words(text: &str) -> String {
    let mut words = String::from(" ");
    for run in runs(text) {
        if run.starts_with(is_unspaced) {
            run.chars().for_each(|c| words.extend([c, ' ']));
            continue;
        }
        for_each_token(run, |token, kind| {
            if kind.has_length() {
                words.extend([&*without_accents(token), " "]);
            }
        });
    }
    words
}

/// Cuts `text` wherever a script without spaces begins or ends.
fn runs(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let kind = is_unspaced(text.chars().next()?);
        let end = text.find(|c| is_unspaced(c) != kind).unwrap_or(text.len());
        let (run, rest) = text.split_at(end);
        text = rest;
        Some(run)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phrase_is_its_whole_words_in_their_order() {
        let phrases = Phrases::of("why “from MySQL to Postgres”?");
        assert!(phrases.are_in("We moved FROM **mysql**\nto Postgres."));
        assert!(!phrases.are_in("from Postgres to MySQL") && !phrases.are_in("from MySQL to PostgreSQL"));
        assert!(
            Phrases::of("\"合約轉換\"").are_in("中文合約轉換器") && !Phrases::of("\"合約轉換\"").are_in("轉換合約")
        );
        for query in ["is it \"true\" or \"0\"", "a 5\" disk drive", "\"\" \" \"", ""] {
            assert!(Phrases::of(query).is_empty(), "{query}");
        }
    }
}
