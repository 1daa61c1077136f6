//! Nothing that a project holds can steer the terminal.

use crate::common::{Project, Run};

/// Sets the window's title, rings, clears the screen in two spellings, and backs up over a character.
#[cfg(unix)]
const CONTROLS: &str = "\u{1b}]0;title\u{7}\u{1b}[2J\u{9b}2J\u{8}\u{7f}";

#[cfg(unix)]
#[test]
fn no_command_passes_on_a_control_character() {
    let project = Project::new();
    let escaped = r"\e]0;title\a\e[2J\x9b2J\b\x7f";
    project.write(&format!("docs/a{CONTROLS}.md"), format!("# Bells {CONTROLS}\n\nThe bells {CONTROLS} ring.\n"));
    project.write(&format!("docs/empty{CONTROLS}.txt"), "").write(&format!("docs/b.x{CONTROLS}"), "");
    project.write(".docent/config.yaml", format!("\"key{escaped}\": 1\n"));
    project.write(&format!(".docent/runbooks/old{CONTROLS}.md"), format!("# Old {CONTROLS}\n"));
    let skill = format!(".docent/skills/bells{CONTROLS}");
    let frontmatter = format!("name: \"bells{escaped}\"\ndescription: \"Ring the church bells {escaped} at noon.\"");
    project.write(&format!("{skill}/SKILL.md"), format!("---\n{frontmatter}\n---\nPull {CONTROLS} the rope.\n"));
    project.write(&format!("{skill}/notes{CONTROLS}.md"), "Notes.");
    project.json(&["ingest", "docs"]);
    let chunk = project.json(&["search", "bells"])["hits"][0]["id"].as_str().unwrap().to_owned();
    let (id, claim) =
        (format!("bells{CONTROLS}"), format!(r#"{{"citations":[{{"chunk_id":"{chunk}","source":"x"}}]}}"#));
    let prompt = "ring the church bells at noon";
    for (command, input) in [
        (&["ingest", "docs", "--force"][..], ""),
        (&["search", "bells"], ""),
        (&["ask", "bells ring"], ""),
        (&["show", &chunk], ""),
        (&["catalog"], ""),
        (&["start"], ""),
        (&["verify"], &claim),
        (&["session"], r#"{"op":"catalog"}"#),
        (&["skill-search", prompt, "--explain"], ""),
        (&["skills", "list"], ""),
        (&["skills", "show", &id], ""),
        (&["skills", "lint"], ""),
        (&["hook"], prompt),
        (&["migrate", "--dry-run"], ""),
        (&["tell", &id, "--dry-run"], ""),
    ] {
        for flag in ["--verbose", "--json"] {
            // Without colour, the library that prints would remove escape sequences anyway.
            let run = Run::of(project.command(&[command, &[flag]].concat()).env("CLICOLOR_FORCE", "1"), input);
            let output = [&*run.stdout, &run.stderr].concat();
            assert!(!run.stdout.is_empty() && !has_control_besides_colour(&output), "{command:?}: {run:?}");
        }
    }
}

#[cfg(unix)]
fn has_control_besides_colour(output: &str) -> bool {
    let is_colour = |rest: &str| rest.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with('m');
    let mut controls = output.char_indices().filter(|(_, c)| c.is_control() && !matches!(c, '\n' | '\t'));
    controls.any(|(at, _)| !output[at..].strip_prefix("\u{1b}[").is_some_and(is_colour))
}

#[test]
fn colour_codes_in_a_saved_log_hide_no_word_and_are_not_shown() {
    let project = Project::new();
    let line = "\u{1b}[1;31mfatal\u{1b}[0m: the \u{1b}[01m\u{1b}[Kcafé\u{1b}[m is closed";
    project.write("docs/build.txt", line).json(&["ingest", "docs"]);
    for word in ["fatal", "café"] {
        assert_eq!(project.json(&["search", word])["hits"][0]["text"], line, "{word}");
    }
    for command in ["search", "ask"] {
        let run = Run::of(project.command(&[command, "fatal closed"]).env("CLICOLOR_FORCE", "1"), "");
        assert!(run.succeeds().contains(": the café is ") && !run.stdout.contains("1;31"), "{run:?}");
    }
}
