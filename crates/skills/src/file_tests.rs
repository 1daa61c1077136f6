use std::path::Path;

use serde_json::json;

use crate::{Problem, SkillFile};

fn parse(text: &str) -> Result<SkillFile, Problem> {
    SkillFile::parse(Path::new("SKILL.md"), text.as_bytes())
}

fn with(lines: &str) -> Result<SkillFile, Problem> {
    parse(&format!("---\nname: a\n{lines}\n---\nBody\n"))
}

#[test]
fn descriptions_load_whole_as_people_type_them() {
    for (typed, meant) in [
        ("Harden: errors", "Harden: errors"),
        ("One\n  two: three\n  four", "One two: three four"),
        ("One\ntwo three: four", "One two three: four"),
        ("One\ntwo three", "One two three"),
        ("\n  Use when: asked", "Use when: asked"),
        (">\n  One: two\n  three", "One: two three"),
        ("|\n  One\n  ---\n  two", "One\n---\ntwo"),
        (">\n\tOne\n\ttwo", "One two"),
        ("@mention people", "@mention people"),
        ("`git` helper", "`git` helper"),
        ("**Bold** start", "**Bold** start"),
        ("[Beta] Ships it", "[Beta] Ships it"),
        ("\"Ship\" means deploy", "\"Ship\" means deploy"),
        ("'It's fine'", "It's fine"),
        (r#""Reads C:\Users\me""#, r"Reads C:\Users\me"),
        ("Post to #general daily", "Post to #general daily"),
        ("Plain # a comment", "Plain"),
        ("Ends with:", "Ends with:"),
        ("1.10", "1.10"),
    ] {
        let file = with(&format!("description: {typed}\nlicense: MIT")).unwrap();
        assert_eq!((&*file.description, &file.frontmatter["license"], &*file.body), (meant, &json!("MIT"), "Body\n"));
    }
}

#[test]
fn a_file_loads_as_editors_save_it() {
    let clean = "---\nname: a\ndescription: Café: crème\n---\nBody\n";
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        format!("\n\n{clean}"),
        clean.replace("---", "--- "),
        clean.replace("name: ", "name:"),
    ];
    for bytes in texts.iter().map(String::as_bytes).chain([&utf16[..]]) {
        let file = SkillFile::parse(Path::new("SKILL.md"), bytes).unwrap();
        assert_eq!([file.name, file.description, file.body], ["a", "Café: crème", "Body\n"]);
    }
}

#[test]
fn a_slip_in_one_entry_leaves_the_others_their_types() {
    let lines =
        "description: a: b\ndisable-model-invocation: true\nmetadata:\n  note: c: d\n  tags:\n    - @e\n  count: 2";
    let file = with(lines).unwrap();
    assert_eq!(file.frontmatter["metadata"], json!({"note": "c: d", "tags": ["@e"], "count": 2}));
    assert!(file.is_manual());
    assert_eq!(file.slips[0].0, 3);
}

#[test]
fn triggers_are_found_wherever_files_keep_them() {
    let lines = "description: d\ntrigger: a\nwhen_to_use: b\nauthor: no\nmetadata:\n  x:\n    Tags: [c, {y: d}]\n  trigger-keywords: e";
    let file = with(lines).unwrap();
    let mut triggers = file.triggers();
    triggers.sort_unstable();
    assert_eq!(triggers, ["a", "b", "c", "d", "e"]);
}

#[test]
fn a_refusal_names_the_line_and_the_cause() {
    let level = |n: usize| format!("a{}: &a{0} [{}]\n", n + 1, format!("*a{n},").repeat(9));
    let bomb = format!("a0: &a0 [x, x]\n{}", (0..12).map(level).collect::<String>());
    for (result, line, cause) in [
        (parse("# Title\n"), 1, "no frontmatter"),
        (parse(""), 1, "no frontmatter"),
        (parse("---\nname: a\ndescription: b\n"), 1, "never ends"),
        (parse("---\n- a\n---\n"), 2, "key: value"),
        (parse("---\nname: a\nDescription: b\n---\n"), 1, "lower case"),
        (with("license: MIT"), 1, "no `description`"),
        (with("description:"), 3, "is empty"),
        (with("description: [a, b]"), 3, "must be text"),
        (with("description: \"never closed\nlicense: MIT"), 3, "not valid YAML"),
        (with(&format!("description: {}", "word ".repeat(20_000))), 1, "longer than 64 KB"),
        (with(&format!("description: b\n{bomb}")), 8, "aliases expand"),
        (with(&format!("description: b\nx:\n  {}a", "- ".repeat(5000))), 5, "nested deeper"),
    ] {
        let problem = result.unwrap_err();
        assert!(problem.line == Some(line) && problem.message.contains(cause), "{cause}: {problem}");
    }
}

#[test]
fn any_text_survives_quotes_and_any_sentence_survives_their_absence() {
    const WORDS: [&str; 14] =
        ["use", "when:", "C#", "a:b", "it's", "\"so\"", "[x]", "{y}", "*z", "&w", "@me", "50%", "-", "合約"];
    let mut rng = fastrand::Rng::with_seed(11);
    for _ in 0..500 {
        let words: Vec<_> = (0..rng.usize(1..9)).map(|_| WORDS[rng.usize(..WORDS.len())]).collect();
        let sentence = format!("Do {}", words.join(" "));
        let wrapped = sentence.replacen(' ', "\n  ", rng.usize(..4));
        for typed in [json!(sentence).to_string(), wrapped.clone(), format!(">-\n  {wrapped}")] {
            assert_eq!(with(&format!("description: {typed}\nlicense: MIT")).unwrap().description, sentence, "{typed}");
        }
    }
}

/// `DOCENT_FUZZ_CASES` makes this a longer fuzzing run.
#[test]
fn scrambled_frontmatter_gives_a_skill_or_a_line_of_the_file() {
    const PIECES: [&str; 34] = [
        "\n",
        "\n",
        "\n  ",
        "\n\t",
        "\r",
        " ",
        ": ",
        ":",
        "- ",
        "? ",
        "---",
        "...",
        "name: ",
        "description: ",
        "tags:",
        "a",
        "é合",
        "\"",
        "'",
        "[",
        "]",
        "{",
        "}",
        ",",
        "&a ",
        "*a",
        "!t ",
        "!!int ",
        "|",
        ">2",
        " #",
        "%YAML",
        "\\",
        "\u{85}",
    ];
    let rounds = std::env::var("DOCENT_FUZZ_CASES").map_or(3000, |rounds| rounds.parse().unwrap());
    let mut rng = fastrand::Rng::with_seed(12);
    let mut loaded = 0;
    for _ in 0..rounds {
        let mut noise = || (0..rng.usize(..12)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect::<String>();
        let text = format!("---\n{}\nname: a{}\ndescription: {}\n---\n", noise(), noise(), noise());
        match parse(&text) {
            Ok(file) => loaded += usize::from(!file.name.is_empty() && !file.description.is_empty()),
            Err(problem) => assert!(problem.line.unwrap() <= text.split(['\n', '\r']).count(), "{text:?}"),
        }
    }
    assert!(loaded > rounds / 4, "only {loaded} loaded, so little of the reader was tried");
}
