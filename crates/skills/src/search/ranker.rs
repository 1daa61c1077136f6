//! Scores every skill three ways, by its summary's words, its whole file's words and its vector, and fuses them.

use docent_rank::{
    Best, Bm25, Bm25Params, KeySet, KeywordSegment, Language, Mode, Query, Scale, Scored, VectorQuery, VectorSegment,
};
use foldhash::HashSet;

use super::evidence::{Evidence, THRESHOLD};
use super::trigger::is_triggered;
use super::{Explanation, Hit, Ranking, Search, Withheld, WordScore};
use crate::library::Library;
use crate::skill::Skill;

/// A body that keeps returning to a word is about it, so repeats count for longer there.
const WHOLE_PARAMS: Bm25Params = Bm25Params { k1: 2.5, b: 0.75 };
/// The summary's share of the score for words.
const SUMMARY_SHARE: f32 = 0.35;
/// The vector's share of a fused score.
const VECTOR_SHARE: f32 = 0.36;
/// Every text is somewhat like every other. Below this, and with no word in common, a skill is no result.
const MIN_LIKENESS: f32 = 0.1;
/// A skill with less than this share of the best one's score is not injected beside it.
const MIN_SHARE_OF_BEST: f32 = 0.5;

pub(super) struct Ranker<'a, 's> {
    search: &'s Search<'s>,
    skills: Vec<&'a Skill>,
    live: KeySet,
    languages: Vec<Language>,
    summary: Vec<KeywordSegment>,
    whole: Vec<KeywordSegment>,
    /// Empty if the model is not used.
    vectors: Vec<VectorSegment>,
    baseline: f32,
    uses_triggers: bool,
}

impl<'a, 's> Ranker<'a, 's> {
    pub fn new(library: &'a Library, search: &'s Search<'s>) -> Self {
        let codes: HashSet<_> = library.enabled.iter().filter_map(|skill| skill.facts.language.as_deref()).collect();
        let segments = library.indexes.iter().flat_map(|index| &index.segments);
        let model = search.embedder.filter(|_| search.mode != Mode::Keyword).map(|embedder| embedder.name());
        let vectors = library.vectors.iter().filter(|(name, _)| Some(name.as_str()) == model).flat_map(|(_, all)| all);
        Self {
            search,
            uses_triggers: library.uses_triggers,
            skills: library.enabled.iter().filter(|skill| search.within.is_none_or(|within| within(skill))).collect(),
            live: library.enabled.iter().map(|skill| skill.facts.key).collect(),
            languages: codes.into_iter().filter_map(Language::from_code).chain([Language::ENGLISH]).collect(),
            summary: segments.clone().map(|segment| segment.summary.clone()).collect(),
            whole: segments.map(|segment| segment.whole.clone()).collect(),
            baseline: vectors.clone().next().map_or(0.0, |vectors| vectors.baseline),
            vectors: vectors.map(|vectors| vectors.rows.clone()).collect(),
        }
    }

    pub fn rank(&self, prompt: &str) -> Ranking<'a> {
        let query = Query::new(prompt, self.languages.iter().copied());
        let summary = Bm25::score(&query, &self.summary, &self.live, Bm25Params::default());
        let whole = Bm25::score(&query, &self.whole, &self.live, WHOLE_PARAMS);
        let cosines = self.cosines(prompt);
        let mode = match self.search.mode {
            _ if cosines.is_none() => Mode::Keyword,
            Mode::Vector => Mode::Vector,
            _ => Mode::Hybrid,
        };
        let cosines = cosines.unwrap_or_else(|| vec![None; self.skills.len()]);

