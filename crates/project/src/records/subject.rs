//! What a record is about, as far as its words show.

use std::collections::BTreeSet;

use docent_extract::Serial;
use docent_rank::{Language, Query, for_each_term, sentences};
use serde::{Deserialize, Serialize};

/// Words that any record might have, whatever it is about.
const GENERAL: &str = "add adr agree all also always app application are aren avoid because before best better can change choose chose \
    chosen code could decide decision default did didn do does doesn don drop each every first from get go going \
    good has have instead isn journal just keep learn let like ll longer made make may more move must need never new \
    no not now old one only option other our out over please prefer project put rather re really remove replace rule \
    run same set should stop switch team than that thing through today turn up us use using ve via want way we went \
    will without won work would yet";
/// After these comes the reason, which is about other things.
const REASONS: [&str; 6] = [" because ", ", since ", ", as ", " so that ", ", so ", ", which "];
/// After these comes what a decision does away with.
const DISPLACING: [&str; 16] = [
    "instead of",
    "rather than",
    "in place of",
    "no longer use",
    "no longer",
    "replace",
    "replaces",
    "replaced",
    "replacing",
    "drop",
    "dropped",
    "dropping",
    "stop using",
    "away from",
    "remove",
    "retire",
];
/// What may stand between those and the name, in this order.
const BEFORE_A_NAME: [&str; 8] =
    ["the use of ", "our use of ", "use of ", "support for ", "use ", "using ", "on ", "in "];
/// With one of these, "from" does the same.
const MOVING: [&str; 4] = ["mov", "switch", "migrat", "chang"];
/// The share of a name's terms that a text must have to be about it.
const NAMED: f32 = 0.6;
const MAX_TEXT_BYTES: usize = 4000;

pub(crate) type Terms = BTreeSet<u64>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Subject {
    /// The terms of its title, or else of its first sentence without the reason.
    pub core: Terms,
    /// Those, and the terms of its opening.
    pub all: Terms,
    /// The names of what it does away with.
    pub displaced: Vec<Terms>,
}

impl Subject {
    pub fn of(heading: &str, gist: &str) -> Self {
        let title = without_number(heading);
        let first = sentences(gist).next().unwrap_or_default();
        // A title that is cut from the statement may have lost its end.
        let is_derived = first.starts_with(title.trim_end_matches('…'));
        let mut core = terms_of(without_reason(if is_derived { first } else { title }));
        if core.is_empty() {
            core = terms_of(without_reason(first));
        }
        let displaced = displaced_by(&format!("{}\n\n{gist}", title.replace('-', " ")));
        Self { all: &core | &terms_of(gist), core, displaced }
    }

    /// Whether it does away with what `older` is named for.
    pub fn displaces(&self, older: &Subject) -> bool {
        self.displaced.iter().any(|name| share(name, &older.core) >= NAMED && !older.displaced.contains(name))
    }

    /// From 0 to 1: how much of the core of the one the other speaks of, whichever way is more.
    pub fn overlap(&self, other: &Subject) -> f32 {
        share(&self.core, &other.all).max(share(&other.core, &self.all))
    }
}

/// How much of `part` is in `whole`.
pub(crate) fn share(part: &Terms, whole: &Terms) -> f32 {
    part.intersection(whole).count() as f32 / part.len().max(1) as f32
}

/// A heading without the number or time that it starts with.
pub(super) fn without_number(heading: &str) -> &str {
    let unlabelled = Serial::of(heading).map_or(heading, |serial| &heading[serial.digits.end..]);
    let is_timed = unlabelled.starts_with(':') && unlabelled[1..].starts_with(|c: char| c.is_ascii_digit());
    let untimed = if is_timed { unlabelled.split_once(' ').map_or("", |(_, title)| title) } else { unlabelled };
    untimed.trim_start_matches([' ', '.', ':', '-', '–', '—'])
}

fn without_reason(sentence: &str) -> &str {
    &sentence[..REASONS.iter().filter_map(|reason| sentence.find(reason)).min().unwrap_or(sentence.len())]
}

