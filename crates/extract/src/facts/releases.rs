//! The versions and dates in headings, and in the lines that serve as headings in a plain changelog.

use std::cmp::Ordering;

use jiff::civil::Date;

use super::dates::dates_in;

const UNRELEASED: &str = "unreleased";
const NOT_YET: [&str; 4] = [UNRELEASED, "upcoming", "next release", "in development"];
/// After one of these, a date is not that of the section: "Accounts made before 2021-03-04".
const PREPOSITIONS: [&str; 9] = ["before", "after", "since", "until", "by", "from", "to", "than", "starting"];

/// A version in a changelog. A later one is greater, and what is unreleased is the greatest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Release {
    numbers: Vec<u64>,
    /// `rc1` in `2.0.0-rc1`.
    preview: Option<String>,
}

impl Release {
    /// Reads [`Chunk::release`](crate::Chunk::release).
    pub fn parse(text: &str) -> Release {
        if text == UNRELEASED {
            return Release { numbers: vec![u64::MAX], preview: None };
        }
        let preview = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let numbers = text[..text.len() - preview.len()].split('.').filter_map(|number| number.parse().ok());
        Release { numbers: numbers.collect(), preview: Some(preview.to_owned()).filter(|preview| !preview.is_empty()) }
    }
}

impl Ord for Release {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_preview = self.preview.is_none().cmp(&other.preview.is_none());
        self.numbers.cmp(&other.numbers).then(by_preview).then_with(|| self.preview.cmp(&other.preview))
    }
}

impl PartialOrd for Release {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// What a heading says of all that is under it.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Stamp {
    pub date: Option<Date>,
    pub release: Option<String>,
}

impl Stamp {
    pub fn of_heading(title: &str) -> Stamp {
        let found = dates_in(title).into_iter().next();
        let (before, after) =
            found.as_ref().map_or((title, ""), |(_, range)| (&title[..range.start], &title[range.end..]));
        let lower = title.to_lowercase();
        let is_unreleased = NOT_YET.iter().any(|words| lower.contains(words));
        let leads_on =
            before.split_whitespace().next_back().is_some_and(|word| PREPOSITIONS.contains(&&*word.to_lowercase()));
        let is_in_sentence =
            before.trim_end().ends_with(char::is_lowercase) && after.trim_start().starts_with(char::is_lowercase);
        let date = found.map(|(date, _)| date).filter(|_| !leads_on && !is_in_sentence && !is_unreleased);
        let release = version_in(before).or_else(|| version_in(after)).or(is_unreleased.then(|| UNRELEASED.to_owned()));
        Stamp { date, release }
    }

    /// Of a line such as `2021.03.04, Version 1.2` or `Version 1.2 (4 March 2021)`.
    pub fn of_line(line: &str) -> Option<Stamp> {
        let first =
            line.split_whitespace().next().filter(|_| line.len() < 160 && line.starts_with(char::is_alphanumeric))?;
        let is_named = ["version", "release"].contains(&&*first.to_lowercase());
        if !is_named && !first.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let stamp = Stamp::of_heading(line);
        let starts_dated = dates_in(line).first().is_some_and(|(_, range)| range.start == 0);
        let is_short = line.split_whitespace().count() <= 2;
        (starts_dated || stamp.release.is_some() && (stamp.date.is_some() || is_short)).then_some(stamp)
    }

    pub fn is_empty(&self) -> bool {
        self.date.is_none() && self.release.is_none()
    }
}

/// `1.2`, `v1.2.3-rc1` or the number in `Release 183`, among the first words.
fn version_in(text: &str) -> Option<String> {
    let mut is_announced = false;
    for word in
        text.split(|c: char| c.is_whitespace() || "[](),:/@".contains(c)).filter(|word| !word.is_empty()).take(5)
    {
        let word = word.to_lowercase();
        let version = word.trim_start_matches('v').trim_end_matches('.');
        let is_dotted = version.split_once('.').is_some_and(|(major, rest)| {
            major.parse::<u32>().is_ok() && rest.starts_with(|c: char| c.is_ascii_digit())
        });
        if is_dotted || (is_announced || word.starts_with('v')) && version.parse::<u32>().is_ok() {
            return Some(version.to_owned());
        }
        is_announced = ["version", "release", "build"].contains(&&*word);
    }
    None
}
