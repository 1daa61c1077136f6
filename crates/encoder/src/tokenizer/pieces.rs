//! Cuts one normalised word into the vocabulary's pieces.

use serde::{Deserialize, Serialize};

use super::trie::{ROOT, Trie};
use crate::sections::Section;

#[derive(Serialize, Deserialize)]
pub(super) struct Vocabulary {
    pub trie: [Section; 3],
    pub unknown: u32,
    pub method: Method,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Method {
    /// The longest piece first; later pieces carry `continuation` before them.
    WordPiece { continuation: String, longest_word: usize },
    /// The pieces with the best sum of scores.
    Unigram { scores: Section, unknown_score: f64 },
}

/// The best way found to reach a place in a word: its score, and the start and id of its last piece.
type Route = Option<(f64, usize, u32)>;

/// A [`Vocabulary`] with its tables at hand.
pub(super) struct PieceCutter<'a> {
    trie: Trie<'a>,
    unknown: u32,
    rule: Rule<'a>,
}

enum Rule<'a> {
    WordPiece { continuation: Option<usize>, longest_word: usize },
    Unigram { scores: &'a [f64], unknown_score: f64, routes: Vec<Route> },
}

impl<'a> PieceCutter<'a> {
    pub fn new(vocabulary: &Vocabulary, file: &'a [u8]) -> PieceCutter<'a> {
        let [bytes, children, tokens] = vocabulary.trie;
        let trie = Trie { bytes: bytes.of(file), children: children.of(file), tokens: tokens.of(file) };
        let rule = match vocabulary.method {
            Method::WordPiece { ref continuation, longest_word } => {
                Rule::WordPiece { continuation: trie.descend(continuation.as_bytes()), longest_word }
            }
            Method::Unigram { scores, unknown_score } => {
                Rule::Unigram { scores: scores.of(file), unknown_score, routes: Vec::new() }
            }
        };
        PieceCutter { trie, unknown: vocabulary.unknown, rule }
    }

    pub fn cut(&mut self, word: &str, ids: &mut Vec<u32>) {
        let before = ids.len();
        match &mut self.rule {
            Rule::WordPiece { continuation, longest_word } => {
                let too_long = word.len() > *longest_word && word.chars().count() > *longest_word;
                let (mut rest, mut node) = (word.as_bytes(), (!too_long).then_some(ROOT));
                while !rest.is_empty() {
                    let Some((length, id)) = node.and_then(|node| self.trie.prefixes(node, rest).last()) else {
                        ids.truncate(before);
                        return ids.push(self.unknown);
                    };
                    ids.push(id);
                    (rest, node) = (&rest[length..], *continuation);
                }
            }
            Rule::Unigram { scores, unknown_score, routes } => {
                routes.clear();
                routes.resize(word.len() + 1, None);
                for (start, letter) in word.char_indices() {
                    let so_far = routes[start].map_or(0.0, |(score, ..)| score);
                    let mut offer = |length: usize, id: u32, score: f64| {
                        if routes[start + length].is_none_or(|(best, ..)| so_far + score > best) {
                            routes[start + length] = Some((so_far + score, start, id));
                        }
                    };
                    let mut letter_is_known = false;
                    for (length, id) in self.trie.prefixes(ROOT, &word.as_bytes()[start..]) {
                        offer(length, id, scores[id as usize]);
                        letter_is_known |= length == letter.len_utf8();
                    }
                    if !letter_is_known {
                        offer(letter.len_utf8(), self.unknown, *unknown_score);
                    }
                }
                let mut end = word.len();
                while let Some((_, start, id)) = routes[end] {
                    // A run of unknown letters is one token.
                    if id != self.unknown || ids[before..].last() != Some(&id) {
                        ids.push(id);
                    }
                    end = start;
                }
                ids[before..].reverse();
            }
        }
    }
}
