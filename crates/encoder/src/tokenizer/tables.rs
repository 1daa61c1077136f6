//! What is stored of a tokenizer, and how that splits a text into words.

use serde::{Deserialize, Serialize};
use tokenizers::{
    Normalizer, NormalizerWrapper, OffsetReferential, OffsetType, PreTokenizedString, PreTokenizer, PreTokenizerWrapper,
};

use super::pieces::Vocabulary;
use crate::sections::Section;

/// The tokenizer's part of a prepared file.
#[derive(Serialize, Deserialize)]
pub(crate) struct Tables {
    /// `None` for a rare kind of tokenizer, which is left to the library.
    pub(super) vocabulary: Option<Vocabulary>,
    /// The JSON of a [`Splitter`].
    pub(super) splitter: Section,
    pub(super) shortcut: Option<Shortcut>,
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
pub(super) enum Shortcut {
    /// Each punctuation mark stands alone.
    Bert { lowercase: bool },
    /// The word gets a mark before it.
    Marked,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Splitter {
    pub(super) normalizer: Option<NormalizerWrapper>,
    pub(super) pre_tokenizer: Option<PreTokenizerWrapper>,
}

impl Splitter {
    pub(super) fn split(&self, text: &str, mut take: impl FnMut(&str)) {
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

impl Shortcut {
    pub(super) fn split(self, word: &str, changed: &mut String, take: &mut impl FnMut(&str)) {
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

/// The library's own tokenizer, without the padding and cutting that some models' files ask for.
pub(crate) fn library_tokenizer(path: &std::path::Path) -> tokenizers::Result<tokenizers::Tokenizer> {
    let mut tokenizer = tokenizers::Tokenizer::from_file(path)?;
    tokenizer.with_padding(None).with_truncation(None)?;
    tokenizer.set_encode_special_tokens(true);
    Ok(tokenizer)
}
