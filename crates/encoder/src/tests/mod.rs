//! Tests of the crate as a whole: on real models, on tiny made-up ones, and against servers on loopback.

mod accuracy;
mod downloads;
mod endpoint;
mod folders;
mod server;
mod tiny;
mod tokens;

use std::env;

use crate::Models;

/// The machine's own Hugging Face cache with this model fetched into it, and a cache of ours that outlives the run.
fn with_real(model: &str, kernel: Option<&str>) -> Models {
    let cache = env::current_exe().unwrap().with_file_name("encoder-test-cache");
    let variable = |name: &str| kernel.filter(|_| name == "DOCENT_KERNEL").map(str::to_owned).or(env::var(name).ok());
    let models = Models::from_variables(&cache, &variable);
    models.fetch(model, &|_, _, _| {}).unwrap();
    models
}

fn cosine(a: &[f32], b: &[f32]) -> f32 {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    assert_eq!(a.len(), b.len());
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}

/// All that a user would be shown of a failure.
fn message<T>(outcome: Result<T, crate::Error>) -> String {
    let error = outcome.err().expect("it should have failed");
    format!("{error}\n{}", error.hint().unwrap_or_default())
}

/// That the last token of a query which counts is this one.
fn assert_reads_tokens(embedder: &crate::Embedder, tokens: usize) {
    let [fewer, full, more] = [tokens - 1, tokens, tokens + 1].map(|count| embedder.embed_query(&"a ".repeat(count)));
    let full = full.unwrap();
    assert!(fewer.unwrap() != full && full == more.unwrap());
}
