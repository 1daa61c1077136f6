//! `skill-search` and `skills`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::common::{Project, Run, pluck};

pub const DEPLOY: &str = "Ship a docker container to production with one command.";

/// Writes a skill named after its folder. `description` may go on with more lines of frontmatter.
pub fn add_skill(project: &Project, folder: &str, description: &str) {
    let name = folder.rsplit('/').next().unwrap();
    project
        .write(&format!("{folder}/SKILL.md"), format!("---\nname: {name}\ndescription: {description}\n---\nSteps.\n"));
}

fn found(project: &Project, args: &[&str]) -> Vec<String> {
    pluck(&project.json(&[&["skill-search"], args].concat())["skills"], "/id")
}

fn listed(project: &Project) -> Vec<String> {
    pluck(&project.json(&["skills", "list"])["skills"], "/id")
}

#[test]
fn a_match_shows_its_description_and_path_and_never_its_body() {
    let project = Project::new();
    let body = "Consult the walrus.\n".repeat(1000);
    project.write(
        ".docent/skills/deploy/SKILL.md",
        format!("---\nname: Deploy a service\ndescription: {DEPLOY}\n---\n{body}"),
    );
    let path = project.path(".docent/skills").join("deploy").join("SKILL.md");
    let run = project.run(&["skill-search", "walrus"]);
    assert_eq!(run.succeeds(), format!("- **Deploy a service** (deploy): {DEPLOY}\n\nFile: {}\n", path.display()));
    assert!(run.stderr.contains("docent models fetch"), "{run:?}");

    let mut reply = project.json(&["skill-search", "the", "walrus"]);
    assert!((0.0..=1.0).contains(&reply["skills"][0]["score"].take().as_f64().unwrap()));
    let skill = json!({"id": "deploy", "name": "Deploy a service", "description": DEPLOY, "path": path, "origin": "project", "score": null});
    assert_eq!(reply, json!({"query": "the walrus", "mode": "keyword", "skills": [skill]}));
}

#[test]
fn the_model_finds_a_skill_that_shares_no_word() {
    let project = Project::with_model();
    add_skill(&project, ".docent/skills/sourdough", "Bake bread with a wild yeast starter.");
    let reply = project.json(&["skill-search", "homemade baguette recipe"]);
    assert_eq!((&reply["mode"], &reply["skills"][0]["id"]), (&json!("hybrid"), &json!("sourdough")));
    assert_eq!(found(&project, &["homemade baguette recipe", "--mode", "vector"])[0], "sourdough");
    assert!(found(&project, &["homemade baguette recipe", "--mode", "keyword"]).is_empty());
    Project::new().run(&["skill-search", "bread", "--mode", "hybrid"]).fails(40, "models fetch");
}

#[test]
fn the_earlier_layer_wins_an_id_and_lint_reports_the_others() {
    let project = Project::new();
    project.write(".docent/config.yaml", "skill-retrieval:\n  roots: [first, ~/second]\n");
    for folder in [".docent/skills/a", "first/a", "first/b", "../home/second/b", "../home/second/git/commit"] {
        add_skill(&project, folder, &format!("From {folder}"));
    }
    let show = |id| {
        let reply = project.json(&["skills", "show", id]);
        format!("{} {}", reply["origin"].as_str().unwrap(), reply["description"].as_str().unwrap())
    };
    assert_eq!(show("a"), "project From .docent/skills/a");
    assert_eq!(show("b"), "root From first/b");
    assert_eq!(show("git/commit"), "root From ../home/second/git/commit");
    let messages = pluck(&project.json(&["skills", "lint"])["problems"], "/message");
    assert_eq!(messages.iter().filter(|message| message.contains("shadowed")).count(), 3, "{messages:?}");
}

#[test]
fn globs_choose_skills_and_a_root_needs_none() {
    let project = Project::new();
    add_skill(&project, "library/kept", "Walrus one");
    add_skill(&project, "library/dropped", "Walrus two");
    add_skill(&project, ".docent/skills/unlisted", "Walrus three");
    project.write(".docent/config.yaml", "skills:\n  - github/*\n  - !github/pull-request\n  - !dropped\n");
    assert_eq!(
        project.run(&["skills", "list"]).succeeds().lines().map(|line| &line[..7]).collect::<Vec<_>>(),
        ["github/", "  issue"]
    );
    assert_eq!(found(&project, &["walrus", "--root", "library"]), ["kept"]);
    assert_eq!(
        project.json(&["skill-search", "--root", "library"]),
        json!({"count": 2, "roots": [project.path("library")]})
    );
    project.run(&["skills", "show", "unlisted"]).fails(31, "leaves it out");
    project.run(&["skills", "show", "issue"]).fails(31, "github/issue");
    project.run(&["skill-search", "--root", "missing"]).fails(10, "missing");
}

