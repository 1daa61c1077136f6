//! The paragraph in which a README says what its subject is, past the logos, badges and announcements.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

const MAX_BYTES: usize = 32 << 10;
/// In letters that are not a link's. Less is a caption.
const MIN_LETTERS: usize = 12;
const MAX_SUBJECT_WORDS: usize = 5;

/// A heading or a paragraph as a reader sees it.
#[derive(Default)]
pub(super) struct Paragraph {
    pub text: String,
    pub lines: [usize; 2],
    level: Option<HeadingLevel>,
    own_letters: usize,
}

/// Reads Markdown, and other light markup as far as it looks the same.
pub(super) fn opening(text: &str) -> Option<Paragraph> {
    let mut all = paragraphs(&text[..text.floor_char_boundary(MAX_BYTES)]);
    let headings: Vec<_> = (0..all.len()).filter(|&at| all[at].level.is_some()).collect();
    let title = headings.first().copied().filter(|&at| all[at].level == Some(HeadingLevel::H1));
    let lead_end = headings.get(1).copied().unwrap_or(all.len());
    let is_prose = |&at: &usize| all[at].level.is_none() && all[at].own_letters >= MIN_LETTERS;
    let chosen = (title.unwrap_or(0)..lead_end)
        .chain(0..lead_end)
        .find(is_prose)
        .or_else(|| (lead_end..all.len()).filter(is_prose).find(|&at| defines(&all[at].text)))
        .or(title.filter(|&at| !all[at].text.is_empty()))?;
    Some(all.swap_remove(chosen))
}

/// As in "Gin is a web framework".
fn defines(text: &str) -> bool {
    let words: Vec<_> = text.split(' ').take(MAX_SUBJECT_WORDS + 2).collect();
    words.windows(2).any(|pair| pair[0] == "is" && ["a", "an", "the"].contains(&pair[1]))
}

/// Only those at the top level: not in a list, a quotation or a table.
fn paragraphs(text: &str) -> Vec<Paragraph> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let (mut found, mut current) = (Vec::new(), Paragraph::default());
    let (mut depth, mut links, mut images) = (0, 0, 0);
    for (event, range) in Parser::new_ext(text, options).into_offset_iter() {
        match event {
            Event::Start(Tag::Link { .. }) => links += 1,
            Event::End(TagEnd::Link) => links -= 1,
            Event::Start(Tag::Image { .. }) => images += 1,
            Event::End(TagEnd::Image) => images -= 1,
            Event::Start(_) => depth += 1,
            Event::Text(words) | Event::Code(words) if images == 0 => current.add(&words, links > 0),
            Event::SoftBreak | Event::HardBreak => current.text.push(' '),
            Event::End(end) if depth == 1 => {
                let (mut paragraph, source) = (std::mem::take(&mut current), text[range.clone()].trim_end());
                depth = 0;
                match end {
                    TagEnd::Heading(level) => paragraph.level = Some(level),
                    TagEnd::HtmlBlock => paragraph = from_html(source),
                    // Directives, substitutions and attributes of reStructuredText and AsciiDoc; MDX's components.
                    TagEnd::Paragraph
                        if !source.starts_with(['.', '|', ':', '=']) && !paragraph.text.starts_with('<') => {}
                    _ => continue,
                }
                paragraph.text = docent_base::single_spaced(&paragraph.text);
                let first = text[..range.start].matches('\n').count() + 1;
                found.push(Paragraph { lines: [first, first + source.matches('\n').count()], ..paragraph });
            }
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    found
}

/// A centred tagline is often HTML.
fn from_html(html: &str) -> Paragraph {
    let mut paragraph = Paragraph::default();
    if html.starts_with("<!--") {
        return paragraph;
    }
    let mut is_link = false;
    for (tag, words) in html.split('<').filter_map(|part| part.split_once('>')) {
        match tag.split_whitespace().next().unwrap_or_default() {
            "a" => is_link = true,
            "/a" => is_link = false,
            "br" | "br/" | "p" | "/h1" => paragraph.text.push(' '),
            _ => {}
        }
        paragraph.add(&words.replace("&nbsp;", " ").replace("&amp;", "&"), is_link);
    }
    paragraph
}

impl Paragraph {
    fn add(&mut self, words: &str, is_link: bool) {
        self.text.push_str(words);
        if !is_link {
            self.own_letters += words.chars().filter(|c| c.is_alphabetic()).count();
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_opening_is_the_paragraph_that_says_what_it_is() {
        for (readme, line) in [
            ("Kite is a queue for jobs.\n", 1),
            (
                "---\ntitle: The front matter here\n---\n# Kite\n\n[![build](a.svg)](b)\n\nKite is a [queue](q) for jobs.",
                8,
            ),
            ("Tickets for the conference are on sale.\n\n# Kite\n\nKite is a **queue**\nfor jobs.\n", 5),
            ("Kite is a queue for jobs.\n\n## Contents\n\nEach of these has a page.\n", 1),
            ("# Kite\n\n## News\n\nWe released version two today.\n\n## About\n\nKite is a queue for jobs.\n", 9),
            (
                "<!-- Do not edit this file -->\n\n<p><a href=x>Read the manual here</a></p>\n\n<p>Kite is a queue for jobs.</p>",
                5,
            ),
            (
                "Kite\n====\n\n.. image:: https://example.com/build.svg\n\n> Mind the warning here.\n\nKite is a queue for jobs.",
                8,
            ),
            ("# Kite is a queue for jobs.\n\n## Install\n\nRun the installer as root.\n", 1),
        ] {
            let found = super::opening(readme).unwrap();
            assert_eq!((&*found.text, found.lines[0]), ("Kite is a queue for jobs.", line), "{readme}");
        }
        assert!(super::opening("![logo](a.png)\n").is_none());
    }
}