        let best = self.best(&summary, &whole, &cosines, mode);
        let best_offered = best.iter().find(|found| !self.skills[found.key as usize].is_manual());
        let min_score = best_offered.map_or(0.0, |found| found.score * MIN_SHARE_OF_BEST);
        let evidence = Evidence { prompt, query: &query, summary: &summary, whole: &whole };
        // Libraries keep copies of a skill for several agents, and one is enough.
        let mut offered = HashSet::default();
        let hit = |&Scored { key, score }: &Scored| {
            let (skill, cosine) = (self.skills[key as usize], cosines[key as usize]);
            let mut evidence = evidence.of(skill, cosine.map(|cosine| self.likeness(cosine)));
            // The file is read only where a phrase could be in the prompt, and would make a difference.
            if matches!(evidence, Ok(..THRESHOLD) | Err(Withheld::OnlyItsName))
                && self.uses_triggers
                && score >= min_score
                && summary.of(skill.facts.key) > 0.0
                && is_triggered(skill, prompt)
            {
                evidence = Ok(THRESHOLD);
            }
            let explain = || Explanation { description: words(&summary, skill), body: words(&whole, skill), cosine };
            let withheld = match evidence {
                _ if skill.is_manual() => Some(Withheld::Manual),
                Err(withheld) => Some(withheld),
                Ok(THRESHOLD..) if score < min_score => Some(Withheld::Outscored),
                Ok(THRESHOLD..) => (!offered.insert(skill.facts.passage)).then_some(Withheld::Duplicate),
                Ok(_) => Some(Withheld::WeakEvidence),
            };
            Hit {
                skill,
                score,
                evidence: evidence.unwrap_or(0.0),
                withheld,
                explanation: self.search.explain.then(explain),
            }
        };
        Ranking { mode, hits: best.iter().map(hit).collect() }
    }

    /// Each skill's cosine to `prompt`, if the model is used.
    fn cosines(&self, prompt: &str) -> Option<Vec<Option<f32>>> {
        let embedder = self.search.embedder.filter(|_| !self.vectors.is_empty())?;
        let query = VectorQuery::new(&embedder.embed_query(prompt).ok()?);
        // To a model that lacks a language, all texts in it look alike.
        let reads_any_language = embedder.is_multilingual() || self.search.mode == Mode::Vector;
        let cosine = |skill: &&Skill| {
            let is_readable = reads_any_language || skill.facts.language.is_none();
            query.cosine_of(&self.vectors, skill.facts.passage).filter(|_| is_readable)
        };
        Some(self.skills.iter().map(cosine).collect())
    }

    /// A cosine on a scale where unrelated texts have 0, whatever the model.
    fn likeness(&self, cosine: f32) -> f32 {
        (cosine - self.baseline) / (1.0 - self.baseline)
    }

    /// The best skills, keyed by position.
    fn best(&self, summary: &Bm25, whole: &Bm25, cosines: &[Option<f32>], mode: Mode) -> Vec<Scored> {
        // About what one rare word scores: where the best match is that weak, the vector should decide.
        let slack = (whole.rows() as f32).ln_1p();
        let scaled = |field: &Bm25| {
            let scores: Vec<f32> = self.skills.iter().map(|skill| field.of(skill.facts.key)).collect();
            let scale = Scale::new(scores.iter().copied(), slack);
            scores.into_iter().map(move |score| scale.of(score))
        };
        let vector = Scale::new(cosines.iter().flatten().map(|&cosine| self.likeness(cosine)), 0.0);
        let mut best = Best::new(self.search.top_k);
        for (position, ((summary, whole), cosine)) in (0..).zip(scaled(summary).zip(scaled(whole)).zip(cosines)) {
            let words = SUMMARY_SHARE * summary + (1.0 - SUMMARY_SHARE) * whole;
            let score = match cosine.map(|cosine| self.likeness(cosine)) {
                Some(likeness) if mode == Mode::Vector => likeness.min(1.0),
                Some(likeness) if words > 0.0 || likeness >= MIN_LIKENESS => {
                    (1.0 - VECTOR_SHARE) * words + VECTOR_SHARE * vector.of(likeness)
                }
                _ => words,
            };
            if score > 0.0 {
                best.offer(position, score);
            }
        }
        best.into_sorted()
    }
}

fn words(field: &Bm25, skill: &Skill) -> Vec<WordScore> {
    let words = field.explain(skill.facts.key).into_iter();
    let mut words: Vec<_> = words.map(|(word, score)| WordScore { word: word.to_owned(), score }).collect();
    words.sort_by(|a, b| b.score.total_cmp(&a.score));
    words
}
