//! Brings the ways to write one character to a single form.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// The zero of each script's own digits, from Arabic to Khmer.
const ZEROS: [u32; 15] =
    [0x660, 0x6f0, 0x966, 0x9e6, 0xa66, 0xae6, 0xb66, 0xbe6, 0xc66, 0xce6, 0xd66, 0xe50, 0xed0, 0x1040, 0x17e0];

/// Letters that Unicode does not take apart, and what people type for them.
const STAND_INS: [(char, &str); 15] = [
    ('æ', "ae"),
    ('œ', "oe"),
    ('ø', "o"),
    ('ł', "l"),
    ('đ', "d"),
    ('ð', "d"),
    ('þ', "th"),
    ('ħ', "h"),
    ('ı', "i"),
    ('ё', "е"),
    // Persian and Arabic keyboards differ in these two.
    ('ی', "ي"),
    ('ک', "ك"),
    // These are letters of their own, and stemming needs them.
    ('й', "й"),
    ('ї', "ї"),
    ('ў', "ў"),
];

/// A saved terminal log has codes such as `ESC[1;31m`, whose last letter would join the word that follows.
pub(super) fn without_colour_codes(text: &str) -> Cow<'_, str> {
    fn after_code(rest: &str) -> Option<&str> {
        rest.strip_prefix('[')?.trim_start_matches(|c| matches!(c, '0'..='?')).strip_prefix(|c| matches!(c, '@'..='~'))
    }
    let Some((start, coded)) = text.split_once('\u{1b}') else { return text.into() };
    let parts = coded.split('\u{1b}').flat_map(|rest| after_code(rest).map_or([" ", rest], |after| ["", after]));
    std::iter::once(start).chain(parts).collect()
}

pub(super) fn normalise(piece: &str) -> String {
    piece.nfkc().filter_map(plain_form).collect()
}

fn plain_form(c: char) -> Option<char> {
    match c {
        '\u{ad}' | '\u{200c}' | '\u{200d}' | '\u{2060}' | '\u{feff}' => None,
        '\u{200b}' => Some(' '),
        '\u{2019}' => Some('\''),
        '\u{2010}' => Some('-'),
        // Folding would leave a combining dot, which no query has.
        'İ' => Some('I'),
        c => Some(ascii_digit(c).unwrap_or(c)),
    }
}

fn ascii_digit(c: char) -> Option<char> {
    ZEROS.iter().find_map(|&zero| char::from_digit(u32::from(c).checked_sub(zero)?, 10))
}

/// A case-folded word as it is typed on a keyboard without accents or vowel points.
pub(crate) fn without_accents(word: &str) -> Cow<'_, str> {
    if word.is_ascii() {
        return word.into();
    }
    let mut plain = String::with_capacity(word.len());
    for c in word.chars() {
        match STAND_INS.iter().find(|(letter, _)| *letter == c) {
            Some((_, stand_in)) => plain.push_str(stand_in),
            None => plain.extend(std::iter::once(c).nfd().filter(|&c| !is_accent(c))),
        }
    }
    if plain.is_empty() { word.into() } else { plain.into() }
}

/// Accents, the points of Hebrew and Arabic, and the stroke that stretches an Arabic word. The marks of Indic scripts
/// are vowels that nobody leaves out.
fn is_accent(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}' | '\u{591}'..='\u{5c7}' | '\u{640}' | '\u{64b}'..='\u{65f}' | '\u{670}')
}
