//! Whether two passages say the same, or the same but for the fact that matters.

use std::collections::{BTreeSet, HashSet};

use docent_documents::Passage;
use docent_extract::{Kind, Status};

/// Two passages that have this share of their word pairs in common are one text.
const SAME_TEXT: f32 = 0.8;
/// A short text loses more of its pairs by one word, so there the words that differ are counted.
const MAX_DIFFERING_WORDS: usize = 4;
const SHORT_SAME_TEXT: f32 = 0.5;
/// One of these, or a number, is enough to turn a sentence round.
const DECISIVE: &str =
    "not no never t cannot nor without except only must may always don nicht kein keine nie pas jamais 不 没 未";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Likeness {
    Other,
    Copy,
    /// A copy in which a fact is another.
    Variant,
}

pub(super) struct Fingerprint {
    words: BTreeSet<String>,
    pairs: HashSet<[String; 2]>,
    source: String,
    /// A record that takes up the words of a retired one is no copy of it.
    status: Option<Status>,
    is_code: bool,
}

impl Fingerprint {
    pub fn of(passage: &Passage) -> Self {
        let text = passage.text.to_lowercase();
        let mut words = Vec::new();
        // Headings name the place, and differ between copies that agree.
        for line in text.lines().filter(|line| !line.starts_with('#') || text.lines().count() == 1) {
            for word in line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
                match word.contains(|c| ('\u{3040}'..='\u{9fff}').contains(&c)) {
                    true => words.extend(word.chars().map(String::from)),
                    false => words.push(word.to_owned()),
                }
            }
        }
        let before = [String::new()].into_iter().chain(words.iter().cloned());
        Self {
            pairs: before.zip(words.iter().cloned()).map(Into::into).collect(),
            words: words.into_iter().collect(),
            source: passage.metadata.source.clone(),
            status: passage.about.status,
            is_code: passage.about.kind == Kind::Code,
        }
    }

    pub fn compare(&self, other: &Fingerprint) -> Likeness {
        let shared = self.pairs.intersection(&other.pairs).count();
        let overlap = shared as f32 / (self.pairs.len() + other.pairs.len() - shared).max(1) as f32;
        if overlap < SHORT_SAME_TEXT {
            return Likeness::Other;
        }
        let (own, others) = (&self.words - &other.words, &other.words - &self.words);
        let is_decisive =
            |word: &String| word.contains(char::is_numeric) || DECISIVE.split(' ').any(|known| known == word);
        let is_turned = own.iter().chain(&others).any(is_decisive);
        // Words that only one has add to it. Words that each has in the other's place change it.
        let is_changed = is_turned || !own.is_empty() && !others.is_empty();
        let is_close = overlap >= SAME_TEXT || is_turned && own.len() + others.len() <= MAX_DIFFERING_WORDS;
        match () {
            _ if !is_close || self.status != other.status => Likeness::Other,
            _ if self.is_code || other.is_code => {
                if overlap >= SAME_TEXT {
                    Likeness::Copy
                } else {
                    Likeness::Other
                }
            }
            _ if !is_changed => Likeness::Copy,
            // Two rows of one table, or two releases, differ by design.
            _ if self.source == other.source => Likeness::Other,
            _ => Likeness::Variant,
        }
    }
}
