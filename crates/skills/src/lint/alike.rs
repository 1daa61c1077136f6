//! Finds descriptions that have nearly all of their words in common, without comparing every pair.

use docent_rank::{Language, Query};
use foldhash::HashMap;

use crate::skill::Skill;

/// The share of two descriptions' words that both must have.
const ALIKE: f32 = 0.75;

/// For each skill that is too like an earlier one: its position, and the earlier one's.
pub(super) fn pairs(skills: &[Skill]) -> Vec<(usize, usize)> {
    let mut sets: Vec<Vec<String>> = skills.iter().map(terms).collect();
    let mut counts: HashMap<String, usize> = HashMap::default();
    sets.iter().flatten().for_each(|term| *counts.entry(term.clone()).or_default() += 1);
    sets.iter_mut().for_each(|set| set.sort_by_cached_key(|term| (counts[term], term.clone())));

    // With the rarest words first, two sets that are alike must share one of their first few.
    let mut holders: HashMap<&str, Vec<usize>> = HashMap::default();
    let mut pairs = Vec::new();
    for (position, set) in sets.iter().enumerate() {
        let rarest = set.iter().take(set.len() + 1 - (set.len() as f32 * ALIKE).ceil() as usize);
        let mut candidates = rarest.clone().filter_map(|term| holders.get(term.as_str())).flatten();
        if let Some(&earlier) = candidates.find(|&&earlier| are_alike(set, &sets[earlier])) {
            pairs.push((position, earlier));
        }
        rarest.for_each(|term| holders.entry(term).or_default().push(position));
    }
    pairs
}

fn terms(skill: &Skill) -> Vec<String> {
    let query = Query::new(&skill.description, skill.facts.language.as_deref().and_then(Language::from_code));
    let mut terms: Vec<String> = query.words().iter().map(|word| word.terms[0].to_string()).collect();
    terms.sort_unstable();
    terms.dedup();
    terms
}

fn are_alike(a: &[String], b: &[String]) -> bool {
    let shared = a.iter().filter(|term| b.contains(term)).count();
    shared as f32 >= ALIKE * (a.len() + b.len() - shared) as f32
}
