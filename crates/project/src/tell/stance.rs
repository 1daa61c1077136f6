//! What kind of thing a statement says that it is, by the way its first sentence is put.
//!
//! A type's words alone mislead: "the meeting page crashes" is no meeting, and "we have not decided" is no decision.

/// A pattern is words in a row. `a|b` is either, `a?` may be left out, `*` is up to six words, `^` is the start of a
/// clause, and a word in capitals is one of [`CLASSES`].
const CUES: [(&str, &[&str]); 7] = [
    (
        "journal",
        &[
            "^ WE? AUX? learned|learnt|discovered|noticed|realised|realized|found|til",
            "^ lesson|lessons|gotcha|todo|fyi",
            "^ it? turns|turned out",
            "^ note to self",
        ],
    ),
    (
        "meeting-notes",
        &[
            "^ WE? AUX? met with|to|about|today|yesterday|and|on|this",
            "^ WE? AUX? had a|an|the|our ANY? ANY? MEETING",
            "^ in|at|during * MEETING ,? WE discussed|talked|reviewed|went",
            "^ ANY? meeting for|on",
            "^ notes|minutes|summary from|of * MEETING",
            "^ ANY? ANY? MEETING notes|minutes|summary :|from|for|of|,",
            "^ ANY? ANY? MEETING :",
            "^ ANY? MEETING with|about",
            "^ attendees|present :",
        ],
    ),
    (
        "rfc",
        &[
            "^ WE AUX? AUX? propose|proposing|suggest|suggesting",
            "^ WE d|would like to propose|suggest",
            "^ ANY? proposal|rfc|proposed|suggestion :",
            "^ what if we",
            "^ proposal|rfc to|for",
            "^ proposing|propose",
            "^ request for comments",
            "^ my|our proposal is",
        ],
    ),
    (
        "prd",
        &[
            "^ product? requirements|prd :",
            "^ product? requirements|prd for * :",
            "^ user story|stories :|for",
            "^ acceptance criteria",
            "^ users|customers|admins need|must|should|want to|be",
            "^ as a|an * , i want|need",
        ],
    ),
    (
        "runbook",
        &[
            "^ ANY? runbook|playbook|procedure :",
            "^ runbook|playbook|procedure|steps for|to * * :",
            "^ steps :",
            "^ when|if * , * , then",
            "^ how to * :",
            "^ when|if * alert|alarm|pager fires|triggers|goes",
            "^ to * * : 1|first",
        ],
    ),
    (
        "adr",
        &[
            "^ WE? AUX? AUX? decided|chose|chosen|opted|resolved to|on|for|against|that|not|:",
            "^ WE AUX? AUX? decided|chose|chosen|picked|selected|adopted|adopting",
            "^ chose|picked|adopting",
            "^ WE? AUX? AUX? settled|standardised|standardized|standardising|standardizing|standardise|standardize on",
            "^ WE AUX? AUX? agreed to|on|that|not",
            "^ WE? AUX? AUX? going|went|sticking|staying with",
            "^ let s go|stick|stay with",
            "^ we|team will|ll|shall not? use|go|adopt|keep|store|host|stay|stick|standardise|standardize|switch|drop",
            "^ WE AUX? AUX? switched|switching|moved|moving|migrated|migrating * from * to",
            "^ WE AUX? AUX? switched|switching to",
            "^ WE AUX? AUX? replacing|dropping|replace",
            "^ WE now use|keep|store|host|deploy|run",
            "^ WE AUX? use|keep|store|using * instead|rather",
            "^ WE no longer use|support",
            "^ decision|decided|adr :",
            "^ our|the decision is|was to",
            "^ it AUX AUX? decided|agreed to|that",
            "^ wir haben uns? * entschieden|beschlossen",
            "^ nous|on avons|a décidé|choisi",
            "^ hemos? decidido|decidimos|elegimos",
        ],
    ),
    (
        "rule",
        &[
            "^ rule|convention|policy :",
            "^ please? never|always|avoid|prefer ACTION",
            "^ please? do not ACTION",
            "^ please? don t ACTION",
            "^ WE|you must? never|always ACTION",
            "^ from now on",
            "^ going forward",
            "^ all|every|each|no|any|only * must|may",
            "^ to always|never ACTION",
            "^ * must|should never|always",
            "^ * must not",
            "^ use * instead|rather",
            "^ use * , not|never",
        ],
    ),
];

