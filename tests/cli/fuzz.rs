//! Seeded damage to what Docent parses itself. `DOCENT_FUZZ_CASES` asks for a longer run.

use std::fs;
use std::path::Path;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::common::cap::Cap;
use crate::common::tree::copy_folder;
use crate::common::{Project, Run};
use crate::snapshots::{member, zip_of};

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/v1");
const MEMBERS: [&str; 3] = ["manifest.json", "collections/1.jsonl", "collections/2.jsonl"];

fn seeds() -> impl Iterator<Item = (u64, Rng)> {
    let cases = std::env::var("DOCENT_FUZZ_CASES").map_or(60, |cases| cases.parse().unwrap());
    (0..cases).map(|seed| (seed, Rng::with_seed(seed)))
}

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

/// A run that goes astray must not take the machine with it.
fn run_capped(project: &Project, args: &[&str]) -> Run {
    Run::of(&mut Cap { mebibytes: 500, seconds: 20 }.command(project, args), "")
}

/// A panic ends with 101, and a signal with no code.
#[track_caller]
fn assert_orderly(run: &Run, seed: u64) {
    assert!((0..=50).contains(&run.code) && !run.stderr.contains("panicked"), "seed {seed}: {run:?}");
}

fn overwrite_some_bytes(bytes: &mut [u8], rng: &mut Rng) {
    for _ in 0..rng.usize(1..6) {
        let (at, any) = (rng.usize(..bytes.len()), rng.u8(..));
        bytes[at] = pick(rng, &[0, 1, 0x7f, 0x80, 0xff, any]);
    }
}

/// Puts an odd value of the same type somewhere in `value`.
fn spoil(value: &mut Value, rng: &mut Rng) {
    let texts = ["", "notes", "handbook", "../x", "\0", "é", "AAAA", "de", MEMBERS[1], MEMBERS[2], &"A".repeat(512)];
    match value {
        Value::Object(fields) => {
            let at = rng.usize(..fields.len());
            spoil(fields.values_mut().nth(at).unwrap(), rng);
        }
        Value::Array(items) => {
            let at = rng.usize(..items.len());
            spoil(&mut items[at], rng);
        }
        Value::Number(_) => *value = json!(pick(rng, &[0, 1, 2, u64::from(u32::MAX), u64::MAX / 2, u64::MAX])),
        _ => *value = json!(pick(rng, &texts)),
    }
}

#[test]
fn a_damaged_snapshot_is_refused_or_gives_a_sound_index() {
    let project = Project::new();
    let good = fs::read(Path::new(FIXTURE).join("snapshot.zip")).unwrap();
    project.write(".docent/config.yaml", "collection: handbook\nmode: keyword").write("good.zip", &good);
    project.json(&["import", "good.zip"]);
    let before = project.index_state(&[]);
    let lines = |name| member(&good, name).lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for (seed, mut rng) in seeds() {
        let mut members: [Vec<Value>; 3] = MEMBERS.map(lines);
        for _ in 0..rng.usize(1..3) {
            let lines = &mut members[pick(&mut rng, &[0, 1, 1, 2])];
            let (at, other) = (rng.usize(..lines.len()), rng.usize(..lines.len()));
            match rng.u8(..8) {
                0 => lines[at] = lines[other].clone(),
                _ => spoil(&mut lines[at], &mut rng),
            }
        }
        let texts = members.map(|lines| lines.iter().map(|line| format!("{line}\n")).collect::<String>());
        let mut archive = zip_of(&[0, 1, 2].map(|at| (MEMBERS[at], texts[at].as_bytes())));
        if rng.u8(..5) == 0 {
            overwrite_some_bytes(&mut archive, &mut rng);
        }
        let run = run_capped(project.write("bad.zip", archive), &["import", "bad.zip", "--replace"]);
        if run.code != 0 {
            assert!(matches!(run.code, 13 | 23), "seed {seed}: {run:?}");
            assert_eq!(project.index_state(&[]), before, "seed {seed}");
            continue;
        }
        for command in [&["catalog"][..], &["search", "days"], &["ask", "days"], &["export", "again.zip"]] {
            let run = run_capped(&project, command);
            assert!(matches!(run.code, 0 | 20 | 30), "seed {seed}: {run:?}");
        }
        project.json(&["import", "good.zip", "--replace"]);
    }
}