#[test]
fn additions_edits_and_deletions_show_on_the_next_call() {
    let project = Project::new();
    assert!(found(&project, &["walrus"]).is_empty());
    add_skill(&project, ".docent/skills/deep/down/a", "walrus");
    assert_eq!(found(&project, &["walrus"]), ["deep/down/a"]);
    add_skill(&project, ".docent/skills/deep/down/a", "badger");
    add_skill(&project, ".docent/skills/deep/down/b", "walrus");
    assert_eq!(found(&project, &["walrus"]), ["deep/down/b"]);
    fs::remove_file(project.path(".docent/skills/deep/down/b/SKILL.md")).unwrap();
    assert!(found(&project, &["walrus"]).is_empty());
}

#[test]
fn many_processes_share_a_cold_cache() {
    let project = Project::new();
    (0..60)
        .for_each(|number| add_skill(&project, &format!(".docent/skills/s{number}"), &format!("Handles code{number}")));
    let start = |_| project.command(&["--json", "skill-search", "code7"]).spawn().unwrap();
    let children: Vec<_> = (0..12).map(start).collect();
    for child in children {
        assert_eq!(Run::from(child.wait_with_output().unwrap()).json()["skills"][0]["id"], "s7");
    }
}

#[test]
fn bundled_skills_are_files_even_where_the_cache_cannot_be_written() {
    let project = Project::new();
    let path_of =
        |project: &Project| project.json(&["skills", "show", "git/commit"])["path"].as_str().unwrap().to_owned();
    let path = path_of(&project);
    let text = fs::read_to_string(&path).unwrap();
    fs::write(&path, "changed").unwrap();
    assert_eq!(fs::read_to_string(path_of(&project)).unwrap(), text);

    project.write("file", "").write("temporary/.keep", "");
    let (cache, temporary) = (project.path("file/cache"), project.path("temporary"));
    let project = project.with_env("XDG_CACHE_HOME", cache).with_env("TMPDIR", &temporary).with_env("TMP", &temporary);
    let path = path_of(&project);
    assert!(Path::new(&path).starts_with(temporary) && fs::read_to_string(path).unwrap() == text);
}

#[test]
fn the_bundled_skills_pass_lint() {
    assert_eq!(Project::new().json(&["skills", "lint"]), json!({"problems": []}));
}

#[test]
fn show_gives_the_steps_and_the_files_beside_them() {
    let project = Project::new();
    add_skill(&project, ".docent/skills/deploy", DEPLOY);
    project.write(".docent/skills/deploy/scripts/run.sh", "");
    let reply = project.json(&["skills", "show", "deploy"]);
    assert_eq!((&reply["body"], &reply["files"]), (&json!("Steps.\n"), &json!(["scripts/run.sh"])));
    assert!(project.run(&["skills", "show", "deploy"]).succeeds().ends_with("files: scripts/run.sh\n\nSteps.\n"));
}

#[test]
fn explain_names_the_words_the_fields_and_the_hooks_choice() {
    let project = Project::new();
    add_skill(&project, ".docent/skills/deploy", DEPLOY);
    add_skill(&project, ".docent/skills/manual", &format!("{DEPLOY}\ndisable-model-invocation: true"));
    let reply = project.json(&["skill-search", "--explain", "docker container steps"]);
    let why = |rank: usize| &reply["skills"][rank]["explain"];
    assert_eq!(pluck(&why(0)["description"], "/word"), ["docker", "container"]);
    assert!(pluck(&why(0)["body"], "/word").contains(&"steps".into()));
    assert_eq!((&why(0)["inject"], &why(1)["inject"]), (&json!(true), &json!(false)));
    assert!(
        project.run(&["skill-search", "--explain", "docker container"]).succeeds().contains("the hook would inject it")
    );
}

