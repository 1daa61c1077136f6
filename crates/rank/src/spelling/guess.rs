//! Adds to a query the words that may have been meant.
//!
//! Only a plain word that the collection lacks is completed or corrected, so an exact match has no guess to compete
//! with. Compounds are the exception: they are found beside their parts, and count less.

use std::cmp::Reverse;

use super::distance::{Distance, MAX_LETTERS};
use super::lexicon::{Lexicon, MIN_LETTERS, WordLookup, word_of};
use crate::text::{Likeness, Query, QueryWord, Stemming, Term, TokenKind, without_accents};

/// A longer query is pasted, not typed, and has enough words that are right.
const MAX_QUERY_WORDS: usize = 32;
const MAX_UNKNOWN_WORDS: usize = 6;
/// Of the words that one lookup gives, the shortest are tried.
const MAX_TRIED: usize = 16;
/// From these lengths on, a word may have one slip and two.
const LETTERS_FOR_EDITS: [usize; 2] = [5, 9];
/// The shortest part of a compound.
const MIN_PART_LETTERS: usize = 3;
/// The shortest word that stands for a longer one by itself, and the longest ending that is dropped to reach it.
const MIN_CORE_LETTERS: usize = 5;
const MAX_ENDING_LETTERS: usize = 3;
const MAX_NAMED: usize = 3;

/// A word that the collection lacks, and what was searched for in its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Guess {
    pub typed: String,
    /// The likeliest first.
    pub meant: Vec<String>,
}

/// How a candidate is related to the word that was typed. Of a word's candidates, those of the first relation win.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Relation {
    Longer,
    Slips(u8),
    /// The same letters as two words.
    Parted,
    /// This many letters fewer.
    Shorter(usize),
}

struct Suggestion {
    relation: Relation,
    /// One word, or two that must share a row.
    words: Vec<QueryWord>,
    rows: usize,
}

/// One word of the query, and what is to be found out about it.
struct Inquiry {
    position: usize,
    plain: String,
    is_unknown: bool,
    /// Each with whether it is for compounds only.
    lookups: Vec<(WordLookup, bool)>,
    candidates: Vec<Suggestion>,
}

/// Adds guesses to `query`, which was made of `text`, and returns those that stand for an unknown word.
///
/// `is_ordinary` knows words that are spelt right, whether or not the collection has them.
pub fn guess_words<L: Lexicon>(
    query: &mut Query,
    text: &str,
    lexicon: &L,
    is_ordinary: impl Fn(&str) -> bool,
) -> Result<Vec<Guess>, L::Error> {
    if query.words().len() > MAX_QUERY_WORDS || query.is_all_stop_words() {
        return Ok(Vec::new());
    }
    let mut inquiries = inquiries(query, text, &lexicon.counts(query.words())?, is_ordinary);
    let lookups: Vec<_> = inquiries.iter().flat_map(|one| &one.lookups).map(|(lookup, _)| lookup.clone()).collect();
    if lookups.is_empty() {
        return Ok(Vec::new());
    }
    let mut entries = lexicon.entries(&lookups)?.into_iter();
    for inquiry in &mut inquiries {
        for (lookup, entries) in std::mem::take(&mut inquiry.lookups).into_iter().zip(&mut entries) {
            inquiry.consider(query, lookup, &entries);
        }
    }
    count_rows(&mut inquiries, lexicon)?;

    // From the last word to the first, as a word can become two.
    let mut guesses: Vec<_> = inquiries.into_iter().rev().filter_map(|one| one.settle(query.words_mut())).collect();
    guesses.reverse();
    Ok(guesses)
}