const CLASSES: [(&str, &str); 3] = [
    ("WE", "we|i|team|everyone|maintainers"),
    ("AUX", "have|ve|has|had|are|re|am|m|was|been|finally|now|all|just|also|ultimately|eventually|therefore|today"),
    ("MEETING", "meeting|standup|stand-up|retro|retrospective|sync|kickoff|kick-off|planning|call|workshop|1-1"),
];

/// With any of these in its first sentence, a statement is not yet a decision.
const DOUBTS: [&str; 14] = [
    "not|t|never|nor yet? been? decided|chosen|settled|agreed|picked|sure|certain",
    "undecided|unsure|tbd|tentatively|provisionally|maybe|perhaps|probably|possibly",
    "yet to? be? decide|decided|choose",
    "need|needs|have|has|want|going|still|will to? decide|choose",
    "still|are|re|am|m considering|debating|deciding|evaluating|discussing|weighing|leaning",
    "decided|chose|agreed on? nothing",
    "decided|agreed|decision is? to postpone|defer|wait|revisit|discuss|decide|meet|think",
    "no decision",
    "decision :? is? still? pending|open|postponed|deferred",
    "^ if|whether|should|shall|suppose",
    "^ WE might|could|may|wonder",
    "open question",
    "nicht|pas * entschieden|décidé",
    "?",
];

/// Words that a sentence can open with before its real start.
const OPENERS: [&str; 12] =
    ["the", "today", "yesterday", "so", "ok", "okay", "finally", "also", "and", "remember", "that", "note"];
/// After "never" or "don't", these report something and order nothing.
const REPORTS: &str = "mind|know|understand|think|remember|have|see|saw|seen|found|got|heard|had|been|was|did|knew|made|\
                       thought|ran|went|the|a|an|on|in|again|worry|really";
const MAX_SKIPPED: usize = 6;

/// The first sentence of a statement, as words and marks in lower case.
pub(super) struct Opening {
    words: Vec<String>,
}

impl Opening {
    pub fn of(text: &str) -> Self {
        let text = text.trim_start();
        let sentence = docent_rank::sentences(text).next().unwrap_or(text).to_lowercase();
        let mut words = Vec::new();
        // Code is one word, whatever is in it.
        for (index, piece) in sentence.split('`').enumerate() {
            if index % 2 == 1 {
                words.push("code".to_owned());
                continue;
            }
            for typed in piece.split_whitespace() {
                let parts = typed.split(|c: char| !c.is_alphanumeric() && c != '-');
                words.extend(parts.filter(|part| part.chars().any(char::is_alphanumeric)).map(str::to_owned));
                match typed.trim_end_matches('*').chars().next_back() {
                    Some(mark @ (',' | ':' | '?')) => words.push(mark.into()),
                    Some(';' | '—' | '–') => words.push(",".into()),
                    _ => {}
                }
            }
        }
        Self { words }
    }

    /// The bundled type that it calls for, and after how many words it does so. Of several cues, the first counts:
    /// "learned that we must never" is a lesson.
    pub fn cue(&self) -> Option<(usize, &'static str)> {
        let is_doubtful = self.is_doubtful();
        let is_question = self.words.last().is_some_and(|last| last == "?");
        let possible = CUES
            .iter()
            .filter(|(name, _)| !(is_doubtful && ["adr", "rule"].contains(name) || is_question && *name != "rfc"));
        let found = possible.filter_map(|(name, patterns)| {
            Some((patterns.iter().filter_map(|pattern| self.find(pattern)).min()?, *name))
        });
        found.min_by_key(|&(at, _)| at)
    }