#[test]
fn a_damaged_index_file_never_crashes_a_command() {
    let project = Project::with_model().with_handbook();
    project.json(&["ingest", "docs"]);
    copy_folder(&project.path(".docctl"), &project.path("sound"));
    project.write("docs/new.md", "More days.");
    let derived = fs::read_dir(project.path(".docctl/derived")).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = derived.chain([project.path(".docctl/docent.sqlite3")]).collect();
    files.sort_by_key(|file| file.extension().map(ToOwned::to_owned));
    for (seed, mut rng) in seeds() {
        copy_folder(&project.path("sound"), &project.path(".docctl"));
        let file = &files[rng.usize(..files.len())];
        let mut bytes = fs::read(file).unwrap();
        // Most of a small store is unused, and zero.
        let mut used: Vec<_> = bytes.chunks_mut(64).filter(|part| part.iter().any(|&byte| byte != 0)).collect();
        let at = rng.usize(..used.len());
        overwrite_some_bytes(used[at], &mut rng);
        fs::write(file, bytes).unwrap();
        for command in [&["search", "backups kept for days, vacation, certbot"][..], &["doctor"], &["ingest", "docs"]] {
            assert_orderly(&run_capped(&project, command), seed);
        }
    }
}

#[test]
fn a_scrambled_file_of_the_project_never_crashes_a_command() {
    #[rustfmt::skip]
    const MARKS: &[&str] = &[
        "\n", "\r", "\t", " ", "  ", ":", ": ", "- ", "[", "]", "{", "}", "{{", "}}", "{%", "%}", ",", "!", "*", "&a ", "*a",
        "#", "'", "\"", "\\", "|", ">", "---\n", "//", "/*", "é", "中", "\u{2028}", "\u{feff}", "\u{1b}", "~", "../", "0",
    ];
    let source = |path: &str| fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap();
    let (config, tell) =
        (source("tests/fixtures/v1/config.yaml"), &["tell", "We chose é.", "--type", "adr", "--dry-run"]);
    let runbook = "---\nname: deploy\ndescription: Ship it\ntags: [a, b]\n---\n# Deploy {{ service }}\n\nRun it.\n";
    let settings = "{\n  // mine\n  \"hooks\": {\"UserPromptSubmit\": [{\"hooks\": []}]},\n  \"model\": \"é\"\n}\n";
    let samples: [(&str, String, &[&str]); 6] = [
        (".docent/skills/adr/SKILL.md", source("src/skills/docent/adr/SKILL.md"), tell),
        (".docent/skills/adr/template.md", source("src/skills/docent/adr/template.md"), tell),
        (".docent/config.yaml", config.clone(), &["ask", "words"]),
        (".docentrc.yaml", config, &["migrate", "--dry-run"]),
        (".docent/runbooks/deploy.md", runbook.into(), &["migrate", "--dry-run"]),
        (".claude/settings.json", settings.into(), &["init", "--agent", "claude", "--dry-run"]),
    ];
    for (name, text, command) in &samples {
        let project = Project::new();
        samples[..2].iter().fold(&project, |project, (name, text, _)| project.write(name, text));
        project.write(name, text).run(command).succeeds();
        for (seed, mut rng) in seeds() {
            let mut text = text.clone();
            for _ in 0..rng.usize(1..5) {
                let start = text.floor_char_boundary(rng.usize(..=text.len()));
                let end = text.floor_char_boundary(start + pick(&mut rng, &[0, 0, 1, 12]));
                text.replace_range(start..end, pick(&mut rng, MARKS));
            }
            assert_orderly(&run_capped(project.write(name, text), command), seed);
        }
    }
}
