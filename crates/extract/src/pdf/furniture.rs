//! Running headers, footers and page counters.
//!
//! A line is one of these if it is at the head or foot of its page and recurs at the same height on other pages,
//! either unchanged or with a number that keeps step with the page, and if most lines at that height recur too. The
//! last condition spares the body's `Examples` or `}`, which in a long manual start or end many a page.
//!
//! Where a line might be content, it stays: a header too many costs less than a lost invoice number.

use std::collections::{HashMap, HashSet};

use crate::counter::{is_bare_counter, is_counter_word, words};
use crate::layout::{Line, median};

/// How many lines at each end of a page are looked at.
const EDGE_LINES: usize = 3;

/// What a line has in common with its repetitions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Pattern<'a> {
    Text(&'a str),
    /// A number in the line, less the page's index.
    Counter(i64),
}

/// A line at the edge of a page.
struct EdgeLine<'a> {
    page: usize,
    line: usize,
    height: i64,
    text: &'a str,
    patterns: Vec<Pattern<'a>>,
}

pub(super) fn remove(pages: &mut [Vec<Line>]) {
    let unwanted = find(pages);
    for (page, lines) in pages.iter_mut().enumerate() {
        let mut index = 0..;
        lines.retain(|_| index.next().is_some_and(|line| !unwanted.contains(&(page, line))));
    }
}

fn find(pages: &[Vec<Line>]) -> HashSet<(usize, usize)> {
    let texts: Vec<Vec<String>> = pages.iter().map(|lines| lines.iter().map(Line::text).collect()).collect();
    let candidates: Vec<EdgeLine> = (0..pages.len()).flat_map(|page| candidates(page, pages, &texts[page])).collect();
    let mut seen_on: HashMap<(i64, Pattern), HashSet<usize>> = HashMap::new();
    for candidate in &candidates {
        for &pattern in &candidate.patterns {
            seen_on.entry((candidate.height, pattern)).or_default().insert(candidate.page);
        }
    }
    let enough = pages.iter().filter(|lines| !lines.is_empty()).count().clamp(2, 3);
    let recurring: Vec<(&EdgeLine, Pattern)> = candidates
        .iter()
        .filter_map(|candidate| {
            let recurs = |pattern: &&Pattern| seen_on[&(candidate.height, **pattern)].len() >= enough;
            Some((candidate, *candidate.patterns.iter().find(recurs)?))
        })
        .collect();

    // At each height, the lines that recur less those that do not.
    let mut majority: HashMap<i64, i64> = HashMap::new();
    pages.iter().flatten().for_each(|line| *majority.entry(height(line)).or_default() -= 1);
    recurring.iter().for_each(|(candidate, _)| *majority.entry(candidate.height).or_default() += 2);

    let unique_words = words_of_counted_lines_alone(&recurring, &texts);
    let varying = varying_labels(&candidates);
    let mut kept_once = HashSet::new();
    recurring
        .into_iter()
        .filter(|(candidate, _)| majority[&candidate.height] >= 0)
        .filter(|&(candidate, pattern)| match pattern {
            // A header may be the only place that names the document, so it stays where it first is.
            Pattern::Text(text) => {
                !label(text).is_some_and(|label| varying.contains(&(candidate.height, label)))
                    && !kept_once.insert(text)
            }
            Pattern::Counter(_) => {
                let new_words =
                    names(candidate.text).filter(|word| unique_words.contains(word) && kept_once.insert(word));
                new_words.count() == 0
            }
        })
        .map(|(candidate, _)| (candidate.page, candidate.line))
        .collect()
}

fn height(line: &Line) -> i64 {
    line.height.round() as i64
}

