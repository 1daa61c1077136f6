//! Symbol fonts, in which the letter `m` shows as `μ` and `ü` as a tick.

use std::borrow::Cow;

/// The Symbol font from code 0x20 to 0x7E, and from 0xA1 on.
const SYMBOL_LOW: &str =
    " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼";
const SYMBOL_HIGH: &str = "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑";

/// The dingbats that carry a meaning: ticks, crosses, boxes, arrows and faces.
#[rustfmt::skip]
const DINGBATS: [(&str, &[(u8, char)]); 2] = [
    ("wingdings", &[
        (0xFB, '✗'), (0xFC, '✓'), (0xFD, '☒'), (0xFE, '☑'), (0x78, '☒'), (0x6F, '☐'), (0x71, '☐'), (0x72, '☐'),
        (0xA8, '☐'), (0x6C, '●'), (0x6E, '■'), (0xA1, '○'), (0xA7, '▪'), (0xAB, '★'), (0x4A, '☺'), (0x4C, '☹'),
        (0xDF, '←'), (0xE0, '→'), (0xE1, '↑'), (0xE2, '↓'), (0xE7, '←'), (0xE8, '→'), (0xE9, '↑'), (0xEA, '↓'),
        (0xD8, '➢'), (0xEF, '⇦'), (0xF0, '⇨'), (0xF3, '⇔'), (0x28, '☎'), (0x2A, '✉'),
    ]),
    ("wingdings 2", &[(0x4F, '✗'), (0x50, '✓'), (0x51, '☒'), (0x52, '☑'), (0x53, '☒'), (0x54, '☒'), (0xA3, '☐')]),
];

/// Office stores a symbol either by its code or this far up, in the private use area.
const PRIVATE: u32 = 0xF000;

/// What `text` shows in this font. A dingbat that is not known becomes `◆`, rather than a letter that is not there.
pub(super) fn shown<'a>(font: Option<&str>, text: &'a str) -> Cow<'a, str> {
    let Some(font) = font.map(str::to_ascii_lowercase) else { return text.into() };
    if font != "symbol" && !font.starts_with("wingdings") && font != "webdings" {
        return text.into();
    }
    text.chars().map(|character| shown_in(&font, character)).collect()
}

fn shown_in(font: &str, character: char) -> char {
    match u32::from(character) {
        code @ (0x21..=0xFF | 0xF021..=0xF0FF) if code % PRIVATE != 0xA0 => symbol(font, code as u8).unwrap_or('◆'),
        0xF020 => ' ',
        _ => character,
    }
}

/// The same for a font that is used only for the private use area, as PowerPoint's `sym` is.
pub(super) fn shown_if_private(font: Option<&str>, text: &str) -> String {
    let is_private = |character: char| u32::from(character) & !0xFF == PRIVATE;
    let convert = |c: char| shown(font.filter(|_| is_private(c)), c.encode_utf8(&mut [0; 4])).into_owned();
    if font.is_some() { text.chars().map(convert).collect() } else { text.to_owned() }
}

fn symbol(font: &str, code: u8) -> Option<char> {
    match (font, code) {
        ("symbol", 0x20..=0x7E) => SYMBOL_LOW.chars().nth(usize::from(code - 0x20)),
        ("symbol", 0xA1..) => SYMBOL_HIGH.chars().nth(usize::from(code - 0xA1)),
        _ => {
            let (_, known) = DINGBATS.iter().find(|(name, _)| *name == font)?;
            known.iter().find(|(known, _)| *known == code).map(|&(_, character)| character)
        }
    }
}
