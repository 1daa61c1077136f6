//! How a passage looks: the citation first, then the text with the query's words marked.

use anstream::adapter::strip_str;
use docent_documents::Passage;
use docent_rank::Query;
use unicode_segmentation::UnicodeSegmentation;

use super::text::{Text, style};

const INDENT: &str = "    ";

impl Text {
    /// `details` follow the chunk's id on the last line.
    pub fn passage(&mut self, passage: &Passage, query: Option<&Query>, details: &str) -> &mut Self {
        let source = &passage.metadata.source;
        self.place(source).styled(style::PLACE, passage.citation.strip_prefix(source).unwrap_or_default());
        if let Some(section) = passage.metadata.section.as_ref().filter(|section| !passage.citation.ends_with(*section))
        {
            self.plain("  ").styled(style::STRONG, section);
        }
        if passage.stale == Some(true) {
            self.plain("  ").styled(style::WARNING, "(stale: the file has changed or gone)");
        } else if passage.about.detached {
            self.plain("  ").styled(style::WARNING, "(detached: not checked against a file)");
        }
        self.line("");
        for line in passage.text.lines() {
            self.plain(if line.is_empty() { "" } else { INDENT });
            // A saved terminal log reads better without its colour codes than with a mark for each.
            for word in strip_str(line).to_string().split_word_bounds() {
                let is_match = query.is_some_and(|query| query.matches(word));
                if is_match {
                    self.styled(style::MATCH, word)
                } else {
                    self.plain(word)
                };
            }
            self.line("");
        }
        self.plain(INDENT).styled(style::DIM, format_args!("{}{details}", passage.id)).line("")
    }
}
