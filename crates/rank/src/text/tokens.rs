//! Splits text into normalised, case-folded tokens.
//!
//! An identifier gives its parts and also itself, so `ERR_CONN_4021` is found by `4021` and found first by its whole
//! name. What has a common second spelling, as `Wi-Fi` and `1,000` have, gives that too.

use super::fold::{normalise, without_accents, without_colour_codes};
use super::grams::{for_each_gram, is_unspaced};
use super::numbers;

/// Longer runs are encoded data rather than words; their beginning is enough to find them by.
const MAX_TOKEN_BYTES: usize = 128;
/// A word that falls into more parts than this is a hash, whose parts mean nothing.
const MAX_PARTS: usize = 8;
const MAX_SYMBOL_CHARS: usize = 3;
/// What follows the dot in `node.js` and `asp.net` is this short, and what follows it in `self.value` seldom is.
const MAX_ENDING_BYTES: usize = 3;

/// Starts a token that stands for the definition of a name. It is a control character, which no word has.
pub(crate) const DEFINITION_MARK: char = '\u{1}';

/// How a token came about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    /// A run of letters and digits.
    Word,
    /// The same, where its capitals or punctuation show that it is an identifier: `ENOENT`, `getUser`, `open(`.
    Name,
    /// A piece of a word such as `getUserId` or `utf8`.
    Part,
    /// Words with the punctuation in or around them (`node.js`, `--force`, `c++`), or an operator on its own.
    Literal,
    /// A few characters of a script without spaces.
    Gram,
    /// Another spelling of the tokens just before it, of which it `covers` this many, aliases not counted.
    Alias { covers: usize, is_literal: bool },
}

impl TokenKind {
    const ALIAS: Self = Self::Alias { covers: 1, is_literal: false };

    pub(crate) fn is_stemmed(self) -> bool {
        matches!(self, Self::Word | Self::Name | Self::Part | Self::Alias { is_literal: false, .. })
    }

    /// Whether it counts in a text's length: the other kinds repeat what these say.
    pub(crate) fn has_length(self) -> bool {
        matches!(self, Self::Word | Self::Name | Self::Gram)
    }

    pub(crate) fn is_alias(self) -> bool {
        matches!(self, Self::Alias { .. })
    }
}

/// Calls `visit` with each token of `text`, in order.
pub(crate) fn for_each_token(text: &str, visit: impl FnMut(&str, TokenKind)) {
    let mut tokens = Tokens { visit, folded: String::new(), cuts: Vec::new(), emitted: 0 };
    for piece in numbers::with_commas_between_groups(&without_colour_codes(text)).split_ascii_whitespace() {
        if piece.len() <= MAX_TOKEN_BYTES && piece.bytes().all(|byte| byte.is_ascii_lowercase()) {
            (tokens.visit)(piece, TokenKind::Word);
        } else if piece.starts_with(DEFINITION_MARK) && piece.bytes().skip(1).all(|byte| byte.is_ascii_alphanumeric()) {
            tokens.emit(piece, TokenKind::Literal);
        } else if piece.is_ascii() {
            tokens.piece(piece);
        } else {
            normalise(piece).split_whitespace().for_each(|piece| tokens.piece(piece));
        }
    }
}

struct Tokens<F> {
    visit: F,
    folded: String,
    cuts: Vec<usize>,
    /// The tokens of the compound at hand, without aliases.
    emitted: usize,
}

