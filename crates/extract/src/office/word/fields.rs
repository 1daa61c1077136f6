//! Word's fields. One has an instruction, which is not shown, and mostly a saved result, which is.

use std::rc::Rc;

use crate::formula;
use crate::inline::check_box;
use crate::office::symbols;
use crate::office::xml::Element;

#[derive(Default)]
struct OpenField {
    instruction: String,
    /// What a form field shows, which no run holds.
    entry: Option<String>,
    has_result: bool,
    link: Option<Rc<str>>,
}

/// The fields that are open, the innermost last. One may reach over many paragraphs.
#[derive(Default)]
pub(super) struct Fields(Vec<OpenField>);

impl Fields {
    pub fn begin(&mut self, form: &Element) {
        self.0.push(OpenField { entry: entry(form), ..OpenField::default() });
    }

    pub fn instruct(&mut self, text: &str) {
        if let Some(field) = self.0.iter_mut().rfind(|field| !field.has_result) {
            field.instruction += text;
        }
    }

    pub fn begin_result(&mut self) {
        if let Some(field) = self.0.last_mut() {
            field.has_result = true;
            field.link = address(&words(&field.instruction));
        }
    }

    /// Ends a field, and gives what it shows without a saved result.
    pub fn end(&mut self) -> Option<String> {
        let field = self.0.pop()?;
        field.entry.or_else(|| drawn(&words(&field.instruction)).filter(|_| !field.has_result))
    }

    /// Whether text at this place belongs to an instruction.
    pub fn is_in_instruction(&self) -> bool {
        self.0.iter().any(|field| !field.has_result)
    }

    pub fn link(&self) -> Option<Rc<str>> {
        self.0.iter().rev().find_map(|field| field.link.clone())
    }
}

fn entry(form: &Element) -> Option<String> {
    let (tick, list) = (form.child("checkBox"), form.child("ddList"));
    if tick.exists() {
        return Some(check_box(tick.child("checked").switch().or(tick.child("default").switch()) == Some(true)).into());
    }
    let chosen = list.child("result").number("val").or(list.child("default").number("val")).unwrap_or(0);
    list.all("listEntry").nth(chosen)?.value().map(str::to_owned)
}

/// The words of an instruction, of which what is in quotes is one.
fn words(instruction: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for (index, part) in instruction.split('"').enumerate() {
        if index % 2 == 1 { words.push(part) } else { words.extend(part.split_whitespace()) }
    }
    words
}

fn switch<'a>(words: &[&'a str], name: &str) -> Option<&'a str> {
    words.windows(2).find(|pair| pair[0] == name).map(|pair| pair[1])
}

fn address(words: &[&str]) -> Option<Rc<str>> {
    let [name, address, ..] = words else { return None };
    let anchor = switch(words, r"\l").map(|anchor| format!("#{anchor}")).unwrap_or_default();
    (name.eq_ignore_ascii_case("HYPERLINK") && !address.starts_with('\\')).then(|| format!("{address}{anchor}").into())
}

/// The fields that Word draws from their instruction alone.
fn drawn(words: &[&str]) -> Option<String> {
    let (name, rest) = words.split_first()?;
    match &*name.to_ascii_uppercase() {
        "SYMBOL" => {
            let character = char::from_u32(rest.first()?.parse().ok()?)?;
            Some(symbols::shown(switch(words, r"\f"), &character.to_string()).into_owned())
        }
        "MACROBUTTON" | "GOTOBUTTON" => Some(rest.get(1..)?.join(" ")),
        "EQ" => {
            let code = rest.join(" ");
            let inside = code.strip_prefix(r"\f").or(code.strip_prefix(r"\F")).map(str::trim);
            let parts = inside.and_then(|inside| inside.strip_prefix('(')?.strip_suffix(')')?.split_once([',', ';']));
            Some(parts.map_or(code.clone(), |(above, below)| formula::join([formula::fraction(above, below)])))
        }
        _ => None,
    }
}