fn inquiries(query: &Query, text: &str, counts: &[usize], is_ordinary: impl Fn(&str) -> bool) -> Vec<Inquiry> {
    let typed_plainly = plain_words(text);
    let is_lost = counts.iter().all(|&rows| rows == 0);
    let mut inquiries: Vec<Inquiry> = Vec::new();
    for (position, (word, &rows)) in query.words().iter().zip(counts).enumerate() {
        let plain = without_accents(&word.text).into_owned();
        let letters = plain.chars().count();
        if !(MIN_LETTERS..=MAX_LETTERS).contains(&letters) || !typed_plainly.contains(&word.text) {
            continue;
        }
        let is_unknown = rows == 0 && inquiries.iter().filter(|one| one.is_unknown).count() < MAX_UNKNOWN_WORDS;
        let is_suspect = is_unknown && !is_ordinary(&word.text);
        let mut inquiry = Inquiry { position, plain, is_unknown, lookups: Vec::new(), candidates: Vec::new() };
        for stem in word.terms.iter().filter(|term| joins_compounds(term)).map(Term::text) {
            if stem.chars().count() >= MIN_LETTERS {
                inquiry
                    .lookups
                    .extend([(WordLookup::Beginning(stem.to_owned()), true), (WordLookup::ending(stem), true)]);
            }
        }
        if is_suspect || is_lost {
            inquiry.lookups.push((WordLookup::Beginning(inquiry.plain.clone()), false));
        }
        let edits = LETTERS_FOR_EDITS.iter().filter(|&&least| letters >= least).count() as u8;
        if is_suspect && edits > 0 {
            inquiry.lookups.push((WordLookup::Near { word: inquiry.plain.clone(), edits }, false));
            inquiry.consider_parts(query, word);
        }
        inquiries.push(inquiry);
    }
    inquiries
}

/// The words that are typed as prose: not quoted, and with no digit, inner capital or punctuation of an identifier.
fn plain_words(text: &str) -> Vec<String> {
    let unquoted = text.split(['"', '`', '“', '”']).step_by(2).flat_map(str::split_whitespace);
    let pieces =
        unquoted.map(|piece| piece.trim_start_matches(['(', '¿', '¡']).trim_end_matches(|c| "?!.,;:)".contains(c)));
    let words =
        pieces.filter(|piece| !piece.starts_with('-')).flat_map(|piece| piece.trim_end_matches("'s").split('-'));
    let is_plain = |word: &&str| {
        word.chars().all(|c| !c.is_ascii() && !c.is_numeric() || c.is_ascii_alphabetic())
            && !word.chars().skip(1).any(char::is_uppercase)
    };
    let mut plain = Vec::new();
    for word in words.filter(is_plain) {
        crate::text::for_each_token(word, |token, kind| {
            plain.extend((kind == TokenKind::Word).then(|| token.to_owned()))
        });
    }
    plain
}

fn is_vowel(letter: char) -> bool {
    "aeiouy".contains(letter) || !letter.is_ascii()
}

fn joins_compounds(term: &Term) -> bool {
    term.stemming().is_some_and(Stemming::joins_compounds)
}

impl Inquiry {
    fn consider(&mut self, query: &Query, (lookup, is_for_compounds): (WordLookup, bool), entries: &[String]) {
        let least_letters = self.plain.chars().count() + if is_for_compounds { MIN_PART_LETTERS } else { 0 };
        let words = entries.iter().map(|entry| word_of(entry));
        let mut related: Vec<_> =
            words.filter_map(|word| Some((relation(word, &lookup, least_letters)?, word.len(), word))).collect();
        related.sort_unstable();
        let limit = self.candidates.len() + MAX_TRIED;
        for (relation, _, word) in related {
            let mut word = query.word(word, TokenKind::Word);
            word.terms.retain(|term| !is_for_compounds || joins_compounds(term));
            let is_new =
                !self.candidates.iter().any(|known| known.relation <= relation && known.words[0].terms == word.terms);
            if is_new && self.candidates.len() < limit {
                self.propose(relation, vec![word]);
            }
        }
    }

