//! How surely a prompt calls for a skill, on a scale that does not depend on the prompt or the library's size.
//!
//! It is a logistic regression, fitted on labelled prompts and on prompts that need no skill, against libraries of
//! 1 to 1,100 skills. A score alone will not do: among a handful of skills, every word looks rare.

use docent_rank::{Bm25, Bm25Params, Language, Query, QueryWord, for_each_term};

use super::Withheld;
use crate::skill::Skill;

pub(super) const THRESHOLD: f32 = 0.5;
/// A word's rarity is judged as if the library held this many more skills, none of which has the word.
const UNRELATED_SKILLS: usize = 30;
/// The largest library that the weights were fitted on.
const FITTED_SKILLS: usize = 1100;
/// Few of the prompts that they were fitted on have more telling words.
const FITTED_WORDS: f32 = 40.0;
/// About the smallest skill that they were fitted on.
const MIN_FILE_BYTES: usize = 64;
/// Words of conversation, which say nothing of a task whatever skill happens to hold them.
const FILLERS: &str = "hi hello hey thanks thank please yes yeah yep ok okay sure good great fine nice cool sorry \
    morning go ahead continue try sounds looks works help want need like would could let let's know think really also \
    something";

/// One number for each thing that is known of a match: either its value, or its weight.
struct Features {
    constant: f32,
    cosine: f32,
    /// The log of the summary's BM25, counted in words that only one skill has.
    summary: f32,
    /// The same for the whole file.
    whole: f32,
    /// The share of the prompt that the file holds, rare words counting more.
    coverage: f32,
    /// The log of the number of the prompt's words in the name.
    name: f32,
    /// Whether the summary holds two words of the prompt.
    two_words: f32,
    /// Whether the summary holds all of them.
    all_words: f32,
    /// One over the number of the prompt's words: a single word is covered easily.
    brevity: f32,
    /// The logs of three sizes, each of which brings matches by chance.
    prompt_size: f32,
    file_size: f32,
    library_size: f32,
    /// The log of how many times longer the prompt is than [`FITTED_WORDS`].
    excess: f32,
}

const WITH_MODEL: Features = Features {
    constant: -0.7,
    cosine: 14.5,
    summary: 0.0,
    whole: 1.0,
    coverage: 3.4,
    name: 0.7,
    two_words: 1.9,
    all_words: 1.9,
    brevity: -7.7,
    prompt_size: -1.55,
    file_size: 0.0,
    library_size: -0.6,
    excess: 0.0,
};

const WITHOUT_MODEL: Features = Features {
    constant: 0.5,
    cosine: 0.0,
    summary: 2.2,
    whole: 0.0,
    coverage: 7.9,
    name: 2.3,
    two_words: 1.4,
    all_words: 2.0,
    brevity: -7.3,
    prompt_size: 0.0,
    file_size: -0.5,
    library_size: -0.6,
    excess: -2.0,
};

impl Features {
    fn dot(&self, other: &Self) -> f32 {
        let values = |all: &Self| {
            let words = [all.summary, all.whole, all.coverage, all.name, all.two_words, all.all_words, all.brevity];
            words.into_iter().chain([
                all.constant,
                all.cosine,
                all.prompt_size,
                all.file_size,
                all.library_size,
                all.excess,
            ])
        };
        values(self).zip(values(other)).map(|(a, b)| a * b).sum()
    }
}

/// Judges the skills of one library against one prompt.
pub(super) struct Evidence<'a> {
    pub prompt: &'a str,
    pub query: &'a Query,
    pub summary: &'a Bm25<'a>,
    pub whole: &'a Bm25<'a>,
}

/// One telling word of the prompt, and how it matches one skill.
struct Match<'a> {
    word: &'a QueryWord,
    /// Its weight times its rarity, where 1 is a word that only one skill has.
    value: f32,
    /// Its BM25 in each field, in the same unit.
    summary: f32,
    whole: f32,
    is_in_name: bool,
}

