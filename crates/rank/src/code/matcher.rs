//! Says which of a query's words a name or a line holds, whole or abbreviated.

use foldhash::HashMap;

use super::query::{CodeQuery, definition_keyword};
use crate::text::{Finder, Stemming, TokenKind, find_parts, for_each_token};

/// `req` stands for `request`, and `re` for anything.
const MIN_ABBREVIATION_BYTES: usize = 3;
const ABBREVIATION_WORTH: f32 = 0.7;

/// Sets of a query's words, with a bit for each of the first 64.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WordSets {
    pub exact: u64,
    /// Those of which it has a beginning or a continuation: `config` and `configuration`.
    pub near: u64,
    /// Those that directly follow the word before them in the query.
    pub following: u64,
}

impl std::ops::BitOr for WordSets {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            exact: self.exact | other.exact,
            near: self.near | other.near,
            following: self.following | other.following,
        }
    }
}

pub struct Matcher<'a> {
    finder: Finder<'a>,
    /// Each word's share of what the query is worth.
    shares: Vec<f32>,
    /// Code repeats its words, so each is stemmed once.
    known: HashMap<String, WordSets>,
}

impl<'a> Matcher<'a> {
    /// `word_values` has each word's worth.
    pub fn new(query: &'a CodeQuery, word_values: &[f32]) -> Self {
        let values = &word_values[..query.own_words];
        let total = values.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        let shares = values.iter().take(u64::BITS as usize).map(|value| value / total).collect();
        Self { finder: Finder::new(&query.terms), shares, known: HashMap::default() }
    }

    /// The share of the query that these words are.
    pub fn share(&self, words: u64) -> f32 {
        self.shares.iter().enumerate().filter(|(word, _)| words >> word & 1 == 1).map(|(_, share)| share).sum()
    }

    /// The words that are no spelling of others, as `parse` and `config` are in `Config::parse`.
    pub fn plain_words(&self) -> u64 {
        let words = self.finder.query().words().iter().take(self.shares.len()).enumerate();
        words.filter(|(_, word)| !word.is_literal).map(|(index, _)| 1 << index).sum()
    }

    pub fn read(&mut self, text: &str) -> WordSets {
        let (mut held, mut previous) = (WordSets::default(), 0);
        for_each_token(text, |token, kind| {
            let here = self.token(token, kind);
            held = held | WordSets { following: previous << 1 & here.exact, ..here };
            if matches!(kind, TokenKind::Word | TokenKind::Part) || here.exact != 0 {
                previous = here.exact;
            }
        });
        held
    }

    /// How much of a name the query has, from 0 to 1.
    pub fn share_of_name(&mut self, name: &str) -> f32 {
        let (mut parts, mut asked, mut cuts) = (0u16, 0.0, Vec::new());
        for word in name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
            find_parts(word, &mut cuts);
            let mut start = 0;
            for end in cuts.iter().copied().chain([word.len()]) {
                let held = self.read(&word[std::mem::replace(&mut start, end)..end]);
                asked += if held.exact != 0 { 1.0 } else { ABBREVIATION_WORTH * f32::from(held.near != 0) };
                parts += 1;
            }
        }
        let is_asked_whole = parts > 1 && self.read(&definition_keyword(name)[1..]).exact != 0;
        if is_asked_whole { 1.0 } else { asked / f32::from(parts.max(1)) }
    }

    fn token(&mut self, token: &str, kind: TokenKind) -> WordSets {
        if let Some(&held) = self.known.get(token) {
            return held;
        }
        let (mut held, count) = (WordSets::default(), self.shares.len());
        let stemming = Stemming::of_script(token).unwrap_or(Stemming::ENGLISH);
        for &(word, _) in self.finder.words_matching(token, kind, stemming) {
            held.exact |= if word < count { 1 << word } else { 0 };
        }
        if kind.is_stemmed() && token.len() >= MIN_ABBREVIATION_BYTES && !Stemming::ENGLISH.is_stop_word(token) {
            for (index, word) in
                self.finder.query().words()[..count].iter().enumerate().filter(|(_, word)| !word.is_literal)
            {
                let stem = word.terms.first().map_or("", |term| term.text());
                let is_near =
                    word.text.starts_with(token) || stem.len() >= MIN_ABBREVIATION_BYTES && token.starts_with(stem);
                held.near |= u64::from(is_near) << index;
            }
        }
        self.known.insert(token.to_owned(), held);
        held
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_found_in_names_whole_abbreviated_and_in_order() {
        let query = CodeQuery::new("thread pool configuration");
        let mut matcher = Matcher::new(&query, &[1.0; 4]);
        let held = matcher.read("newThreadPool(config)");
        assert_eq!((held.exact, held.near & !held.exact, held.following), (0b011, 0b100, 0b010));
        assert_eq!(["threadpool", "PoolSize", "queue"].map(|name| matcher.share_of_name(name)), [1.0, 0.5, 0.0]);
    }
}
