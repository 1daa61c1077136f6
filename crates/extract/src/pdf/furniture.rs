//! Running headers, footers and page counters.
//!
//! A line is one of these if it is at the head or foot of its page and recurs at the same height on other pages,
//! either unchanged or with a number that keeps step with the page, and if most lines at that height recur too. The
//! last condition spares the body's `Examples` or `}`, which in a long manual start or end many a page.

use std::collections::{HashMap, HashSet};

use super::{Line, median};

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
struct Candidate<'a> {
    page: usize,
    line: usize,
    height: i64,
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
    let candidates: Vec<Candidate> =
        pages.iter().enumerate().flat_map(|(page, lines)| candidates(page, lines)).collect();
    let mut seen_on: HashMap<(i64, Pattern), HashSet<usize>> = HashMap::new();
    for candidate in &candidates {
        for &pattern in &candidate.patterns {
            seen_on.entry((candidate.height, pattern)).or_default().insert(candidate.page);
        }
    }
    let enough = pages.iter().filter(|lines| !lines.is_empty()).count().clamp(2, 3);
    let recurring: Vec<(&Candidate, Pattern)> = candidates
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

    let mut kept_once = HashSet::new();
    recurring
        .into_iter()
        .filter(|(candidate, _)| majority[&candidate.height] >= 0)
        // An unchanging header may be the only place that names the document, so it stays where it first is.
        .filter(|&(_, pattern)| matches!(pattern, Pattern::Counter(_)) || !kept_once.insert(pattern))
        .map(|(candidate, _)| (candidate.page, candidate.line))
        .collect()
}

fn height(line: &Line) -> i64 {
    line.height.round() as i64
}

/// The first and the last line of a page, and those next to them that also stand apart from the body.
fn candidates(page: usize, lines: &[Line]) -> Vec<Candidate<'_>> {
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
            let text = &lines[line].text;
            let mut patterns = Vec::new();
            // Large type is a title, such as `Question 3` on page 3.
            if is_bare_counter(text) || apart > 0 && lines[line].size < 1.3 * body_size {
                patterns.extend(counters(text).map(|number| Pattern::Counter(number - page as i64)));
            }
            patterns.push(Pattern::Text(text));
            candidates.push(Candidate { page, line, height: height(&lines[line]), patterns });
        }
    }
    candidates
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split([' ', '/', '-', '–', '—', '|', '第', '页', '頁']).filter(|word| !word.is_empty())
}

/// The numbers that stand where a counter may: first, last, or as in `3 of 12`.
fn counters(text: &str) -> impl Iterator<Item = i64> {
    words(text).take(1).chain(words(text).rev().take(3)).filter_map(|word| word.parse::<u16>().ok().map(i64::from))
}

fn is_bare_counter(text: &str) -> bool {
    const COUNTER_WORDS: [&str; 10] = ["page", "p.", "of", "seite", "von", "sur", "página", "pagina", "de", "di"];
    words(text).all(|word| word.parse::<u16>().is_ok() || COUNTER_WORDS.contains(&word.to_lowercase().as_str()))
}
