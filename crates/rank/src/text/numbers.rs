//! The ways in which people write one number.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::HashMap;

const GROUP_DIGITS: usize = 3;
const SPACES: [char; 4] = [' ', '\u{a0}', '\u{2009}', '\u{202f}'];

/// `one`, `first` and `second` are left out, as they are mostly no numbers.
const ENGLISH: &str = "zero=0 two=2 three=3 four=4 five=5 six=6 seven=7 eight=8 nine=9 ten=10 eleven=11 twelve=12 \
    thirteen=13 fourteen=14 fifteen=15 sixteen=16 seventeen=17 eighteen=18 nineteen=19 twenty=20 thirty=30 forty=40 \
    fifty=50 sixty=60 seventy=70 eighty=80 ninety=90 hundred=100 thousand=1000 million=1000000 third=3rd fourth=4th \
    fifth=5th sixth=6th seventh=7th eighth=8th ninth=9th tenth=10th";

/// Writes `10 000` as `10,000`, so that it stays in one piece.
pub(super) fn with_commas_between_groups(text: &str) -> Cow<'_, str> {
    let digits_at = |at: usize| text.as_bytes()[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (mut joined, mut copied, mut at) = (String::new(), 0, 0);
    while let Some(offset) = text.as_bytes()[at..].iter().position(u8::is_ascii_digit) {
        let start = at + offset;
        at = start + digits_at(start);
        let Some(after) = text[at..].strip_prefix(SPACES) else { continue };
        let next = text.len() - after.len();
        let ends_something = text[..start].ends_with(|c: char| c.is_ascii_alphabetic() || ".-_:".contains(c));
        if at - start <= GROUP_DIGITS && digits_at(next) == GROUP_DIGITS && !ends_something {
            joined.extend([&text[copied..at], ","]);
            copied = next;
        }
    }
    if copied == 0 { text.into() } else { (joined + &text[copied..]).into() }
}

/// `1234.5` for `1,234.5` and `1.234,5`; also for groups that are parted by `'` or `_`, and India's `1,23,456`.
pub(super) fn ungrouped(number: &str) -> Option<String> {
    let separator = number.trim_start_matches(|c: char| c.is_ascii_digit()).chars().next()?;
    if !",.'_".contains(separator) || number.starts_with('0') {
        return None;
    }
    let point = if separator == '.' { ',' } else { '.' };
    let (whole, fraction) = number.split_once(point).map_or((number, None), |(whole, rest)| (whole, Some(rest)));
    let groups: Vec<&str> = whole.split(separator).collect();
    let [first, middle @ .., last] = &groups[..] else { return None };
    let is_grouped = first.len() <= GROUP_DIGITS
        && middle.iter().all(|group| group.len() == GROUP_DIGITS || group.len() == 2 && separator == ',')
        && last.len() == GROUP_DIGITS
        && groups.iter().chain(&fraction).all(|group| is_digits(group));
    is_grouped.then(|| match fraction.filter(|fraction| fraction.contains(|digit| digit != '0')) {
        Some(fraction) => format!("{}.{fraction}", groups.concat()),
        None => groups.concat(),
    })
}

/// `1.5` for `1,5`, `v1.5` and `1.5GB`.
pub(super) fn plain_decimal(number: &str) -> Option<String> {
    let bare = number.strip_prefix(['v', 'V']).unwrap_or(number).trim_end_matches(|c: char| c.is_ascii_alphabetic());
    if !bare.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let plain = if bare.contains('.') { bare.to_owned() } else { bare.replacen(',', ".", 1) };
    (plain != number && plain.contains('.') && plain.split('.').all(is_digits)).then_some(plain)
}

/// `7` for `0007`, and `10000` for `10k`.
pub(super) fn plain_integer(word: &str) -> Option<Cow<'_, str>> {
    if let Some(thousands) = word.strip_suffix(['k', 'K']).filter(|rest| is_digits(rest)) {
        return Some(format!("{thousands}000").into());
    }
    let bare = word.trim_start_matches('0');
    (bare.len() < word.len() && is_digits(bare)).then_some(bare.into())
}

/// `thirty` for `30`, and `30` for `thirty`.
pub(super) fn in_words_or_digits(word: &str) -> Option<&'static str> {
    static OTHER_FORM: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        let pairs = ENGLISH.split(' ').filter_map(|pair| pair.split_once('='));
        pairs.flat_map(|(name, digits)| [(name, digits), (digits, name)]).collect()
    });
    OTHER_FORM.get(word).copied()
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
