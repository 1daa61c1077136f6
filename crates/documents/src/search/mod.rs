//! Finds the passages that answer a query.

mod answers;
mod code;
mod evidence;
mod hit;
mod intent;
mod joining;
mod pages;
mod question;
mod quoted;
mod request;
mod weights;
mod wording;

use std::collections::HashMap;

use docent_encoder::{DEFAULT_EMBEDDING_MODEL, Embedder, MULTILINGUAL, default_reranker};
use docent_extract::Kind;
use docent_rank::{Language, Mode, Query, VectorQuery};
use docent_store::{Collection, Kinds, Probe};
use serde::Serialize;

use self::answers::Answers;
use self::code::CodeSearch;
use self::evidence::{Judge, Judged, ModelTraits, embed_the_pending};
use self::hit::rounded;
use self::question::Question;
use crate::error::{Error, Result};
use crate::freshness::Effort;
use crate::index::{Index, Opened};
use crate::passage::Passage;

pub use self::answers::odds;
pub use self::hit::Hit;
pub use self::request::{MAX_HITS, MAX_QUERY_BYTES, SearchRequest, check_count};
pub(crate) const PENDING_WARNING: &str =
    "some chunks have no vector yet and are found by their words alone; `docent ingest PATH` finishes them";

/// The hits, best first.
#[derive(Debug, Serialize)]
pub struct SearchReply {
    pub collection: String,
    pub index_path: String,
    pub query: String,
    pub top_k: usize,
    pub mode: Mode,
    pub hits: Vec<Hit>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub limitations: Vec<String>,
    /// The warning, where `auto` had to do without the model.
    #[serde(skip)]
    pub missing_model: Option<String>,
    /// Whether vectors were used although some chunks have none yet.
    #[serde(skip)]
    pub has_pending_vectors: bool,
    /// The collection's languages, the commonest first.
    #[serde(skip)]
    pub languages: Vec<Language>,
    /// The query as analysed, for marking its words.
    #[serde(skip)]
    pub terms: Query,
    /// Whether the model can match a query to text in another language.
    #[serde(skip)]
    pub crosses_languages: bool,
}

impl SearchReply {
    /// Why the ranking is weaker than it could be.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        let pending = self.has_pending_vectors.then_some(PENDING_WARNING);
        self.missing_model.as_deref().into_iter().chain(pending).chain(self.limitations.iter().map(String::as_str))
    }
}

impl Index {
    /// Ranks the collection's chunks for a query.
    pub fn search(&self, request: &SearchRequest) -> Result<SearchReply> {
        request.check()?;
        let mut opened = self.open()?;
        let kinds = request.filters.kind.unwrap_or_default();
        let mut parts = if kinds.contains(Kind::Code) { self.parts(&*opened.reader, Kinds::Code)? } else { Vec::new() };
        parts.extend(kinds.contains(Kind::Document).then(|| opened.collection.clone()));
        parts.retain(|part| part.chunk_count > 0);
        if parts.is_empty() {
            return Err(Error::EmptyCollection(opened.collection.part.name));
        }
        if self.settings.mode != Mode::Keyword {
            self.check_model(&opened.collection, self.settings.required_model.as_ref())?;
        }
        let (embedder, missing_model) = self.fitting_embedder(&opened.collection)?;
        let mode = match (self.settings.mode, &embedder) {
            (Mode::Auto, Some(_)) => Mode::Hybrid,
            (Mode::Auto, None) => Mode::Keyword,
            (mode, _) => mode,
        };
        // An endpoint does not show its vocabulary, and is sent no text that only a search has touched.
        let local_model = embedder.as_deref().filter(|_| self.settings.endpoint.is_none());
        let question = Question::new(&request.query, &parts, &*opened.reader, local_model, mode)?;
        let vector = embedder.as_ref().map(|embedder| embedder.embed_query(&question.as_meant())).transpose()?;
        vector.iter().try_for_each(|vector| opened.collection.accept_width(vector.len()))?;
        let vector = vector.map(|vector| VectorQuery::new(&vector));
        let model = embedder.as_deref().map(traits).transpose()?.unwrap_or_default();

        let filter = self.resolve(&request.filters, &opened)?;
        let probe = Probe { keywords: &question.terms, vector: vector.as_ref(), filter: &filter, depth: MAX_HITS };
        let mut judged = Vec::new();
        for part in &parts {
            if part.part.kind == Kind::Code {
                let (text, vector, unrelated_cosine) = (&request.query, vector.as_ref(), model.unrelated_cosine);
                let search = CodeSearch { text, vector, filter: &filter, mode, unrelated_cosine };
                judged.extend(search.judge(&*opened.reader, &part.part)?);
                continue;
            }
            let candidates = opened.reader.candidates(&part.part, &probe)?;
            let judge = Judge::new(&question, &candidates.word_values, mode, part, model);
            judged.extend(judge.best(candidates, request.depth())?);
        }
        if mode != Mode::Vector && (request.is_question || parts.len() > 1) {
            let wants_reranker = request.is_question && !request.rerank && mode == Mode::Hybrid;
            let reranker = wants_reranker.then(|| self.second_reader(&question, &opened.collection)).flatten();
            let answers = Answers {
                question: &question,
                shares: question.shares(&parts, &*opened.reader)?,
                trust: model.fluency(&question, &opened.collection),
                unrelated_cosine: model.unrelated_cosine,
                embedder: local_model.zip(vector.as_ref()).filter(|_| request.is_question),
                reranker: reranker.as_deref(),
            };
            answers.weigh(&mut judged, request.depth())?;
        }
        let mut limitations = Vec::from_iter(question.notes());
        if mode != Mode::Vector && !quoted::put_phrases_first(&question.phrases, &mut judged) {
            limitations.push(quoted::NOT_FOUND.into());
        }
        if let (Mode::Vector, Some(embedder), Some(vector)) = (mode, &embedder, &vector) {
            // Every hit needs a distance.
            embed_the_pending(&mut judged, embedder, vector)?;
        }
        let mut hits = self.hits(judged, request, mode, &opened)?;
        self.settle(&*opened.reader, hits.iter_mut().map(|hit| &mut hit.passage))?;
        if request.is_question && !request.rerank && question.phrases.is_empty() {
            joining::put_best_run_first(&mut hits);
        }

        Ok(SearchReply {
            limitations: [limitations, self.limitations_of(&*opened.reader, &filter)?].concat(),
            missing_model,
            has_pending_vectors: opened.collection.has_pending && embedder.is_some(),
            languages: opened.collection.languages(),
            collection: opened.collection.part.name,
            index_path: self.settings.index_path.clone(),
            query: request.query.clone(),
            top_k: request.top_k,
            mode,
            hits,
            terms: question.terms,
            crosses_languages: model.is_multilingual,
        })
    }

