//! Ranks a library for a query, and says which skills are worth an agent's attention unasked.

mod evidence;
mod intent;
mod judge;
mod prompt;
mod ranker;
mod request;
mod stack;
#[cfg(test)]
mod tests;
mod trigger;
mod withheld;

use docent_encoder::Embedder;

pub use self::intent::cues;
pub use self::prompt::request_in;
use self::ranker::Ranker;
pub use self::request::{Explanation, Ranking, Search, SkillHit, WordScore};
pub use self::trigger::spaced_words;
pub use self::withheld::Withheld;
use crate::library::Library;

impl Library {
    /// The skills that match best. Vectors count once [`Library::fill_vectors`] has been called.
    pub fn search_with(&self, search: &Search) -> Ranking<'_> {
        let ranker = Ranker::new(self, search);
        let request = if search.is_prompt { request_in(search.query) } else { String::new() };
        let text = if request.is_empty() { search.query } else { &request };
        let mut known = search.vector;
        let mut rankings: Vec<_> = prompt::parts(text).iter().map(|part| ranker.rank(part, known.take())).collect();
        let mode = rankings[0].mode;
        let mut hits = if rankings.len() == 1 { rankings.remove(0).hits } else { merge(rankings, search.top_k) };
        if request.is_empty() {
            hits.iter_mut().for_each(|hit| hit.withheld = Some(Withheld::NoRequest));
        }
        Ranking { mode, hits }
    }
}

/// The first vector that a search for `prompt` needs. It takes no library, so it can be computed while one is opened.
pub fn vector_of_prompt(prompt: &str, embedder: &Embedder) -> Option<Vec<f32>> {
    let request = Some(request_in(prompt)).filter(|request| !request.is_empty())?;
    embedder.embed_query(prompt::parts(&request).first()?).ok()
}

/// The best hits of a prompt's parts. A part counts as much as it calls for any skill, so pasted noise counts little.
fn merge(rankings: Vec<Ranking<'_>>, top_k: usize) -> Vec<SkillHit<'_>> {
    let mut hits = Vec::new();
    for ranking in rankings {
        let weight = 0.2 + 0.8 * ranking.hits.iter().map(|hit| hit.evidence).fold(0.0, f32::max);
        hits.extend(ranking.hits.into_iter().map(|hit| SkillHit { score: hit.score * weight, ..hit }));
    }
    hits.sort_by(|a, b| a.skill.id.cmp(&b.skill.id).then(b.score.total_cmp(&a.score)));
    hits.dedup_by(|lower, kept| {
        let is_same = lower.skill.id == kept.skill.id;
        if is_same {
            let surer = if lower.evidence > kept.evidence { lower.withheld } else { kept.withheld };
            kept.withheld = kept.withheld.and(lower.withheld).and(surer);
            kept.evidence = kept.evidence.max(lower.evidence);
        }
        is_same
    });
    hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    hits.truncate(top_k);
    hits
}
