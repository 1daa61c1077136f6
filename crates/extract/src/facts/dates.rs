//! Whole days, as people write them. What could be two days (`03/04/2021`) is none.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use jiff::civil::Date;

/// English, German, French and Spanish, in full and as they are shortened.
const MONTHS: [&str; 12] = [
    "january jan januar janvier janv enero ene",
    "february feb februar février fevrier févr febrero",
    "march mar märz mrz mars marzo",
    "april apr avril avr abril abr",
    "may mai mayo",
    "june jun juni juin junio",
    "july jul juli juillet juil julio",
    "august aug août aout agosto",
    "september sep sept septembre septiembre",
    "october oct oktober okt octobre octubre",
    "november nov novembre noviembre",
    "december dec dezember dez décembre decembre déc diciembre dic",
];
/// Words that stand inside a date and say nothing: `4th of March`, `4 de marzo de 2021`.
const FILLERS: [&str; 7] = ["st", "nd", "rd", "th", "er", "of", "de"];
const YEARS: Range<i16> = 1900..2200;

/// The dates in `text`, each with its bytes.
pub fn dates_in(text: &str) -> Vec<(Date, Range<usize>)> {
    let runs = runs_of(text);
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some([first, second, third]) = runs.get(at..at + 3) {
        let range = first.start..third.end;
        let gaps = [&text[first.end..second.start], &text[second.end..third.start]];
        match date_of([first, second, third].map(|run| &text[run.clone()]), gaps).filter(|_| stands_alone(text, &range))
        {
            Some(date) => {
                found.push((date, range));
                at += 3;
            }
            None => at += 1,
        }
    }
    found
}

pub(super) fn first_date(text: &str) -> Option<Date> {
    dates_in(text).first().map(|(date, _)| *date)
}

/// `20210304` at the start of `text`.
pub(super) fn compact_date(text: &str) -> Option<Date> {
    let digits =
        text.split(|c: char| !c.is_ascii_digit()).next().filter(|digits| [8, 12, 14].contains(&digits.len()))?;
    day(&digits[..4], digits[4..6].parse().ok()?, &digits[6..8])
}

/// The runs of digits and of Latin letters, without the fillers.
fn runs_of(text: &str) -> Vec<Range<usize>> {
    let class = |c: char| (c.is_ascii_digit(), c.is_alphabetic() && c < '\u{250}');
    let mut runs: Vec<Range<usize>> = Vec::new();
    let mut previous = (false, false);
    for (at, character) in text.char_indices() {
        let current = class(character);
        match runs.last_mut() {
            _ if current == (false, false) => {}
            Some(run) if current == previous => run.end = at + character.len_utf8(),
            _ => runs.push(at..at + character.len_utf8()),
        }
        previous = current;
    }
    runs.retain(|run| !FILLERS.contains(&&text[run.clone()]));
    runs
}

fn date_of([first, second, third]: [&str; 3], gaps: [&str; 2]) -> Option<Date> {
    if first.len() != 4 && third.len() != 4 {
        return None;
    }
    if gaps.iter().all(|gap| is_spacing(gap)) {
        match (month_named(first), month_named(second)) {
            (Some(month), _) => return day(third, month, second),
            (_, Some(month)) => return day(third, month, first).or_else(|| day(first, month, third)),
            _ => {}
        }
    }
    let middle: i8 = second.parse().ok().filter(|_| second.len() <= 2)?;
    match gaps {
        ["-", "-"] | ["/", "/"] | ["_", "_"] | ["–", "–"] if first.len() == 4 => day(first, middle, third),
        // `2021.3.4` is as often a version.
        [".", "."] if first.len() == 4 => day(first, middle, third).filter(|_| second.len() + third.len() == 4),
        [".", "."] => day(third, middle, first).filter(|_| first.len() + second.len() == 4),
        ["-", "-"] | ["/", "/"] => match (day(third, middle, first), day(third, first.parse().ok()?, second)) {
            (Some(one), Some(other)) if one != other => None,
            (one, other) => one.or(other),
        },
        _ if matches!(gaps.map(str::trim), ["年", "月"] | ["년", "월"]) => day(first, middle, third),
        _ => None,
    }
}

fn is_spacing(gap: &str) -> bool {
    let mut words = gap.split([' ', ',', '.', '-', '/']).filter(|word| !word.is_empty());
    gap.len() <= 8 && words.all(|word| FILLERS.contains(&word))
}

fn month_named(word: &str) -> Option<i8> {
    let word = word.starts_with(char::is_alphabetic).then(|| word.to_lowercase())?;
    static NUMBERS: LazyLock<HashMap<&str, i8>> = LazyLock::new(|| {
        (1..=12).zip(MONTHS).flat_map(|(month, names)| names.split(' ').map(move |name| (name, month))).collect()
    });
    NUMBERS.get(&*word).copied()
}

fn day(year: &str, month: i8, day: &str) -> Option<Date> {
    let year = year.parse().ok().filter(|year| YEARS.contains(year))?;
    Date::new(year, month, day.parse().ok().filter(|_| day.len() <= 2)?).ok()
}

/// Not a piece of a longer dotted number, nor of a word.
fn stands_alone(text: &str, range: &Range<usize>) -> bool {
    let (before, after) = (&text[..range.start], &text[range.end..]);
    let continues = before.strip_suffix('.').is_some_and(|rest| rest.ends_with(|c: char| c.is_ascii_digit()))
        || after.strip_prefix('.').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    !continues && !after.starts_with(|c: char| c.is_ascii_alphabetic() && c != 'T')
}
