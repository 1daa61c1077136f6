//! Reads `tokenizer.json`, or an older model's word list, into the tables of a prepared file.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Value, json};
use tokenizers::{Encoding, NormalizerWrapper, PostProcessor, PostProcessorWrapper, PreTokenizerWrapper, Token};

use super::pieces::{Method, Vocabulary};
use super::tables::{Shortcut, Slot, Splitter, Tables, Template};
use super::trie;
use crate::Error;
use crate::sections::SectionWriter;
use crate::source::{Source, TOKENIZER, TOKENIZER_CONFIG, WORD_LIST};

#[derive(Deserialize)]
struct Definition {
    #[serde(default)]
    added_tokens: Vec<Value>,
    normalizer: Option<NormalizerWrapper>,
    pre_tokenizer: Option<PreTokenizerWrapper>,
    post_processor: PostProcessorWrapper,
    model: Model,
}

#[derive(Deserialize)]
struct Model {
    vocab: Pieces,
    unk_token: Option<String>,
    unk_id: Option<u32>,
    continuing_subword_prefix: Option<String>,
    max_input_chars_per_word: Option<usize>,
    #[serde(default)]
    byte_fallback: bool,
}

/// WordPiece maps pieces to ids; Unigram lists pieces with scores. An untagged enum would hold either twice.
#[derive(Default)]
struct Pieces {
    ids: Vec<(Box<str>, u32)>,
    scores: Vec<f64>,
}

impl<'de> Deserialize<'de> for Pieces {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Pieces, D::Error> {
        deserializer.deserialize_any(Pieces::default())
    }
}

impl<'de> Visitor<'de> for Pieces {
    type Value = Pieces;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a vocabulary")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Pieces, A::Error> {
        while let Some(entry) = entries.next_entry()? {
            self.ids.push(entry);
        }
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut entries: A) -> Result<Pieces, A::Error> {
        while let Some((piece, score)) = entries.next_element()? {
            self.ids.push((piece, self.scores.len() as u32));
            self.scores.push(score);
        }
        Ok(self)
    }
}

pub(crate) fn prepare(source: &Source, writer: &mut SectionWriter) -> Result<Tables, Error> {
    let definition = match source.json(TOKENIZER)? {
        Some(definition) => definition,
        None => from_word_list(source)?,
    };
    let Definition { added_tokens, normalizer, pre_tokenizer, post_processor, model } = definition;
    let splitter = Splitter { normalizer, pre_tokenizer };
    let only_special_tokens_added = added_tokens.iter().all(|token| token["special"] == true);
    Ok(Tables {
        vocabulary: only_special_tokens_added.then(|| vocabulary(&model, writer)).flatten(),
        splitter: writer.section(&serde_json::to_vec(&splitter).expect("it came from JSON")),
        shortcut: shortcut(&splitter),
        single: checked_template(source, &post_processor, 1)?,
        pair: checked_template(source, &post_processor, 2)?,
        multilingual: is_multilingual(&model.vocab),
    })
}

fn checked_template(source: &Source, processor: &PostProcessorWrapper, texts: usize) -> Result<Template, Error> {
    let template = template(processor, texts).map_err(|error| Error::damaged(&source.path(TOKENIZER), error))?;
    match template[..] {
        [(Slot::Special(_), _), ..] if template.len() <= 3 * texts => Ok(template),
        _ => Err(source.unsupported("special tokens unlike those of BERT and XLM-R")),
    }
}

