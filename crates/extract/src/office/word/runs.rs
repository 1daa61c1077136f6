//! The text of a paragraph, from its runs.

use std::rc::Rc;

use super::fields::Fields;
use super::notes::{Notes, WordNote};
use super::styles::{RunStyle, Styles};
use crate::inline::{Inline, Script, Style};
use crate::office::package::Links;
use crate::office::xml::{ABSENT, Element};
use crate::office::{equation, symbols};

/// Reads one paragraph into `inline`, and sets aside what is written after it.
pub(super) struct Runs<'a, 'e> {
    pub styles: &'a Styles,
    pub links: &'a Links,
    /// The paragraph's properties.
    pub properties: &'e Element,
    pub fields: &'a mut Fields,
    pub notes: &'a mut Notes,
    pub inline: &'a mut Inline,
    pub cited: &'a mut Vec<WordNote>,
    pub drawings: &'a mut Vec<&'e Element>,
}

impl<'e> Runs<'_, 'e> {
    pub fn read(&mut self, parent: &'e Element, link: Option<&Rc<str>>) {
        for element in &parent.children {
            match &*element.name {
                "r" => self.run(element, link),
                "hyperlink" => self.read(element, self.links.address(element, "anchor").as_ref().or(link)),
                "oMath" | "oMathPara" => self.inline.push_apart(&Style::default(), &equation::whole(element)),
                "fldSimple" => {
                    self.fields.begin(&ABSENT);
                    self.fields.instruct(element.attribute("instr").unwrap_or_default());
                    if !element.children.is_empty() {
                        self.fields.begin_result();
                    }
                    self.read(element, link);
                    self.end_field(&Style::default());
                }
                "del" | "moveFrom" => {
                    element.all("r").flat_map(|run| &run.children).for_each(|item| self.notes.discard(item));
                }
                "pPr" | "sdtPr" => {}
                _ => self.read(element, link),
            }
        }
    }

    fn run(&mut self, run: &'e Element, link: Option<&Rc<str>>) {
        let look = self.styles.look(run.child("rPr"), self.properties);
        for item in &run.children {
            let link = self.fields.link().or(link.cloned());
            let style = Style { is_struck: look.is_struck(), script: look.script.unwrap_or_default(), link };
            match (&*item.name, item.attribute("fldCharType")) {
                (_, Some("begin")) => self.fields.begin(item.child("ffData")),
                (_, Some("separate")) => self.fields.begin_result(),
                (_, Some(_)) => self.end_field(&style),
                ("instrText", _) => self.fields.instruct(&item.text),
                _ if look.is_hidden == Some(true) || self.fields.is_in_instruction() => self.notes.discard(item),
                _ => self.item(item, look, &style),
            }
        }
    }

    fn end_field(&mut self, style: &Style) {
        if let Some(shown) = self.fields.end().filter(|_| !self.fields.is_in_instruction()) {
            if shown.chars().count() == 1 {
                self.inline.push(style, &shown)
            } else {
                self.inline.push_apart(style, &shown)
            }
        }
    }

    fn item(&mut self, item: &'e Element, look: RunStyle, style: &Style) {
        match &*item.name {
            "t" => self.inline.push(style, &symbols::shown(look.font, &item.text)),
            "tab" | "ptab" => self.inline.push(style, "\t"),
            "br" | "cr" => self.inline.push(style, "\n"),
            "noBreakHyphen" => self.inline.push(style, "-"),
            "sym" | "symEx" => {
                let code = item.attribute("char").and_then(|code| u32::from_str_radix(code, 16).ok());
                let character = code.and_then(char::from_u32).map(String::from).unwrap_or_default();
                self.inline.push(style, &symbols::shown(item.attribute("font"), &character));
            }
            "ruby" => {
                self.read(item.child("rubyBase"), style.link.as_ref());
                self.inline.push_plain("(");
                self.read(item.child("rt"), None);
                self.inline.push_plain(")");
            }
            "footnoteReference" | "endnoteReference" | "commentReference" => {
                if let Some(note) = self.notes.take(item) {
                    self.inline
                        .push(&Style { script: Script::Level, ..style.clone() }, note.mark.as_deref().unwrap_or(""));
                    self.cited.push(note);
                }
            }
            "drawing" | "pict" | "object" => self.drawings.push(item),
            _ => {}
        }
    }
}
