//! The limits of `docs/limits.md`. Each run has a cap on its memory and processor time, past which Linux ends it.

use std::fs::File;

use serde_json::{Value, json};

use crate::common::cap::Cap;
use crate::common::{Project, Run, prose};
use crate::formats::fixtures;
use crate::skills::{DEPLOY, add_skill};

const MIB: usize = 1 << 20;
/// Less than most of the refused inputs would take if they were read.
const REFUSAL: Cap = Cap { mebibytes: 60, seconds: 10 };
/// Work that grows with the square of ten megabytes takes hours.
const LARGE_FILE: Cap = Cap { mebibytes: 600, seconds: 120 };

impl Cap {
    fn run(self, project: &Project, args: &[&str], input: impl AsRef<[u8]>) -> Run {
        Run::of(&mut self.command(project, &[&["--json", "--mode", "keyword"], args].concat()), input)
    }

    fn replies(self, project: &Project, command: &str, input: String) -> Vec<Value> {
        self.run(project, &[command], input)
            .succeeds()
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }
}

/// A file of zeros that takes no room on the disk.
fn write_sparse(project: &Project, name: &str, bytes: usize) {
    File::create(project.write(name, "").path(name)).unwrap().set_len(bytes as u64).unwrap();
}

#[test]
fn the_cap_ends_a_run_that_needs_more() {
    let project = Project::new();
    project.write("a.txt", "word ".repeat(12 * MIB));
    let run = REFUSAL.run(&project, &["ingest", "a.txt"], "");
    assert!(run.code != 0 && run.stderr.contains("memory"), "{run:?}");
}

#[test]
fn a_file_past_a_limit_is_refused_and_the_others_are_indexed() {
    let project = Project::new();
    let table = |inner, _| format!("<w:tbl><w:tr><w:tc>{inner}</w:tc></w:tr></w:tbl>");
    write_sparse(&project, "docs/a.md", 64 * MIB + 1);
    write_sparse(&project, "docs/a.pdf", 256 * MIB + 1);
    project.write("docs/bomb.docx", fixtures::claiming_unpacked_size(fixtures::docx(""), (512 << 20) + 1));
    project.write("docs/pages.pdf", fixtures::pdf(&vec![""; 20_001]));
    project.write("docs/deep.docx", fixtures::docx(&(0..65).fold(fixtures::docx_paragraph("Core"), table)));
    for (name, refusal) in [
        ("docs/a.md", "65 MiB, over the limit of 64 MiB\nhint: split it"),
        ("docs/a.pdf", "257 MiB, over the limit of 256 MiB\nhint: split it"),
        ("docs/bomb.docx", "unpacks to more than the limit of 512 MiB"),
        ("docs/pages.pdf", "20001 pages, over the limit of 20000"),
        ("docs/deep.docx", "nested deeper than the limit of 64"),
    ] {
        REFUSAL.run(&project, &["ingest", name], "").fails(11, refusal);
    }
    let reply = REFUSAL.run(project.write("docs/z.md", "Some words."), &["ingest", "docs"], "").json();
    assert_eq!((reply["errors"].as_array().unwrap().len(), project.sources()), (5, vec!["docs/z.md".into()]));
}

#[test]
fn markup_nested_without_end_is_read_or_refused() {
    let project = Project::new();
    let (depth, core) = (100_000, fixtures::docx_paragraph("Core"));
    let tables = "<w:tbl><w:tr><w:tc>".repeat(depth) + &core + &"</w:tc></w:tr></w:tbl>".repeat(depth);
    project.write("docs/tables.docx", fixtures::docx(&tables));
    project.write("docs/quotes.md", "> ".repeat(depth) + "core").write("docs/lists.md", "- ".repeat(depth) + "core");
    project.write("docs/links.md", "[*".repeat(depth) + " core").write("docs/a.html", "<div>".repeat(depth) + "core");
    let reply = LARGE_FILE.run(&project, &["ingest", "docs"], "").json();
    assert_eq!(reply["errors"][0]["file"], "docs/tables.docx");
    assert!(reply["errors"][0]["error"].as_str().unwrap().contains("nested deeper than the limit"), "{reply}");
    assert_eq!(project.found(&["core"]).len(), 4);
}

#[test]
fn a_query_is_answered_up_to_its_limit() {
    let project = Project::new().with_handbook();
    project.json(&["ingest", "docs"]);
    let longest = format!("vacation{}", " q".repeat((256 << 10) / 2 - 4));
    for op in ["search", "ask", "skill_search"] {
        let request = |query: &str| format!("{}\n", json!({"op": op, "query": query}));
        let replies = REFUSAL.replies(&project, "session", request(&longest) + &request(&format!("{longest}q")));
        assert_eq!(replies[0]["ok"], true, "{op}");
        assert_eq!(replies[1]["error"]["message"], "the query has 262145 bytes, and the limit is 262144");
    }
}

