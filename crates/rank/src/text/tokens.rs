//! Splits text into normalised, case-folded tokens.
//!
//! An identifier gives its parts and also itself, so `ERR_CONN_4021` is found by `4021` and found first by its whole
//! name. Scripts written without spaces give overlapping pairs of characters, which needs no dictionary.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Longer runs are encoded data rather than words; their beginning is enough to find them by.
const MAX_TOKEN_BYTES: usize = 128;
/// A word that falls into more parts than this is a hash, whose parts mean nothing.
const MAX_PARTS: usize = 8;
const MAX_SYMBOL_CHARS: usize = 3;

/// How a token came about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A run of letters and digits.
    Word,
    /// A piece of a word such as `getUserId` or `utf8`.
    Part,
    /// Words with the punctuation in or around them (`node.js`, `--force`, `c++`), or an operator on its own.
    Literal,
    /// One or two characters of a script without spaces.
    Gram,
}

impl Kind {
    pub(crate) fn is_stemmed(self) -> bool {
        matches!(self, Self::Word | Self::Part)
    }
}

/// Calls `visit` with each token of `text`, in order.
pub(crate) fn for_each_token(text: &str, visit: impl FnMut(&str, Kind)) {
    let mut tokens = Tokens { visit, folded: String::new(), cuts: Vec::new() };
    for piece in without_colour_codes(text).split_ascii_whitespace() {
        if piece.len() <= MAX_TOKEN_BYTES && piece.bytes().all(|byte| byte.is_ascii_lowercase()) {
            (tokens.visit)(piece, Kind::Word);
        } else if piece.is_ascii() {
            tokens.piece(piece);
        } else {
            normalise(piece).split_whitespace().for_each(|piece| tokens.piece(piece));
        }
    }
}

/// A saved terminal log has codes such as `ESC[1;31m`, whose last letter would join the word that follows.
fn without_colour_codes(text: &str) -> Cow<'_, str> {
    fn after_code(rest: &str) -> Option<&str> {
        rest.strip_prefix('[')?.trim_start_matches(|c| matches!(c, '0'..='?')).strip_prefix(|c| matches!(c, '@'..='~'))
    }
    let Some((start, coded)) = text.split_once('\u{1b}') else { return text.into() };
    let parts = coded.split('\u{1b}').flat_map(|rest| after_code(rest).map_or([" ", rest], |after| ["", after]));
    std::iter::once(start).chain(parts).collect()
}

fn normalise(piece: &str) -> String {
    let plain = |c| match c {
        '\u{ad}' | '\u{200c}' | '\u{200d}' | '\u{2060}' | '\u{feff}' => None,
        '\u{200b}' => Some(' '),
        '\u{2019}' => Some('\''),
        '\u{2010}' => Some('-'),
        // Folding would leave a combining dot, which no query has.
        'İ' => Some('I'),
        c => Some(c),
    };
    piece.nfkc().filter_map(plain).collect()
}

struct Tokens<F> {
    visit: F,
    folded: String,
    cuts: Vec<usize>,
}

impl<F: FnMut(&str, Kind)> Tokens<F> {
    /// A stretch of normalised text between white space.
    fn piece(&mut self, piece: &str) {
        let mut at = 0;
        while let Some((offset, first)) = piece[at..].char_indices().find(|&(_, c)| is_word(c) || is_unspaced(c)) {
            let start = at + offset;
            let rest = &piece[start..];
            let length = if is_unspaced(first) {
                let length = rest.find(|c| !is_unspaced(c)).unwrap_or(rest.len());
                self.grams(&rest[..length]);
                length
            } else {
                let length = compound_length(rest);
                // Punctuation between two words belongs to neither.
                let sigil = sigil_length(&piece[at..start], at == 0);
                self.compound(&piece[start - sigil..], sigil, length);
                length
            };
            at = start + length;
        }
        if at == 0 && piece.chars().nth(MAX_SYMBOL_CHARS).is_none() {
            self.emit(piece, Kind::Literal);
        }
    }

    /// `text` starts with a sigil of `sigil` bytes and then `length` bytes of joined words.
    fn compound(&mut self, text: &str, sigil: usize, length: usize) {
        let end = sigil + length;
        let compound = &text[sigil..end];
        let mut is_plain = false;
        for word in compound.split(|c| c == '_' || is_joiner(c)).filter(|word| !word.is_empty()) {
            is_plain = word.len() == length;
            self.word(word);
        }
        if !is_plain && compound.contains(|c| c != '_') {
            self.emit(compound, Kind::Literal);
        }
        if sigil > 0 {
            self.emit(&text[..end], Kind::Literal);
        }
        if let Some(suffix) = ["++", "#", "("].into_iter().find(|suffix| text[end..].starts_with(suffix)) {
            let last_name = compound.rfind(['.', ':']).map_or(0, |dot| dot + 1);
            self.emit(&text[sigil + last_name..end + suffix.len()], Kind::Literal);
        }
    }

    fn word(&mut self, word: &str) {
        self.emit(word, Kind::Word);
        let mut cuts = std::mem::take(&mut self.cuts);
        find_parts(word, &mut cuts);
        if (1..MAX_PARTS).contains(&cuts.len()) {
            let mut start = 0;
            for end in cuts.iter().copied().chain([word.len()]) {
                self.emit(&word[start..end], Kind::Part);
                start = end;
            }
        }
        self.cuts = cuts;
    }

    fn grams(&mut self, run: &str) {
        let mut previous = None;
        let mut characters = run.char_indices().peekable();
        while let Some((start, _)) = characters.next() {
            while characters.next_if(|&(_, c)| is_combining_mark(c)).is_some() {}
            let end = characters.peek().map_or(run.len(), |&(next, _)| next);
            (self.visit)(&run[start..end], Kind::Gram);
            if let Some(previous) = previous.replace(start) {
                (self.visit)(&run[previous..end], Kind::Gram);
            }
        }
    }

