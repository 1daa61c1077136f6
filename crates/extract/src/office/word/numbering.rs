//! The numbers that Word puts before headings and list items.

use std::collections::{HashMap, HashSet};

use super::styles::Styles;
use crate::numerals::Numeral;
use crate::office::symbols;
use crate::office::xml::{ABSENT, Element};

const LEVELS: usize = 9;

/// Any other format is written in digits.
const NUMERALS: [(&str, Numeral); 18] = [
    ("decimalZero", Numeral::TwoDigits),
    ("ordinal", Numeral::Ordinal),
    ("cardinalText", Numeral::Word),
    ("ordinalText", Numeral::OrdinalWord),
    ("lowerRoman", Numeral::Roman),
    ("upperRoman", Numeral::UpperRoman),
    ("lowerLetter", Numeral::RepeatedLetter),
    ("upperLetter", Numeral::UpperRepeatedLetter),
    ("chineseCounting", Numeral::Chinese),
    ("chineseCountingThousand", Numeral::Chinese),
    ("japaneseCounting", Numeral::Chinese),
    ("taiwaneseCountingThousand", Numeral::Chinese),
    ("ideographTraditional", Numeral::Alphabet("甲乙丙丁戊己庚辛壬癸")),
    ("decimalEnclosedCircle", Numeral::Alphabet("①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳")),
    ("russianLower", Numeral::Alphabet("абвгдежзиклмнопрстуфхцчшщыэюя")),
    ("russianUpper", Numeral::Alphabet("АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЫЭЮЯ")),
    ("ganada", Numeral::Alphabet("가나다라마바사아자차카타파하")),
    ("chicago", Numeral::Alphabet("*†‡§")),
];

pub(super) fn numeral(format: Option<&str>) -> Option<Numeral> {
    let format = format?;
    Some(NUMERALS.iter().find(|(name, _)| *name == format).map_or(Numeral::Decimal, |&(_, numeral)| numeral))
}

pub(super) struct Numbering<'a> {
    styles: &'a Styles,
    lists: HashMap<&'a str, &'a Element>,
    definitions: HashMap<&'a str, &'a Element>,
    /// The latest number on each level, by definition: lists that share one count on from each other.
    counts: HashMap<Option<&'a str>, [Option<i64>; LEVELS]>,
    /// The lists and levels that have had an item, so that their own first number is spent.
    begun: HashSet<(&'a str, usize)>,
}

impl<'a> Numbering<'a> {
    pub fn new(part: &'a Element, styles: &'a Styles) -> Numbering<'a> {
        let by_id = |name, id| part.all(name).filter_map(|item| Some((item.attribute(id)?, item))).collect();
        let (lists, definitions) = (by_id("num", "numId"), by_id("abstractNum", "abstractNumId"));
        Numbering { styles, lists, definitions, counts: HashMap::new(), begun: HashSet::new() }
    }

    /// Counts the paragraph with these properties, and gives what stands before it. Plain bullets give nothing.
    pub fn next(&mut self, paragraph: &Element) -> Option<String> {
        let styles = self.styles;
        let setting = |name: &str| styles.inherited(paragraph).find_map(|own| own.child("numPr").child(name).value());
        let (&id, &list) = self.lists.get_key_value(setting("numId")?)?;
        let definition = self.definition(list)?;
        let style = paragraph.child("pStyle").value();
        let of_style = definition.all("lvl").find(|level| style.is_some() && level.child("pStyle").value() == style);
        let depth = setting("ilvl").or(of_style.and_then(|level| level.attribute("ilvl")));
        let depth = depth.and_then(|depth| depth.parse().ok()).unwrap_or(0).min(LEVELS - 1);
        let levels: [&Element; LEVELS] = std::array::from_fn(|depth| {
            let own = at_depth(list, "lvlOverride", depth).child("lvl");
            if own.exists() { own } else { at_depth(definition, "lvl", depth) }
        });
        let restart = |depth| at_depth(list, "lvlOverride", depth).child("startOverride").number::<i32>("val");
        let start =
            |depth: usize| i64::from(restart(depth).or(levels[depth].child("start").number("val")).unwrap_or(0));

        let counts = self.counts.entry(definition.attribute("abstractNumId")).or_default();
        if self.begun.insert((id, depth)) && restart(depth).is_some() {
            counts[depth] = None;
        }
        counts[depth] = Some(counts[depth].map_or(start(depth), |latest| latest + 1));
        for (other, count) in counts.iter_mut().enumerate() {
            if other < depth {
                count.get_or_insert(start(other));
            } else if other > depth && depth < levels[other].child("lvlRestart").number("val").unwrap_or(LEVELS) {
                *count = None;
            }
        }
        label(&levels, depth, counts)
    }

    /// A definition may only point to a numbering style, whose list has the real one.
    fn definition(&self, list: &Element) -> Option<&'a Element> {
        let of_list = |list: &Element| self.definitions.get(list.child("abstractNumId").value()?).copied();
        let own = of_list(list)?;
        let style = self.styles.chain(own.child("numStyleLink").value()).next();
        let linked = style.and_then(|style| self.lists.get(style.child("pPr").child("numPr").child("numId").value()?));
        linked.and_then(|list| of_list(list)).or(Some(own))
    }
}

fn at_depth<'a>(parent: &'a Element, name: &'a str, depth: usize) -> &'a Element {
    parent.all(name).find(|level| level.number("ilvl") == Some(depth)).unwrap_or(&ABSENT)
}

fn label(levels: &[&Element; LEVELS], depth: usize, counts: &[Option<i64>; LEVELS]) -> Option<String> {
    let level = levels[depth];
    let mut text = level.child("lvlText").value()?.to_owned();
    if level.child("numFmt").value() == Some("bullet") {
        let bullet = symbols::shown(level.child("rPr").child("rFonts").attribute("ascii"), &text);
        return matches!(&*bullet, "☐" | "☑" | "☒" | "✓" | "✗").then(|| bullet.into_owned());
    }
    let is_legal = level.child("isLgl").switch() == Some(true);
    for (index, (level, count)) in levels.iter().zip(counts).enumerate() {
        let number = match (level.child("numFmt").value(), count) {
            (Some("none"), _) | (_, None) => String::new(),
            (format, Some(count)) => {
                let numeral = numeral(format).filter(|&numeral| !is_legal || numeral == Numeral::TwoDigits);
                numeral.unwrap_or_default().write(*count)
            }
        };
        text = text.replace(&format!("%{}", index + 1), &number);
    }
    Some(text)
}
