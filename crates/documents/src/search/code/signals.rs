//! What speaks for a chunk of code: its words, its names, its file's name, and the rest of its file.
//!
//! A share is a share of what the query is worth. Nothing is scaled to the best hit, so scores of different queries can
//! be compared.

use docent_extract::{Content, Role, content_of};
use docent_rank::{CodeQuery, Matcher, WordSets, definition_keyword};
use docent_store::Located;

use crate::search::weights::Signals;

const DECLARATIONS: [&str; 4] = [".h", ".d.ts", ".pyi", ".mli"];
const COMMENT_STARTS: [&str; 8] = ["//", "# ", "/*", "* ", "-- ", ";;", "% ", "\"\"\""];
/// A chunk of many small definitions is known by this many of them.
const MAX_NAMES: usize = 12;

/// `line` has no white space at its start.
pub fn is_comment(line: &str) -> bool {
    COMMENT_STARTS.iter().any(|start| line.starts_with(start))
}

pub(super) struct CodeCandidate {
    pub located: Located,
    pub role: Role,
    pub bm25: f32,
    pub cosine: Option<f32>,
}

impl CodeCandidate {
    pub fn place(&self) -> (&str, usize) {
        (&self.located.document.source, self.located.position)
    }
}

/// What a question is about, beside the project's own code.
#[derive(Clone, Copy)]
pub(super) struct CodeIntent {
    tests: bool,
    examples: bool,
}

impl CodeIntent {
    pub fn of(question: &str) -> Self {
        let lower = question.to_lowercase();
        let has = |words: &[&str]| lower.split(|c: char| !c.is_alphanumeric()).any(|word| words.contains(&word));
        Self {
            tests: has(&["test", "tests", "tested", "specs", "fixture", "fixtures"]),
            examples: has(&["example", "examples", "demo", "benchmark", "benchmarks"]),
        }
    }

    pub fn is_about(self, role: Role) -> bool {
        role == Role::Own || role == Role::Test && self.tests || role == Role::Example && self.examples
    }
}

struct Reader<'a> {
    query: &'a CodeQuery,
    matcher: Matcher<'a>,
    total_value: f32,
    intent: CodeIntent,
    /// The cosine that shows nothing, if vectors count.
    cosine_floor: Option<f32>,
    /// Stands in for a vector that is still missing.
    mean_cosine: f32,
}

/// What one chunk holds of the query.
struct CodeWording {
    held: WordSets,
    in_names: WordSets,
    defines_symbol: f32,
    signals: Signals,
}

/// The signals of each row. The rows of one file must be adjacent.
pub(super) fn of(
    rows: &[CodeCandidate],
    query: &CodeQuery,
    word_values: &[f32],
    intent: CodeIntent,
    cosine_floor: Option<f32>,
) -> Vec<Signals> {
    let cosines: Vec<f32> = rows.iter().filter_map(|row| row.cosine).collect();
    let mut reader = Reader {
        query,
        matcher: Matcher::new(query, word_values),
        total_value: word_values[..query.own_words].iter().sum::<f32>().max(f32::MIN_POSITIVE),
        intent,
        cosine_floor,
        mean_cosine: cosines.iter().sum::<f32>() / cosines.len().max(1) as f32,
    };
    let mut all = Vec::with_capacity(rows.len());
    for file in rows.chunk_by(|a, b| a.place().0 == b.place().0) {
        let in_path = reader.matcher.read(file[0].place().0);
        let readings: Vec<CodeWording> = file.iter().map(|row| reader.chunk(row, in_path)).collect();
        let shared = [reader.path(file[0].place().0), reader.file(file, &readings)].concat();
        all.extend(readings.into_iter().map(|reading| [&reading.signals[..], &shared].concat()));
    }
    all
}

