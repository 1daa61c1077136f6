//! A picture's words as lines, whichever way up it was scanned.

use serde::{Deserialize, Serialize};

use super::picture::Picture;
use super::tesseract;
use crate::Error;
use crate::layout::{Line, Span, is_unspaced, median};

/// From this mean confidence on, a page is taken to be upright and no other way is tried.
const UPRIGHT: f64 = 75.0;

/// A line that Tesseract trusts less is a piece of a photograph or a signature.
const NOISE: f64 = 25.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Recognised {
    pub lines: Vec<Line>,
    /// The mean over its characters, from 0 to 100.
    pub confidence: f64,
    pub languages: String,
}

struct Word {
    /// Its block, paragraph and line.
    line: [i64; 3],
    left: f64,
    top: f64,
    width: f64,
    height: f64,
    confidence: f64,
    text: String,
}

pub(crate) fn recognise(mut picture: Picture, languages: &str) -> Result<Recognised, Error> {
    let mut best = (0.0, Recognised { languages: languages.into(), ..Recognised::default() });
    if picture.is_blank() {
        return Ok(best.1);
    }
    for turns in 0..4 {
        if turns > 0 {
            picture = picture.turned();
        }
        let words: Vec<Word> = tesseract::words(&picture, languages)?.lines().filter_map(word).collect();
        // It reads some text that runs down the page, but then the lines' places are of no use.
        let is_sideways = 2 * words.iter().filter(|word| word.text.len() > 3 && word.height > word.width).count()
            > words.iter().filter(|word| word.text.len() > 3).count();
        let confidence = mean_confidence(&words);
        let sure_words = words.iter().filter(|word| word.confidence >= UPRIGHT);
        let merit = sure_words.map(|word| word.text.len() as f64).sum::<f64>() * if is_sideways { 0.5 } else { 1.0 };
        if merit > best.0 {
            best = (merit, Recognised { lines: lines(&words, &picture), confidence, ..best.1 });
        }
        if confidence >= UPRIGHT && !is_sideways {
            break;
        }
    }
    Ok(best.1)
}

fn word(row: &str) -> Option<Word> {
    let fields: Vec<&str> = row.splitn(12, '\t').collect();
    let ["5", _, block, paragraph, line, _, left, top, width, height, confidence, text] = fields[..] else {
        return None;
    };
    let line = [block.parse().ok()?, paragraph.parse().ok()?, line.parse().ok()?];
    let [left, top, width, height, confidence] =
        [left, top, width, height, confidence].map(|n| n.parse().unwrap_or(0.0));
    (!text.trim().is_empty()).then(|| Word { line, left, top, width, height, confidence, text: text.trim().into() })
}

fn mean_confidence(words: &[Word]) -> f64 {
    let characters: usize = words.iter().map(|word| word.text.len()).sum();
    words.iter().map(|word| word.confidence * word.text.len() as f64).sum::<f64>() / characters.max(1) as f64
}

fn lines(words: &[Word], picture: &Picture) -> Vec<Line> {
    let lines = words.chunk_by(|a, b| a.line == b.line).filter(|words| mean_confidence(words) >= NOISE);
    lines.map(|words| line(words, picture)).collect()
}

fn line(words: &[Word], picture: &Picture) -> Line {
    /// Type is this much higher than a word with a capital or an ascender.
    const BODY: f64 = 1.4;
    let size = BODY * median(words.iter().map(|word| word.height)) / picture.scale;
    let baseline = median(words.iter().map(|word| word.top + word.height));
    let mut spans: Vec<Span> = Vec::new();
    for word in words {
        let (left, right) = (word.left / picture.scale, (word.left + word.width) / picture.scale);
        match spans.last_mut().filter(|span| left - span.right < 1.5 * Line::GAP * size) {
            Some(span) => {
                let is_joined = span.text.ends_with(is_unspaced) && word.text.starts_with(is_unspaced);
                span.text.extend([if is_joined { "" } else { " " }, &word.text]);
                (span.left, span.right) = (span.left.min(left), span.right.max(right));
            }
            None => spans.push(Span { text: word.text.clone(), left, right, is_monospaced: false }),
        }
    }
    Line { spans, height: (picture.height() as f64 - baseline) / picture.scale, size }
}