    fn emit(&mut self, token: &str, kind: Kind) {
        let token = &token[..token.floor_char_boundary(MAX_TOKEN_BYTES)];
        self.folded.clear();
        if token.is_ascii() {
            self.folded.push_str(token);
            self.folded.make_ascii_lowercase();
        } else {
            self.folded.extend(caseless::Caseless::default_case_fold(token.chars()));
        }
        (self.visit)(&self.folded, kind);
    }
}

/// How many bytes at the start of `text` are words joined by single punctuation marks or `::`.
fn compound_length(text: &str) -> usize {
    let mut end = 0;
    loop {
        end += text[end..].find(|c| !is_word(c)).unwrap_or(text.len() - end);
        let rest = &text[end..];
        let after = rest.strip_prefix("::").or_else(|| rest.strip_prefix(|c| c != ':' && is_joiner(c)));
        match after {
            Some(after) if after.starts_with(is_word) => end = text.len() - after.len(),
            _ => return end,
        }
    }
}

/// How many bytes at the end of `gap` mark the next word as a flag, a dot file, a variable or the like.
fn sigil_length(gap: &str, opens_piece: bool) -> usize {
    ["--", "-", ".", "$", "#", "@"]
        .into_iter()
        .find_map(|sigil| Some((sigil, gap.strip_suffix(sigil)?)))
        .filter(|(_, before)| if before.is_empty() { opens_piece } else { !before.ends_with(['.', '-', ')', ']']) })
        .map_or(0, |(sigil, _)| sigil.len())
}

/// Where `word` changes case or passes between letters and digits. A plural such as `URLs` stays whole.
fn find_parts(word: &str, cuts: &mut Vec<usize>) {
    cuts.clear();
    let mut characters = word.char_indices();
    let Some((_, mut previous)) = characters.next() else { return };
    for (at, current) in characters {
        let ends_acronym = || {
            let rest = &word[at + current.len_utf8()..];
            previous.is_uppercase() && rest != "s" && rest.starts_with(char::is_lowercase)
        };
        if previous.is_ascii_digit() != current.is_ascii_digit()
            || current.is_uppercase() && (previous.is_lowercase() || ends_acronym())
        {
            cuts.push(at);
        }
        previous = current;
    }
}

#[inline]
fn is_word(c: char) -> bool {
    if c.is_ascii() {
        c.is_ascii_alphanumeric() || c == '_'
    } else {
        (c.is_alphanumeric() || is_combining_mark(c)) && !is_unspaced(c)
    }
}

fn is_joiner(c: char) -> bool {
    matches!(c, '-' | '.' | '\'' | ':')
}

/// Letters of Thai, Lao, Myanmar, Khmer, Hangul, the kana and Han. Korean has spaces, but glues particles to words.
#[inline]
fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1100}'..='\u{11ff}' | '\u{1780}'..='\u{17ff}' | '\u{3005}'
        | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}'
        | '\u{20000}'..='\u{323af}')
        && (c.is_alphanumeric() || is_combining_mark(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tokens(text: &str) -> String {
        let mut found = Vec::new();
        for_each_token(text, |token, _| found.push(token.to_owned()));
        found.join(" ")
    }

    #[test]
    fn identifiers_come_whole_and_in_parts() {
        for (text, expected) in [
            ("ERR_CONN_4021", "err conn 4021 err_conn_4021"),
            ("getUserId", "getuserid get user id"),
            ("HTTPServer URLs utf8", "httpserver http server urls utf8 utf 8"),
            ("(2026.4.10).", "2026 4 10 2026.4.10"),
            ("C++, C#", "c c++ c c#"),
            ("`--force` .env", "force --force env .env"),
            ("os.open(path)", "os open os.open open( path"),
            ("std::io a:b", "std io std::io a b"),
            ("user’s", "user s user's"),
            ("wait...what this--that", "wait what this that"),
            ("x := \" ======", "x := \""),
        ] {
            assert_eq!(tokens(text), expected, "{text}");
        }
    }

    #[test]
    fn spellings_of_one_word_agree() {
        assert_eq!(
            tokens("Straße ﬁle ＡＢＣ cafe\u{301} hy\u{ad}phen a\u{a0}b İZMİR"),
            "strasse file abc café hyphen a b izmir"
        );
    }

    #[test]
    fn scripts_without_spaces_give_characters_and_pairs() {
        assert_eq!(tokens("Down下载器。好"), "down 下 载 下载 器 载器 好");
        assert_eq!(tokens("น้ำดี"), tokens("น้\u{e4d}\u{e32}ดี"));
        assert_eq!(tokens("हिन्दी"), "हिन्दी");
    }

    #[test]
    fn any_text_gives_short_tokens_without_white_space() {
        let alphabet: Vec<char> = "aZ9_-.:'+#($@[\u{1b} \n\u{a0}\u{301}\u{200b}ßİ下。น้ﷺ😀".chars().collect();
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..std::env::var("DOCENT_FUZZ_CASES").map_or(20_000, |cases| cases.parse().unwrap()) {
            let text: String = (0..rng.usize(0..12)).map(|_| alphabet[rng.usize(..alphabet.len())]).collect();
            for_each_token(&text, |token, _| {
                assert!(!token.is_empty() && !token.contains(char::is_whitespace), "{text:?} gave {token:?}");
            });
        }
        assert_eq!(tokens(&"x".repeat(10_000)).len(), MAX_TOKEN_BYTES);
    }
}
