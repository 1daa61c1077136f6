//! `eval`: ranking figures for a labelled set, through the same ingest and search as real use.

mod corpus;
mod figures;
mod set;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::time::Instant;

use docent_documents::{Filters, Hit, Index, MAX_HITS, SearchRequest, Settings};
use docent_rank::Mode;
use docent_skills::{Library, Search};
use serde::Serialize;

use self::corpus::Staged;
use self::figures::{CUTOFF, Figures, QueryOutcome};
use self::set::{LabelledQuery, Set, SetKind};
use crate::ask::Selection;
use crate::{Confidence, Error, Workspace};

/// As many as `ask` looks at.
const HITS: usize = 20;
const ANSWER_PASSAGES: usize = 5;

/// What to score.
#[derive(Clone, Debug, Default)]
pub struct EvalRequest {
    /// A folder in BEIR layout, or a file of queries alone.
    pub path: PathBuf,
    /// The embedding model for the set's own corpus, by its canonical name.
    pub model: Option<String>,
    /// Whether documents are reranked.
    pub rerank: bool,
    /// How many of the worst queries to list for each mode.
    pub worst: usize,
}

/// The figures of each mode.
#[derive(Debug, Serialize)]
pub struct EvalReply {
    /// `documents` or `skills`.
    pub kind: SetKind,
    /// The documents or skills that were ranked.
    pub corpus_size: usize,
    /// The queries that something in the corpus answers.
    pub queries: usize,
    /// The queries that nothing does, for which silence is right.
    pub unanswerable: usize,
    /// The mode that real use has.
    pub mode: Mode,
    /// By mode.
    pub modes: BTreeMap<&'static str, Figures>,
    /// What the user should know.
    pub warnings: Vec<String>,
}

impl Workspace {
    /// Scores the set's own corpus, or without one, the project's index or skills. `--mode` picks a single mode.
    pub fn eval(&self, request: &EvalRequest) -> Result<EvalReply, Error> {
        let set = Set::load(&self.current_folder.join(&request.path))?;
        let staged = set.corpus.as_deref().map(|corpus| Staged::new(corpus, &self.host.dirs.cache)).transpose()?;
        let kind = staged.as_ref().map(|staged| staged.kind).or(set.kind).unwrap_or_else(|| self.kind_of_labels(&set));
        let model = request.model.clone().unwrap_or_else(|| self.model());
        let mut run =
            Evaluation { workspace: self, request, set: &set, staged: staged.as_ref(), model, warnings: Vec::new() };
        let (corpus_size, outcomes) = if kind == SetKind::Skills { run.skills()? } else { run.documents()? };

        let answerable = outcomes[0].1.iter().filter(|outcome| outcome.is_answerable()).count();
        let ran = |mode: &Mode| outcomes.iter().any(|(other, _)| other == mode);
        Ok(EvalReply {
            kind,
            corpus_size,
            queries: answerable,
            unanswerable: set.queries.len() - answerable,
            mode: [self.mode(), Mode::Hybrid].into_iter().find(ran).unwrap_or(Mode::Keyword),
            modes: outcomes
                .iter()
                .map(|(mode, outcomes)| (mode.name(), Figures::new(outcomes, kind, request.worst)))
                .collect(),
            warnings: run.warnings,
        })
    }

    fn kind_of_labels(&self, set: &Set) -> SetKind {
        let library = self.skill_library();
        let mut labels = set.queries.iter().flat_map(|query| query.relevant.keys());
        if labels.any(|id| library.get(id).is_some()) { SetKind::Skills } else { SetKind::Documents }
    }
}

struct Evaluation<'a> {
    workspace: &'a Workspace,
    request: &'a EvalRequest,
    set: &'a Set,
    staged: Option<&'a Staged>,
    model: String,
    warnings: Vec<String>,
}

type Outcomes<'a> = (usize, Vec<(Mode, Vec<QueryOutcome<'a>>)>);

impl<'a> Evaluation<'a> {
    fn modes(&self, has_model: bool) -> Vec<Mode> {
        match self.workspace.host.options.mode {
            Some(mode) if mode != Mode::Auto => vec![mode],
            None if has_model => vec![Mode::Keyword, Mode::Vector, Mode::Hybrid],
            _ => vec![if has_model { Mode::Hybrid } else { Mode::Keyword }],
        }
    }

