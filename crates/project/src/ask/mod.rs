//! `ask`: the best passages and the skills that apply, from an index that it brings up to date first.

mod advice;
mod commands;
mod confidence;
mod likeness;
mod period;
mod present;
mod recall;
mod refresh;
mod selection;
mod trimming;
mod voice;
mod whereabouts;

use std::time::{Duration, Instant};

use docent_documents::{About, Error as IndexError, Hit, Index, Kinds, MAX_HITS, Passage, SearchReply, SearchRequest};
use docent_rank::{Language, Mode, Query};
use docent_skills::Origin;
use serde::Serialize;

use self::advice::Advice;
pub use self::confidence::Confidence;
use self::recall::Recall;
pub(crate) use self::selection::Selection;
use crate::{Error, FoundSkill, Workspace};

/// Hits fetched beyond the limit, to stand in for those that are stale or duplicates.
const SPARE_HITS: usize = 15;
const SKILL_VECTOR_BUDGET: Duration = Duration::from_millis(500);

#[derive(Clone, Debug, clap::Args, serde::Deserialize, schemars::JsonSchema)]
#[command(mut_arg("top_k", |count| count.long("limit")))]
pub struct AskRequest {
    #[command(flatten)]
    #[serde(flatten)]
    pub search: SearchRequest,
    /// If false, answer from the index as it is, and write nothing
    #[arg(long = "no-refresh", action = clap::ArgAction::SetFalse, help = "Answer from the index as it is, and write nothing")]
    #[serde(default = "yes")]
    pub refresh: bool,
}

fn yes() -> bool {
    true
}

/// What the project knows about a question. Writing the answer is the caller's job.
#[derive(Debug, Serialize)]
pub struct AskReply {
    /// The question.
    pub query: String,
    /// Best first; empty where nothing supports an answer.
    pub citations: Vec<Citation>,
    /// The skills that apply to it.
    pub skills: Vec<FoundSkill>,
    /// How likely the first citation is to hold the answer.
    pub confidence: Confidence,
    /// The question's language, as far as it shows.
    pub search_language: Option<&'static str>,
    /// The collection's languages, the commonest first.
    pub document_languages: Vec<&'static str>,
    /// What the answer may be missing, and why.
    pub limitations: Vec<String>,
    /// What to do next.
    pub next_actions: Vec<String>,
    /// The question as analysed, for marking its words.
    #[serde(skip)]
    pub terms: Option<Query>,
    /// Whether [`Workspace::finish_backlog`] has work to do, and is allowed to.
    #[serde(skip)]
    pub has_backlog: bool,
}

/// A [`Passage`] under the keys that `verify` takes.
#[derive(Clone, Debug, Serialize)]
pub struct Citation {
    pub chunk_id: String,
    pub source: String,
    pub title: String,
    pub citation: String,
    pub text: String,
    pub score: f64,
    #[serde(flatten)]
    pub about: About,
    #[serde(skip)]
    pub passage: Passage,
}

impl Workspace {
    /// Answers from the project's documents. Needs no set-up, and works without being allowed to write.
    pub fn ask(&self, request: &AskRequest) -> Result<AskReply, Error> {
        let mut question = request.search.clone();
        docent_documents::check_count("limit", question.top_k)?;
        question.check()?;
        let index = self.index_for(question.filters.kind)?;
        question.filters.kind.get_or_insert(Kinds::All);
        question.is_question = true;
        let question = &question;
        let mut advice = Advice::new(self, &index);
        let may_write = self.refresh_for_ask(&index, request.refresh, &mut advice)?;

        let first_look = self.first_look(&index, question);
        let Recall { mut found, limitations, disputes } =
            Recall::of(&index, first_look.as_ref().unwrap_or(question), |request| {
                self.search_from_here(&index, request, may_write)
            })?;
        advice.limitations.extend(limitations);
        if let Some(found) = &mut found {
            let is_disputed = |passage: &Passage| disputes.as_flattened().contains(&passage.citation);
            index.join_neighbours(&mut found.hits, question.top_k, is_disputed)?;
        }
        let languages = found.as_ref().map(|found| found.languages.clone()).unwrap_or_default();
        let search_language = Language::guess(&question.query, &languages);
        let selection = Selection::new(found.as_ref().map_or(&[], |found| &found.hits), question.top_k)
            .with_disputes(disputes)
            .trimmed(question.top_k);
        let mut has_backlog = false;
        match &found {
            Some(found) => {
                let pending = if found.mode == Mode::Keyword { 0 } else { index.backlog()? };
                let has_text_to_finish = advice.has_unread_files && self.is_repository();
                has_backlog = (pending > 0 || has_text_to_finish) && may_write && self.has_background();
                advice.on_ranking(found, pending, may_write);
                advice.on_selection(&selection, question, found, search_language);
            }
            None => advice.on_empty_index(may_write),
        }
        let mut skills =
            self.applicable_skills(&question.query, Instant::now() + SKILL_VECTOR_BUDGET).unwrap_or_else(|error| {
                advice.limitations.push(format!("skills could not be ranked: {error}"));
                Vec::new()
            });
        // The bundled skills say nothing of what this project is.
        skills.retain(|found| first_look.is_none() || found.skill.origin != Origin::Bundled);
        Ok(AskReply {
            query: question.query.clone(),
            citations: selection.hits.iter().copied().map(Citation::from).collect(),
            skills,
            confidence: selection.confidence,
            search_language: search_language.map(Language::code),
            document_languages: languages.into_iter().map(Language::code).collect(),
            limitations: advice.limitations,
            next_actions: advice.next_actions,
            terms: found.map(|found| found.terms),
            has_backlog,
        })
    }

    fn search_from_here(
        &self,
        index: &Index,
        request: &SearchRequest,
        may_write: bool,
    ) -> Result<Option<SearchReply>, Error> {
        let mut found = self.search_if_indexed(index, request, may_write)?;
        found.iter_mut().for_each(|found| self.prefer_current_folder(&mut found.hits));
        Ok(found)
    }

    fn search_if_indexed(
        &self,
        index: &Index,
        question: &SearchRequest,
        may_write: bool,
    ) -> Result<Option<SearchReply>, Error> {
        if !may_write && index.awaits_carry_over()? {
            return Ok(None);
        }
        let top_k = if question.rerank { question.depth() } else { MAX_HITS.min(question.top_k + SPARE_HITS) };
        match index.search_past_stale(&SearchRequest { top_k, rerank_candidates: Some(top_k), ..question.clone() }) {
            Ok(found) => Ok(Some(found)),
            Err(IndexError::NoIndex(_) | IndexError::EmptyCollection(_)) => Ok(None),
            Err(IndexError::NoCollection { name, .. }) if name == self.own_collection() => Ok(None),
            Err(error) => Err(error.into()),
        }
    }
}

impl From<&Hit> for Citation {
    fn from(Hit { passage, score, .. }: &Hit) -> Self {
        let Passage { id, text, citation, about, metadata, .. } = passage.clone();
        Self {
            chunk_id: id,
            source: metadata.source,
            title: metadata.title,
            citation,
            text,
            score: *score,
            about,
            passage: passage.clone(),
        }
    }
}