/// The terms that say something of a subject. All are stemmed as English, so that a short text's language need not be
/// guessed rightly.
pub(crate) fn terms_of(text: &str) -> Terms {
    static GENERAL_TERMS: std::sync::LazyLock<Terms> = std::sync::LazyLock::new(|| stems(GENERAL));
    // Titles are often file names: `use-travis-for-ci`.
    let text = text[..text.floor_char_boundary(MAX_TEXT_BYTES)].replace('-', " ");
    let query = Query::new(&text, Language::guess(&text, &[]).or(Some(Language::ENGLISH)));
    let words =
        query.words().iter().filter(|word| !query.is_all_stop_words() && word.text.chars().any(char::is_alphabetic));
    let words: Vec<&str> = words.map(|word| word.text.as_str()).filter(|word| word.len() > 1).collect();
    &stems(&words.join(" ")) - &GENERAL_TERMS
}

fn stems(text: &str) -> Terms {
    let mut terms = Terms::new();
    for_each_term(text, None, |term| {
        terms.insert(term.hash());
    });
    terms
}

/// The names of what `text` says that it does away with: Travis, in "move from Travis to Actions".
pub(crate) fn displaced_by(text: &str) -> Vec<Terms> {
    let mut names = Vec::new();
    for sentence in sentences(&text[..text.floor_char_boundary(MAX_TEXT_BYTES)]) {
        let spaced = format!(" {} ", docent_base::single_spaced(without_reason(sentence)));
        let lower = spaced.to_ascii_lowercase();
        let moves = MOVING.iter().any(|verb| lower.contains(verb)) && lower.contains(" to ");
        for cue in DISPLACING.into_iter().chain(moves.then_some("from")) {
            let Some(at) = lower.find(&format!(" {cue} ")) else { continue };
            let is_denied = [" not ", " never ", "n't "].iter().any(|denial| lower[..=at].contains(denial));
            let name = terms_of(&name_opening(&spaced[at + cue.len() + 2..]));
            let name = Some(name).filter(|name| !is_denied && !name.is_empty() && !names.contains(name));
            names.extend(name);
        }
    }
    names
}

/// The name that `text` begins with: one word, or several with capitals.
fn name_opening(text: &str) -> String {
    let text = BEFORE_A_NAME.iter().fold(text, |text, words| text.strip_prefix(words).unwrap_or(text));
    let bare = ["the ", "a ", "an ", "our ", "all "].iter().find_map(|article| text.strip_prefix(article));
    let mut name = Vec::new();
    for word in bare.unwrap_or(text).split(' ') {
        let is_proper = !word.starts_with(char::is_lowercase);
        // "The gem" names nothing by itself.
        name.extend((is_proper || name.is_empty() && bare.is_none()).then_some(word));
        if !is_proper || !word.ends_with(char::is_alphanumeric) {
            break;
        }
    }
    name.join(" ")
}

/// Whether `page` still speaks of one of `names` as present, and does not know all of what has taken their place.
pub(crate) fn is_outdated(page: &str, names: &[Terms], newer: &Subject) -> bool {
    let (terms, own) = (terms_of(page), displaced_by(page));
    let is_old = |term: &u64| names.iter().any(|name| name.contains(term));
    let is_behind = newer.core.iter().any(|term| !is_old(term) && !terms.contains(term));
    is_behind && names.iter().any(|name| share(name, &terms) >= NAMED && !own.contains(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_done_away_with_has_its_whole_name() {
        for (decision, name) in [
            ("Stop using Google Analytics on all pages.", "Google Analytics"),
            ("We drop support for Python 2.", "Python"),
            ("Drop the use of the Rack Attack gem.", "Rack Attack"),
            ("Move from Redis, Postgres being there anyway, to a table.", "Redis"),
            ("Use pnpm instead of yarn today.", "yarn"),
        ] {
            assert_eq!(displaced_by(decision), [terms_of(name)], "{decision}");
        }
        assert!(displaced_by("Remove the gem.").is_empty());
    }
}
