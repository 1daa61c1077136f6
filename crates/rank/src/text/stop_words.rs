//! The words of each language that say nothing of a subject.

use std::sync::OnceLock;

use foldhash::HashSet;

/// Each language's ISO 639-1 code, and its words with a line break on both sides of each.
const LISTS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/stop_words.rs"));
/// A set pays for its making only where more words than these are looked up.
const FEW_WORDS: usize = 12;

/// The stop words of one language.
#[derive(Clone, Copy)]
pub(super) struct StopWords(usize);

impl StopWords {
    pub(super) fn of(code: &str) -> Option<Self> {
        LISTS.iter().position(|(known, _)| *known == code).map(Self)
    }

    pub(super) fn contains(self, word: &str) -> bool {
        static SETS: [OnceLock<HashSet<&str>>; LISTS.len()] = [const { OnceLock::new() }; LISTS.len()];
        SETS[self.0].get_or_init(|| self.list().lines().skip(1).collect()).contains(word)
    }

    pub(super) fn count_in(self, words: &[&str]) -> usize {
        if words.len() <= FEW_WORDS {
            words.iter().filter(|word| self.list().contains(&format!("\n{word}\n"))).count()
        } else {
            words.iter().filter(|word| self.contains(word)).count()
        }
    }

    fn list(self) -> &'static str {
        LISTS[self.0].1
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Stemming;

    #[test]
    fn every_stemmer_has_a_list() {
        assert!(Stemming::all().all(|stemming| StopWords::of(stemming.code()).is_some()));
    }

    #[test]
    fn few_words_and_many_are_counted_alike() {
        // The first and the last of the list, a part of one, and a word that is in no list.
        let german = StopWords::of("de").unwrap();
        let list: Vec<&str> = german.list().trim().lines().collect();
        let words = [list[0], list[list.len() - 1], "zwisch", "sicherung"];
        assert_eq!(german.count_in(&words), 2);
        assert_eq!(german.count_in(&words.repeat(FEW_WORDS)), 2 * FEW_WORDS);
        assert!(StopWords::of("xx").is_none());
    }
}
