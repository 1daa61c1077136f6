//! Text to token ids, as the `tokenizers` library gives them, without its time and memory to load a vocabulary.
//!
//! The library still normalises and splits all but plain ASCII words. A special token's name in a text,
//! such as `[SEP]`, stays text.

mod pieces;
mod prepare;
mod trie;

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use tokenizers::{
    Normalizer, NormalizerWrapper, OffsetReferential, OffsetType, PreTokenizedString, PreTokenizer, PreTokenizerWrapper,
};

use crate::Error;
use crate::prepared::{Prepared, Section};
use crate::source::{Source, TOKENIZER};
use pieces::{Cutter, Vocabulary};
pub(crate) use prepare::prepare;

/// A text is tokenised in stretches of about this many bytes, so that work stops soon after a limit is met.
const STRETCH: usize = 1024;
/// A stretch with no place to part it is cut here.
const LONGEST_STRETCH: usize = 16 * 1024;

/// The tokenizer's part of a prepared file.
#[derive(Serialize, Deserialize)]
pub(crate) struct Tables {
    /// `None` for a rare kind of tokenizer, which is left to the library.
    vocabulary: Option<Vocabulary>,
    /// The JSON of a [`Splitter`].
    splitter: Section,
    shortcut: Option<Shortcut>,
    pub single: Template,
    pub pair: Template,
    pub multilingual: bool,
}

/// A model's input in order, each part with the id of its segment.
pub(crate) type Template = Vec<(Slot, u32)>;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Slot {
    Special(u32),
    Text(usize),
}

/// What a [`Splitter`] that parts words at white space is known to make of a word in printable ASCII.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Shortcut {
    /// Each punctuation mark stands alone.
    Bert { lowercase: bool },
    /// The word gets a mark before it.
    Marked,
}

#[derive(Serialize, Deserialize)]
struct Splitter {
    normalizer: Option<NormalizerWrapper>,
    pre_tokenizer: Option<PreTokenizerWrapper>,
}

impl Splitter {
    fn split(&self, text: &str, mut take: impl FnMut(&str)) {
        // These steps fail only where a pattern exceeds its budget, and then what they have made so far is used.
        let mut words = PreTokenizedString::from(text);
        if let Some(normalizer) = &self.normalizer {
            words.normalize(|text| normalizer.normalize(text)).ok();
        }
        if let Some(pre_tokenizer) = &self.pre_tokenizer {
            pre_tokenizer.pre_tokenize(&mut words).ok();
        }
        words.get_splits(OffsetReferential::Normalized, OffsetType::None).into_iter().for_each(|(word, ..)| take(word));
    }
}

pub(crate) struct Tokenizer {
    /// Parsed when a text first needs it: a SentencePiece normaliser has large tables.
    splitter: OnceLock<Splitter>,
    library: Option<Box<tokenizers::Tokenizer>>,
}

impl Tokenizer {
    pub fn load(source: &Source, file: &Prepared) -> Result<Tokenizer, Error> {
        let mut library = None;
        if file.contents.tokenizer.vocabulary.is_none() {
            let path = source.path(TOKENIZER);
            library = Some(Box::new(library_tokenizer(&path).map_err(|error| Error::damaged(&path, error))?));
        }
        Ok(Tokenizer { splitter: OnceLock::new(), library })
    }

    /// The first `limit` tokens of the text, without special ones.
    pub fn encode(&self, file: &Prepared, text: &str, limit: usize) -> Vec<u32> {
        let mut cutter = file.contents.tokenizer.vocabulary.as_ref().map(|vocabulary| Cutter::new(vocabulary, file));
        let (mut ids, mut rest) = (Vec::new(), text);
        while !rest.is_empty() && ids.len() < limit {
            let (stretch, lowered);
            (stretch, rest) = rest.split_at(stretch_end(rest));
            let stretch = if file.contents.usage.lowercase {
                lowered = stretch.to_lowercase();
                &lowered
            } else {
                stretch
            };
            if let Some(cutter) = &mut cutter {
                self.split(file, stretch, |word| cutter.cut(word, &mut ids));
            } else if let Some(Ok(encoding)) = self.library.as_ref().map(|library| library.encode_fast(stretch, false))
            {
                ids.extend(encoding.get_ids());
            }
        }
        ids.truncate(limit);
        ids
    }

    fn split(&self, file: &Prepared, text: &str, mut take: impl FnMut(&str)) {
        let tables = &file.contents.tokenizer;
        let parse =
            || serde_json::from_slice(file.section(tables.splitter)).expect("it was parsed when it was prepared");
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

impl Shortcut {
    fn split(self, word: &str, changed: &mut String, take: &mut impl FnMut(&str)) {
        changed.clear();
        match self {
            Shortcut::Marked => {
                changed.extend(["▁", word]);
                take(changed);
            }
            Shortcut::Bert { lowercase } => {
                changed.push_str(word);
                if lowercase {
                    changed.make_ascii_lowercase();
                }
                let mut rest = changed.as_str();
                while !rest.is_empty() {
                    let letters = rest.bytes().take_while(u8::is_ascii_alphanumeric).count();
                    let part;
                    (part, rest) = rest.split_at(letters.max(1));
                    take(part);
                }
            }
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

/// The library's own tokenizer, without the padding and cutting that some models' files ask for.
pub(crate) fn library_tokenizer(path: &std::path::Path) -> tokenizers::Result<tokenizers::Tokenizer> {
    let mut tokenizer = tokenizers::Tokenizer::from_file(path)?;
    tokenizer.with_padding(None).with_truncation(None)?;
    tokenizer.set_encode_special_tokens(true);
    Ok(tokenizer)
}
