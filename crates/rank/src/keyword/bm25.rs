//! Okapi BM25 with Lucene's IDF, scored a term at a time over every segment.

use std::ops::Range;

use super::segment::{KeywordSegment, Posting};
use crate::best::{Best, Scored};
use crate::keys::KeySet;
use crate::text::{Query, QueryWord, Term};

/// BM25's two constants.
#[derive(Clone, Copy, Debug)]
pub struct Bm25Params {
    /// How slowly repeats of a word stop counting.
    pub k1: f32,
    /// How much a long row is marked down, from 0 to 1.
    pub b: f32,
}

impl Default for Bm25Params {
    fn default() -> Self {
        Self { k1: 1.2, b: 0.75 }
    }
}

impl Bm25Params {
    /// Lucene's IDF for a word found in `matching` of `rows` rows.
    pub fn idf(rows: usize, matching: usize) -> f32 {
        (1.0 + (rows.saturating_sub(matching) as f32 + 0.5) / (matching as f32 + 0.5)).ln()
    }

    /// The share of a word's value that `frequency` occurrences earn in a row of `length` words.
    #[inline]
    pub fn saturation(self, frequency: f32, length: f32, mean_length: f32) -> f32 {
        let Self { k1, b } = self;
        frequency * (k1 + 1.0) / (frequency + k1 * (1.0 - b) + k1 * b / mean_length * length)
    }
}

/// The scores of every row for one query.
pub struct Bm25<'a> {
    query: &'a Query,
    segments: &'a [KeywordSegment],
    params: Bm25Params,
    rows: usize,
    mean_length: f32,
    word_values: Vec<f32>,
    /// By segment and row; empty for a segment without a match.
    scores: Vec<Vec<f32>>,
}

impl<'a> Bm25<'a> {
    /// Scores `segments`, whose keys do not overlap. Rows outside `live` count in no statistic.
    pub fn score(query: &'a Query, segments: &'a [KeywordSegment], live: &KeySet, params: Bm25Params) -> Self {
        let live_rows: Vec<_> = segments.iter().map(|segment| live.rows(segment.keys())).collect();
        let (mut rows, mut total_length) = (0, 0u64);
        for (segment, ranges) in segments.iter().zip(&live_rows) {
            let sums = segment.length_sums();
            for range in ranges {
                rows += range.len();
                total_length = total_length.wrapping_add(sums[range.end].wrapping_sub(sums[range.start]));
            }
        }
        let mean_length = (total_length as f32 / rows.max(1) as f32).max(1.0);
        let scores = vec![Vec::new(); segments.len()];
        let mut bm25 = Self { query, segments, params, rows, mean_length, word_values: Vec::new(), scores };
        for word in query.words() {
            bm25.add_word(word, &live_rows);
        }
        bm25
    }

    fn add_word(&mut self, word: &QueryWord, live_rows: &[Vec<Range<usize>>]) {
        let segments = self.segments;
        let lists_of = |terms: &[Term]| -> Vec<(usize, &[u32])> {
            let in_each = |hash| segments.iter().map(move |segment| segment.postings(hash)).enumerate();
            terms.iter().map(Term::hash).flat_map(in_each).filter(|(_, list)| !list.is_empty()).collect()
        };
        let (lists, stopped) = (lists_of(&word.terms), lists_of(&word.stopped));
        let count =
            |&(index, list): &(usize, &[u32])| count_within(list, &live_rows[index], segments[index].keys().len());
        let value = word.weight * Bm25Params::idf(self.rows, lists.iter().chain(&stopped).map(count).sum());
        self.word_values.push(value);
        for (index, list) in lists {
            let sums = segments[index].length_sums();
            let mut scores = std::mem::take(&mut self.scores[index]);
            if scores.is_empty() {
                scores = vec![0.0; sums.len() - 1];
            }
            for posting in list.iter().map(|&bits| Posting(bits)) {
                if let Some(score) = scores.get_mut(posting.row()) {
                    *score += value * self.saturation(posting, sums);
                }
            }
            self.scores[index] = scores;
        }
    }

    #[inline]
    fn saturation(&self, posting: Posting, length_sums: &[u64]) -> f32 {
        let length = length_sums[posting.row() + 1].wrapping_sub(length_sums[posting.row()]) as u32 as f32;
        self.params.saturation(posting.frequency(), length, self.mean_length)
    }

    /// The `limit` best matching rows of `within`, which must hold only live keys.
    pub fn top(&self, limit: usize, within: &KeySet) -> Vec<Scored> {
        let mut best = Best::new(limit);
        for (segment, scores) in self.segments.iter().zip(&self.scores).filter(|(_, scores)| !scores.is_empty()) {
            let keys = segment.keys();
            for row in within.rows(keys).into_iter().flatten() {
                if scores[row] >= best.floor().max(f32::MIN_POSITIVE) {
                    best.offer(keys[row], scores[row]);
                }
            }
        }
        best.into_sorted()
    }

    /// One row's score; 0 if it matches nothing or is not there.
    pub fn of(&self, key: u64) -> f32 {
        self.locate(key).and_then(|(index, row)| self.scores[index].get(row).copied()).unwrap_or(0.0)
    }

