//! The chunker on small documents, and its promises on random ones.

use crate::{Chunk, Extractor, Format};

use super::chunk;
use super::tokens::{TOKEN, estimate};

fn passages_of(format: Format, text: &str, tokens: usize) -> Vec<Chunk> {
    match Extractor::in_process().extract(format, text.as_bytes()) {
        Ok(document) => chunk(&document, tokens),
        Err(error) if error.is_no_text() => Vec::new(),
        Err(error) => panic!("{error}: {text:?}"),
    }
}

fn markdown(text: &str, tokens: usize) -> Vec<Chunk> {
    passages_of(Format::Markdown, text, tokens)
}

fn texts(passages: &[Chunk]) -> Vec<&str> {
    passages.iter().map(|passage| passage.text.as_str()).collect()
}

fn sentence(random: &mut fastrand::Rng) -> String {
    const WORDS: [&str; 16] = [
        "the", "backup", "runs", "every", "night", "and", "keeps", "seven", "copies", "of", "each", "database", "in",
        "another", "region", "safely",
    ];
    let words: Vec<_> = (0..random.usize(4..24)).map(|_| WORDS[random.usize(..WORDS.len())]).collect();
    format!("Then {}.", words.join(" "))
}

fn paragraph(random: &mut fastrand::Rng, sentences: usize) -> String {
    (0..sentences).map(|_| sentence(random)).collect::<Vec<_>>().join(" ")
}

/// Text made of the marks that the readers and the splitter look for, in any order.
fn markup_soup(random: &mut fastrand::Rng) -> String {
    #[rustfmt::skip]
    const PARTS: &[&str] = &[
        "\n", "\n", "\n", "\n\n", "\n\n", " ", "    ", "\t", "# ", "## ", "= ", "== ", "```", "~~~", "---", "----", "=====",
        "+++", "...", "> ", "- ", "1. ", "| a | b |", "|---|---|", "[a]: /b", "[a]", "[[id]]", "// ", "<div>", "</div>",
        "<!--", "-->", "::", ".. _label:", ".. code-block:: c", ">>> ", "*", "`", "\\", "{#id}", "word", "Word", "e.g. ",
        ". ", "! ", ", ", ":", "\"", "中文合約", "。", "，", "é", "ß", "🙂", "।", "\u{A0}", "\u{3000}", "\u{2028}", "\u{C}",
        "\u{FEFF}", "\u{1B}",
    ];
    let mut text = String::from("\n");
    for _ in 0..random.usize(..120) {
        match random.usize(..40) {
            0 => text += &paragraph(random, 6),
            1 => text += &PARTS[random.usize(..PARTS.len())].repeat(random.usize(..90)),
            _ => text += PARTS[random.usize(..PARTS.len())],
        }
    }
    text.split_off(random.usize(..2))
}

fn visible(text: &str) -> String {
    text.chars().filter(|c| !c.is_whitespace()).collect()
}

/// Runs `check` on seeded random documents. `DOCENT_FUZZ_CASES` asks for a longer run.
fn for_random_documents(check: impl Fn(Format, &str, usize)) {
    let cases = std::env::var("DOCENT_FUZZ_CASES").map_or(600, |cases| cases.parse().unwrap());
    for seed in 0..cases {
        let mut random = fastrand::Rng::with_seed(seed);
        let format = [Format::Markdown, Format::Text, Format::AsciiDoc][random.usize(..3)];
        let tokens = [16, 40, 190][random.usize(..3)];
        check(format, markup_soup(&mut random).trim_start_matches('\u{FEFF}'), tokens);
    }
}

#[test]
fn no_text_is_lost_or_repeated() {
    for_random_documents(|format, text, tokens| {
        let passages = passages_of(format, text, tokens);
        assert_eq!(visible(&texts(&passages).concat()), visible(text), "{format:?} {text:?}");
    });
}

#[test]
fn every_passage_fits_and_is_on_its_lines() {
    for_random_documents(|format, text, tokens| {
        let lines: Vec<&str> = text.split('\n').collect();
        for passage in passages_of(format, text, tokens) {
            assert!(estimate(&passage.text) <= tokens as u32 * TOKEN, "{passage:?}");
            assert!(!passage.text.is_empty() && passage.text.trim() == passage.text, "{passage:?}");
            let [first, last] = passage.lines.unwrap().map(|line| line as usize);
            assert!(lines[first - 1..last].join("\n").contains(&passage.text), "{passage:?}");
            assert_eq!(passage.text.split('\n').count(), last - first + 1, "{passage:?}");
        }
    });
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    for_random_documents(|format, text, tokens| {
        let plain = passages_of(format, text, tokens);
        for ending in ["\r\n", "\r"] {
            let expected: Vec<_> = plain
                .iter()
                .map(|passage| Chunk { text: passage.text.replace('\n', ending), gap: None, ..passage.clone() })
                .collect();
            let saved = format!("\u{FEFF}{}", text.replace('\n', ending));
            let found = passages_of(format, &saved, tokens).into_iter().map(|chunk| Chunk { gap: None, ..chunk });
            assert!(found.eq(expected), "{format:?} {ending:?} {text:?}");
        }
    });
}