impl<F: FnMut(&str, TokenKind)> Tokens<F> {
    /// A stretch of normalised text between white space.
    fn piece(&mut self, piece: &str) {
        let mut at = 0;
        while let Some((offset, first)) = piece[at..].char_indices().find(|&(_, c)| is_word(c) || is_unspaced(c)) {
            let start = at + offset;
            let rest = &piece[start..];
            let length = if is_unspaced(first) {
                let length = rest.find(|c| !is_unspaced(c)).unwrap_or(rest.len());
                for_each_gram(&rest[..length], |gram| (self.visit)(gram, TokenKind::Gram));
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
            self.emit(piece, TokenKind::Literal);
        }
    }

    /// `text` starts with a sigil of `sigil` bytes and then `length` bytes of joined words.
    fn compound(&mut self, text: &str, sigil: usize, length: usize) {
        let end = sigil + length;
        let compound = &text[sigil..end];
        let suffix = ["++", "#", "("].into_iter().find(|suffix| text[end..].starts_with(suffix));
        if sigil == 0 && suffix.is_none() && is_ordinary(compound) {
            return self.emit(compound, TokenKind::Word);
        }
        let mut is_plain = false;
        self.emitted = 0;
        for word in words_of(compound) {
            is_plain = word.len() == length;
            self.word(word, is_plain && (sigil > 0 || suffix.is_some()));
        }
        if !is_plain && compound.contains(|c| c != '_') {
            self.whole(compound);
        }
        if sigil > 0 {
            self.emit(&text[..end], TokenKind::Literal);
        }
        if let Some(suffix) = suffix {
            let last_name = compound.rfind(['.', ':']).map_or(0, |dot| dot + 1);
            self.emit(&text[sigil + last_name..end + suffix.len()], TokenKind::Literal);
        }
    }

    /// A compound whose words have just been given.
    fn whole(&mut self, compound: &str) {
        let grouped = numbers::ungrouped(compound);
        // With commas it may be a row of numbers, whose spelling is no more than chance.
        if grouped.is_none() || !compound.contains(',') {
            self.emit(compound, TokenKind::Literal);
        }
        if let Some(plain) = grouped.or_else(|| numbers::plain_decimal(compound)) {
            self.emit(&plain, TokenKind::Alias { covers: self.emitted, is_literal: plain.contains('.') });
        } else if is_also_one_word(compound) {
            self.emit(
                &words_of(compound).collect::<String>(),
                TokenKind::Alias { covers: self.emitted, is_literal: false },
            );
        }
    }

    fn word(&mut self, word: &str, is_marked_as_code: bool) {
        if is_ordinary(word) {
            return self.emit(word, if is_marked_as_code { TokenKind::Name } else { TokenKind::Word });
        }
        let is_name = is_marked_as_code || word.chars().skip(1).any(char::is_uppercase);
        self.emit_with_aliases(word, if is_name { TokenKind::Name } else { TokenKind::Word });
        let mut cuts = std::mem::take(&mut self.cuts);
        find_parts(word, &mut cuts);
        if (1..MAX_PARTS).contains(&cuts.len()) {
            let mut start = 0;
            for end in cuts.iter().copied().chain([word.len()]) {
                self.emit_with_aliases(&word[start..end], TokenKind::Part);
                start = end;
            }
        }
        self.cuts = cuts;
    }

    fn emit_with_aliases(&mut self, word: &str, kind: TokenKind) {
        // A stemmer takes `GPUs` for Latin, and `VMs` for no word at all.
        if let Some(acronym) = word.strip_suffix('s').filter(|rest| is_acronym(rest)) {
            self.emit(acronym, kind);
            return self.emit(word, TokenKind::ALIAS);
        }
        self.emit(word, kind);
        if !word.is_ascii() {
            // Stemming needs the accents, so a word that is typed without them can have another stem.
            let plain = without_accents(&self.folded);
            if plain != self.folded {
                (self.visit)(&plain, TokenKind::ALIAS);
            }
        } else if let Some(plain) = numbers::plain_integer(word) {
            self.emit(&plain, TokenKind::ALIAS);
        }
    }

    fn emit(&mut self, token: &str, kind: TokenKind) {
        let token = &token[..token.floor_char_boundary(MAX_TOKEN_BYTES)];
        self.folded.clear();
        if token.is_ascii() {
            self.folded.push_str(token);
            self.folded.make_ascii_lowercase();
        } else {
            self.folded.extend(caseless::Caseless::default_case_fold(token.chars()));
        }
        self.emitted += usize::from(!kind.is_alias());
        (self.visit)(&self.folded, kind);
    }
}

/// Most words are small letters, perhaps after one capital, and so have neither parts nor aliases.
fn is_ordinary(word: &str) -> bool {
    matches!(word.as_bytes(), [first, rest @ ..] if first.is_ascii_alphabetic() && rest.iter().all(u8::is_ascii_lowercase))
}

fn words_of(compound: &str) -> impl Iterator<Item = &str> {
    compound.split(|c| matches!(c, '_' | ',') || is_joiner(c)).filter(|word| !word.is_empty())
}

/// Whether people also write its words with nothing between them: `e-mail`, `user_id`, `node.js`, but not `1-5`.
fn is_also_one_word(compound: &str) -> bool {
    let has_short_endings = || compound.split('.').skip(1).all(|ending| ending.len() <= MAX_ENDING_BYTES);
    let joins_digits = || {
        let mut neighbours = words_of(compound).zip(words_of(compound).skip(1));
        neighbours.any(|(left, right)| left.ends_with(char::is_numeric) && right.starts_with(char::is_numeric))
    };
    !compound.contains([':', '\''])
        && (2..MAX_PARTS).contains(&words_of(compound).count())
        && has_short_endings()
        && !joins_digits()
}

fn is_acronym(word: &str) -> bool {
    word.len() > 1
        && word.starts_with(|c: char| c.is_ascii_uppercase())
        && word.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
}

/// How many bytes at the start of `text` are words joined by single punctuation marks or `::`, or digits by commas.
fn compound_length(text: &str) -> usize {
    let mut end = 0;
    loop {
        end += text[end..].bytes().take_while(u8::is_ascii_alphanumeric).count();
        end += text[end..].find(|c| !is_word(c)).unwrap_or(text.len() - end);
        let rest = &text[end..];
        let is_in_number = matches!(text.as_bytes()[end - 1..], [b'0'..=b'9', b',', b'0'..=b'9', ..]);
        let after = rest.strip_prefix("::").or_else(|| rest.strip_prefix(|c| is_in_number || c != ':' && is_joiner(c)));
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
pub(crate) fn find_parts(word: &str, cuts: &mut Vec<usize>) {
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
        (c.is_alphanumeric() || unicode_normalization::char::is_combining_mark(c)) && !is_unspaced(c)
    }
}

fn is_joiner(c: char) -> bool {
    matches!(c, '-' | '.' | '\'' | ':')
}
