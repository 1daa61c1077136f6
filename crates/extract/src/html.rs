//! The visible text of a web page, from `html5gum`'s tokens. No tree is built, so nesting costs nothing.

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

use crate::builder::{Builder, single_spaced};
use crate::{BlockKind, Extracted};

/// Elements whose content is not shown, or is the site's navigation rather than the page.
const UNSEEN: &[&str] = &["script", "style", "template", "noscript", "title", "svg", "iframe", "nav", "select"];

/// Elements that have no end tag, or may go without.
const UNCLOSED: &[&str] = &[
    "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr", "html",
    "body", "head",
];

/// Elements that start a new line of text.
const BLOCKS: &[&str] = &[
    "address",
    "article",
    "aside",
    "blockquote",
    "body",
    "caption",
    "center",
    "dd",
    "details",
    "div",
    "dl",
    "dt",
    "fieldset",
    "figcaption",
    "figure",
    "footer",
    "form",
    "header",
    "hr",
    "legend",
    "li",
    "main",
    "ol",
    "p",
    "section",
    "summary",
    "ul",
];

pub(crate) fn extract(html: &str) -> Extracted {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let mut page = Page::default();
    for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
        match token {
            Token::StartTag(tag) => page.start(&tag),
            Token::EndTag(tag) => page.end(&String::from_utf8_lossy(&tag.name)),
            Token::String(text) if page.hidden.is_none() => page.write(&String::from_utf8_lossy(&text)),
            _ => {}
        }
    }
    page.end_row();
    let document = page.builder.document;
    Extracted { units: document.blocks.len(), ..document }
}

#[derive(Default)]
struct Page {
    builder: Builder,
    /// The text of the open block or table cell.
    text: String,
    /// The finished cells of the open table row.
    cells: Vec<String>,
    in_cell: bool,
    preformatted: bool,
    heading: Option<usize>,
    /// The element that hides the current text, and how many of that name are open.
    hidden: Option<(String, usize)>,
}

impl Page {
    fn start(&mut self, tag: &StartTag<()>) {
        let name = &*String::from_utf8_lossy(&tag.name);
        match &mut self.hidden {
            Some((hider, _)) if is_ended_by(hider, name) => self.hidden = None,
            Some((hider, open)) => return *open += usize::from(hider == name && !tag.self_closing),
            None => {}
        }
        if is_unseen(name, tag) && !tag.self_closing && !UNCLOSED.contains(&name) {
            self.hidden = Some((name.to_owned(), 1));
            return;
        }
        match name {
            "br" => self.text.push('\n'),
            "td" | "th" => {
                self.end_cell();
                self.in_cell = true;
            }
            "pre" => {
                self.end_row();
                self.preformatted = true;
            }
            _ => {
                self.boundary(name);
                self.heading = heading_level(name).or(self.heading);
            }
        }
    }

    fn end(&mut self, name: &str) {
        if let Some((hider, open)) = &mut self.hidden {
            let ends_parent = match hider.as_str() {
                "p" => BLOCKS.contains(&name),
                "li" | "dt" | "dd" | "option" => matches!(name, "ul" | "ol" | "dl" | "datalist"),
                "tr" | "td" | "th" => name == "table",
                _ => false,
            };
            *open -= usize::from(hider == name);
            if *open > 0 && !ends_parent {
                return;
            }
            self.hidden = None;
        }
        match name {
            "td" | "th" => self.end_cell(),
            "pre" => {
                self.end_block();
                self.preformatted = false;
            }
            _ => self.boundary(name),
        }
    }

    /// What the start or the end of an element does to the text before it.
    fn boundary(&mut self, name: &str) {
        // A heading in a cell means that the table only lays the page out.
        if matches!(name, "tr" | "table") || heading_level(name).is_some() {
            self.end_row();
            self.heading = None;
        } else if BLOCKS.contains(&name) {
            if self.in_cell || self.heading.is_some() && self.text.trim().is_empty() {
                self.text.push(' ');
            } else {
                self.end_block();
            }
        }
    }

    fn write(&mut self, text: &str) {
        let keep_lines = self.preformatted;
        self.text.extend(text.chars().map(|c| if c.is_ascii_whitespace() && !keep_lines { ' ' } else { c }));
    }

    fn end_cell(&mut self) {
        if std::mem::take(&mut self.in_cell) {
            self.cells.push(std::mem::take(&mut self.text));
        } else {
            self.end_block();
        }
    }

    fn end_row(&mut self) {
        self.end_cell();
        self.builder.push_row(&std::mem::take(&mut self.cells));
    }

    fn end_block(&mut self) {
        let text = std::mem::take(&mut self.text);
        if text.trim().is_empty() {
            return;
        }
        self.builder.push_row(&std::mem::take(&mut self.cells));
        if let Some(level) = self.heading.take() {
            // Site generators end headings with a pilcrow that links to them and shows only under the pointer.
            self.builder.push_heading(level, single_spaced(&text).trim_end_matches('¶'));
        } else if self.preformatted {
            self.builder.push(BlockKind::Code, &text);
        } else {
            self.builder.push(BlockKind::Prose, &text.lines().map(single_spaced).collect::<Vec<_>>().join("\n"));
        }
    }
}

/// Whether the start of the element `next` closes the open one, whose end tag is optional.
fn is_ended_by(open: &str, next: &str) -> bool {
    match open {
        "p" => BLOCKS.contains(&next) || matches!(next, "table" | "pre") || heading_level(next).is_some(),
        "dt" | "dd" => matches!(next, "dt" | "dd"),
        "td" | "th" => matches!(next, "td" | "th" | "tr"),
        "li" | "tr" | "option" => next == open,
        _ => false,
    }
}

fn heading_level(name: &str) -> Option<usize> {
    match name.as_bytes() {
        [b'h', level @ b'1'..=b'6'] => Some(usize::from(level - b'0')),
        _ => None,
    }
}

fn is_unseen(name: &str, tag: &StartTag<()>) -> bool {
    let attribute = |name: &str| {
        let value = tag.attributes.get(name.as_bytes())?;
        Some(String::from_utf8_lossy(value).to_ascii_lowercase().replace(' ', ""))
    };
    UNSEEN.contains(&name)
        || attribute("hidden").is_some_and(|value| value != "until-found")
        || attribute("role").is_some_and(|role| role == "navigation")
        || attribute("class").is_some_and(|class| class == "headerlink")
        || attribute("style").is_some_and(|style| style.contains("display:none"))
}