#[test]
fn an_edit_changes_only_nearby_passages() {
    // Short paragraphs, long ones, and one long paragraph, all without a heading to resynchronise at.
    for (sentences, separator) in [(1..3, "\n\n"), (2..14, "\n\n"), (1..2, " ")] {
        let mut random = fastrand::Rng::with_seed(7);
        let mut paragraphs = Vec::new();
        while paragraphs.iter().map(String::len).sum::<usize>() < 40_000 {
            let count = random.usize(sentences.clone());
            paragraphs.push(paragraph(&mut random, count));
        }
        let before = markdown(&paragraphs.join(separator), 190);
        let changes: Vec<usize> = (0..30)
            .map(|_| {
                let mut edited = paragraphs.clone();
                edited[random.usize(..paragraphs.len())] += &format!(" {}", paragraph(&mut random, 2));
                let after = markdown(&edited.join(separator), 190);
                texts(&after).iter().filter(|text| !texts(&before).contains(text)).count()
            })
            .collect();
        assert!(before.len() > 40);
        assert!(changes.iter().sum::<usize>() <= 3 * changes.len(), "{changes:?}");
        assert!(changes.iter().all(|count| (1..=8).contains(count)), "{changes:?}");
    }
}

#[test]
fn passages_keep_to_sections_and_a_bare_heading_goes_with_what_follows() {
    let passages =
        markdown("Intro.\n\n# Install\n\n## Linux\n\nUse apt.\n\nThen reboot.\n\n## Mac\n\nUse brew.\n\n# End\n", 190);
    let summary: Vec<_> = passages.iter().map(|p| (p.text.as_str(), p.section.as_deref(), p.lines.unwrap())).collect();
    assert_eq!(
        summary,
        [
            ("Intro.", None, [1, 1]),
            ("# Install\n\n## Linux\n\nUse apt.\n\nThen reboot.", Some("Install > Linux"), [3, 9]),
            ("## Mac\n\nUse brew.\n\n# End", Some("Install > Mac"), [11, 15]),
        ]
    );
}

#[test]
fn cuts_fall_between_sentences_and_leave_no_scrap_or_lone_heading() {
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let text = format!("# Backups\n\n{}\n\nThat is all.", paragraph(&mut random, 8 + seed as usize));
        for passage in markdown(&text, 190) {
            assert!(passage.text.ends_with('.'), "{passage:?}");
            assert!(estimate(&passage.text) > 40 * TOKEN, "{passage:?}");
        }
    }
}

#[test]
fn abbreviations_and_versions_do_not_end_a_sentence() {
    let text = "We asked Dr. Jones and J. Smith about version 2.4 of it, e.g. Linux builds. ".repeat(12);
    assert!(markdown(&text, 50).iter().all(|passage| passage.text.ends_with("builds.")));
}

#[test]
fn chinese_is_cut_at_its_full_stops() {
    let passages = markdown(&"本合約自雙方簽署之日起生效，有效期為三年。".repeat(40), 60);
    assert!(passages.len() > 10 && passages.iter().all(|passage| passage.text.ends_with('。')));
}

#[test]
fn a_listing_or_row_that_fits_stays_whole() {
    let code = format!("```py\n{}```", "def a():\n    pass\n\n".repeat(18));
    let row = "| Retention | Thirty days. Then it is archived. Then it is deleted. |\n";
    for sentences in 0..24 {
        let prose = paragraph(&mut fastrand::Rng::with_seed(1), sentences);
        let passages =
            markdown(&format!("# A\n\n{prose}\n\n{code}\n\n{prose}\n\n| a | b |\n|-|-|\n{}", row.repeat(30)), 190);
        assert!(passages.iter().any(|passage| passage.text.contains(&code)));
        assert_eq!(passages.iter().map(|passage| passage.text.matches(row.trim_end()).count()).sum::<usize>(), 30);
    }
}

#[test]
fn a_small_table_keeps_its_heading_row() {
    for seed in 0..100 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let rows: String = (0..6).map(|_| format!("| limit {} | thirty days |\n", random.u8(..))).collect();
        let table = format!("| what | how long |\n|-|-|\n{}", rows.trim_end());
        let passages = markdown(&format!("{}\n\n{table}\n\n{}", paragraph(random, 8), paragraph(random, 8)), 190);
        assert!(passages.iter().any(|passage| passage.text.contains(&table)), "{:#?}", texts(&passages));
    }
}

#[test]
fn neighbours_joined_by_their_gap_are_the_files_own_text() {
    for_random_documents(|format, text, tokens| {
        for pair in passages_of(format, text, tokens).windows(2) {
            if let Some(gap) = &pair[1].gap {
                assert!(text.contains(&format!("{}{gap}{}", pair[0].text, pair[1].text)), "{pair:?}");
            }
        }
    });
}
