//! The time that a question is about.

use docent_extract::dates_in;
use jiff::civil::Date;
use jiff::{Span, ToSpan};

/// Phrases that ask how things were or came about.
const PAST: [&str; 28] = [
    "why did",
    "why was",
    "why were",
    "why have we",
    "when did",
    "when was",
    "when were",
    "did we use",
    "did we ever",
    "we used to",
    "what used to",
    "have we ever",
    "previously",
    "previous decision",
    "originally",
    "original decision",
    "formerly",
    "in the past",
    "at first",
    "back then",
    "history of",
    "historically",
    "old decision",
    "earlier decision",
    "superseded",
    "withdrawn",
    "warum haben wir",
    "pourquoi avons nous",
];
/// With one of these, "before" asks about the past: "what did we use before X?".
const PAST_VERBS: [&str; 4] = ["did", "was", "were", "had"];
/// With one of these and no such verb, "on Friday" is any Friday: "can we deploy on Friday?".
const PRESENT_VERBS: [&str; 11] = ["is", "are", "do", "does", "can", "could", "may", "should", "must", "shall", "will"];
/// The words of a question that asks for all that happened, on no one subject.
const DIARY_WORDS: &str = "what which who how has have had was were is did do done does we i you they the a an any anything \
    all of on in at from for to since about with happen happened happening work worked working get got go went going \
    decide decided decision decisions learn learned learnt change changed changes new note notes noted journal record \
    recorded records write wrote written summarise summarize summary recap show list tell me us our my up made make there s";
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// Days that a question names, ends included.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Period {
    pub since: Date,
    pub until: Date,
    /// The question without the words that name them.
    pub rest: String,
    /// Whether its verbs ask what happened. If not, the days may be its subject: "how to list last month's invoices".
    pub looks_back: bool,
}

impl Period {
    pub fn in_question(question: &str, today: Date) -> Option<Period> {
        let words = words_of(question);
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let looks_back = words
            .iter()
            .any(|word| PAST_VERBS.contains(word) || ["happened", "changed", "decided", "done"].contains(word));
        if let Some((date, range)) = dates_in(question).into_iter().next() {
            let before = words_of(&question[..range.start]);
            let rest = format!("{} {}", &question[..range.start], &question[range.end..]);
            return match before.last().map(String::as_str) {
                Some("on" | "from" | "of") => Some(Period { since: date, until: date, rest, looks_back }),
                Some("since") => Some(Period { since: date, until: today.max(date), rest, looks_back }),
                _ => None,
            };
        }
        let is_present = words.iter().any(|word| PRESENT_VERBS.contains(word));
        (0..words.len()).find_map(|at| {
            let (length, since, until) = days_named(&words[at..], today)?;
            let until = if at > 0 && words[at - 1] == "since" { today } else { until };
            let rest = [&words[..at], &words[at + length..]].concat().join(" ");
            // "What holds today?" asks about the present, not about what was written today.
            let is_past = looks_back || until < today && !(is_present && words[at] == "on");
            is_past.then_some(Period { since, until, rest, looks_back })
        })
    }

    /// Whether the question asks for all that happened then.
    pub fn is_all_asked(&self) -> bool {
        asks_for_all(&self.rest)
    }
}

pub(super) fn asks_for_all(question: &str) -> bool {
    words_of(question).iter().all(|word| DIARY_WORDS.split_whitespace().any(|known| known == word))
}

/// How many of `words` name days, and the first and last of those.
fn days_named(words: &[&str], today: Date) -> Option<(usize, Date, Date)> {
    let ago = |span: Span| today.checked_sub(span).ok();
    let weekday = i64::from(today.weekday().to_monday_zero_offset());
    let one_day = |length: usize, days: i64| ago(days.days()).map(|day| (length, day, day));
    let count = |word: &str| {
        let spelled = ["one", "two", "three", "four", "five", "six", "seven"].iter().position(|known| *known == word);
        spelled.map(|index| index as i64 + 1).or(word.parse::<u16>().ok().map(i64::from).filter(|&count| count < 1000))
    };
    match words {
        ["day", "before", "yesterday", ..] => one_day(3, 2),
        ["yesterday" | "gestern" | "ayer", ..] => one_day(1, 1),
        ["last", "night", ..] => one_day(2, 1),
        ["today", ..] => one_day(1, 0),
        ["this", "morning" | "afternoon", ..] => one_day(2, 0),
        ["this", "week", ..] => Some((2, ago(weekday.days())?, today)),
        ["last", "week", ..] => Some((2, ago((weekday + 7).days())?, ago((weekday + 1).days())?)),
        ["this", "month", ..] => Some((2, today.first_of_month(), today)),
        ["last", "month", ..] => ago(1.month()).map(|day| (2, day.first_of_month(), day.last_of_month())),
        ["past", "week", ..] => Some((2, ago(7.days())?, today)),
        ["last" | "past", number, "days", ..] => Some((3, ago(count(number)?.days())?, today)),
        ["last" | "past", number, "weeks", ..] => Some((3, ago(count(number)?.weeks())?, today)),
        [number, "day" | "days", "ago", ..] => one_day(3, count(number)?),
        ["last" | "on", name, ..] => {
            let back = (weekday - WEEKDAYS.iter().position(|known| known == name)? as i64 - 1).rem_euclid(7) + 1;
            one_day(2, back)
        }
        _ => None,
    }
}

/// Whether it asks how things were, or how they came to be.
pub(super) fn is_about_the_past(question: &str) -> bool {
    let words = words_of(question);
    let spaced = format!(" {} ", words.join(" "));
    let has = |phrase: &&str| spaced.contains(&format!(" {phrase} "));
    PAST.iter().any(has) || ["before", "earlier", "old"].iter().any(has) && PAST_VERBS.iter().any(has)
}

fn words_of(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_names_its_days() {
        let wednesday = Date::constant(2026, 3, 4);
        for (question, expected) in [
            ("What did we do yesterday?", "2026-03-03 2026-03-03 true"),
            ("yesterday's deploy failure", "2026-03-03 2026-03-03 false"),
            ("what happened last week", "2026-02-23 2026-03-01 true"),
            ("what did we decide last month about Redis", "2026-02-01 2026-02-28 false"),
            ("what has changed since last Wednesday?", "2026-02-25 2026-03-04 true"),
            ("what did I do on Monday", "2026-03-02 2026-03-02 true"),
            ("notes from 2026-01-02", "2026-01-02 2026-01-02 true"),
            ("what did we do today", "2026-03-04 2026-03-04 true"),
            ("what broke on Monday", "2026-03-02 2026-03-02 false"),
            ("where are the notes of last Monday?", "2026-03-02 2026-03-02 false"),
            ("which database do we use today?", ""),
            ("is the shop open on Sunday?", ""),
            ("is API version 2023-06-01 supported?", ""),
        ] {
            let period = Period::in_question(question, wednesday);
            let found = period.map(|period| format!("{} {} {}", period.since, period.until, period.is_all_asked()));
            assert_eq!(found.unwrap_or_default(), expected, "{question}");
        }
    }

    #[test]
    fn the_past_is_told_from_the_present() {
        for question in ["why did we drop Heroku?", "what did we use before Fly?", "where we used to host"] {
            assert!(is_about_the_past(question), "{question}");
        }
        for question in ["what is used to build it?", "what runs before a deploy?", "what did we decide on hosting?"] {
            assert!(!is_about_the_past(question), "{question}");
        }
    }
}
