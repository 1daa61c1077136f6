//! Finds a query's words in texts, as the index would.

use foldhash::HashMap;

use super::language::Language;
use super::query::{Likeness, Query, QueryWord};
use super::stemming::Stemming;
use super::term::{Term, for_each_stemmed, token_hash};
use super::tokens::TokenKind;

/// English stemming drops an ending, and rewrites at most so many of the letters that are left: `dying`, `die`.
const REWRITTEN_BYTES: usize = 2;

/// A word of a query in a text.
#[derive(Clone, Copy, Debug)]
pub struct Match {
    /// Its index in [`Query::words`].
    pub word: usize,
    /// How many words of the text have been read with it.
    pub place: usize,
    pub likeness: Likeness,
}

/// Stemming is the slow part, so one finder should read all the texts for a query: it stems a token once at most.
pub struct Finder<'a> {
    query: &'a Query,
    /// An English token that matches begins with one of these. They are sorted.
    beginnings: Vec<&'a [u8]>,
    /// By a token's hash, the words that it matches.
    known: HashMap<u64, Vec<(usize, Likeness)>>,
}

impl<'a> Finder<'a> {
    pub fn new(query: &'a Query) -> Self {
        let stems = query.words().iter().flat_map(QueryWord::forms).map(|(term, _)| term.text().as_bytes());
        let beginnings = stems.filter_map(|stem| stem.get(..stem.len().saturating_sub(REWRITTEN_BYTES).max(1)));
        let mut beginnings: Vec<_> = beginnings.collect();
        beginnings.sort_unstable();
        Self { query, beginnings, known: HashMap::default() }
    }

    pub fn query(&self) -> &'a Query {
        self.query
    }

    /// Calls `visit` with each match in `text`, in order. Returns how many words `text` has.
    pub fn for_each_match(&mut self, text: &str, language: Option<Language>, mut visit: impl FnMut(Match)) -> usize {
        let mut place = 0;
        for_each_stemmed(text, language, |token, kind, stemming| {
            place += usize::from(kind.has_length());
            for &(word, likeness) in self.words_matching(token, kind, stemming) {
                visit(Match { word, place, likeness });
            }
        });
        place
    }

    #[inline]
    pub(crate) fn words_matching(&mut self, token: &str, kind: TokenKind, stemming: Stemming) -> &[(usize, Likeness)] {
        let may_match = self.has_beginning_of(token.as_bytes())
            || kind.is_stemmed() && (stemming != Stemming::ENGLISH || !token.is_ascii());
        if !may_match {
            return &[];
        }
        let entry = self.known.entry(token_hash(token, kind, stemming));
        entry.or_insert_with(|| words_with(&Term::new(token, kind, stemming), self.query))
    }

    #[inline]
    fn has_beginning_of(&self, token: &[u8]) -> bool {
        let from = self.beginnings.partition_point(|start| start.first() < token.first());
        let mut alike = self.beginnings[from..].iter().take_while(|start| start.first() == token.first());
        alike.any(|start| token.starts_with(start))
    }
}

fn words_with(term: &Term, query: &Query) -> Vec<(usize, Likeness)> {
    let words = query.words().iter().enumerate();
    words.filter_map(|(index, word)| Some((index, word.forms().find(|(form, _)| *form == term)?.1))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_english_ending_hides_a_word_from_its_own_query() {
        let endings = "s ies ied ying ing ingly ed eed y ational tional enci anci izer bility biliti iviti ically logy";
        for root in ["d", "sk", "hop", "sens", "poss", "gener", "rel", "cr"] {
            for word in endings.split(' ').map(|ending| format!("{root}{ending}")) {
                let mut found = 0;
                Finder::new(&Query::new(&word, [])).for_each_match(&word, None, |_| found += 1);
                assert_eq!(found, 1, "{word}");
            }
        }
    }
}
