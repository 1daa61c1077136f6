//! Our tokenizer against the `tokenizers` library, token for token.

use std::fs;
use std::path::Path;

use fastrand::Rng;
use serde_json::{Value, json};

use super::accuracy::reference;
use super::tiny::Tiny;
use super::with_real;
use crate::DEFAULT_EMBEDDING_MODEL;
use crate::names::MULTILINGUAL;
use crate::network::Network;
use crate::tokenizer::library_tokenizer;

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    " ", " ", " ", " ", "  ", "\n", "\r\n", "\t", "\u{a0}", "\u{3000}", "\u{2028}", "\u{200b}", "\u{200d}", "\u{feff}",
    "\0", "\u{b}", "\u{c}", "\u{1b}", "\u{7f}", "\u{85}", "\u{ad}", "\u{fffd}", "\u{301}", "\u{344}", "e\u{301}", "▁", "##",
    "the", "Unaffable", "tokenization", "ERR_CONN_4001", "node.js", "user's", "2026.4.10", "--force", "$(ls)", "a", "ab",
    "[SEP]", "[UNK]", "<s>", "<unk>", "<mask>", "İstanbul", "Straße", "ΟΔΟΣ", "ﬁn", "Ｆｕｌｌ", "①", "™", "…", "“q”", "—",
    "中文合約轉換", "ひらがなｶﾞ", "한국어", "привет", "مرحبا", "हिन्दी", "ภาษาไทย", "🙂", "👩‍👩‍👧", "🇩🇪", "𐎠𐎡𐎢",
];

fn random_text(rng: &mut Rng, parts: usize) -> String {
    let part = |_| match rng.usize(..40) {
        0 => rng.char(..).to_string(),
        1 => rng.char('\u{80}'..'\u{3400}').to_string(),
        2 => "x".repeat(rng.usize(98..103)),
        3..=9 => (0..rng.usize(1..9)).map(|_| rng.char('!'..='~')).collect(),
        _ => FRAGMENTS[rng.usize(..FRAGMENTS.len())].to_owned(),
    };
    (0..parts).map(part).collect()
}

fn compare(network: &Network, definition: &Path) {
    let library = library_tokenizer(definition).unwrap();
    let mut rng = Rng::with_seed(5);
    let random = (0..2000).map(|case| random_text(&mut rng, if case % 100 == 99 { 1500 } else { case % 30 }));
    let prose =
        [reference::<Vec<String>>("passages"), reference("queries"), vec![include_str!("tokens.rs").to_owned()]];
    for text in random.chain(prose.concat()) {
        let expected = library.encode_fast(text.as_str(), false).unwrap();
        assert_eq!(network.tokenize(&text, usize::MAX), expected.get_ids(), "{text:?}");
        assert_eq!(network.tokenize(&text, 5), expected.get_ids()[..expected.len().min(5)]);
    }
}

fn compare_real(model: &str) {
    let models = with_real(model, None);
    let folder = models.fetch(model, &|_, _, _| {}).unwrap();
    compare(&models.load(model).unwrap().1, &folder.join("tokenizer.json"));
}

fn compare_changed(change: impl Fn(&mut Value)) {
    let tiny = Tiny::new();
    tiny.change("tokenizer.json", change);
    compare(&tiny.models().load(&tiny.name()).unwrap().1, &tiny.path("tokenizer.json"));
}

#[test]
fn word_piece_matches_the_library() {
    compare_real(DEFAULT_EMBEDDING_MODEL);
}

#[test]
fn unigram_matches_the_library() {
    compare_real(MULTILINGUAL);
}

#[test]
fn a_cased_vocabulary_matches_the_library() {
    compare_changed(|definition| definition["normalizer"]["lowercase"] = false.into());
}

#[test]
fn added_words_match_the_library() {
    let word = json!({"id": 500, "content": "node.js", "special": false, "normalized": true,
        "single_word": false, "lstrip": false, "rstrip": false});
    compare_changed(|definition| definition["added_tokens"] = json!([word]));
}

#[test]
fn a_unigram_vocabulary_that_keeps_spaces_matches_the_library() {
    compare_changed(|definition| {
        definition["normalizer"] = json!({"type": "Sequence", "normalizers": [
            {"type": "NFKC"}, {"type": "Replace", "pattern": {"Regex": " {2,}"}, "content": " "}]});
        definition["pre_tokenizer"] = json!({"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"});
        definition["model"] = json!({"type": "Unigram", "unk_id": 0, "vocab": [
            ["<unk>", 0.0], ["▁", -2.0], ["a", -3.0], ["b", -3.0], ["▁a", -5.0], ["ab", -5.5], ["▁the", -4.0], ["xx", -1.0]]});
    });
}

#[test]
fn a_word_list_serves_in_place_of_tokenizer_json() {
    let tiny = Tiny::new();
    let definition = tiny.path("moved.json");
    fs::rename(tiny.path("tokenizer.json"), &definition).unwrap();
    fs::write(tiny.path("vocab.txt"), Tiny::words().join("\r\n")).unwrap();
    compare(&tiny.models().load(&tiny.name()).unwrap().1, &definition);
}
