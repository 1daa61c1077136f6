//! Times the encoder on a JSON array of passages, and prints one line of JSON.
//!
//! `throughput PASSAGES.json [--model NAME] [--runs N] [--rerank QUERY | --query QUERY]`
//!
//! `RAYON_NUM_THREADS` sets the threads and `DOCENT_KERNEL` the kernel. `tokens` includes the special ones, as
//! other engines count; `seconds` is the best run; `first_seconds` is loading the prepared model and the first run.

use std::error::Error;
use std::time::Instant;
use std::{env, fs};

use docent_encoder::{DEFAULT_EMBEDDING_MODEL, Models, default_reranker};
use serde_json::json;

const USAGE: &str = "usage: throughput PASSAGES.json [--model NAME] [--runs N] [--rerank QUERY | --query QUERY]";
const SPECIAL_TOKENS: usize = 2;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let (mut file, mut model, mut runs, mut rerank, mut query) = (None, None, 5, None, None);
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--model" => model = Some(arguments.next().ok_or(USAGE)?),
            "--runs" => runs = arguments.next().ok_or(USAGE)?.parse()?,
            "--rerank" => rerank = Some(arguments.next().ok_or(USAGE)?),
            "--query" => query = Some(arguments.next().ok_or(USAGE)?),
            flag if flag.starts_with("--") => return Err(USAGE.into()),
            _ => file = Some(argument),
        }
    }
    let passages: Vec<String> = serde_json::from_slice(&fs::read(file.ok_or(USAGE)?)?)?;
    let passages: Vec<&str> = passages.iter().map(String::as_str).collect();
    let default = if rerank.is_some() { default_reranker(DEFAULT_EMBEDDING_MODEL) } else { DEFAULT_EMBEDDING_MODEL };
    let model = model.as_deref().unwrap_or(default);
    let models = Models::from_env(&env::temp_dir().join("docent-throughput"));
    if !models.is_prepared(model) {
        models.fetch(model, &|_, _, _| {})?;
    }

    let start = Instant::now();
    let (kernel, tokens, (first, best)) = if let Some(query) = &rerank {
        let reranker = models.reranker(model)?;
        let times = time(start, runs, || reranker.score(query, &passages))?;
        (reranker.kernel(), reranker.count_tokens(query, &passages), times)
    } else {
        let embedder = models.embedder(model)?;
        let (texts, times) = match &query {
            Some(query) => (vec![query.as_str()], time(start, runs, || embedder.embed_query(query))?),
            None => (passages.clone(), time(start, runs, || embedder.embed_passages(&passages))?),
        };
        (embedder.kernel(), texts.iter().map(|text| embedder.count_tokens(text) + SPECIAL_TOKENS).sum(), times)
    };
    let report = json!({
        "model": model,
        "kernel": kernel,
        "threads": rayon::current_num_threads(),
        "tokens": tokens,
        "seconds": best,
        "first_seconds": first,
        "tokens_per_second": (tokens as f64 / best).round(),
    });
    println!("{report}");
    Ok(())
}

/// The seconds from `start` to the end of a first run, and those of the best of `runs` more.
fn time<T, E>(start: Instant, runs: usize, work: impl Fn() -> Result<T, E>) -> Result<(f64, f64), E> {
    work()?;
    let first = start.elapsed().as_secs_f64();
    let mut best = first;
    for _ in 0..runs {
        let start = Instant::now();
        work()?;
        best = best.min(start.elapsed().as_secs_f64());
    }
    Ok((first, best))
}
