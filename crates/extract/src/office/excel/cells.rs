//! What a cell shows, by its type, its style and the workbook's shared strings.

use std::collections::HashMap;

use crate::inline::{self, Inline, Script, Style};
use crate::office::number_format::{self, FormatCode};
use crate::office::package::{Links, Package};
use crate::office::symbols;
use crate::office::xml::{ABSENT, Element};

#[derive(Default)]
pub(super) struct Shown {
    pub text: String,
    pub is_number: bool,
    pub is_bold: bool,
    /// It has a formula that was never calculated, so the text is the formula.
    pub lacks_result: bool,
}

#[derive(Default)]
struct CellStyle {
    code: FormatCode,
    font: Font,
}

#[derive(Clone, Default)]
struct Font {
    style: Style,
    name: Option<String>,
    is_bold: bool,
}

impl Font {
    fn of(font: &Element) -> Font {
        let script = match font.child("vertAlign").value() {
            Some("superscript") => Script::Raised,
            Some("subscript") => Script::Lowered,
            _ => Script::Level,
        };
        Font {
            style: Style { is_struck: font.child("strike").switch() == Some(true), script, link: None },
            name: font.child("name").value().or(font.child("rFont").value()).map(str::to_owned),
            is_bold: font.child("b").switch() == Some(true),
        }
    }
}

/// Runs of text. One without a font has its cell's.
pub(super) struct RichText(Vec<(Option<Box<Font>>, String)>);

impl RichText {
    pub fn of(item: &Element) -> RichText {
        let runs = [item].into_iter().chain(item.all("r")).filter(|run| run.child("t").exists()).map(|run| {
            let font = run.child("rPr");
            (font.exists().then(|| Box::new(Font::of(font))), unescaped(&run.child("t").text))
        });
        RichText(runs.collect())
    }

    pub fn text(&self) -> String {
        self.in_font(&Font::default())
    }

    fn in_font(&self, cell_font: &Font) -> String {
        let mut inline = Inline::default();
        for (font, text) in &self.0 {
            let font = font.as_deref().unwrap_or(cell_font);
            inline.push(&font.style, &symbols::shown(font.name.as_deref(), text));
        }
        inline.text()
    }
}

pub(super) struct Cells {
    strings: Vec<RichText>,
    styles: Vec<CellStyle>,
    plain: CellStyle,
    counts_from_1904: bool,
}

impl Cells {
    pub fn of(package: &Package, workbook: &Element, links: &Links) -> Cells {
        let mut strings = Vec::new();
        for path in links.parts("sharedStrings") {
            package.stream(path, "sst", &mut |item| strings.push(RichText::of(&item)));
        }
        let counts_from_1904 = workbook.child("workbookPr").flag("date1904");
        let part = package.read(links.first("styles"));
        let codes: HashMap<Option<u32>, Option<&str>> = part
            .child("numFmts")
            .all("numFmt")
            .map(|code| (code.number("numFmtId"), code.attribute("formatCode")))
            .collect();
        let fonts = &part.child("fonts").children;
        let styles = part.child("cellXfs").all("xf").map(|style| {
            let id = style.number("numFmtId");
            let code = codes.get(&id).copied().flatten().unwrap_or(number_format::built_in(id.unwrap_or(0)));
            let font = fonts.get(style.number("fontId").unwrap_or(0)).unwrap_or(&ABSENT);
            CellStyle { code: FormatCode::parse(code, counts_from_1904), font: Font::of(font) }
        });
        Cells { strings, styles: styles.collect(), plain: CellStyle::default(), counts_from_1904 }
    }

    pub fn show(&self, cell: &Element) -> Shown {
        let CellStyle { code, font } = self.styles.get(cell.number("s").unwrap_or(0)).unwrap_or(&self.plain);
        let (value, formula) = (&cell.child("v").text, &cell.child("f").text);
        let kind = cell.attribute("t").unwrap_or("n");
        let number = match kind {
            "n" => value.trim().parse().ok(),
            "d" => self.serial_date(value.trim()),
            _ => None,
        };
        let lacks_result = value.is_empty() && !formula.is_empty() && (kind == "n" || !cell.child("v").exists());
        let in_font = |text: String| RichText(vec![(None, text)]).in_font(font);
        let as_text = |text: String| if text.is_empty() { text } else { code.show_text(&text) };
        let mut text = match (kind, number) {
            _ if lacks_result => format!("={formula}"),
            (_, Some(number)) => in_font(code.show(number)),
            ("s", _) => {
                let string = value.trim().parse().ok().and_then(|index: usize| self.strings.get(index));
                as_text(string.map(|string| string.in_font(font)).unwrap_or_default())
            }
            ("inlineStr", _) => as_text(RichText::of(cell.child("is")).in_font(font)),
            ("b", _) if !value.is_empty() => {
                in_font(if matches!(value.trim(), "1" | "true") { "TRUE" } else { "FALSE" }.into())
            }
            ("str", _) => as_text(in_font(unescaped(value))),
            _ => value.clone(),
        };
        if let Some((address, rest)) = formula.strip_prefix("HYPERLINK(\"").and_then(|rest| rest.split_once('"'))
            && rest.trim_start().starts_with([',', ')'])
        {
            text = inline::linked(&text, address);
        }
        Shown { text, is_number: number.is_some(), is_bold: font.is_bold, lacks_result }
    }

    /// A date in ISO 8601, as strict files store it, as the number of days that format codes work on.
    fn serial_date(&self, text: &str) -> Option<f64> {
        let first_day =
            if self.counts_from_1904 { jiff::civil::date(1904, 1, 1) } else { jiff::civil::date(1899, 12, 30) };
        let moment: jiff::civil::DateTime = text.trim_end_matches('Z').parse().ok()?;
        Some(moment.duration_since(first_day.into()).as_secs_f64() / 86_400.0)
    }
}

/// Characters that XML cannot hold are stored as `_x000D_`.
fn unescaped(mut text: &str) -> String {
    let mut plain = String::new();
    while let Some((before, after)) = text.split_once("_x") {
        let code = after.get(..5).and_then(|code| u32::from_str_radix(code.strip_suffix('_')?, 16).ok());
        plain += before;
        match code.and_then(char::from_u32) {
            Some(character) => plain.push(character),
            None => plain += "_x",
        }
        text = if code.and_then(char::from_u32).is_some() { &after[5..] } else { after };
    }
    plain + text
}