    fn consider_parts(&mut self, query: &Query, word: &QueryWord) {
        let is_compound = word.terms.iter().any(joins_compounds);
        let letters = word.text.chars().count();
        for (before, (at, _)) in word.text.char_indices().enumerate().skip(MIN_PART_LETTERS) {
            let (head, tail) = word.text.split_at(at);
            let [head, tail] = [head, tail].map(|part| query.word(part, TokenKind::Word));
            let after = letters - before;
            // An ending is a syllable: `dockerize` is about Docker, but `openssl` is not about what opens.
            let is_ending = after <= MAX_ENDING_LETTERS && word.text[at..].contains(is_vowel);
            if before >= MIN_CORE_LETTERS && (is_compound || is_ending) {
                self.propose(Relation::Shorter(after), vec![head.clone()]);
            }
            if is_compound && after >= MIN_CORE_LETTERS {
                self.propose(Relation::Shorter(before), vec![tail.clone()]);
            }
            if after >= MIN_PART_LETTERS {
                self.propose(Relation::Parted, vec![head, tail]);
            }
        }
    }

    fn propose(&mut self, relation: Relation, words: Vec<QueryWord>) {
        if words.iter().all(|word| !word.terms.is_empty() && word.stopped.is_empty()) {
            self.candidates.push(Suggestion { relation, words, rows: 0 });
        }
    }

    fn settle(mut self, words: &mut Vec<QueryWord>) -> Option<Guess> {
        self.candidates.retain(|candidate| candidate.rows > 0);
        self.candidates.sort_by_key(|candidate| (candidate.relation, Reverse(candidate.rows)));
        let relation = self.candidates.first()?.relation;
        let count = self.candidates.iter().filter(|candidate| candidate.relation == Relation::Longer).count();
        self.candidates.truncate(count.max(1));
        let typed = words[self.position].text.clone();
        let spelling = |candidate: &Suggestion| {
            candidate.words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
        };
        let meant = self.candidates.iter().take(MAX_NAMED).map(spelling).collect();
        let found = self.candidates.into_iter().flat_map(|candidate| candidate.words);
        if relation == Relation::Parted {
            let weight = words[self.position].weight / 2.0;
            words.splice(self.position..=self.position, found.map(|half| as_guessed(half, weight)));
        } else {
            words[self.position].add_variants(found.flat_map(|word| word.terms), Likeness::Guessed);
        }
        self.is_unknown.then_some(Guess { typed, meant })
    }
}

fn as_guessed(mut word: QueryWord, weight: f32) -> QueryWord {
    let terms = std::mem::take(&mut word.terms);
    word.add_variants(terms, Likeness::Guessed);
    QueryWord { weight, ..word }
}

fn relation(word: &str, lookup: &WordLookup, least_letters: usize) -> Option<Relation> {
    match lookup {
        WordLookup::Beginning(_) => (word.chars().count() >= least_letters).then_some(Relation::Longer),
        WordLookup::Near { word: typed, edits } => {
            Some(Distance::between(typed, word)).filter(|found| found <= edits).map(Relation::Slips)
        }
    }
}

fn count_rows<L: Lexicon>(inquiries: &mut [Inquiry], lexicon: &L) -> Result<(), L::Error> {
    let mut counted = Vec::new();
    for candidate in inquiries.iter().flat_map(|inquiry| &inquiry.candidates) {
        counted.extend(candidate.words.iter().cloned());
        if let [first, second] = &candidate.words[..] {
            let mut either = first.clone();
            either.add_variants(second.counted_terms().cloned(), Likeness::Guessed);
            counted.push(either);
        }
    }
    let mut counts = lexicon.counts(&counted)?.into_iter();
    let mut next = || counts.next().unwrap_or(0);
    for candidate in inquiries.iter_mut().flat_map(|inquiry| &mut inquiry.candidates) {
        candidate.rows = if candidate.words.len() == 1 { next() } else { (next() + next()).saturating_sub(next()) };
    }
    Ok(())
}