    fn hits(
        &self,
        mut judged: Vec<Judged>,
        request: &SearchRequest,
        mode: Mode,
        opened: &Opened<'_>,
    ) -> Result<Vec<Hit>> {
        // Ties are broken by place, not by the order of ingest, so equal collections give equal results.
        judged.sort_by(|a, b| score(b, mode).total_cmp(&score(a, mode)).then_with(|| a.place().cmp(&b.place())));
        judged.retain(|row| request.min_score.is_none_or(|floor| rounded(score(row, mode)) >= floor));
        judged.truncate(request.depth());

        let logits =
            if request.rerank { self.rerank(&request.query, &judged, &opened.collection)? } else { Vec::new() };
        let mut ranked: Vec<_> = judged.into_iter().enumerate().collect();
        if request.rerank {
            ranked.sort_by(|(a, _), (b, _)| logits[*b].total_cmp(&logits[*a]));
        }
        let (mut files, mut hits) = (HashMap::new(), Vec::new());
        for (rank, (earlier, row)) in (1..=request.top_k).zip(ranked) {
            let (document, position) = (&row.located.document, row.located.position);
            let file = files
                .entry(document.source.clone())
                .or_insert_with(|| self.look_for_file(document, &opened.root, Effort::Quick));
            hits.push(Hit {
                rank,
                score: rounded(score(&row, mode)),
                distance: row.cosine.map(distance),
                rerank_score: logits.get(earlier).map(|&logit| rounded(logit.into())),
                vector_rank: request.rerank.then_some(earlier + 1),
                evidence: row.evidence.into(),
                passage: Passage::new(document, position..position + 1, row.located.chunk, file),
            });
        }
        Ok(hits)
    }

    fn rerank(&self, query: &str, judged: &[Judged], collection: &Collection) -> Result<Vec<f32>> {
        let name = self.settings.rerank_model.as_deref().unwrap_or_else(|| default_reranker(&collection.model));
        let texts: Vec<String> = judged.iter().map(|row| row.located.chunk.text_in_section()).collect();
        Ok(self.engine.reranker(name)?.score(query, &texts.iter().map(String::as_str).collect::<Vec<_>>())?)
    }
}

fn score(row: &Judged, mode: Mode) -> f64 {
    match (mode, row.cosine) {
        (Mode::Vector, Some(cosine)) => 1.0 / (1.0 + distance(cosine)),
        _ => f64::from(row.evidence),
    }
}

fn traits(embedder: &Embedder) -> Result<ModelTraits> {
    // The weights were chosen with these two, whose unrelated texts have about 0. That spares each search the probe.
    let is_usual = [DEFAULT_EMBEDDING_MODEL, MULTILINGUAL].contains(&embedder.name());
    let unrelated_cosine = if is_usual { 0.0 } else { embedder.unrelated_cosine()? };
    Ok(ModelTraits { is_multilingual: embedder.is_multilingual(), unrelated_cosine })
}

fn distance(cosine: f32) -> f64 {
    rounded(2.0 - 2.0 * f64::from(cosine))
}
