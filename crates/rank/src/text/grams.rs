//! Scripts without spaces are indexed as overlapping runs of characters, which needs no dictionary.

use unicode_normalization::char::is_combining_mark;

use super::stop_words::StopWords;

/// Thai's question words. They are rare in statements, so their grams would count the most.
const THAI_QUESTION_WORDS: [&str; 14] = [
    "อะไร",
    "อย่างไร",
    "เท่าไหร่",
    "เท่าไร",
    "เท่าใด",
    "เมื่อไหร่",
    "เมื่อไร",
    "เมื่อใด",
    "ที่ไหน",
    "ทำไม",
    "หรือไม่",
    "ใคร",
    "ไหน",
    "ใด",
];

/// Letters of Thai, Lao, Myanmar, Khmer, Hangul, the kana and Han. Korean has spaces, but glues particles to words.
#[inline]
pub(super) fn is_unspaced(c: char) -> bool {
    !c.is_ascii()
        && (is_alphabet(c)
            || matches!(c,
            '\u{1100}'..='\u{11ff}' | '\u{3005}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}'
            | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}'))
        && (c.is_alphanumeric() || is_combining_mark(c))
}

/// In Thai, Lao, Myanmar and Khmer a character is a sound, and means nothing by itself.
#[inline]
fn is_alphabet(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')
}

/// Whether no word can end between `before` and `after`: Thai and Lao write some vowels before their consonant.
fn cling(before: char, after: char) -> bool {
    matches!(before, '\u{e40}'..='\u{e44}' | '\u{ec0}'..='\u{ec4}')
        || matches!(after, '\u{e30}' | '\u{e32}' | '\u{e45}' | '\u{eb0}' | '\u{eb2}')
        || is_combining_mark(after)
}

/// Gives each cluster of characters and each pair of them; of an alphabet, each pair and each three, and a cluster
/// only if it has a vowel, so that it can be a word.
pub(super) fn for_each_gram(run: &str, mut visit: impl FnMut(&str)) {
    let mut earlier = [None, None];
    let mut characters = run.char_indices().peekable();
    while let Some((start, first)) = characters.next() {
        let mut last = first;
        while let Some((_, next)) = characters.next_if(|&(_, next)| cling(last, next)) {
            last = next;
        }
        let end = characters.peek().map_or(run.len(), |&(next, _)| next);
        let is_bare_letter = is_alphabet(first) && end - start == first.len_utf8();
        if !is_bare_letter || end - start == run.len() {
            visit(&run[start..end]);
        }
        for &from in earlier[..if is_alphabet(first) { 2 } else { 1 }].iter().flatten() {
            visit(&run[from..end]);
        }
        earlier = [Some(start), earlier[0]];
    }
}

/// `question` with a space for each of Thai's question words.
pub(super) fn without_question_words(question: &str) -> String {
    THAI_QUESTION_WORDS.iter().fold(question.to_owned(), |rest, word| rest.replace(word, " "))
}

/// Chinese has no stemmer, but its question words are rare in statements and would otherwise count the most.
pub(super) fn is_chinese_stop_word(gram: &str) -> bool {
    StopWords::of("zh").is_some_and(|stop_words| stop_words.contains(gram))
}
