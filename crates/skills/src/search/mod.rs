//! Ranks a library for a query, and says which skills are worth an agent's attention unasked.

mod evidence;
mod prompt;
mod ranker;
#[cfg(test)]
mod tests;
mod trigger;
mod withheld;

use docent_encoder::Embedder;
use docent_rank::Mode;
use serde::Serialize;

use self::ranker::Ranker;
pub use self::trigger::spaced_words;
pub use self::withheld::Withheld;
use crate::library::Library;
use crate::skill::Skill;

/// A search, with every choice.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    /// Any text. Of a long one, the beginning and the end are read.
    pub query: &'a str,
    pub top_k: usize,
    /// The model that [`Library::fill_vectors`] was given. Without it, ranking is by keywords.
    pub embedder: Option<&'a Embedder>,
    /// [`Mode::Vector`] ranks by cosine alone, and [`Mode::Keyword`] ignores the model.
    pub mode: Mode,
    /// Ranks only the skills that this accepts.
    pub within: Option<&'a dyn Fn(&Skill) -> bool>,
    /// Whether each hit gets its [`Explanation`].
    pub explain: bool,
}

impl<'a> Search<'a> {
    /// A search of the whole library, fused if there is a model.
    pub fn new(query: &'a str, top_k: usize, embedder: Option<&'a Embedder>) -> Self {
        Self { query, top_k, embedder, mode: Mode::Auto, within: None, explain: false }
    }
}

#[derive(Debug)]
pub struct Ranking<'a> {
    /// The mode that was used; never `Auto`.
    pub mode: Mode,
    /// Best first.
    pub hits: Vec<Hit<'a>>,
}

/// One skill that matches.
#[derive(Debug)]
pub struct Hit<'a> {
    pub skill: &'a Skill,
    /// From 0 to 1, relative to the other skills for this query.
    pub score: f32,
    /// From 0 to 1: how surely the query calls for this skill, comparable between queries.
    pub evidence: f32,
    /// Why the hook would leave it out, if it would.
    pub withheld: Option<Withheld>,
    /// If it was asked for.
    pub explanation: Option<Explanation>,
}

impl Hit<'_> {
    pub fn is_injected(&self) -> bool {
        self.withheld.is_none()
    }
}

/// Why a skill scored what it did.
#[derive(Clone, Debug)]
pub struct Explanation {
    /// The words that matched the name, description or triggers, strongest first.
    pub description: Vec<WordScore>,
    /// The words that matched those or the body, strongest first.
    pub body: Vec<WordScore>,
    /// Between the query and the name and description, where the model was used.
    pub cosine: Option<f32>,
}

/// What one word of the query added to a field's BM25 score.
#[derive(Clone, Debug, Serialize)]
pub struct WordScore {
    /// As typed, in lower case.
    pub word: String,
    pub score: f32,
}

impl Library {
    /// The skills that match best. Vectors count once [`Library::fill_vectors`] has been called.
    pub fn search_with(&self, search: &Search) -> Ranking<'_> {
        let ranker = Ranker::new(self, search);
        let mut rankings: Vec<_> = prompt::parts(search.query).iter().map(|part| ranker.rank(part)).collect();
        if rankings.len() == 1 {
            return rankings.remove(0);
        }
        Ranking { mode: rankings[0].mode, hits: merge(rankings, search.top_k) }
    }
}

/// The best hits of a prompt's parts. A part counts as much as it calls for any skill, so pasted noise counts little.
fn merge(rankings: Vec<Ranking<'_>>, top_k: usize) -> Vec<Hit<'_>> {
    let mut hits = Vec::new();
    for ranking in rankings {
        let weight = 0.2 + 0.8 * ranking.hits.iter().map(|hit| hit.evidence).fold(0.0, f32::max);
        hits.extend(ranking.hits.into_iter().map(|hit| Hit { score: hit.score * weight, ..hit }));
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