#[test]
fn a_request_past_the_limit_is_refused_and_the_next_is_answered() {
    let project = Project::new().with_handbook();
    project.json(&["ingest", "docs"]);
    let endless = format!(r#"{{"jsonrpc":"2.0","id":2,"method":"ping","x":"{}"}}"#, "x".repeat(200 * MIB)) + "\n";
    let replies = REFUSAL.replies(&project, "session", format!("{endless}{}\n", json!({"op": "stats"})));
    assert_eq!(replies[0]["error"]["message"], "the request is longer than the limit of 4194304 bytes");
    assert_eq!(replies[1]["result"]["document_count"], 3);

    let hello =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let hello = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello});
    let ping = json!({"jsonrpc": "2.0", "id": 3, "method": "ping"});
    let replies = REFUSAL.for_mcp().replies(&project, "mcp", format!("{hello}\n{endless}{ping}\n"));
    assert!(replies.iter().any(|reply| reply["error"]["code"] == -32600), "{replies:?}");
    assert!(replies.iter().any(|reply| reply["id"] == 3 && reply["result"].is_object()), "{replies:?}");

    REFUSAL.run(&project, &["verify"], &endless).fails(50, "longer than the limit of 4194304 bytes");
    let citations = json!({"citations": vec![json!({"chunk_id": "a"}); 1001]});
    REFUSAL.run(&project, &["verify"], citations.to_string()).fails(50, "1001 citations, and the limit is 1000");
    REFUSAL.run(&project, &["tell", "-"], &endless).fails(50, "longer than the limit of 1 MiB");
    assert_eq!(REFUSAL.run(&project, &["hook"], "commit my changes ".repeat(MIB)).succeeds(), "");
}

/// A few hundred bytes of YAML that stand for a billion values.
fn alias_bomb() -> String {
    let level = |n: usize| format!("k{n}: &k{n} [{}]\n", vec![format!("*k{}", n - 1); 10].join(", "));
    "k0: &k0 x\n".to_owned() + &(1..=9).map(level).collect::<String>()
}

fn deep_yaml() -> String {
    format!("k: {}{}\n", "[".repeat(33), "]".repeat(33))
}

#[test]
fn a_skill_past_a_limit_is_named_and_hides_no_other() {
    let project = Project::new();
    add_skill(&project, ".docent/skills/deploy", DEPLOY);
    write_sparse(&project, ".docent/skills/a/SKILL.md", 100 * MIB);
    add_skill(&project, ".docent/skills/b", &"word ".repeat(14_000));
    add_skill(&project, ".docent/skills/c", &format!("Words.\n{}", deep_yaml()));
    add_skill(&project, ".docent/skills/d", &format!("Words.\n{}", alias_bomb()));
    let lint = REFUSAL.run(&project, &["skills", "lint"], "");
    for refusal in ["limit of 2 MB", "longer than 64 KB", "deeper than the limit of 32 levels", "aliases"] {
        assert!(lint.code == 14 && lint.stdout.contains(refusal), "{refusal}: {lint:?}");
    }
    assert_eq!(REFUSAL.run(&project, &["skill-search", "ship a container"], "").json()["skills"][0]["id"], "deploy");
}

#[test]
fn a_config_past_a_limit_is_refused() {
    let project = Project::new();
    write_sparse(&project, ".docent/config.yaml", 100 * MIB);
    REFUSAL.run(&project, &["start"], "").fails(14, "larger than the limit of 1 MiB");
    for (config, refusal) in [(deep_yaml(), "deeper than the limit of 32"), (alias_bomb(), "past the limit of 1 MiB")] {
        REFUSAL.run(project.write(".docent/config.yaml", config), &["start"], "").fails(14, refusal);
    }
}

/// Ingests under the cap, and expects `marker`, which ends the text, in a passage of the usual size.
fn assert_is_read_to_its_end(name: &str, bytes: impl AsRef<[u8]>) {
    let project = Project::new();
    assert_eq!(LARGE_FILE.run(project.write(name, bytes), &["ingest", name], "").json()["files_indexed"], 1);
    let reply = REFUSAL.run(&project, &["search", "marker"], "").json();
    let text = reply["hits"][0]["text"].as_str().unwrap();
    assert!(text.ends_with("marker") && text.len() < 10_000, "{name}: {} bytes", text.len());
}

#[test]
fn a_file_of_ten_times_the_usual_size_is_read() {
    let mut rng = fastrand::Rng::with_seed(31);
    assert_is_read_to_its_end("book.md", prose::document(&mut rng, 90_000) + "marker");
    let pages: Vec<_> = (0..2_000).map(|_| prose::document(&mut rng, 3)).chain(["marker".into()]).collect();
    assert_is_read_to_its_end("book.pdf", fixtures::pdf(&pages.iter().map(String::as_str).collect::<Vec<_>>()));
    let paragraphs: String = pages.iter().flat_map(|page| page.lines()).map(fixtures::docx_paragraph).collect();
    assert_is_read_to_its_end("book.docx", fixtures::docx(&paragraphs));
}

#[test]
fn one_line_of_ten_megabytes_is_read() {
    // The last two are next to no tokens by the chunker's estimate.
    for (name, unit) in [("words.md", "the harbor "), ("data.txt", "QUJD+/9x"), ("spaces.txt", " "), ("word.txt", "in")]
    {
        assert_is_read_to_its_end(name, format!("start {} marker", unit.repeat(10_000_000 / unit.len())));
    }
}
