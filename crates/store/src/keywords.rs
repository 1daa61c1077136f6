//! What a chunk is found by. Both stores go through here, and so hold the same terms.

use docent_extract::{Chunk, Kind};
use docent_rank::{KeywordBuilder, Language, Term, for_each_term};

/// A chunk, with what its keywords need of its document.
pub(crate) struct Keywords<'a> {
    pub kind: Kind,
    pub source: &'a str,
    pub title: &'a str,
    pub language: Option<Language>,
    pub chunk: &'a Chunk,
}

impl Keywords<'_> {
    pub fn add_to(&self, builder: &mut KeywordBuilder, key: u64) {
        builder.add(key, self.language, &self.texts());
    }

    /// Visits its terms, and returns its length in words.
    pub fn for_each_term(&self, mut visit: impl FnMut(Term)) -> usize {
        self.texts().into_iter().map(|text| for_each_term(text, self.language, &mut visit)).sum()
    }

    fn texts(&self) -> [&str; 4] {
        self.chunk.keyword_texts(if self.kind == Kind::Code { self.source } else { self.title })
    }
}
