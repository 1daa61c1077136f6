//! What kind of turn a request is: chat, a call for some skill, or a call for one of the bundled ones.
//!
//! Two linear models answer each of these questions with its log odds, one from the wording and one from the default
//! model's vector. `scripts/fit_hook.py` writes their weights.

use foldhash::{HashMap, HashSet};

pub(super) const CHAT: &str = "chat";
pub(super) const REQUEST: &str = "request";

/// The questions, and then a line for each cue: the cue, and the number and weight of each question that it bears on.
const WORDS: &str = include_str!("fitted/words.tsv");
/// A line for each question: its name, its constant, and its weights.
const VECTOR: &str = include_str!("fitted/vector.tsv");
/// The files hold hundredths.
const UNIT: f32 = 0.01;

const JOINTS: [&str; 5] = ["and", "then", "but", "so", "also"];
/// A clause that begins with one of these describes something, so its words are mentioned and not asked for.
const STATEMENT_OPENERS: [&str; 11] = ["the", "a", "an", "our", "each", "every", "when", "if", "where", "why", "there"];
/// What comes before the verb of a request.
const PREAMBLES: &str = "please pls plz can could would you u lets let us s now ok okay just go ahead yes yeah i we want \
    need to d like first finally";

#[derive(Default)]
pub(super) struct Intent {
    pub by_words: HashMap<&'static str, f32>,
    /// Empty without the default model.
    pub by_vector: HashMap<&'static str, f32>,
}

impl Intent {
    pub fn of(request: &str, vector: Option<&[f32]>) -> Self {
        let cues = cues(request);
        let mut lines = WORDS.lines();
        let questions: Vec<&str> = lines.next().unwrap_or_default().split('\t').collect();
        let mut sums = vec![0.0; questions.len()];
        for (cue, weights) in lines.filter_map(|line| line.split_once('\t')).filter(|(cue, _)| cues.contains(*cue)) {
            // A long turn has many cues, and each says less.
            let value = if cue == "#" { 1.0 } else { (cues.len() as f32).powf(-0.25) };
            for (question, weight) in weights.split(' ').filter_map(|pair| pair.split_once(':')) {
                sums[number(question) as usize] += value * UNIT * number(weight);
            }
        }
        let answer = |vector: &[f32], line: &'static str| {
            let (question, weights) = line.split_once('\t').unwrap_or_default();
            let products =
                weights.split(' ').zip([1.0].iter().chain(vector)).map(|(weight, value)| number(weight) * value);
            (question, UNIT * products.sum::<f32>())
        };
        Self {
            by_words: questions.into_iter().zip(sums).collect(),
            by_vector: vector.iter().flat_map(|vector| VECTOR.lines().map(move |line| answer(vector, line))).collect(),
        }
    }
}

fn number(text: &str) -> f32 {
    text.parse::<i16>().map_or(0.0, f32::from)
}

/// Words (`=` in a statement), pairs of words, how each clause begins (`^`) and ends (`$`), and the length. `#` is in every turn.
pub fn cues(request: &str) -> HashSet<String> {
    let mut cues: HashSet<String> = ["#".into()].into_iter().collect();
    let (text, mut length) = (request.to_lowercase(), 0_usize);
    for sentence in text.split(|c| ".,;:!?\n&+。，？！".contains(c)) {
        let words = words_of(sentence);
        length += words.len();
        for clause in words.split(|word| JOINTS.contains(word)) {
            let mark = if clause.first().is_some_and(|first| STATEMENT_OPENERS.contains(first)) { "=" } else { "" };
            cues.extend(clause.iter().map(|word| format!("{mark}{word}")));
            cues.extend(clause.windows(2).map(|pair| pair.join(" ")));
            let opening = clause.iter().position(|word| !PREAMBLES.split(' ').any(|preamble| preamble == *word));
            let Some(rest) = opening.map(|opening| &clause[opening..]) else { continue };
            cues.insert(format!("^{}", rest[0]));
            cues.insert(format!("^{} {}", rest[0], rest.get(1).unwrap_or(&"$")));
            cues.insert(format!("{}$", rest[rest.len() - 1]));
        }
    }
    cues.extend(text.contains(['?', '？']).then(|| "?".into()));
    cues.insert(format!("#{}", (length + 1).ilog2().min(6)));
    cues
}

/// In scripts without spaces, each character is a word.
fn words_of(sentence: &str) -> Vec<&str> {
    let is_ideograph = |c: char| c >= '\u{2e80}';
    let mut words = Vec::new();
    for mut run in sentence.split(|c: char| !c.is_alphanumeric()) {
        while let Some(first) = run.chars().next() {
            let end = if is_ideograph(first) { first.len_utf8() } else { run.find(is_ideograph).unwrap_or(run.len()) };
            words.push(&run[..end]);
            run = &run[end..];
        }
    }
    words
}
