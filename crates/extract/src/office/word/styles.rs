//! Word's styles, as far as they change what a text says or make it a heading.

use std::collections::HashMap;

use crate::inline::Script;
use crate::office::xml::Element;

/// A chain of styles that is longer goes round in a circle.
const MAX_ANCESTORS: usize = 32;

/// From this shift of the baseline on, in half points, text reads as raised or lowered.
const SCRIPT_SHIFT: i32 = 6;

/// Run properties. What is not set is inherited.
#[derive(Clone, Copy, Default)]
pub(super) struct RunStyle<'a> {
    strike: Option<bool>,
    double_strike: Option<bool>,
    pub is_hidden: Option<bool>,
    pub script: Option<Script>,
    pub font: Option<&'a str>,
}

impl<'a> RunStyle<'a> {
    /// Takes from `properties` what it does not have yet.
    pub fn or(mut self, properties: &'a Element) -> RunStyle<'a> {
        for property in &properties.children {
            match &*property.name {
                "strike" => self.strike = self.strike.or(property.switch()),
                "dstrike" => self.double_strike = self.double_strike.or(property.switch()),
                "vanish" => self.is_hidden = self.is_hidden.or(property.switch()),
                "vertAlign" | "position" => self.script = self.script.or(script(property)),
                "rFonts" => self.font = self.font.or(property.attribute("ascii")),
                _ => {}
            }
        }
        self
    }

    pub fn is_struck(&self) -> bool {
        self.strike == Some(true) || self.double_strike == Some(true)
    }
}

fn script(property: &Element) -> Option<Script> {
    match (property.value()?, property.number::<i32>("val").unwrap_or(0)) {
        ("superscript", _) | (_, SCRIPT_SHIFT..) => Some(Script::Raised),
        ("subscript", _) => Some(Script::Lowered),
        (_, shift) if shift <= -SCRIPT_SHIFT => Some(Script::Lowered),
        ("baseline", _) => Some(Script::Level),
        _ => None,
    }
}

pub(super) struct Styles(HashMap<String, Element>);

impl Styles {
    pub fn of(part: Element) -> Styles {
        let styles = part.children.into_iter().filter_map(|style| Some((style.attribute("styleId")?.into(), style)));
        Styles(styles.collect())
    }

    /// A style and those that it is based on, the nearest first.
    pub fn chain(&self, id: Option<&str>) -> impl Iterator<Item = &Element> {
        let first = id.and_then(|id| self.0.get(id));
        std::iter::successors(first, |style| self.0.get(style.child("basedOn").value()?)).take(MAX_ANCESTORS)
    }

    /// How a run looks, by its own properties, its character style and its paragraph's style.
    pub fn look<'a>(&'a self, run: &'a Element, paragraph: &Element) -> RunStyle<'a> {
        let styles = self.chain(run.child("rStyle").value()).chain(self.chain(paragraph.child("pStyle").value()));
        styles.fold(RunStyle::default().or(run), |look, style| look.or(style.child("rPr")))
    }

    /// A paragraph's own properties, then those of its styles.
    pub fn inherited<'a>(&'a self, paragraph: &'a Element) -> impl Iterator<Item = &'a Element> {
        [paragraph].into_iter().chain(self.chain(paragraph.child("pStyle").value()).map(|style| style.child("pPr")))
    }

    /// 0 for the document's title, and from 1 for its headings.
    pub fn heading_level(&self, paragraph: &Element) -> Option<usize> {
        const BODY_TEXT: usize = 9;
        let id = paragraph.child("pStyle").value();
        let outline = self.inherited(paragraph).find_map(|properties| properties.child("outlineLvl").number("val"));
        let names = self.chain(id).filter_map(|style| style.child("name").value()).take(1).chain(id);
        let mut named = names.map(str::to_lowercase).filter_map(|name| match name.strip_prefix("heading") {
            Some(level) => level.trim().parse().ok(),
            None => (name == "title").then_some(0),
        });
        named.next().or(outline.filter(|level: &usize| *level < BODY_TEXT).map(|level| level + 1))
    }
}
