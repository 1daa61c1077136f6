//! Models in folders: their own settings, their faults, and the prepared file.

use std::path::PathBuf;
use std::{fs, thread};

use serde_json::json;

use super::tiny::{Tiny, safetensors};
use super::{cosine, message};
use crate::names::{MULTILINGUAL, MULTILINGUAL_RERANKER, RERANKER};
use crate::{DEFAULT_EMBEDDING_MODEL, canonical_name, default_reranker};

const TEXT: &str = "the quick fox";

fn prepared_file(tiny: &Tiny) -> PathBuf {
    let files = fs::read_dir(tiny.cache().join("models")).unwrap().map(|file| file.unwrap().path());
    let files: Vec<_> = files.filter(|path| path.extension().unwrap() != "lock").collect();
    assert_eq!(files.len(), 1, "{files:?}");
    files[0].clone()
}

#[test]
fn a_name_has_one_spelling() {
    assert_eq!(canonical_name("multilingual"), MULTILINGUAL);
    assert_eq!(canonical_name("all-MiniLM-L6-v2"), DEFAULT_EMBEDDING_MODEL);
    assert_eq!(canonical_name("someone/else"), "someone/else");
    let tiny = Tiny::new();
    assert_eq!(canonical_name(tiny.path("1_Pooling/..").to_str().unwrap()), tiny.embedder().unwrap().name());
    assert_eq!(["multilingual", MULTILINGUAL].map(default_reranker), [MULTILINGUAL_RERANKER; 2]);
    assert_eq!(default_reranker("/data/multilingual/all-MiniLM-L6-v2"), RERANKER);
}

#[test]
fn a_missing_model_says_how_to_get_it() {
    let tiny = Tiny::new();
    assert!(!tiny.models().is_present("multilingual") && !tiny.models().is_prepared("multilingual"));
    let missing = message(tiny.models().embedder("multilingual"));
    assert!(
        missing.contains(&format!("docent models fetch {MULTILINGUAL}")) && missing.contains("--allow-model-download")
    );
    for name in ["", "../absent", "a/b/c", "a/b?c", "a--b", "/no/such/folder"] {
        assert!(message(tiny.models().embedder(name)).contains("neither a folder nor"), "{name}");
    }
    fs::remove_file(tiny.path("model.safetensors")).unwrap();
    assert!(message(tiny.embedder()).contains("has no model.safetensors"));
}

#[test]
fn half_precision_weights_give_the_same_vectors() {
    let single = Tiny::new().embed(TEXT);
    for precision in ["F16", "BF16"] {
        assert!(cosine(&single, &Tiny::with(128, precision).embed(TEXT)) > 0.999, "{precision}");
    }
    assert!(cosine(&single, &Tiny::new().embed("1234567")) < 0.99);
}

#[test]
fn a_model_that_does_not_divide_into_tiles_runs_on_the_portable_kernel() {
    let embedder = Tiny::with(26, "F32").embedder().unwrap();
    assert_eq!((embedder.kernel(), embedder.dimensions()), ("portable", 26));
    let vectors = embedder.embed_passages(&[TEXT, "1234567"]).unwrap();
    assert!(
        cosine(&vectors[0], &embedder.embed_query(TEXT).unwrap()) > 0.9999 && cosine(&vectors[0], &vectors[1]) < 0.99
    );
}

#[test]
fn pooling_length_and_prompts_come_from_the_model() {
    let tiny = Tiny::new();
    let (mean, prompted) = (tiny.embed(TEXT), tiny.embed(&format!("query: {TEXT}")));
    super::assert_reads_tokens(&tiny.embedder().unwrap(), 38);

    tiny.write("sentence_bert_config.json", json!({"max_seq_length": 30}));
    tiny.write("config_sentence_transformers.json", json!({"prompts": {"query": "query: ", "document": "passage "}}));
    assert_eq!(tiny.embed(TEXT), prompted);
    super::assert_reads_tokens(&tiny.embedder().unwrap(), 26);
    fs::remove_file(tiny.path("config_sentence_transformers.json")).unwrap();

    for (older, newer) in [("cls_token", "cls"), ("max_tokens", "max")] {
        tiny.write("1_Pooling/config.json", json!({format!("pooling_mode_{older}"): true}));
        let pooled = tiny.embed(TEXT);
        tiny.write("1_Pooling/config.json", json!({"pooling_mode": newer}));
        assert!(tiny.embed(TEXT) == pooled && cosine(&pooled, &mean) < 0.95, "{newer}");
    }
}

