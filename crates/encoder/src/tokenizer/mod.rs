//! Text to token ids, as the `tokenizers` library gives them, without its time and memory to load a vocabulary.
//!
//! The library still normalises and splits all but plain ASCII words. A special token's name in a text,
//! such as `[SEP]`, stays text.

mod pieces;
mod prepare;
mod tables;
mod trie;

use std::sync::OnceLock;

use crate::Error;
use crate::source::{Source, TOKENIZER};
use pieces::PieceCutter;
pub(crate) use prepare::prepare;
use tables::Splitter;
pub(crate) use tables::{Slot, Tables, Template, library_tokenizer};

/// A text is tokenised in stretches of about this many bytes, so that work stops soon after a limit is met.
const STRETCH: usize = 1024;
/// A stretch with no place to part it is cut here.
const LONGEST_STRETCH: usize = 16 * 1024;

/// A tokenizer's tables, with the prepared file that they point into.
#[derive(Clone, Copy)]
pub(crate) struct Stored<'a> {
    pub tables: &'a Tables,
    pub file: &'a [u8],
    pub lowercase: bool,
}

pub(crate) struct Tokenizer {
    /// Parsed when a text first needs it: a SentencePiece normaliser has large tables.
    splitter: OnceLock<Splitter>,
    library: Option<Box<tokenizers::Tokenizer>>,
}

impl Tokenizer {
    pub fn load(source: &Source, stored: Stored) -> Result<Tokenizer, Error> {
        let mut library = None;
        if stored.tables.vocabulary.is_none() {
            let path = source.path(TOKENIZER);
            library = Some(Box::new(library_tokenizer(&path).map_err(|error| Error::damaged(&path, error))?));
        }
        Ok(Tokenizer { splitter: OnceLock::new(), library })
    }

    /// The first `limit` tokens of the text, without special ones.
    pub fn encode(&self, stored: Stored, text: &str, limit: usize) -> Vec<u32> {
        let mut cutter = stored.tables.vocabulary.as_ref().map(|vocabulary| PieceCutter::new(vocabulary, stored.file));
        let (mut ids, mut rest) = (Vec::new(), text);
        while !rest.is_empty() && ids.len() < limit {
            let (stretch, lowered);
            (stretch, rest) = rest.split_at(stretch_end(rest));
            let stretch = if stored.lowercase {
                lowered = stretch.to_lowercase();
                &lowered
            } else {
                stretch
            };
            if let Some(cutter) = &mut cutter {
                self.split(stored, stretch, |word| cutter.cut(word, &mut ids));
            } else if let Some(Ok(encoding)) = self.library.as_ref().map(|library| library.encode_fast(stretch, false))
            {
                ids.extend(encoding.get_ids());
            }
        }
        ids.truncate(limit);
        ids
    }

    fn split(&self, stored: Stored, text: &str, mut take: impl FnMut(&str)) {
        let tables = stored.tables;
        let parse =
            || serde_json::from_slice(tables.splitter.of(stored.file)).expect("it was parsed when it was prepared");
        let Some(shortcut) = tables.shortcut else {
            return self.splitter.get_or_init(parse).split(text, take);
        };
        let (mut start, mut changed) = (0usize, String::new());
        for word in text.split([' ', '\n', '\t', '\r']) {
            if !word.bytes().all(|byte| byte.is_ascii_graphic()) {
                // With the space before it, which a combining mark would join.
                self.splitter.get_or_init(parse).split(&text[start.saturating_sub(1)..start + word.len()], &mut take);
            } else if !word.is_empty() {
                shortcut.split(word, &mut changed, &mut take);
            }
            start += word.len() + 1;
        }
    }
}

/// Ends a stretch before a lone space between two words, where no tokenizer looks across.
fn stretch_end(text: &str) -> usize {
    if text.len() <= STRETCH {
        return text.len();
    }
    let (start, end) = (text.floor_char_boundary(STRETCH), text.floor_char_boundary(LONGEST_STRETCH));
    let mut spaces = text[start..end].match_indices(' ').map(|(at, _)| start + at);
    let between_words =
        |at: &usize| text[..*at].ends_with(char::is_alphanumeric) && text[at + 1..].starts_with(char::is_alphanumeric);
    spaces.find(between_words).unwrap_or_else(|| match text[start..end].rfind([' ', '\n']) {
        Some(at) if end < text.len() => start + at,
        _ => end,
    })
}
