//! Output for people. Whatever is added loses its control characters, so no document can steer the terminal.

use std::fmt::{Display, Write};

use anstyle::Style;

/// The few looks that output has.
pub(crate) mod style {
    use anstyle::{AnsiColor, Style};

    pub const STRONG: Style = Style::new().bold();
    pub const DIM: Style = Style::new().dimmed();
    pub const PLACE: Style = AnsiColor::Cyan.on_default().bold();
    pub const MATCH: Style = AnsiColor::Yellow.on_default().bold();
    pub const GOOD: Style = AnsiColor::Green.on_default();
    pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
    pub const ERROR: Style = AnsiColor::Red.on_default().bold();
}

/// Styled text being put together.
#[derive(Default)]
pub(crate) struct Text(String);

impl Text {
    pub fn plain(&mut self, text: impl Display) -> &mut Self {
        let shown = |c: char| match c {
            '\n' | '\t' => Some(c),
            '\r' | '\u{c}' => None,
            // The overrides of writing direction can make a line read as something else.
            c if c.is_control() || matches!(c, '\u{202d}' | '\u{202e}') => Some(char::REPLACEMENT_CHARACTER),
            c => Some(c),
        };
        self.0.extend(text.to_string().chars().filter_map(shown));
        self
    }

    pub fn styled(&mut self, style: Style, text: impl Display) -> &mut Self {
        let _ = write!(self.0, "{style}");
        self.plain(text);
        let _ = write!(self.0, "{style:#}");
        self
    }

    /// Adds `text` and ends the line.
    pub fn line(&mut self, text: impl Display) -> &mut Self {
        self.plain(text).plain('\n')
    }

    /// A line of the form `name: value`.
    pub fn field(&mut self, name: &str, value: impl Display) -> &mut Self {
        self.styled(style::DIM, format_args!("{name}: ")).line(value)
    }

    /// A reply's `next_actions`, a line each.
    pub fn next_actions(&mut self, actions: &[String]) -> &mut Self {
        actions.iter().fold(self, |out, action| out.field("next", action))
    }

    pub(super) fn as_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

/// `1 file`, `2 files`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
