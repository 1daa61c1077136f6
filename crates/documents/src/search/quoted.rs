//! Puts the chunks that have a query's quoted phrases before all others.

use docent_rank::Phrases;

use super::evidence::Judged;

/// At most this is left of the evidence of a chunk that lacks a phrase which another has.
const WITHOUT_PHRASE: f32 = 0.8;
/// A chunk that has the phrases is worth citing, however common their words are.
const LEAST_WITH_PHRASE: f32 = 0.36;

pub(super) const NOT_FOUND: &str = "none of the best passages has the quoted words in that order";

/// Returns whether the phrases were found, or there are none.
pub(super) fn put_phrases_first(phrases: &Phrases, judged: &mut [Judged]) -> bool {
    if phrases.is_empty() {
        return true;
    }
    let (mut with, without): (Vec<_>, Vec<_>) =
        judged.iter_mut().partition(|row| phrases.are_in(&row.located.chunk.text));
    for row in &mut with {
        row.evidence = row.evidence.max(LEAST_WITH_PHRASE + row.evidence / 4.0);
    }
    let Some(weakest) = with.iter().map(|row| row.evidence).reduce(f32::min) else { return false };
    let strongest = without.iter().map(|row| row.evidence).fold(weakest, f32::max);
    without.into_iter().for_each(|row| row.evidence *= WITHOUT_PHRASE * weakest / strongest);
    true
}
