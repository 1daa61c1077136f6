//! What the wording of an English question shows of the answer that it wants.

const CODE: &[&str] = &[
    "where is",
    "where are",
    "where s",
    "where does",
    "where do",
    "which code",
    "what code",
    "the code",
    "code that",
    "of code",
    "source code",
    "implementation",
    "implemented",
    "implements",
    "defined",
    "definition",
    "internally",
    "which function",
    "which method",
    "which class",
    "which module",
    "which file",
    "what calls",
    "who calls",
];
const WORKINGS: &[&str] = &["how does", "how is", "how are", "what does", "what happens", "what decides"];
const ADVICE: &[&str] = &[
    "how do i",
    "how can i",
    "how to",
    "how do we",
    "how should",
    "why",
    "should",
    "can i",
    "do i",
    "do we",
    "i want",
    "i need",
];
const HISTORY: &[&str] = &[
    "when was",
    "when did",
    "when were",
    "since when",
    "since which",
    "what changed",
    "what s new",
    "introduced",
    "removed",
    "dropped",
    "deprecated",
    "added",
    "fixed",
    "released",
    "changelog",
    "release notes",
    "history",
];
const VALUE: &[&str] = &[
    "default",
    "defaults",
    "max",
    "maximum",
    "minimum",
    "limit",
    "how many",
    "how much",
    "how long",
    "how big",
    "how often",
];
const VERSION: &[&str] = &["version", "versions", "oldest", "latest", "newest"];
const REQUIREMENTS: &[&str] = &[
    "minimum",
    "target",
    "targets",
    "require",
    "requires",
    "required",
    "depend",
    "depends",
    "dependency",
    "dependencies",
];
const LICENCE: &[&str] = &["license", "licence", "licensed", "licensing", "copyright", "warranty", "liability"];

pub(super) struct Intent {
    /// In lower case, with a space on both sides of each.
    words: String,
    /// Whether it has a number such as `2.1` or `v3`.
    pub has_version: bool,
}

impl Intent {
    pub fn of(question: &str) -> Self {
        let words = question.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let has_version = question.split_whitespace().any(is_version);
        Self { words: format!(" {} ", Vec::from_iter(words).join(" ").to_lowercase()), has_version }
    }

    /// Whether it has these words in this order. Punctuation is a space.
    pub fn has(&self, words: &str) -> bool {
        self.words.contains(&format!(" {words} "))
    }

    pub fn names_version(&self, version: &[u32]) -> bool {
        let numbers = Vec::from_iter(version.iter().map(u32::to_string)).join(" ");
        self.has(&numbers) || self.has(&format!("v{numbers}"))
    }

    fn has_any(&self, cues: &[&str]) -> bool {
        cues.iter().any(|cue| self.has(cue))
    }

    pub fn asks_for_code(&self) -> bool {
        self.has_any(CODE)
    }

    pub fn asks_how_it_works(&self) -> bool {
        self.has_any(WORKINGS)
    }

    pub fn asks_for_advice(&self) -> bool {
        self.has_any(ADVICE)
    }

    pub fn asks_for_a_value(&self) -> bool {
        self.has_any(VALUE)
    }

    pub fn asks_for_a_number(&self) -> bool {
        self.asks_for_a_value() || self.has_any(VERSION)
    }

    pub fn asks_for_requirements(&self) -> bool {
        self.has_any(VERSION) || self.has_any(REQUIREMENTS)
    }

    pub fn asks_for_history(&self) -> bool {
        self.has_any(HISTORY)
    }

    pub fn asks_for_the_licence(&self) -> bool {
        self.has_any(LICENCE)
    }
}

fn is_version(word: &str) -> bool {
    matches!(
        word.as_bytes(),
        [b'v', b'0'..=b'9', ..]
            | [b'0'..=b'9', b'.', b'0'..=b'9', ..]
            | [b'1'..=b'9', b'0'..=b'9', b'.', b'0'..=b'9', ..]
    )
}
