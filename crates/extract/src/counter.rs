//! Page counters.

/// The words that stand beside a page's number.
const COUNTER_WORDS: [&str; 12] =
    ["page", "p.", "pg.", "of", "seite", "von", "sur", "página", "pagina", "de", "di", "共"];

pub(crate) fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split([' ', '/', '-', '–', '—', '|', '第', '页', '頁']).filter(|word| !word.is_empty())
}

pub(crate) fn is_counter_word(word: &str) -> bool {
    COUNTER_WORDS.contains(&word.to_lowercase().as_str())
}

/// Whether it says no more than `3` or `Page 3 of 12`.
pub(crate) fn is_bare_counter(text: &str) -> bool {
    let numbers = words(text).filter(|word| word.parse::<u16>().is_ok()).count();
    numbers <= 2 && words(text).filter(|word| !is_counter_word(word)).count() == numbers
}
