//! Running headers, footers and page counters.
//!
//! A line is one of these if it is at the head or foot of its page and recurs at the same height on other pages,
//! either unchanged or with a number that keeps step with the page.

use std::collections::{HashMap, HashSet};

use super::{Line, median};

/// How many lines at each end of a page are looked at.
const EDGE_LINES: usize = 3;

/// What a line has in common with its repetitions.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Pattern {
    height: i64,
    text: String,
    /// The line's number less its page's, where `text` leaves a number out.
    counter: Option<i64>,
}

pub(super) fn remove(pages: &mut [Vec<Line>]) {
    let edges: Vec<[Vec<usize>; 2]> = pages.iter().map(|lines| edges(lines)).collect();
    let mut counts: HashMap<Pattern, usize> = HashMap::new();
    for (page, (lines, edges)) in pages.iter().zip(&edges).enumerate() {
        let found: HashSet<_> = edges.iter().flatten().flat_map(|&line| patterns(&lines[line], page)).collect();
        for pattern in found {
            *counts.entry(pattern).or_default() += 1;
        }
    }
    let with_text = pages.iter().filter(|lines| !lines.is_empty()).count();
    let mut kept_once = HashSet::new();
    for (page, (lines, edges)) in pages.iter_mut().zip(&edges).enumerate() {
        let mut unwanted = Vec::new();
        for edge in edges {
            for &line in edge {
                let recurring = patterns(&lines[line], page).into_iter().find(|pattern| {
                    counts[pattern] >= if pattern.counter.is_some() { 2 } else { with_text.clamp(2, 3) }
                });
                let Some(pattern) = recurring else { break };
                // An unchanging header may be the only place that names the document, so it stays where it first is.
                if pattern.counter.is_some() || !kept_once.insert(pattern) {
                    unwanted.push(line);
                }
            }
        }
        let mut index = 0..;
        lines.retain(|_| index.next().is_some_and(|line| !unwanted.contains(&line)));
    }
}

/// The lines at the head and at the foot of a page, outermost first, that stand apart from the body.
fn edges(lines: &[Line]) -> [Vec<usize>; 2] {
    let mut downwards: Vec<usize> = (0..lines.len()).collect();
    downwards.sort_by(|&a, &b| lines[b].top.total_cmp(&lines[a].top));
    let upwards: Vec<usize> = downwards.iter().rev().copied().collect();
    let body_size = median(lines.iter().map(|line| line.size));
    [downwards, upwards].map(|order| {
        let is_gap = |pair: &[usize]| (lines[pair[0]].top - lines[pair[1]].top).abs() > 1.5 * body_size;
        let apart = order.windows(2).take(EDGE_LINES).rposition(is_gap).map_or(0, |last| last + 1);
        // Large type is a title, such as `Question 3` on page 3.
        order[..apart].iter().copied().take_while(|&line| lines[line].size < 1.3 * body_size).collect()
    })
}

fn patterns(line: &Line, page: usize) -> Vec<Pattern> {
    let text = &line.text;
    let height = line.top.round() as i64;
    let mut patterns = vec![Pattern { height, text: text.clone(), counter: None }];
    let numbers = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    // A counter is first or last, or last but one in `3 of 12`.
    for digits in numbers.clone().take(1).chain(numbers.rev().take(2)) {
        let start = digits.as_ptr().addr() - text.as_ptr().addr();
        if let Ok(number) = digits.parse::<u32>() {
            let text = format!("{}#{}", &text[..start], &text[start + digits.len()..]);
            patterns.push(Pattern { height, text, counter: Some(i64::from(number) - page as i64) });
        }
    }
    patterns
}
