//! What a search is given, and what it returns.

use std::path::Path;

use docent_encoder::Embedder;
use docent_rank::Mode;
use serde::Serialize;

use super::evidence::Signals;
use super::withheld::Withheld;
use crate::skill::Skill;

/// A search, with every choice.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    /// Any text. Of a long one, the beginning and the end are read.
    pub query: &'a str,
    pub top_k: usize,
    /// The model that [`crate::Library::fill_vectors`] was given. Without it, ranking is by keywords.
    pub embedder: Option<&'a Embedder>,
    /// What [`super::vector_of_prompt`] gave for `query` and `embedder`, if the caller has it already.
    pub vector: Option<&'a [f32]>,
    /// [`Mode::Vector`] ranks by cosine alone, and [`Mode::Keyword`] ignores the model.
    pub mode: Mode,
    /// Ranks only the skills that this accepts.
    pub within: Option<&'a dyn Fn(&Skill) -> bool>,
    /// Whether each hit gets its [`Explanation`].
    pub explain: bool,
    /// Whether to rank only the request in it, and not all of its text.
    pub is_prompt: bool,
    /// Whether the conversation has had earlier turns, which makes a follow-up likelier than a new task.
    pub is_under_way: bool,
    /// The project, in which skills for other stacks are unlikely.
    pub project: Option<&'a Path>,
}

impl<'a> Search<'a> {
    /// A search of the whole library, fused if there is a model.
    pub fn new(query: &'a str, top_k: usize, embedder: Option<&'a Embedder>) -> Self {
        Self {
            query,
            top_k,
            embedder,
            vector: None,
            mode: Mode::Auto,
            within: None,
            explain: false,
            is_prompt: true,
            is_under_way: false,
            project: None,
        }
    }
}

#[derive(Debug)]
pub struct Ranking<'a> {
    /// The mode that was used; never `Auto`.
    pub mode: Mode,
    /// Best first.
    pub hits: Vec<SkillHit<'a>>,
}

/// One skill that matches.
#[derive(Debug)]
pub struct SkillHit<'a> {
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

impl SkillHit<'_> {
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
    /// What its evidence is weighed from.
    pub signals: Option<Signals>,
}

/// What one word of the query added to a field's BM25 score.
#[derive(Clone, Debug, Serialize)]
pub struct WordScore {
    /// As typed, in lower case.
    pub word: String,
    pub score: f32,
}
