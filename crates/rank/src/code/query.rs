//! Finds the symbols in a query.

use crate::text::{DEFINITION_MARK, Query, Stemming, TokenKind, find_parts};

/// A query of more words is a sentence, and no name with spaces in it.
const MAX_NAME_WORDS: usize = 4;
const MAX_SYMBOLS: usize = 16;

/// The keyword of a chunk that defines `name`. It is the same in any case style, and no use of the name has it.
pub fn definition_keyword(name: &str) -> String {
    let letters = name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase());
    std::iter::once(DEFINITION_MARK).chain(letters).collect()
}

/// A word of the query that may be a name in the code.
#[derive(Clone, Debug, PartialEq)]
pub struct Symbol {
    pub name: String,
    /// 1 where it is written as code or is all of the query, and less for a capital alone.
    pub certainty: f32,
}

pub struct CodeQuery {
    /// The query's words, and after them one for the definition of each name that it may hold.
    pub terms: Query,
    /// How many of those are the query's own.
    pub own_words: usize,
    pub symbols: Vec<Symbol>,
    /// How many words were typed, stop words aside.
    pub length: usize,
    /// Whether all of it is one name, such as `parseConfig` or `Config::parse`, and no plain word.
    pub is_identifier: bool,
}

impl CodeQuery {
    pub fn new(text: &str) -> Self {
        // Only the uses of `Config::parse` spell it in one piece.
        let mut terms = Query::new(&text.replace("::", " "), []);
        let own_words = terms.words().len();
        let is_telling = |piece: &&str| {
            let word = trimmed(piece).to_lowercase();
            !word.is_empty() && (terms.is_all_stop_words() || !Stemming::ENGLISH.is_stop_word(&word))
        };
        let pieces: Vec<&str> = text.split_whitespace().filter(is_telling).collect();
        let mut symbols = Vec::new();
        for piece in &pieces {
            let has_capital = piece.starts_with(char::is_uppercase) && !text.trim_start().starts_with(piece);
            let certainty =
                if pieces.len() == 1 || is_written_as_code(piece) { 1.0 } else { 0.5 * f32::from(has_capital) };
            let names = piece
                .split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-' | '$'))
                .map(|name| name.trim_matches('-'));
            for symbol in names.map(|name| Symbol { name: name.to_owned(), certainty }) {
                if certainty > 0.0
                    && !symbol.name.is_empty()
                    && symbols.len() < MAX_SYMBOLS
                    && !symbols.contains(&symbol)
                {
                    symbols.push(symbol);
                }
            }
        }
        let joined =
            (2..=MAX_NAME_WORDS).contains(&pieces.len()).then(|| Symbol { name: pieces.concat(), certainty: 0.5 });
        for Symbol { name, certainty } in symbols.iter().chain(&joined) {
            let mut word = terms.word(&definition_keyword(name), TokenKind::Literal);
            word.weight = *certainty;
            if word.text.len() > 1 && terms.words().iter().all(|other| other.text != word.text) {
                terms.words_mut().push(word);
            }
        }
        let is_identifier =
            matches!(pieces[..], [only] if is_written_as_code(only) || only.contains(char::is_uppercase));
        Self { terms, own_words, symbols, length: pieces.len().max(1), is_identifier }
    }
}

fn trimmed(piece: &str) -> &str {
    piece.trim_matches(|c: char| !c.is_alphanumeric())
}

fn is_written_as_code(piece: &str) -> bool {
    let (word, mut cuts) = (trimmed(piece), Vec::new());
    find_parts(word, &mut cuts);
    !cuts.is_empty()
        || word.contains(['_', '.', ':', '#', '(', '>'])
        || piece.contains(['`', '$'])
        || piece.contains("()")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Bm25, Bm25Params, KeySet, KeywordBuilder};

    #[test]
    fn symbols_are_told_from_words() {
        let names = |text| {
            CodeQuery::new(text).symbols.iter().map(|s| format!("{} {}", s.name, s.certainty)).collect::<Vec<_>>()
        };
        assert_eq!(
            names("Where does Config::parse call `open` on a Path?"),
            ["Config 1", "parse 1", "open 1", "Path 0.5"]
        );
        assert_eq!(names("what does tokenize do?"), ["tokenize 1"]);
        assert!(names("Retry a failed upload.").is_empty());
    }

    #[test]
    fn a_definition_outweighs_any_number_of_uses_in_any_spelling() {
        let mut builder = KeywordBuilder::default();
        builder.add(1, None, &[&"parse_config(a); ".repeat(9)]);
        builder.add(
            2,
            None,
            &["fn parse_config(text) { read all of it, and much else }", &definition_keyword("parse_config")],
        );
        let segments = [builder.finish()];
        for text in ["parse config", "parseConfig", "PARSE_CONFIG", "parse-config"] {
            let query = CodeQuery::new(text);
            let bm25 = Bm25::score(&query.terms, &segments, &KeySet::all(), Bm25Params::default());
            assert_eq!(bm25.top(1, &KeySet::all())[0].key, 2, "{text}");
        }
    }
}