    /// Whether it says that the matter is still open. The reason for a decision may say so of other things.
    pub fn is_doubtful(&self) -> bool {
        let claim =
            self.words.iter().position(|word| ["because", "since", "as", "so"].contains(&&**word)).filter(|&at| at > 2);
        let claim = Self { words: self.words[..claim.unwrap_or(self.words.len())].to_vec() };
        DOUBTS.iter().any(|pattern| claim.find(pattern).is_some())
    }

    fn find(&self, pattern: &str) -> Option<usize> {
        let slots: Vec<&str> = pattern.split_whitespace().collect();
        let (is_anchored, slots) = slots.strip_prefix(&["^"]).map_or((false, &slots[..]), |rest| (true, rest));
        (0..self.words.len()).find(|&at| (!is_anchored || self.starts_clause(at)) && fits(slots, &self.words[at..]))
    }

    /// At the start, or after an opening phrase such as "After the benchmark,".
    fn starts_clause(&self, at: usize) -> bool {
        let before = &self.words[..at];
        let start = before.iter().position(|word| word == "," || word == ":").map_or(0, |mark| mark + 1);
        let leads = [
            "after",
            "following",
            "given",
            "for",
            "in",
            "on",
            "at",
            "as",
            "because",
            "since",
            "to",
            "from",
            "update",
            "note",
            "reminder",
        ];
        let is_phrase = start <= 2 || leads.contains(&&*before[0]);
        let is_opener = |word: &String| OPENERS.contains(&&**word);
        let follows_phrase =
            at > 1 && at <= 8 && ["after", "following"].contains(&&*before[0]) && self.words[at] == "we";
        before.iter().all(is_opener) || is_phrase && before[start..].iter().all(is_opener) || follows_phrase
    }
}

fn fits(slots: &[&str], words: &[String]) -> bool {
    let Some((&slot, later)) = slots.split_first() else { return true };
    if slot == "*" {
        return (0..=MAX_SKIPPED.min(words.len())).any(|skipped| fits(later, &words[skipped..]));
    }
    let optional = slot.strip_suffix('?').filter(|choices| !choices.is_empty());
    let takes = words.first().is_some_and(|word| is_among(word, optional.unwrap_or(slot))) && fits(later, &words[1..]);
    takes || optional.is_some() && fits(later, words)
}

fn is_among(word: &str, choices: &str) -> bool {
    choices.split('|').any(|choice| match choice {
        "ANY" => word.starts_with(char::is_alphanumeric),
        "ACTION" => {
            let is_inflected = word.ends_with("ed") && !word.ends_with("eed") && word != "embed"
                || word.ends_with('s') && !word.ends_with("ss");
            word.starts_with(char::is_alphabetic) && !is_inflected && !is_among(word, REPORTS)
        }
        _ => {
            CLASSES.iter().find(|(name, _)| *name == choice).map_or(word == choice, |(_, class)| is_among(word, class))
        }
    })
}

#[cfg(test)]
mod tests {
    use super::Opening;

    /// Model-labelled: a type, a tab and a statement on each line.
    const STATEMENTS: &str = include_str!("statements.tsv");

    /// The cues are mended on the odd lines alone, so the even ones show how they do on new statements.
    #[test]
    fn statements_get_their_type_or_else_the_journal() {
        for (half, name) in ["odd", "even"].into_iter().enumerate() {
            let labelled = STATEMENTS.lines().skip(half).step_by(2).filter_map(|line| line.split_once('\t'));
            let chosen = |statement| Opening::of(statement).cue().map_or("journal", |(_, name)| name);
            let results: Vec<_> = labelled.map(|(label, statement)| (label, chosen(statement), statement)).collect();
            let wrong: Vec<_> = results.iter().filter(|(label, chosen, _)| label != chosen).collect();
            let misfiled = wrong.iter().filter(|(_, chosen, _)| *chosen != "journal").count();
            println!(
                "{name} lines: {} statements, {} wrong, {misfiled} of them outside the journal",
                results.len(),
                wrong.len()
            );
            assert!(wrong.len() * 10 <= results.len() && misfiled * 25 <= results.len(), "{wrong:#?}");
        }
    }
}