#[test]
fn explain_says_which_rule_keeps_a_skill_from_the_hook() {
    let project = Project::new();
    add_skill(&project, ".docent/skills/deploy", DEPLOY);
    add_skill(&project, ".docent/skills/ship", "Ship a docker container to production by hand");
    add_skill(&project, ".docent/skills/linear", "Manage tickets. Thanks");
    add_skill(&project, ".docent/skills/manual", "Rotate the keys\ndisable-model-invocation: true");
    let cases = [
        ("", "rotate the keys", "manual", "disable-model-invocation"),
        ("", "thanks", "linear", "small talk"),
        ("", "fix the linear model", "linear", "under 0.5"),
        ("", "why is the parser slow in production", "deploy", "under 0.5"),
        ("top_k: 1", "ship a docker container to production with one command", "ship", "`top_k`"),
        ("inject: false", "ship a docker container", "deploy", "`inject: false`"),
    ];
    for (setting, prompt, id, reason) in cases {
        project.write(".docent/config.yaml", format!("skill-retrieval: {{{setting}}}\n"));
        let reply = project.json(&["skill-search", "--explain", "--top-k", "20", prompt]);
        let why = &reply["skills"].as_array().unwrap().iter().find(|skill| skill["id"] == id).unwrap()["explain"];
        assert!(why["inject"] == false && why["reason"].as_str().unwrap().contains(reason), "{prompt}: {why}");
    }
}

#[test]
fn lint_gives_every_skipped_file_a_reason_and_hides_no_other() {
    let project = Project::new();
    project.write(".docent/config.yaml", "skills:\n  - '*'\n  - git\n");
    add_skill(&project, ".docent/skills/deploy", DEPLOY);
    add_skill(&project, ".docent/skills/ship", "Ships docker containers to production, with one command");
    add_skill(&project, ".docent/skills/slip", "Harden: errors");
    project.write(".docent/skills/bare/SKILL.md", "# Title\n");
    project.write(".docent/skills/huge/SKILL.md", vec![b'a'; 3 << 20]);
    project.write(".docent/skills/latin/SKILL.md", b"---\nname: latin\ndescription: caf\xe9\n---\n");
    project.write(".docent/skills/lower/skill.md", "");
    project
        .write(".docent/skills/twin/SKILL.md", format!("---\nname: deploy\ndescription: {}\n---\n", "x".repeat(1025)));
    assert_eq!(listed(&project), ["deploy", "ship", "slip", "twin"]);

    let run = project.run(&["--json", "skills", "lint"]);
    let reply: Value = serde_json::from_str(&run.stdout).unwrap();
    let expected = [
        ("config.yaml", json!(3), "warning", "`git/**`"),
        ("bare/SKILL.md", json!(1), "error", "no frontmatter"),
        ("huge/SKILL.md", json!(null), "error", "limit of 2 MB"),
        ("latin/SKILL.md", json!(null), "error", "UTF-8"),
        ("lower/skill.md", json!(null), "warning", "exactly"),
        ("ship/SKILL.md", json!(3), "warning", "`deploy`"),
        ("slip/SKILL.md", json!(3), "warning", "quotes"),
        ("twin/SKILL.md", json!(2), "warning", "folder"),
        ("twin/SKILL.md", json!(2), "warning", "duplicate"),
        ("twin/SKILL.md", json!(3), "warning", "1025"),
    ];
    assert_eq!((run.code, reply["problems"].as_array().unwrap().len()), (14, expected.len()), "{run:?}");
    for (problem, (file, line, level, words)) in reply["problems"].as_array().unwrap().iter().zip(expected) {
        let text = |key: &str| problem[key].as_str().unwrap();
        assert!(Path::new(text("path")).ends_with(file) && text("message").contains(words), "{problem}");
        assert_eq!((&problem["line"], text("level")), (&line, level), "{problem}");
    }
    assert_eq!(project.run(&["skills", "lint", ".docent/skills/deploy"]).succeeds(), "0 errors, 0 warnings\n");
}

#[test]
fn any_string_is_a_query() {
    let project = Project::new();
    add_skill(&project, ".docent/skills/a", "Push with --force, and keep .env out of node.js builds");
    for query in ["--force", ".env", "node.js", "\"node.js $(x) `y`"] {
        assert_eq!(found(&project, &["--", query])[0], "a", "{query}");
    }
    project.json(&["skill-search", "\""]);
}
