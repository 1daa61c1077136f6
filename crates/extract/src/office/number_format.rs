//! A number as a spreadsheet's format code shows it, by `ssfmt`.
//!
//! The library parses codes and writes digits and dates. It loses the value or the unit in some codes, and rounds in
//! binary where Excel rounds in decimal, so the choice of a section, the sign and the words around a number are made here.

use ssfmt::ast::FormatPart;
use ssfmt::{DateSystem, FormatOptions, NumberFormat, Section};

/// The code of a built-in format. Where Excel follows the reader's region, dates are written as ISO 8601.
pub(super) fn built_in(id: u32) -> &'static str {
    match id {
        5 | 6 | 41 | 42 => "#,##0;(#,##0)",
        7 | 8 | 43 | 44 => "#,##0.00;(#,##0.00)",
        14 | 27..=31 | 36 | 50..=58 => "yyyy-mm-dd",
        22 => "yyyy-mm-dd h:mm",
        32 | 34 => "h:mm",
        33 | 35 => "h:mm:ss",
        47 => "mm:ss.0",
        _ => ssfmt::format_code_from_id(id).unwrap_or("General"),
    }
}

#[derive(Default)]
pub(super) struct FormatCode {
    /// None for a code that cannot be parsed, which then counts as `General`.
    sections: Vec<Section>,
    options: FormatOptions,
}

impl FormatCode {
    pub fn parse(code: &str, counts_from_1904: bool) -> FormatCode {
        // `General` stands for the plain value, as `@` does, whose place among the words the parser keeps.
        let plain = |(index, part): (usize, &str)| match index % 2 {
            0 => part.replace("General", "@").replace("GENERAL", "@").replace("general", "@"),
            _ => part.to_owned(),
        };
        let code = code.split('"').enumerate().map(plain).collect::<Vec<_>>().join("\"");
        let sections = NumberFormat::parse(&code).map(|format| format.sections().to_vec()).unwrap_or_default();
        let date_system = if counts_from_1904 { DateSystem::Date1904 } else { DateSystem::Date1900 };
        FormatCode { sections, options: FormatOptions { date_system, ..FormatOptions::default() } }
    }

    pub fn show(&self, number: f64) -> String {
        let Some(section) = self.section_for(number) else { return general(number) };
        let shown = self.write(section, number.abs());
        // A section for negative numbers writes its own sign, unless it tells them by their colour alone.
        let is_signed = shown != self.write(self.section_for(-number).unwrap_or(section), number.abs());
        if number < 0.0 && !is_signed && shown.contains(|c| matches!(c, '1'..='9')) {
            format!("-{shown}")
        } else {
            shown
        }
    }

    pub fn show_text(&self, text: &str) -> String {
        let section = self.sections.last().filter(|section| section.has_text_placeholder());
        match section.filter(|_| matches!(self.sections.len(), 1 | 4)) {
            Some(section) => around(&section.parts, text),
            None => text.to_owned(),
        }
    }

    fn section_for(&self, number: f64) -> Option<&Section> {
        let has_text_section = self.sections.len() == 4
            || self.sections.len() > 1
                && self.sections.last()?.parts == [FormatPart::TextPlaceholder]
                && self.sections[0].has_date_parts();
        let sections = &self.sections[..self.sections.len() - usize::from(has_text_section)];
        let fits = |&(index, section): &(usize, &Section)| match (section.condition, index, sections.len()) {
            (Some(condition), ..) => condition.evaluate(number),
            (None, 0, 2) => number >= 0.0,
            (None, 0, 3) => number > 0.0,
            (None, 1, 3) => number < 0.0,
            _ => true,
        };
        sections.iter().enumerate().find(fits).map(|(_, section)| section)
    }

    fn write(&self, section: &Section, number: f64) -> String {
        let by_library = |number: f64, parts: &[FormatPart]| {
            let section = Section { condition: None, parts: parts.to_vec(), ..section.clone() };
            NumberFormat::from_sections(vec![section]).format(number, &self.options)
        };
        // 1.005 is stored as a little less, and shown as 1.01.
        let nudged = if number == 0.0 { number } else { number.next_up().next_up() };
        let parts = &section.parts;
        let shown = if section.has_date_parts() {
            by_library(number, parts)
        } else if !parts.iter().any(FormatPart::is_numeric_part) {
            around(parts, &general(number))
        } else if let Some(exponent) = parts.iter().position(|part| matches!(part, FormatPart::Scientific { .. })) {
            let is_digit = |part: &&FormatPart| matches!(part, FormatPart::Digit(_));
            let digits = parts[..exponent].iter().filter(is_digit).count().saturating_sub(1);
            let rounded = format!("{nudged:.digits$e}").parse().unwrap_or(number);
            let numeric: Vec<FormatPart> = parts.iter().filter(|part| part.is_numeric_part()).cloned().collect();
            around(parts, &by_library(rounded, &numeric))
        } else {
            let is_scaled = parts
                .windows(2)
                .any(|pair| pair[0] == FormatPart::ThousandsSeparator && !matches!(pair[1], FormatPart::Digit(_)))
                || parts.last() == Some(&FormatPart::ThousandsSeparator);
            by_library(if number.fract() != 0.0 || is_scaled { nudged } else { number }, parts)
        };
        shown.trim().to_owned()
    }
}

/// A code's words and signs, with `value` where its digits or its `@` stand.
fn around(parts: &[FormatPart], value: &str) -> String {
    let mut value = Some(value);
    let mut text = String::new();
    for part in parts {
        text += match part {
            FormatPart::Literal(words) | FormatPart::EscapedLiteral(words) => words,
            FormatPart::Locale(locale) => locale.currency.as_deref().unwrap_or_default(),
            FormatPart::Fill(_) | FormatPart::Skip(_) => "",
            _ => value.take().unwrap_or_default(),
        };
    }
    text
}

/// All of the 15 digits that Excel keeps. How many of them it shows depends on the column's width.
fn general(number: f64) -> String {
    let rounded: f64 = format!("{number:.14e}").parse().unwrap_or(number);
    if rounded == 0.0 || (1e-9..1e15).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:E}") }
}
