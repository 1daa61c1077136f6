//! Finds descriptions that have nearly all of their words in common, without comparing every pair.

use std::mem::replace;

use docent_rank::{Language, Query};
use foldhash::HashMap;

use crate::skill::Skill;

/// The share of two descriptions' words that both must have.
const ALIKE: f32 = 0.75;

/// For each skill that is too like an earlier one: its position, and the earlier one's.
pub(super) fn pairs(skills: &[Skill]) -> Vec<(usize, usize)> {
    let sets = numbered_by_rarity(&skills.iter().map(terms).collect::<Vec<_>>());
    // With the rarest words first, two sets that are alike must share one of their first few.
    let mut holders: HashMap<usize, Vec<usize>> = HashMap::default();
    let mut last_compared_to = vec![0; sets.len()];
    let mut pairs = Vec::new();
    for (position, set) in sets.iter().enumerate() {
        let rarest = set.iter().take(set.len() + 1 - (set.len() as f32 * ALIKE).ceil() as usize);
        let candidates = rarest.clone().filter_map(|term| holders.get(term)).flatten().copied();
        let mut candidates =
            candidates.filter(|&earlier| replace(&mut last_compared_to[earlier], position) != position);
        pairs.extend(candidates.find(|&earlier| are_alike(set, &sets[earlier])).map(|earlier| (position, earlier)));
        rarest.for_each(|&term| holders.entry(term).or_default().push(position));
    }
    pairs
}

/// The sets as sorted numbers, where a rarer term has a lower one.
fn numbered_by_rarity(sets: &[Vec<String>]) -> Vec<Vec<usize>> {
    let mut counts: HashMap<&str, usize> = HashMap::default();
    sets.iter().flatten().for_each(|term| *counts.entry(term).or_default() += 1);
    let mut terms: Vec<_> = counts.into_iter().map(|(term, count)| (count, term)).collect();
    terms.sort_unstable();
    let numbers: HashMap<&str, usize> = terms.into_iter().map(|(_, term)| term).zip(0..).collect();
    let numbered = |set: &Vec<String>| {
        let mut set: Vec<usize> = set.iter().map(|term| numbers[term.as_str()]).collect();
        set.sort_unstable();
        set
    };
    sets.iter().map(numbered).collect()
}

fn terms(skill: &Skill) -> Vec<String> {
    let query = Query::new(&skill.description, skill.facts.language.as_deref().and_then(Language::from_code));
    let mut terms: Vec<String> = query.words().iter().map(|word| word.terms[0].to_string()).collect();
    terms.sort_unstable();
    terms.dedup();
    terms
}

fn are_alike(a: &[usize], b: &[usize]) -> bool {
    let shared = a.iter().filter(|term| b.binary_search(term).is_ok()).count();
    shared as f32 >= ALIKE * (a.len() + b.len() - shared) as f32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Shelf;

    #[test]
    fn finds_what_comparing_every_pair_would() {
        const WORDS: [&str; 11] = ["red", "green", "blue", "salt", "oak", "elm", "fig", "yew", "ash", "tin", "fox"];
        let mut rng = fastrand::Rng::with_seed(9);
        let shelf = Shelf::new();
        for number in 0..120 {
            let words: Vec<_> = (0..rng.usize(1..12)).map(|_| WORDS[rng.usize(..WORDS.len())]).collect();
            shelf.add(&format!("s{number}"), &words.join(" "), "");
        }
        let library = shelf.open();
        let sets = numbered_by_rarity(&library.skills().iter().map(terms).collect::<Vec<_>>());
        let has_twin = |&later: &usize| sets[..later].iter().any(|earlier| are_alike(&sets[later], earlier));
        let expected: Vec<usize> = (0..sets.len()).filter(has_twin).collect();
        assert!((10..110).contains(&expected.len()));
        assert_eq!(pairs(library.skills()).into_iter().map(|(later, _)| later).collect::<Vec<_>>(), expected);
    }
}