fn from_word_list(source: &Source) -> Result<Definition, Error> {
    let words = source.text(WORD_LIST)?.unwrap_or_default();
    let ids: serde_json::Map<_, _> = words.lines().zip(0u32..).map(|(word, id)| (word.to_owned(), id.into())).collect();
    let config: Value = source.json(TOKENIZER_CONFIG)?.unwrap_or_default();
    let damaged = || Error::damaged(&source.path(WORD_LIST), "it lacks [UNK], [CLS] or [SEP]");
    ids.get("[UNK]").ok_or_else(damaged)?;
    let definition = json!({
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": true,
            "handle_chinese_chars": config["tokenize_chinese_chars"] != false,
            "strip_accents": config["strip_accents"],
            "lowercase": config["do_lower_case"] != false,
        },
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", ids.get("[CLS]")], "sep": ["[SEP]", ids.get("[SEP]")]},
        "model": {"unk_token": "[UNK]", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100, "vocab": ids},
    });
    serde_json::from_str(&definition.to_string()).map_err(|_| damaged())
}

fn vocabulary(model: &Model, writer: &mut SectionWriter) -> Option<Vocabulary> {
    let Pieces { ids, scores } = &model.vocab;
    let (unknown, method) = if let Some(longest_word) = model.max_input_chars_per_word {
        let (_, unknown) = ids.iter().find(|(piece, _)| Some(&**piece) == model.unk_token.as_deref())?;
        (*unknown, Method::WordPiece { continuation: model.continuing_subword_prefix.clone()?, longest_word })
    } else {
        let unknown = model.unk_id.filter(|_| !model.byte_fallback)?;
        // SentencePiece's penalty for a letter that it does not know.
        let unknown_score = scores.iter().copied().reduce(f64::min)? - 10.0;
        (unknown, Method::Unigram { scores: writer.section(scores), unknown_score })
    };
    let (bytes, children, tokens) = trie::build(ids.iter().map(|(piece, id)| (piece.as_bytes(), *id)).collect());
    let trie = [writer.section(&bytes), writer.section(&children), writer.section(&tokens)];
    Some(Vocabulary { trie, unknown, method })
}

/// The shortcut that does what the library does to every printable letter and kind of space, if one does.
fn shortcut(splitter: &Splitter) -> Option<Shortcut> {
    let printable: String = ('!'..='~').collect();
    let probe = format!("  {printable} Two  words\n3rd\t\t(it's)\r\n``a1'' \u{a0}");
    let mut expected = Vec::new();
    splitter.split(&probe, |word| expected.push(word.to_owned()));
    [Shortcut::Bert { lowercase: true }, Shortcut::Bert { lowercase: false }, Shortcut::Marked].into_iter().find(
        |shortcut| {
            let mut found = Vec::new();
            for word in probe.split_whitespace() {
                shortcut.split(word, &mut String::new(), &mut |part| found.push(part.to_owned()));
            }
            found == expected
        },
    )
}

/// Learns where the special tokens go by letting the library wrap texts of one impossible token each.
fn template(processor: &PostProcessorWrapper, texts: usize) -> tokenizers::Result<Template> {
    let text = |index: u32| Encoding::from_tokens(vec![Token::new(u32::MAX - index, String::new(), (0, 0))], index);
    let wrapped = processor.process(text(0), (texts == 2).then(|| text(1)), true)?;
    let slot = |id: u32| if id >= u32::MAX - 1 { Slot::Text((u32::MAX - id) as usize) } else { Slot::Special(id) };
    Ok(wrapped.get_ids().iter().zip(wrapped.get_type_ids()).map(|(id, segment)| (slot(*id), *segment)).collect())
}

/// An English vocabulary has other scripts' single letters; a multilingual one has their words, in several scripts.
fn is_multilingual(pieces: &Pieces) -> bool {
    let scripts =
        ['a'..='z', 'α'..='ω', 'а'..='я', '\u{620}'..='\u{64a}', '\u{900}'..='\u{dff}', '\u{3040}'..='\u{d7a3}'];
    let well_covered = scripts.iter().filter(|script| {
        let words = pieces
            .ids
            .iter()
            .filter(|(piece, _)| piece.chars().filter(|letter| script.contains(letter)).nth(1).is_some());
        words.take(500).count() == 500
    });
    well_covered.count() >= 3
}