impl Reader<'_> {
    fn chunk(&mut self, row: &CodeCandidate, in_path: WordSets) -> CodeWording {
        let chunk = &row.located.chunk;
        let (mut in_text, mut in_comments, mut best_line, mut has_comment) = (WordSets::default(), 0, 0f32, false);
        for line in chunk.text.lines().map(str::trim_start) {
            let held = self.matcher.read(line);
            in_text = in_text | held;
            best_line = best_line.max(self.matcher.share(held.exact));
            if is_comment(line) {
                (in_comments, has_comment) = (in_comments | held.exact, true);
            }
        }
        let section = chunk.section.as_deref();
        let in_section = self.matcher.read(section.unwrap_or(""));
        let defined = chunk.code.as_ref().map_or(&[][..], |code| &code.defines);
        let own_name = section.and_then(|section| section.rsplit(" > ").next());
        let (mut in_names, mut name_asked, mut is_named) = (WordSets::default(), 0f32, false);
        for name in own_name.into_iter().chain(defined.iter().take(MAX_NAMES).map(String::as_str)) {
            let (held, asked) = (self.matcher.read(name), self.matcher.share_of_name(name));
            in_names = in_names | held;
            name_asked = name_asked.max(asked * self.matcher.share(held.exact).sqrt());
            let is_all_there = self.matcher.plain_words() & !(held | in_section | in_path).exact == 0;
            is_named |= asked == 1.0 && is_all_there && defined.iter().any(|other| other == name);
        }
        let (defines_symbol, defines_as_typed) = self.symbols_among(defined);
        let held = in_text | in_section | in_path;
        let is_about = self.intent.is_about(row.role);
        let share = |words| self.matcher.share(words);
        let signals = vec![
            ("bm25", (row.bm25 / self.total_value + 0.05).ln()),
            ("words", share(held.exact)),
            ("abbreviated_words", share(held.near & !held.exact)),
            ("words_in_one_line", best_line),
            ("words_in_order", share(in_text.following)),
            ("words_in_comments", share(in_comments)),
            ("words_in_name", share(in_names.exact)),
            ("words_in_section", share(in_section.exact)),
            ("name_asked", name_asked),
            ("is_named", f32::from(is_named)),
            ("is_the_identifier", f32::from(is_named && self.query.is_identifier)),
            ("defines_symbol", defines_symbol),
            ("defines_as_typed", defines_as_typed / self.query.length as f32),
            ("is_definition", f32::from(!defined.is_empty())),
            ("has_comment", f32::from(has_comment)),
            ("length", (chunk.text.len() as f32 / 500.0 + 0.1).ln()),
            ("is_test", f32::from(row.role == Role::Test && !is_about)),
            ("is_example", f32::from(row.role == Role::Example && !is_about)),
            ("is_foreign", f32::from(row.role == Role::Foreign)),
            ("is_asked_role", f32::from(row.role != Role::Own && is_about)),
            ("vector", self.likeness(row)),
        ];
        CodeWording { held, in_names, defines_symbol, signals }
    }

    /// How much of the query the best symbol is that `defined` has: in any case style, and as it was typed.
    fn symbols_among(&mut self, defined: &[String]) -> (f32, f32) {
        let (mut in_any_style, mut as_typed) = (0f32, 0f32);
        for symbol in self.query.symbols.iter().filter(|_| !defined.is_empty()) {
            let keyword = definition_keyword(&symbol.name);
            if keyword.len() > 1 && defined.iter().any(|name| definition_keyword(name) == keyword) {
                let words = self.matcher.read(&symbol.name).exact;
                let worth = symbol.certainty * self.matcher.share(words).sqrt();
                in_any_style = in_any_style.max(worth);
                as_typed = as_typed.max(worth * f32::from(defined.contains(&symbol.name)));
            }
        }
        (in_any_style, as_typed)
    }

    fn likeness(&self, row: &CodeCandidate) -> f32 {
        self.cosine_floor.map_or(0.0, |floor| (row.cosine.unwrap_or(self.mean_cosine) - floor) / (1.0 - floor) - 0.3)
    }

    fn path(&mut self, source: &str) -> Signals {
        let (folders, name) = source.rsplit_once('/').unwrap_or(("", source));
        let stem = name.rsplit_once('.').map(|(stem, _)| stem).filter(|stem| !stem.is_empty()).unwrap_or(name);
        let (in_name, in_folders) = (self.matcher.read(name), self.matcher.read(folders));
        let name_asked = self.matcher.share_of_name(stem);
        let nearest = folders.rsplit('/').take(2);
        let folder_asked = nearest.map(|folder| self.matcher.share_of_name(folder)).fold(0.0, f32::max);
        vec![
            ("words_in_file_name", self.matcher.share(in_name.exact | in_name.near)),
            ("file_name_asked", name_asked),
            ("file_name_asked_whole", name_asked * name_asked * self.matcher.share(in_name.exact).sqrt()),
            ("file_name_is_query", f32::from(name_asked == 1.0) / self.query.length as f32),
            ("first_word_in_path", ((in_name | in_folders).exact & 1) as f32),
            ("words_in_folders", self.matcher.share(in_folders.exact & !in_name.exact)),
            ("folder_asked", folder_asked),
            ("depth", (source.matches('/').count() as f32 + 1.0).ln() - 1.0),
            ("is_declarations", f32::from(DECLARATIONS.iter().any(|ending| name.ends_with(ending)))),
            ("is_settings", f32::from(content_of(source) != Content::Program)),
        ]
    }

    fn file(&self, rows: &[CodeCandidate], readings: &[CodeWording]) -> Signals {
        let held = readings.iter().fold(0, |words, reading| words | reading.held.exact);
        let in_names = readings.iter().fold(0, |words, reading| words | reading.in_names.exact);
        let mut scores: Vec<f32> = rows.iter().map(|row| 1.0 - (-row.bm25 / self.total_value).exp()).collect();
        scores.sort_by(|a, b| b.total_cmp(a));
        vec![
            ("words_in_file", self.matcher.share(held)),
            ("words_in_file_s_names", self.matcher.share(in_names)),
            ("file_s_best", scores[0]),
            ("file_s_next_best", scores.iter().skip(1).take(2).sum::<f32>() / 2.0),
            ("file_s_candidates", (rows.len() as f32).ln() - 1.0),
            ("file_s_size", (rows[0].located.document.chunks.max(1) as f32).ln() - 3.0),
            ("file_defines_symbol", readings.iter().map(|reading| reading.defines_symbol).fold(0.0, f32::max)),
            ("file_s_vector", rows.iter().map(|row| self.likeness(row)).fold(f32::MIN, f32::max)),
        ]
    }
}
