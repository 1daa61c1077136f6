//! The words of each language that say nothing of a subject.

use std::sync::OnceLock;

use foldhash::HashSet;

/// Each language's ISO 639-1 code, and its words with a line break on both sides of each.
const LISTS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/stop_words.rs"));
/// A set pays for its making only where more words than these are looked up.
const FEW_WORDS: usize = 12;

pub(super) fn is_stop_word(code: &str, word: &str) -> bool {
    static SETS: [OnceLock<HashSet<&str>>; LISTS.len()] = [const { OnceLock::new() }; LISTS.len()];
    list_of(code).is_some_and(|list| SETS[list].get_or_init(|| LISTS[list].1.lines().skip(1).collect()).contains(word))
}

pub(super) fn count_stop_words(code: &str, words: &[&str]) -> usize {
    match list_of(code) {
        Some(list) if words.len() <= FEW_WORDS => {
            words.iter().filter(|word| LISTS[list].1.contains(&format!("\n{word}\n"))).count()
        }
        _ => words.iter().filter(|word| is_stop_word(code, word)).count(),
    }
}

fn list_of(code: &str) -> Option<usize> {
    LISTS.iter().position(|(known, _)| *known == code)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Stemming;

    #[test]
    fn every_stemmer_has_a_list() {
        assert!(Stemming::all().all(|stemming| list_of(stemming.code()).is_some()));
    }

    #[test]
    fn few_words_and_many_are_counted_alike() {
        // The first and the last of the list, a part of one, and a word that is in no list.
        let list: Vec<&str> = LISTS[list_of("de").unwrap()].1.trim().lines().collect();
        let words = [list[0], list[list.len() - 1], "zwisch", "sicherung"];
        assert_eq!(count_stop_words("de", &words), 2);
        assert_eq!(count_stop_words("de", &words.repeat(FEW_WORDS)), 2 * FEW_WORDS);
        assert_eq!(count_stop_words("xx", &words), 0);
    }
}