    /// What each word of the query added to one row's score, for the words that added anything.
    pub fn explain(&self, key: u64) -> Vec<(&'a str, f32)> {
        let Some((index, row)) = self.locate(key) else { return Vec::new() };
        let segment = &self.segments[index];
        let posting_of = |term: &Term| {
            let list = segment.postings(term.hash());
            Some(Posting(list[list.binary_search_by_key(&row, |&bits| Posting(bits).row()).ok()?]))
        };
        let share = |(word, value): (&'a QueryWord, &f32)| {
            let posting = word.terms.iter().find_map(posting_of)?;
            Some((word.text.as_str(), value * self.saturation(posting, segment.length_sums())))
        };
        self.query.words().iter().zip(&self.word_values).filter_map(share).collect()
    }

    /// Each query word's weight times its IDF: what one occurrence scores in a row of average length.
    pub fn word_values(&self) -> &[f32] {
        &self.word_values
    }

    /// How many live rows there are.
    pub fn rows(&self) -> usize {
        self.rows
    }

    fn locate(&self, key: u64) -> Option<(usize, usize)> {
        self.segments
            .iter()
            .enumerate()
            .find_map(|(index, segment)| Some((index, crate::keys::row_of(segment.keys(), key)?)))
    }
}

fn count_within(list: &[u32], ranges: &[Range<usize>], segment_rows: usize) -> usize {
    if ranges.first().is_some_and(|range| range.len() == segment_rows) {
        return list.len();
    }
    let before = |row| list.partition_point(|&bits| Posting(bits).row() < row);
    ranges.iter().map(|range| before(range.end).saturating_sub(before(range.start))).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{KeywordBuilder, Language};

    const WORDS: [&str; 8] = ["red", "green", "blue", "salt", "oak", "elm", "fig", "yew"];

    fn segment<'a>(rows: impl IntoIterator<Item = (u64, &'a str)>) -> KeywordSegment {
        let mut builder = KeywordBuilder::default();
        rows.into_iter().for_each(|(key, text)| builder.add(key, None, &[text]));
        builder.finish()
    }

    fn textbook_score(query: &[&str], row: &[&str], rows: &[&Vec<&str>]) -> f32 {
        let count = rows.len() as f32;
        let mean_length = rows.iter().map(|row| row.len()).sum::<usize>() as f32 / count;
        let share = |word: &&str| {
            let matching = rows.iter().filter(|row| row.contains(word)).count() as f32;
            let frequency = row.iter().filter(|other| *other == word).count() as f32;
            let idf = (1.0 + (count - matching + 0.5) / (matching + 0.5)).ln();
            idf * frequency * 2.2 / (frequency + 1.2 * (0.25 + 0.75 * row.len() as f32 / mean_length))
        };
        query.iter().map(share).sum()
    }

    #[test]
    fn segments_with_deletions_score_like_the_formula_on_the_live_rows() {
        let mut rng = fastrand::Rng::with_seed(4);
        for _ in 0..200 {
            let rows: Vec<Vec<&str>> =
                (0..rng.usize(1..40)).map(|_| (0..rng.usize(1..12)).map(|_| WORDS[rng.usize(..8)]).collect()).collect();
            let texts: Vec<String> = rows.iter().map(|row| row.join(" ")).collect();
            let keyed: Vec<(u64, &str)> = (0..).zip(texts.iter().map(String::as_str)).collect();
            let segments: Vec<_> = keyed.chunks(rng.usize(1..20)).map(|rows| segment(rows.iter().copied())).collect();
            let live_keys: Vec<u64> = (0..rows.len() as u64).filter(|_| rng.u8(..4) > 0).collect();
            let live_rows: Vec<_> = live_keys.iter().map(|&key| &rows[key as usize]).collect();
            let live: KeySet = live_keys.iter().copied().collect();
            let words = &WORDS[rng.usize(..4)..rng.usize(5..8)];
            let query = Query::new(&words.join(" "), []);
            let bm25 = Bm25::score(&query, &segments, &live, Bm25Params::default());

            for &key in &live_keys {
                let explained: f32 = bm25.explain(key).iter().map(|(_, share)| share).sum();
                let expected = textbook_score(words, &rows[key as usize], &live_rows);
                assert!((bm25.of(key) - expected).abs() < 1e-4 && (explained - expected).abs() < 1e-4);
            }
            let merged = [KeywordSegment::merge(&segments, &live)];
            let all = KeySet::all();
            assert_eq!(Bm25::score(&query, &merged, &all, Bm25Params::default()).top(40, &all), bm25.top(40, &live));
            let mut expected: Vec<u64> = live_keys.iter().copied().filter(|&key| bm25.of(key) > 0.0).collect();
            expected.sort_by(|&a, &b| bm25.of(b).total_cmp(&bm25.of(a)));
            expected.truncate(5);
            assert_eq!(bm25.top(5, &live).iter().map(|row| row.key).collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn each_row_is_stemmed_in_its_own_language() {
        let german = Language::from_code("de");
        let mut builder = KeywordBuilder::default();
        builder.add(1, german, &["Die Häuser am Fluss"]);
        builder.add(2, Some(Language::ENGLISH), &["Running water"]);
        let segments = [builder.finish()];
        for (text, key) in [("Haus", 1), ("runs", 2)] {
            let query = Query::new(text, german);
            let top = Bm25::score(&query, &segments, &KeySet::all(), Bm25Params::default()).top(5, &KeySet::all());
            assert_eq!(top.iter().map(|row| row.key).collect::<Vec<_>>(), [key]);
        }
    }
}