impl Evidence<'_> {
    /// From 0 to 1, or why there is none at all.
    pub fn of(&self, skill: &Skill, cosine: Option<f32>) -> Result<f32, Withheld> {
        let matches = self.matches(skill);
        if matches.is_empty() {
            return Err(Withheld::SmallTalk);
        }
        if self.is_coincidence(&matches) {
            return Err(Withheld::OnlyItsName);
        }
        let sum = |part: fn(&Match) -> f32| matches.iter().map(part).sum::<f32>();
        let length = sum(|found| found.word.weight).max(1.0);
        let features = Features {
            constant: 1.0,
            cosine: cosine.unwrap_or(0.0),
            summary: sum(|found| found.summary).ln_1p(),
            whole: sum(|found| found.whole).ln_1p(),
            coverage: sum(|found| found.value * f32::from(found.whole > 0.0)) / sum(|found| found.value),
            name: sum(|found| found.word.weight * f32::from(found.is_in_name)).ln_1p(),
            two_words: f32::from(whole_words(&matches).filter(|found| found.summary > 0.0).count() >= 2),
            all_words: f32::from(matches.iter().all(|found| found.summary > 0.0)),
            brevity: 1.0 / length,
            prompt_size: length.ln_1p(),
            file_size: (skill.facts.bytes.max(MIN_FILE_BYTES) as f32).ln(),
            library_size: ((self.whole.rows().min(FITTED_SKILLS) + UNRELATED_SKILLS) as f32).ln(),
            excess: (length / FITTED_WORDS).ln().max(0.0),
        };
        let odds = features.dot(if cosine.is_some() { &WITH_MODEL } else { &WITHOUT_MODEL });
        Ok(1.0 / (1.0 + (-odds).exp()))
    }

    fn matches(&self, skill: &Skill) -> Vec<Match<'_>> {
        if self.query.is_all_stop_words() {
            return Vec::new();
        }
        let mut name = Vec::new();
        for_each_term(&skill.name, skill.facts.language.as_deref().and_then(Language::from_code), |term| {
            name.push(term)
        });
        let fields = self.shares(self.summary, skill).zip(self.shares(self.whole, skill));
        let words = self.query.words().iter().zip(fields);
        let telling = words.filter(|(word, _)| !FILLERS.split(' ').any(|filler| filler == word.text));
        let found = telling.map(|(word, ((_, summary), (value, whole)))| Match {
            word,
            value,
            summary,
            whole,
            is_in_name: word.terms.iter().any(|term| name.contains(term)),
        });
        found.collect()
    }

    /// For each word of the query, its value and its score in `field`, with [`UNRELATED_SKILLS`] added to the library.
    fn shares<'s>(&'s self, field: &'s Bm25, skill: &Skill) -> impl Iterator<Item = (f32, f32)> + use<'s> {
        let unit = Bm25Params::idf(field.rows() + UNRELATED_SKILLS, 1);
        // More rows add the same to every word's IDF.
        let added = unit - Bm25Params::idf(field.rows(), 1);
        let mut scores = field.explain(skill.facts.key).into_iter().peekable();
        self.query.words().iter().zip(field.word_values()).map(move |(word, &plain)| {
            let value = (plain + word.weight * added) / unit;
            (value, scores.next_if(|(text, _)| *text == word.text).map_or(0.0, |(_, score)| score / plain * value))
        })
    }

    /// Many skills are named after a product that is also a word. "Fix the linear model" is not about Linear: it has
    /// only the name in common with the summary, does not capitalise it, and shares little with the body.
    fn is_coincidence(&self, matches: &[Match]) -> bool {
        let mut in_summary = whole_words(matches).filter(|found| found.summary > 0.0);
        let (Some(only), None) = (in_summary.next(), in_summary.next()) else { return false };
        let mut later_words = self.prompt.split(|c: char| !c.is_alphanumeric()).skip(1);
        only.is_in_name
            && whole_words(matches).count() >= 3
            && whole_words(matches).filter(|found| found.whole > 0.0).count() < 4
            && !later_words.any(|typed| typed != only.word.text && typed.to_lowercase() == only.word.text)
    }
}

/// Without the pieces of identifiers, which repeat what their words say.
fn whole_words<'a>(matches: &'a [Match<'a>]) -> impl Iterator<Item = &'a Match<'a>> {
    matches.iter().filter(|found| found.word.weight >= 1.0)
}
