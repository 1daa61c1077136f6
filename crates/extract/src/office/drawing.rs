//! DrawingML, which slides are made of and documents and sheets embed: text in shapes, tables, charts and diagrams.

use super::package::{Links, Package};
use super::xml::{ABSENT, Element};
use super::{chart, equation, symbols};
use crate::BlockKind;
use crate::builder::Builder;
use crate::inline::{self, Inline, Script, Style};
use crate::numerals::Numeral;
use crate::table::{self, Cell, Row};

const LEVELS: usize = 9;

/// The drawings of one part.
#[derive(Clone, Copy)]
pub(super) struct Drawings<'a> {
    pub package: &'a Package<'a>,
    pub links: &'a Links,
}

impl Drawings<'_> {
    /// Writes all the text in and below `element`.
    pub fn write(self, element: &Element, builder: &mut Builder) {
        match &*element.name {
            "txBody" => self.write_text(element, &[], builder),
            "tbl" => self.write_table(element, builder),
            "chart" => {
                let chart = self.package.read(self.links.part(element.relationship()));
                chart::write_titles(&chart, builder);
                chart::write_values(&chart, builder);
            }
            "relIds" => {
                let diagram = self.package.read(self.links.part(element.attribute("dm")));
                for point in diagram.child("ptLst").all("pt") {
                    self.write_text(point.child("t"), &[], builder);
                }
            }
            "oleObj" | "OLEObject" | "oleObject" => {
                let program = element.attribute("progId").or(element.attribute("ProgID")).unwrap_or("of unknown kind");
                self.package.warn(format!("an embedded object ({program}) is left out"));
            }
            "cNvPr" | "docPr" => _ = builder.push(BlockKind::Prose, &description(element)),
            _ if is_hidden(element) => {}
            _ => element.children.iter().for_each(|child| self.write(child, builder)),
        }
    }

    /// `inherited` holds the list styles of the layout and the master, the nearest first.
    pub fn write_text(self, body: &Element, inherited: &[&Element], builder: &mut Builder) {
        for paragraph in self.paragraphs(body, inherited) {
            builder.push(BlockKind::Prose, &paragraph.text());
        }
    }

    pub fn paragraphs(self, body: &Element, inherited: &[&Element]) -> Vec<Inline> {
        let mut numbers = Numbers::default();
        let mut paragraphs = Vec::new();
        for paragraph in body.all("p").filter(|paragraph| has_text(paragraph)) {
            let own = paragraph.child("pPr");
            let level = own.number("lvl").unwrap_or(0).min(LEVELS - 1);
            let name = format!("lvl{}pPr", level + 1);
            let lists = [body.child("lstStyle")].into_iter().chain(inherited.iter().copied());
            let settings = [own].into_iter().chain(lists.map(|list| list.child(&name)));
            let bullet = (settings.flat_map(|settings| &settings.children))
                .find(|setting| matches!(&*setting.name, "buAutoNum" | "buChar" | "buNone" | "buBlip"));
            let mut inline = Inline::default();
            inline.push_plain(&numbers.next(level, bullet.unwrap_or(&ABSENT)));
            paragraph.children.iter().for_each(|run| self.push_run(run, &mut inline));
            paragraphs.push(inline);
        }
        paragraphs
    }

    fn push_run(self, run: &Element, inline: &mut Inline) {
        let properties = run.child("rPr");
        let style = Style {
            is_struck: matches!(properties.attribute("strike"), Some("sngStrike" | "dblStrike")),
            script: match properties.attribute("baseline").and_then(|shift| shift.trim_end_matches('%').parse().ok()) {
                Some(1_i32..) => Script::Raised,
                Some(..=-1) => Script::Lowered,
                _ => Script::Level,
            },
            link: self.links.address(properties.child("hlinkClick"), ""),
        };
        match &*run.name {
            "r" | "fld" => {
                let font = |name: &str| properties.child(name).attribute("typeface");
                let text = symbols::shown(font("latin"), &run.child("t").text);
                inline.push(&style, &symbols::shown_if_private(font("sym"), &text));
            }
            "br" => inline.push_plain("\n"),
            "m" => inline.push_apart(&style, &equation::line(run)),
            _ => {}
        }
    }

    fn write_table(self, element: &Element, builder: &mut Builder) {
        let rows = element
            .all("tr")
            .map(|row| Row { cells: row.all("tc").map(|cell| self.cell(cell)).collect(), ..Row::default() });
        table::write(builder, rows.collect());
    }

    fn cell(self, cell: &Element) -> Cell {
        match (cell.flag("vMerge"), cell.flag("hMerge")) {
            (true, _) => Cell::Above,
            (_, true) => Cell::Left,
            _ => {
                let paragraphs = self.paragraphs(cell.child("txBody"), &[]);
                Cell::Value(paragraphs.iter().map(Inline::text).collect::<Vec<_>>().join(" "))
            }
        }
    }
}

/// A shape's name, description and role.
pub(super) fn identity(shape: &Element) -> &Element {
    shape.children.first().filter(|child| child.name.starts_with("nv")).unwrap_or(&ABSENT)
}

pub(super) fn is_hidden(shape: &Element) -> bool {
    identity(shape).child("cNvPr").flag("hidden")
}

/// The alternative text that an author gave a picture. What Office guessed, and a file's name, are not the author's.
pub(super) fn description(properties: &Element) -> String {
    const GUESSED: [&str; 2] = ["automatically generated", "AI-generated content"];
    let text = properties.attribute("descr").unwrap_or_default().trim();
    let is_file = text.rsplit_once('.').is_some_and(|(_, extension)| {
        (3..=4).contains(&extension.len()) && extension.chars().all(|c| c.is_ascii_alphabetic())
    });
    if is_file || GUESSED.iter().any(|notice| text.contains(notice)) { String::new() } else { inline::picture(text) }
}

fn has_text(paragraph: &Element) -> bool {
    paragraph.find_all("t").iter().any(|run| !run.text.trim().is_empty())
}

/// For each level of a list, the scheme and first number of the run of items that is open, and its latest number.
#[derive(Default)]
struct Numbers<'a>([Option<((&'a str, i64), i64)>; LEVELS]);

impl<'a> Numbers<'a> {
    /// What stands before a paragraph with this bullet: nothing, or such as `(b) `.
    fn next(&mut self, level: usize, bullet: &'a Element) -> String {
        let before = self.0[level];
        self.0[level..].fill(None);
        let Some(scheme) = bullet.attribute("type").filter(|_| bullet.name == "buAutoNum") else {
            return String::new();
        };
        let list = (scheme, bullet.number::<i32>("startAt").map_or(1, i64::from));
        let number = before.filter(|(open, _)| *open == list).map_or(list.1, |(_, number)| number + 1);
        self.0[level] = Some((list, number));
        const NUMERALS: [(&str, Numeral); 4] = [
            ("alphaLc", Numeral::RepeatedLetter),
            ("alphaUc", Numeral::UpperRepeatedLetter),
            ("romanLc", Numeral::Roman),
            ("romanUc", Numeral::UpperRoman),
        ];
        let numeral = NUMERALS.iter().find(|(name, _)| scheme.starts_with(name));
        let number = numeral.map_or(Numeral::Decimal, |&(_, numeral)| numeral).write(number);
        match scheme {
            _ if scheme.ends_with("ParenBoth") => format!("({number}) "),
            _ if scheme.ends_with("ParenR") => format!("{number}) "),
            _ if scheme.ends_with("Plain") => format!("{number} "),
            _ => format!("{number}. "),
        }
    }
}
