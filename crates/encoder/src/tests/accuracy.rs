//! Real models on every kernel, against what sentence-transformers computed (`scripts/encoder_reference.py`).

use serde::de::DeserializeOwned;

use super::{cosine, message, with_real};
use crate::kernels::Kernel;
use crate::names::{E5_SMALL, MULTILINGUAL, MULTILINGUAL_RERANKER, RERANKER};
use crate::{DEFAULT_EMBEDDING_MODEL, ModelRole};

pub(super) fn reference<T: DeserializeOwned>(key: &str) -> T {
    let mut fixture: serde_json::Value = serde_json::from_str(include_str!("reference.json")).unwrap();
    serde_json::from_value(fixture[key].take()).unwrap()
}

fn borrowed(texts: &[String]) -> Vec<&str> {
    texts.iter().map(String::as_str).collect()
}

fn check_embedder(model: &str, window: usize, multilingual: bool) {
    let (queries, passages): (Vec<String>, Vec<String>) = (reference("queries"), reference("passages"));
    let expected: Vec<Vec<f32>> = reference(model);
    for kernel in Kernel::available() {
        let embedder = with_real(model, Some(kernel.name())).embedder(model).unwrap();
        assert_eq!(embedder.kernel(), kernel.name());
        assert_eq!(embedder.is_multilingual(), multilingual);
        super::assert_reads_tokens(&embedder, window);
        let mut vectors: Vec<_> = queries.iter().map(|query| embedder.embed_query(query).unwrap()).collect();
        vectors.extend(embedder.embed_passages(&borrowed(&passages)).unwrap());
        assert_eq!(vectors.len(), expected.len());
        let cosines: Vec<f32> =
            vectors.iter().zip(&expected).map(|(found, expected)| cosine(found, expected)).collect();
        println!("{model}, {}: least cosine {}", kernel.name(), cosines.iter().copied().fold(1.0, f32::min));
        assert!(cosines.iter().all(|cosine| *cosine >= 0.995), "{kernel:?}: {cosines:?}");
        for vector in vectors {
            assert!((vector.iter().map(|value| value * value).sum::<f32>() - 1.0).abs() < 1e-5);
        }
    }
}

/// Logits span about 20.
const LOGIT_TOLERANCE: f32 = 0.3;
/// Passages closer than this are tied, and rounding may order them either way.
const TIE: f32 = 0.2;

fn check_reranker(model: &str) {
    let (queries, passages): (Vec<String>, Vec<String>) = (reference("queries"), reference("passages"));
    let expected: Vec<Vec<f32>> = reference(model);
    for kernel in Kernel::available() {
        let reranker = with_real(model, Some(kernel.name())).reranker(model).unwrap();
        for (query, expected) in queries.iter().zip(&expected) {
            let scores = reranker.score(query, &borrowed(&passages)).unwrap();
            let error =
                scores.iter().zip(expected).map(|(found, expected)| (found - expected).abs()).fold(0.0, f32::max);
            println!("{model}, {}: largest error {error}", kernel.name());
            assert!(error < LOGIT_TOLERANCE, "{kernel:?}: {scores:?} for {expected:?}");
            for (a, b) in (0..scores.len()).flat_map(|a| (0..passages.len()).map(move |b| (a, b))) {
                assert!(
                    expected[a] < expected[b] + TIE || scores[a] > scores[b],
                    "{kernel:?}: {scores:?} for {expected:?}"
                );
            }
        }
    }
}

#[test]
fn the_default_embedder_agrees_with_the_reference() {
    check_embedder(DEFAULT_EMBEDDING_MODEL, 254, false);
}

#[test]
fn the_multilingual_embedder_agrees_with_the_reference() {
    check_embedder(MULTILINGUAL, 126, true);
}

#[test]
#[ignore = "downloads a further model"]
fn e5_with_its_prompts_agrees_with_the_reference() {
    check_embedder(E5_SMALL, 508, false);
}

#[test]
fn the_default_reranker_agrees_with_the_reference() {
    check_reranker(RERANKER);
}

#[test]
#[ignore = "downloads a further model"]
fn the_multilingual_reranker_agrees_with_the_reference() {
    check_reranker(MULTILINGUAL_RERANKER);
}

#[test]
fn a_result_does_not_depend_on_the_rest_of_the_batch() {
    let passages: Vec<String> = reference("passages");
    let batch = [borrowed(&passages), vec![""]].concat().repeat(3);
    let embedder = with_real(DEFAULT_EMBEDDING_MODEL, None).embedder(DEFAULT_EMBEDDING_MODEL).unwrap();
    let reranker = with_real(RERANKER, None).reranker(RERANKER).unwrap();
    let together = embedder.embed_passages(&batch).unwrap().into_iter().zip(reranker.score("backups", &batch).unwrap());
    for (passage, (vector, score)) in batch.iter().zip(together).take(12) {
        assert_eq!(embedder.embed_passages(&[passage]).unwrap(), [vector]);
        assert_eq!(reranker.score("backups", &[passage]).unwrap(), [score]);
    }
    assert!(embedder.embed_passages(&[]).unwrap().is_empty() && reranker.score("backups", &[]).unwrap().is_empty());
}

#[test]
fn a_long_passage_is_embedded_whole_and_a_long_query_is_cut() {
    let embedder = with_real(DEFAULT_EMBEDDING_MODEL, None).embedder(DEFAULT_EMBEDDING_MODEL).unwrap();
    let (start, end) = ("the cat sleeps here . ".repeat(40), "restore the old database . ".repeat(40));
    assert_eq!((embedder.count_tokens(&start), embedder.count_tokens(&end)), (200, 200));
    let vectors = embedder.embed_passages(&[&start, &end, &format!("{start}{end}")]).unwrap();
    let mean: Vec<f32> = vectors[0].iter().zip(&vectors[1]).map(|(a, b)| a + b).collect();
    assert!(cosine(&mean, &vectors[2]) > 0.99999);

    let query = |ending: &str| embedder.embed_query(&format!("{start}{start}{ending}")).unwrap();
    assert_eq!(query(""), query(&end.repeat(10_000)));
}

#[test]
fn models_are_listed_with_their_roles_and_kept_to_them() {
    with_real(DEFAULT_EMBEDDING_MODEL, None);
    let models = with_real(RERANKER, None);
    let role = |name: &str| models.list().into_iter().find(|model| model.name == name).unwrap().role;
    assert_eq!((role(DEFAULT_EMBEDDING_MODEL), role(RERANKER)), (ModelRole::Embedding, ModelRole::Reranking));
    assert!(message(models.embedder(RERANKER)).contains("not made for embedding"));
    assert!(message(models.reranker("all-MiniLM-L6-v2")).contains("not made for reranking"));
}