/// The first and the last line of a page, and those next to them that also stand apart from the body.
fn candidates<'a>(page: usize, pages: &[Vec<Line>], texts: &'a [String]) -> Vec<EdgeLine<'a>> {
    let lines = &pages[page];
    if lines.len() < 2 {
        return Vec::new();
    }
    let mut downwards: Vec<usize> = (0..lines.len()).collect();
    downwards.sort_by(|&a, &b| lines[b].height.total_cmp(&lines[a].height));
    let upwards: Vec<usize> = downwards.iter().rev().copied().collect();
    let body_size = median(lines.iter().map(|line| line.size));
    let mut candidates = Vec::new();
    for order in [downwards, upwards] {
        let is_gap = |pair: &[usize]| (lines[pair[0]].height - lines[pair[1]].height).abs() > 1.6 * body_size;
        let most = EDGE_LINES.min((lines.len() - 1) / 2);
        let apart = order.windows(2).take(most).rposition(is_gap).map_or(0, |last| last + 1);
        for &line in &order[..apart.max(1)] {
            let text = &texts[line];
            let mut patterns = Vec::new();
            // Large type is a title, such as `Question 3` on page 3.
            if is_bare_counter(text) || apart > 0 && lines[line].size < 1.3 * body_size {
                patterns.extend(
                    counters(&lines[line], text, pages.len())
                        .into_iter()
                        .map(|number| Pattern::Counter(number - page as i64)),
                );
            }
            patterns.push(Pattern::Text(text));
            candidates.push(EdgeLine { page, line, height: height(&lines[line]), text, patterns });
        }
    }
    candidates
}

/// The numbers of a line that count pages: all that it says, after a word such as `Page`, or set apart at one end.
fn counters(line: &Line, text: &str, page_count: usize) -> Vec<i64> {
    /// A part of a book may start at any page, but years and serial numbers are mostly larger.
    const HIGHEST_FIRST_PAGE: usize = 1500;
    let all: Vec<&str> = words(text).collect();
    let mut numbers: Vec<&str> = all.windows(2).filter(|pair| is_counter_word(pair[0])).map(|pair| pair[1]).collect();
    let parts: Vec<&str> = line.spans.iter().flat_map(|span| span.text.split(['|', '·', '•', '–', '—'])).collect();
    let is_value = matches!(parts[..], [.., label, _] if label.trim_end().ends_with([':', '#', '.']));
    for part in [parts.first(), parts.last().filter(|_| !is_value)].into_iter().flatten() {
        numbers.extend(words(part).filter(|_| is_bare_counter(part)));
    }
    numbers.extend(all.iter().filter(|_| is_bare_counter(text)));
    let numbers = numbers.into_iter().filter_map(|word| word.parse::<usize>().ok());
    numbers.filter(|&number| number < HIGHEST_FIRST_PAGE + page_count).map(|number| number as i64).collect()
}

/// The words of a line that could name something.
fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| word.chars().count() > 2 && !is_counter_word(word))
}

/// The words that would leave the document with the lines that hold its page counters.
fn words_of_counted_lines_alone<'a>(recurring: &[(&EdgeLine<'a>, Pattern)], texts: &[Vec<String>]) -> HashSet<&'a str> {
    let counted =
        || recurring.iter().filter(|(_, pattern)| matches!(pattern, Pattern::Counter(_))).map(|(line, _)| line);
    let places: HashSet<(usize, usize)> = counted().map(|candidate| (candidate.page, candidate.line)).collect();
    let mut alone: HashSet<&str> = counted().flat_map(|candidate| names(candidate.text)).collect();
    let mut wanted: HashSet<String> = alone.iter().map(|word| word.to_lowercase()).collect();
    for (page, lines) in texts.iter().enumerate() {
        for (line, text) in lines.iter().enumerate() {
            if !wanted.is_empty() && !places.contains(&(page, line)) {
                names(&text.to_lowercase()).for_each(|word| _ = wanted.remove(word));
            }
        }
    }
    alone.retain(|word| wanted.contains(&word.to_lowercase()));
    alone
}

/// What stands before the value in a line such as `Status: paid` or `Total 120 EUR`.
fn label(text: &str) -> Option<&str> {
    let label = &text[..text.find(|c: char| c == ':' || c.is_ascii_digit())?];
    (!label.is_empty() && !matches!(label.trim(), "Chapter" | "Section" | "Part" | "Appendix")).then_some(label)
}

/// The labels that have different values at one height, so that each line with them is its page's own.
fn varying_labels<'a>(candidates: &[EdgeLine<'a>]) -> HashSet<(i64, &'a str)> {
    let mut first_texts = HashMap::new();
    let mut varying = HashSet::new();
    for candidate in candidates {
        if let Some(key) = label(candidate.text).map(|label| (candidate.height, label))
            && *first_texts.entry(key).or_insert(candidate.text) != candidate.text
        {
            varying.insert(key);
        }
    }
    varying
}
