//! A paragraph's text, with the formatting that changes its meaning spelt out: `~~30~~14`, `10^6`, `[words](address)`.

use std::rc::Rc;

/// A longer address is data rather than a place.
const MAX_ADDRESS_BYTES: usize = 2000;

/// What is raised after a number without being a power of it.
const ORDINAL_ENDINGS: [&str; 11] = ["st", "nd", "rd", "th", "er", "re", "ère", "ème", "nde", "º", "ª"];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Script {
    #[default]
    Level,
    Raised,
    Lowered,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Style {
    pub is_struck: bool,
    pub script: Script,
    pub link: Option<Rc<str>>,
}

struct StyledRun {
    style: Style,
    text: String,
    /// A formula or a field's value, which must not run into a word or a number beside it.
    stands_apart: bool,
}

#[derive(Default)]
pub(crate) struct Inline {
    runs: Vec<StyledRun>,
}

impl Inline {
    pub fn push(&mut self, style: &Style, text: &str) {
        match self.runs.last_mut() {
            _ if text.is_empty() => {}
            Some(last) if last.style == *style && !last.stands_apart => last.text.push_str(text),
            _ => self.runs.push(StyledRun { style: style.clone(), text: text.to_owned(), stands_apart: false }),
        }
    }

    pub fn push_plain(&mut self, text: &str) {
        self.push(&Style::default(), text);
    }

    /// Adds text with a space on each side where it would touch a letter or a digit.
    pub fn push_apart(&mut self, style: &Style, text: &str) {
        if !text.is_empty() {
            self.runs.push(StyledRun { style: style.clone(), text: text.to_owned(), stands_apart: true });
        }
    }

    /// Starts a new line, unless one has just begun.
    pub fn end_line(&mut self) {
        if self.runs.last().is_some_and(|run| !run.text.ends_with('\n')) {
            self.push_plain("\n");
        }
    }

    pub fn is_blank(&self) -> bool {
        self.runs.iter().all(|run| run.text.trim().is_empty())
    }

    pub fn text(&self) -> String {
        self.write(true)
    }

    /// The text without the addresses of its links, for a heading path.
    pub fn words(&self) -> String {
        self.write(false)
    }

    fn write(&self, with_links: bool) -> String {
        if let [only] = &self.runs[..]
            && only.style == Style::default()
        {
            return only.text.clone();
        }
        let mut text = String::new();
        let mut index = 0;
        for link in self.runs.chunk_by(|a, b| a.style.link == b.style.link) {
            let mut words = String::new();
            for runs in link.chunk_by(|a, b| a.style.is_struck == b.style.is_struck) {
                let spelt: String = (index..index + runs.len()).map(|index| self.spell(index)).collect();
                index += runs.len();
                words += &if runs[0].style.is_struck { struck(&spelt) } else { spelt };
            }
            text += &match &link[0].style.link {
                Some(address) if with_links => linked(&words, address),
                _ => words,
            };
        }
        text
    }

    fn spell(&self, index: usize) -> String {
        let StyledRun { style, text, stands_apart } = &self.runs[index];
        let before = self.runs[..index].last().and_then(|run| run.text.chars().next_back());
        let next = self.runs.get(index + 1).filter(|run| run.style.script == Script::Level);
        let after = next.and_then(|run| run.text.chars().next());
        let space = |beside: Option<char>| if beside.is_some_and(char::is_alphanumeric) { " " } else { "" };
        match style.script {
            Script::Level if *stands_apart => format!("{}{text}{}", space(before), space(after)),
            Script::Level => text.clone(),
            Script::Raised if self.is_fraction(index) => format!("{}{text}", space(before)),
            Script::Lowered if index >= 2 && self.is_fraction(index - 2) => format!("{text}{}", space(after)),
            script => scripted(script, text, before, after),
        }
    }

    /// Whether a fraction starts here, made by hand of a raised number, a slash and a lowered one.
    fn is_fraction(&self, index: usize) -> bool {
        matches!(&self.runs[index..], [above, slash, below, ..]
            if above.style.script == Script::Raised
                && matches!(&*slash.text, "/" | "⁄")
                && below.style.script == Script::Lowered)
    }
}

/// Raised or lowered text, between the characters `before` and `after`.
fn scripted(script: Script, text: &str, before: Option<char>, after: Option<char>) -> String {
    let core = text.trim();
    let after = if text.ends_with(char::is_whitespace) { None } else { after };
    let is_number = |beside: Option<char>| beside.is_some_and(char::is_numeric);
    let is_bracketed = core.starts_with('[') && core.ends_with(']');
    let needs_no_mark = match script {
        Script::Raised => is_number(before) && ORDINAL_ENDINGS.contains(&core),
        // `H2O` and `x1` mean the same on one level, and that is how people search for them.
        _ => before.is_some_and(char::is_alphabetic) && core.chars().all(char::is_numeric) && !is_number(after),
    };
    let is_symbol = !core.contains(|c: char| c.is_alphanumeric() || matches!(c, '+' | '-' | '−'));
    if needs_no_mark || is_bracketed || is_symbol {
        return text.to_owned();
    }
    let mark = if script == Script::Raised { '^' } else { '_' };
    let is_plain = core.trim_start_matches(['-', '−', '+']).chars().all(char::is_alphanumeric);
    if is_plain && !after.is_some_and(char::is_alphanumeric) {
        enclosed(text, &mark.to_string(), "")
    } else {
        enclosed(text, &format!("{mark}("), ")")
    }
}

pub(crate) fn struck(text: &str) -> String {
    enclosed(text, "~~", "~~")
}

/// A link as Markdown writes it, unless its words already spell the address.
pub(crate) fn linked(words: &str, address: &str) -> String {
    let address = address.trim();
    let (scheme, rest) = address.split_once(':').unwrap_or(("", address));
    let is_no_place = ["javascript", "data"].iter().any(|name| scheme.eq_ignore_ascii_case(name));
    let is_spelt = words.contains(rest.trim_matches('/')) && !scheme.is_empty() || words.contains(address);
    if is_no_place || is_spelt || address.starts_with('#') || address.len() > MAX_ADDRESS_BYTES {
        return words.to_owned();
    }
    enclosed(words, "[", &format!("]({})", address.replace(char::is_whitespace, "%20")))
}

/// What stands for a picture that its author has described.
pub(crate) fn picture(description: &str) -> String {
    enclosed(description.trim(), "[Image: ", "]")
}

/// A comment as one paragraph.
pub(crate) fn comment(author: Option<&str>, text: &str) -> String {
    match author.filter(|author| !author.is_empty()) {
        _ if text.trim().is_empty() => String::new(),
        Some(author) => format!("Comment by {author}: {}", text.trim()),
        None => format!("Comment: {}", text.trim()),
    }
}

pub(crate) fn check_box(is_ticked: bool) -> &'static str {
    if is_ticked { "[x]" } else { "[ ]" }
}

/// Puts marks around `text`, inside of the white space at its ends. Blank text gets none.
fn enclosed(text: &str, open: &str, close: &str) -> String {
    let (rest, core) = (text.trim_start(), text.trim());
    if core.is_empty() {
        return text.to_owned();
    }
    format!("{}{open}{core}{close}{}", &text[..text.len() - rest.len()], &rest[core.len()..])
}