    fn documents(&mut self) -> Result<Outcomes<'a>, Error> {
        let engine = &self.workspace.host.engine;
        let mut settings =
            Settings { mode: self.workspace.host.options.mode.unwrap_or_default(), ..self.workspace.index_settings()? };
        if let Some(staged) = self.staged {
            settings = staged.ingest(engine, settings, &self.model, &mut self.warnings)?;
        }
        let index = Index::new(engine.clone(), settings.clone())?;
        let catalog = index.catalog(&Filters::default())?;
        let missing_model = index.missing_model_warning(&catalog.embedding_model);
        let ids = self.ids(catalog.documents.iter().map(|document| document.source.as_str()));
        let mut outcomes = Vec::new();
        for mode in self.modes(missing_model.is_none()) {
            let index = Index::new(engine.clone(), Settings { mode, ..settings.clone() })?;
            let run = |query| self.search(&index, query, &ids);
            outcomes.push((mode, self.set.queries.iter().map(run).collect::<Result<_, _>>()?));
        }
        self.warnings.extend(missing_model);
        Ok((catalog.documents.len(), outcomes))
    }

    fn search(
        &self,
        index: &Index,
        query: &'a LabelledQuery,
        ids: &HashMap<String, String>,
    ) -> Result<QueryOutcome<'a>, Error> {
        let request = SearchRequest { top_k: HITS, rerank: self.request.rerank, ..SearchRequest::new(&query.text) };
        let started = Instant::now();
        let hits = index.search(&request)?.hits;
        let mut outcome = self.outcome(query, started);
        let id_of = |hit: &Hit| ids.get(&hit.passage.metadata.source).cloned().unwrap_or_default();
        outcome.extend_ranking(hits.iter().map(id_of));
        if outcome.ranking.len() < CUTOFF && hits.len() == HITS {
            // The figures count documents, and a few long ones have taken all the places.
            outcome.extend_ranking(
                index.search(&SearchRequest { top_k: MAX_HITS, rerank: false, ..request })?.hits.iter().map(id_of),
            );
        }
        let passages = || hits.iter().take(ANSWER_PASSAGES).map(|hit| &hit.passage.text);
        outcome.passage_bytes = passages().map(String::len).sum();
        outcome.holds_answer =
            query.answer.as_ref().map(|answer| passages().any(|text| squeezed(text).contains(&squeezed(answer))));
        let question = SearchRequest {
            top_k: HITS,
            rerank: self.request.rerank,
            is_question: true,
            ..SearchRequest::new(&query.text)
        };
        let mut hits = index.search(&question)?.hits;
        index.join_neighbours(&mut hits, ANSWER_PASSAGES, |_| false)?;
        let selection = Selection::new(&hits, ANSWER_PASSAGES);
        outcome.offered = selection
            .hits
            .first()
            .filter(|_| selection.confidence == Confidence::High)
            .map(|hit| id_of(hit))
            .into_iter()
            .collect();
        outcome.spoke_up = selection.confidence != Confidence::Low;
        Ok(outcome)
    }

    fn skills(&mut self) -> Result<Outcomes<'a>, Error> {
        let mut library = match self.staged {
            Some(staged) => Library::open(&staged.library(&self.workspace.host.dirs.cache), None),
            None => self.workspace.skill_library(),
        };
        self.warnings.extend(library.warnings());
        let embedder = self.workspace.host.engine.embedder(
            self.workspace.host.options.mode.unwrap_or_default(),
            &self.model,
            None,
        )?;
        if let Some(embedder) = &embedder {
            library.fill_vectors(embedder, None);
        }
        let ids = self.ids(library.skills().iter().map(|skill| skill.id.as_str()));
        let injected_at_most = self.workspace.config.skill_retrieval.top_k;
        let run = |mode, query: &'a LabelledQuery| {
            let started = Instant::now();
            let hits = library
                .search_with(&Search {
                    mode,
                    ..Search::new(&query.text, CUTOFF.max(injected_at_most), embedder.as_deref())
                })
                .hits;
            let mut outcome = self.outcome(query, started);
            let id_of = |hit: &docent_skills::SkillHit<'_>| ids.get(&hit.skill.id).cloned().unwrap_or_default();
            outcome.extend_ranking(hits.iter().map(id_of));
            outcome.offered = hits.iter().take(injected_at_most).filter(|hit| hit.is_injected()).map(id_of).collect();
            outcome.spoke_up = !outcome.offered.is_empty();
            outcome
        };
        let run_all = |mode| (mode, self.set.queries.iter().map(|query| run(mode, query)).collect());
        Ok((library.skills().len(), self.modes(embedder.is_some()).into_iter().map(run_all).collect()))
    }

    /// The set's id for each source or skill id. Warns of labels that name nothing in the project.
    fn ids<'b>(&mut self, names: impl Iterator<Item = &'b str>) -> HashMap<String, String> {
        if let Some(staged) = self.staged {
            return names.filter_map(|name| Some((name.to_owned(), staged.id_of(name)?.to_owned()))).collect();
        }
        let ids: HashMap<_, _> = names.map(|name| (name.to_owned(), name.to_owned())).collect();
        let labels: std::collections::BTreeSet<_> =
            self.set.queries.iter().flat_map(|query| query.relevant.keys()).collect();
        let unknown = labels.into_iter().filter(|label| !ids.contains_key(*label));
        self.warnings
            .extend(unknown.map(|label| format!("`{label}` is expected but not indexed, so it counts as missed")));
        ids
    }

    /// In a set's own corpus, a label for a row that is not there means that the query has no answer.
    fn outcome(&self, query: &'a LabelledQuery, started: Instant) -> QueryOutcome<'a> {
        let took = started.elapsed();
        let is_there = |id: &str| self.staged.is_none_or(|staged| staged.has(id));
        QueryOutcome::new(
            query,
            query.relevant.iter().filter(|(id, _)| is_there(id)).map(|(id, gain)| (id.as_str(), *gain)).collect(),
            took,
        )
    }
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}
