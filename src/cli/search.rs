use docent_documents::{Filters, MAX_HITS, SearchReply, SearchRequest};

use crate::context::Context;
use crate::failure::Result;
use crate::ui::Text;

/// Find the passages that best match a query, in the index as it is
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  docent search \"rotate the TLS certificate\" --path docs\n  docent search -- --force"
)]
pub(super) struct Args {
    /// Plain words; there is no query syntax
    #[arg(required = true, value_name = "QUERY")]
    words: Vec<String>,
    /// How many hits, from 1 to 100
    #[arg(long, default_value_t = 5, value_name = "N", value_parser = hit_count())]
    top_k: usize,
    #[command(flatten)]
    narrowing: Narrowing,
}

/// The filters and reranking flags, which `ask` has too.
#[derive(clap::Args)]
pub(super) struct Narrowing {
    #[command(flatten)]
    filters: Filters,
    /// Only hits with at least this score, from 0 to 1
    #[arg(long, value_name = "SCORE", value_parser = parse_score)]
    min_score: Option<f64>,
    /// Order the hits with a second model: slower, and more often right
    #[arg(long, overrides_with = "no_rerank")]
    rerank: bool,
    /// Do not rerank [default]
    #[arg(long)]
    no_rerank: bool,
    /// How many candidates to rerank, from the number of hits to 100 [default: 20]
    #[arg(long, value_name = "N", value_parser = hit_count())]
    rerank_candidates: Option<usize>,
}

impl Narrowing {
    pub fn request(self, words: &[String], top_k: usize) -> SearchRequest {
        let Self { filters, min_score, rerank, rerank_candidates, .. } = self;
        SearchRequest { query: words.join(" "), top_k, filters, min_score, rerank, rerank_candidates }
    }
}

pub(super) fn hit_count() -> clap::builder::RangedU64ValueParser<usize> {
    (1..=MAX_HITS as u64).into()
}

pub(super) fn parse_score(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|score| (0.0..=1.0).contains(score)).ok_or("it must be a number from 0 to 1")
}

pub(super) fn run(args: Args, context: &Context) -> Result {
    let request = args.narrowing.request(&args.words, args.top_k);
    let reply = context.index()?.search(&request)?;
    reply.warnings().for_each(|warning| context.ui.warn(warning));
    context.ui.reply(&reply, |reply, out| render(reply, &request, out))
}

fn render(reply: &SearchReply, request: &SearchRequest, out: &mut Text) {
    for hit in &reply.hits {
        let reranked = hit.rerank_score.map(|logit| format!("  rerank {logit:.2}")).unwrap_or_default();
        if hit.rank > 1 {
            out.line("");
        }
        out.passage(&hit.passage, Some(&reply.terms), &format!("  score {:.2}{reranked}", hit.score));
    }
    if reply.hits.is_empty() {
        let is_narrowed = request.filters.named().next().is_some() || request.min_score.is_some();
        out.line(if is_narrowed {
            "No hits. Try without the filters; `docent catalog` lists the documents."
        } else {
            "No hits. Try other words."
        });
    }
}
