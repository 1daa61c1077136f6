//! Ranks a library for a query, and says which skills are worth an agent's attention unasked.

mod evidence;
mod prompt;
#[cfg(test)]
mod tests;

use docent_encoder::Embedder;
use docent_rank::{Best, Bm25, Bm25Params, KeySet, KeywordSegment, Language, Mode, Query, Scale, VectorQuery};
use serde::Serialize;

use self::evidence::{Evidence, THRESHOLD};
use crate::index::Segment;
use crate::library::Library;
use crate::skill::Skill;

/// The shares of the summary's words, the whole file's words and the vector in a fused score.
const WEIGHTS: [f32; 3] = [0.15, 0.35, 0.5];
/// The same for a skill without a vector.
const KEYWORD_WEIGHTS: [f32; 2] = [0.4, 0.6];
/// Every text has some cosine to every other. Below this, and with no word in common, a skill is no result.
const MIN_COSINE: f32 = 0.12;

/// A search, with every choice.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    /// Any text. Of a long one, the beginning and the end are read.
    pub query: &'a str,
    /// The most hits to return.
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

/// The result of a search.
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
    /// The skill.
    pub skill: &'a Skill,
    /// From 0 to 1, relative to the other skills for this query.
    pub score: f32,
    /// From 0 to 1: how surely the query calls for this skill, comparable between queries.
    pub evidence: f32,
    /// Whether the evidence is enough for the hook, and the skill is not manual.
    pub injected: bool,
    /// If it was asked for.
    pub explanation: Option<Explanation>,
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
    /// Its share.
    pub score: f32,
}

/// What each of the three rankers makes of one skill.
struct Signals<'a> {
    skill: &'a Skill,
    summary: f32,
    whole: f32,
    cosine: Option<f32>,
}

impl Library {
    /// The `top_k` skills that best match `query`. Vectors count once [`Library::fill_vectors`] has been called.
    pub fn search(&self, query: &str, top_k: usize, embedder: Option<&Embedder>) -> Ranking<'_> {
        self.search_with(&Search::new(query, top_k, embedder))
    }

    /// Like [`Library::search`], with every choice.
    pub fn search_with(&self, search: &Search) -> Ranking<'_> {
        let languages = self.enabled.iter().filter_map(|skill| skill.facts.language.as_deref());
        let languages: foldhash::HashSet<&str> = languages.collect();
        let languages = languages.into_iter().filter_map(Language::from_code).chain([Language::ENGLISH]);
        let query = Query::new(&prompt::for_keywords(search.query), languages);
        let live: KeySet = self.enabled.iter().map(|skill| skill.facts.key).collect();
        let fields = [self.field(|segment| &segment.summary), self.field(|segment| &segment.whole)];
        let [summary, whole] = fields.each_ref().map(|field| Bm25::score(&query, field, &live, Bm25Params::default()));

        let cosine_of = self.cosines(search);
        let signals = self.enabled.iter().filter(|skill| search.within.is_none_or(|within| within(skill)));
        let signals = signals.map(|skill| {
            let cosine = cosine_of.as_ref().and_then(|cosine_of| cosine_of(skill));
            Signals { skill, summary: summary.of(skill.facts.key), whole: whole.of(skill.facts.key), cosine }
        });
        let signals: Vec<Signals> = signals.collect();
        let mode = match search.mode {
            _ if cosine_of.is_none() => Mode::Keyword,
            Mode::Vector => Mode::Vector,
            _ => Mode::Hybrid,
        };

        let evidence = Evidence::new(&query, &summary, &whole);
        let hit = |found: docent_rank::Scored| {
            let Signals { skill, cosine, .. } = signals[found.key as usize];
            let evidence = evidence.of(skill.facts.key, cosine);
            let explanation = search.explain.then(|| Explanation {
                description: word_scores(&summary, skill),
                body: word_scores(&whole, skill),
                cosine,
            });
            Hit {
                skill,
                score: found.score,
                evidence,
                injected: evidence >= THRESHOLD && !skill.is_manual(),
                explanation,
            }
        };
        Ranking { mode, hits: best(&signals, mode, search.top_k).into_sorted().into_iter().map(hit).collect() }
    }

    fn field(&self, field: impl Fn(&Segment) -> &KeywordSegment) -> Vec<KeywordSegment> {
        self.indexes.iter().flat_map(|index| &index.segments).map(|segment| field(segment).clone()).collect()
    }

    /// Embeds the query, if there is a model and it has filled the library's vectors.
    fn cosines(&self, search: &Search) -> Option<impl Fn(&Skill) -> Option<f32>> {
        let embedder = search.embedder.filter(|_| search.mode != Mode::Keyword)?;
        let (_, vectors) = self.vectors.as_ref().filter(|(model, _)| model == embedder.name())?;
        let embed = |text| embedder.embed_query(text).ok().map(|vector| VectorQuery::new(&vector));
        let queries: Vec<_> = prompt::for_vectors(search.query).into_iter().map(embed).collect::<Option<_>>()?;
        // To a model that lacks a language, all texts in it look alike.
        let reads_any_language = embedder.is_multilingual() || search.mode == Mode::Vector;
        Some(move |skill: &Skill| {
            let queries = queries.iter().filter(|_| reads_any_language || skill.facts.language.is_none());
            queries.filter_map(|query| query.cosine_of(vectors, skill.facts.passage)).reduce(f32::max)
        })
    }
}

/// The best of `signals`, keyed by position.
fn best(signals: &[Signals], mode: Mode, top_k: usize) -> Best {
    let summary = Scale::from_zero(signals.iter().map(|signals| signals.summary));
    let whole = Scale::from_zero(signals.iter().map(|signals| signals.whole));
    let vector = Scale::from_zero(signals.iter().filter_map(|signals| signals.cosine));
    let mut best = Best::new(top_k);
    for (position, signals) in (0..).zip(signals) {
        let (summary, whole) = (summary.of(signals.summary), whole.of(signals.whole));
        let score = match signals.cosine {
            Some(cosine) if mode == Mode::Vector => cosine.max(0.0),
            Some(cosine) if whole > 0.0 || cosine >= MIN_COSINE => {
                WEIGHTS[0] * summary + WEIGHTS[1] * whole + WEIGHTS[2] * vector.of(cosine)
            }
            _ => KEYWORD_WEIGHTS[0] * summary + KEYWORD_WEIGHTS[1] * whole,
        };
        if score > 0.0 {
            best.offer(position, score.min(1.0));
        }
    }
    best
}

fn word_scores(field: &Bm25, skill: &Skill) -> Vec<WordScore> {
    let words = field.explain(skill.facts.key).into_iter();
    let mut words: Vec<_> = words.map(|(word, score)| WordScore { word: word.to_owned(), score }).collect();
    words.sort_by(|a, b| b.score.total_cmp(&a.score));
    words
}
