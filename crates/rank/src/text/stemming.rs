//! The stemmers, their stop words, and which of them a word gets.

use std::borrow::Cow;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};

use super::stop_words::StopWords;

const STEMMERS: [(&str, Algorithm); 18] = [
    ("en", Algorithm::English),
    ("ar", Algorithm::Arabic),
    ("da", Algorithm::Danish),
    ("de", Algorithm::German),
    ("el", Algorithm::Greek),
    ("es", Algorithm::Spanish),
    ("fi", Algorithm::Finnish),
    ("fr", Algorithm::French),
    ("hu", Algorithm::Hungarian),
    ("it", Algorithm::Italian),
    ("nl", Algorithm::Dutch),
    ("no", Algorithm::Norwegian),
    ("pt", Algorithm::Portuguese),
    ("ro", Algorithm::Romanian),
    ("ru", Algorithm::Russian),
    ("sv", Algorithm::Swedish),
    ("ta", Algorithm::Tamil),
    ("tr", Algorithm::Turkish),
];

/// Scripts that have one stemmer, by their first and last character.
const SCRIPTS: [(&str, char, char); 4] = [
    ("el", '\u{370}', '\u{3ff}'),
    ("ru", '\u{400}', '\u{52f}'),
    ("ar", '\u{600}', '\u{6ff}'),
    ("ta", '\u{b80}', '\u{bff}'),
];

/// Languages that write a compound as one word.
const COMPOUNDING: [&str; 7] = ["da", "de", "fi", "hu", "nl", "no", "sv"];

/// One of the stemmers, with its stop words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Stemming(usize);

impl Stemming {
    pub(crate) const ENGLISH: Self = Self(0);

    pub(super) fn all() -> impl DoubleEndedIterator<Item = Self> {
        (0..STEMMERS.len()).map(Self)
    }

    pub(super) fn from_code(code: &str) -> Option<Self> {
        Self::all().find(|stemming| stemming.code() == code)
    }

    /// The stemmer that a word's script calls for, whatever the language around it.
    #[inline]
    pub(crate) fn of_script(word: &str) -> Option<Self> {
        let first = word.chars().next().filter(|first| !first.is_ascii())?;
        Self::from_code(SCRIPTS.iter().find(|(_, low, high)| (*low..=*high).contains(&first))?.0)
    }

    /// The stemmer for the other words of a text in this language. Among Russian or Greek, they are mostly English.
    pub(super) fn for_latin_script(self) -> Self {
        if SCRIPTS.iter().any(|(code, ..)| *code == self.code()) { Self::ENGLISH } else { self }
    }

    /// This language or English, whichever has more stop words in `sentence`.
    pub(super) fn or_english(self, sentence: &str) -> Option<Self> {
        let lower = sentence.to_lowercase();
        let votes = |stemming: Self| lower.split_whitespace().filter(|word| stemming.is_stop_word(word)).count();
        match votes(self).cmp(&votes(Self::ENGLISH)) {
            std::cmp::Ordering::Greater => Some(self),
            std::cmp::Ordering::Equal => None,
            std::cmp::Ordering::Less => Some(Self::ENGLISH),
        }
    }

    pub(crate) fn code(self) -> &'static str {
        STEMMERS[self.0].0
    }

    /// From 1, and below the first character that is printed.
    pub(crate) fn number(self) -> u8 {
        self.0 as u8 + 1
    }

    pub(crate) fn joins_compounds(self) -> bool {
        COMPOUNDING.contains(&self.code())
    }

    pub(super) fn stem(self, word: &str) -> Cow<'_, str> {
        let stemmer = Stemmer::create(STEMMERS[self.0].1);
        // Without umlauts on the keyboard, `Müller` is typed `Mueller`.
        if self.code() == "de" && ["ae", "oe", "ue"].iter().any(|pair| word.contains(pair)) {
            let respelt = [("ae", "ä"), ("oe", "ö"), ("ue", "ü"), ("qü", "que"), ("aü", "aue"), ("eü", "eue")]
                .iter()
                .fold(word.to_owned(), |word, (typed, meant)| word.replace(typed, meant));
            return stemmer.stem(&respelt).into_owned().into();
        }
        stemmer.stem(word)
    }

    pub(crate) fn is_stop_word(self, word: &str) -> bool {
        static LISTS: LazyLock<[Option<StopWords>; STEMMERS.len()]> =
            LazyLock::new(|| STEMMERS.map(|(code, _)| StopWords::of(code)));
        LISTS[self.0].is_some_and(|stop_words| stop_words.contains(word))
    }
}