#[test]
fn a_dense_module_follows_pooling() {
    let tiny = Tiny::new();
    let pooled = tiny.embed(TEXT);
    tiny.write("modules.json", json!(["Transformer", "Pooling", "Dense"].map(|kind| json!({"type": kind}))));
    tiny.write("1_Pooling/config.json", json!({}));
    assert!(message(tiny.embedder()).contains("has no 2_Dense/config.json"));

    fs::create_dir(tiny.path("2_Dense")).unwrap();
    tiny.write("2_Dense/config.json", json!({"activation_function": "torch.nn.modules.linear.Identity"}));
    let first_ten =
        safetensors(vec![("linear.weight".to_owned(), vec![10, 128])], "F32", |_, at| f32::from(at % 129 == 0));
    fs::write(tiny.path("2_Dense/model.safetensors"), first_ten).unwrap();
    assert!(tiny.embedder().unwrap().dimensions() == 10 && cosine(&tiny.embed(TEXT), &pooled[..10]) > 0.99999);
}

#[test]
fn what_is_not_supported_is_named() {
    let refusal = |file: &str, content| {
        let tiny = Tiny::new();
        tiny.write(file, content);
        message(tiny.embedder())
    };
    assert!(refusal("config.json", json!({"model_type": "mpnet"})).contains("the architecture mpnet"));
    assert!(
        refusal("config.json", json!({"model_type": "bert", "position_embedding_type": "alibi"})).contains("alibi")
    );
    assert!(refusal("modules.json", json!([{"type": "sentence_transformers.models.LSTM"}])).contains("LSTM"));
    assert!(refusal("1_Pooling/config.json", json!({"pooling_mode_lasttoken": true})).contains("lasttoken"));
}

#[test]
fn a_damaged_model_file_is_named_and_leaves_nothing_prepared() {
    for file in ["config.json", "tokenizer.json", "model.safetensors"] {
        let tiny = Tiny::new();
        let bytes = fs::read(tiny.path(file)).unwrap();
        for damaged in [&bytes[..bytes.len() - 1], b"", b"version https://git-lfs.github.com/spec/v1"] {
            fs::write(tiny.path(file), damaged).unwrap();
            assert!(message(tiny.embedder()).contains(&format!("{file} is damaged")));
            assert!(!tiny.models().is_prepared(&tiny.name()));
        }
    }
    let tiny = Tiny::new();
    tiny.change("config.json", |config| config["hidden_size"] = 256.into());
    assert!(message(tiny.embedder()).contains("unlike config.json"));
}

#[test]
fn a_damaged_prepared_file_is_built_again() {
    let tiny = Tiny::new();
    let is_prepared = || tiny.models().is_prepared(&tiny.name());
    assert!(tiny.models().is_present(&tiny.name()) && !is_prepared());
    let expected = tiny.embed(TEXT);
    let whole = fs::read(prepared_file(&tiny)).unwrap();
    let mut overwritten = whole.clone();
    overwritten[whole.len() / 2..][..100].fill(0x55);
    for damaged in [&overwritten[..], &whole[..whole.len() / 2], &whole[..7], &[]] {
        assert!(is_prepared());
        fs::write(prepared_file(&tiny), damaged).unwrap();
        assert!(!is_prepared());
        assert_eq!(tiny.embed(TEXT), expected);
    }
}

#[test]
fn many_first_loads_at_once_leave_one_prepared_file() {
    let (tiny, expected) = (Tiny::new(), Tiny::new().embed(TEXT));
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| assert_eq!(tiny.embed(TEXT), expected));
        }
    });
    assert!(prepared_file(&tiny).is_file());
}

#[test]
fn without_a_writable_cache_the_model_runs_from_memory() {
    let tiny = Tiny::new();
    fs::write(tiny.cache(), "a file where the folder should be").unwrap();
    assert_eq!(tiny.embed(TEXT), Tiny::new().embed(TEXT));
    assert!(!tiny.models().is_prepared(&tiny.name()));
}
