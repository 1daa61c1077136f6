//! What an ingest takes, skips and drops.

use std::fs;

use serde_json::{Value, json};

use crate::common::{DEFAULT_MODEL, DOCCTL, Project, Run, prose};

fn counts(reply: &Value) -> [u64; 4] {
    ["files_indexed", "files_skipped", "files_removed", "chunks_embedded"].map(|key| reply[key].as_u64().unwrap())
}

#[test]
fn an_edit_or_a_rename_costs_only_its_new_chunks() {
    let project = Project::with_model().with_handbook();
    assert_eq!(counts(&project.json(&["ingest", "docs"])), [3, 0, 0, 4]);
    project.write("docs/backups.md", project.read("docs/backups.md").replace("thirty", "ninety"));
    assert_eq!(counts(&project.json(&["ingest", "docs"])), [1, 2, 0, 1]);
    fs::rename(project.path("docs/leave.txt"), project.path("docs/ops/holidays.txt")).unwrap();
    assert_eq!(counts(&project.json(&["ingest", "docs"])), [1, 2, 1, 0]);
    assert_eq!(counts(&project.json(&["ingest", "docs", "--collection", "second"])), [3, 0, 0, 0]);
    assert_eq!(project.json(&["stats", "--collection", "second"])["chunks_pending"], 0);
    assert_eq!(project.found(&["annual holiday allowance", "--mode", "vector"])[0], "docs/ops/holidays.txt");
}

#[test]
fn unchanged_files_need_no_model() {
    let project = Project::with_model().with_handbook();
    project.json(&["ingest", "docs"]);
    project.write("docs/leave.txt", project.read("docs/leave.txt"));
    let project = project.with_env("HF_HUB_CACHE", "/nonexistent");
    assert_eq!(counts(&project.json(&["ingest", "docs", "--mode", "vector"])), [0, 3, 0, 0]);
    project.write("docs/new.md", "Something new.");
    project.run(&["ingest", "docs", "--mode", "vector"]).fails(40, "docent models fetch");
    assert_eq!(project.sources().len(), 3);
}

#[test]
fn an_edit_that_keeps_size_and_time_is_seen() {
    let project = Project::new().with_handbook();
    let path = project.path("docs/leave.txt");
    let modified = path.metadata().unwrap().modified().unwrap();
    project.json(&["ingest", "docs"]);
    project.write("docs/leave.txt", project.read("docs/leave.txt").replace("March", "April"));
    fs::File::options().write(true).open(path).unwrap().set_modified(modified).unwrap();
    project.json(&["ingest", "docs"]);
    assert_eq!(project.found(&["April"]), ["docs/leave.txt"]);
}

#[test]
fn deleted_and_emptied_files_are_stale_and_then_gone() {
    let project = Project::new().with_handbook();
    project.json(&["ingest", "docs"]);
    let stale = |query| project.json(&["search", query])["hits"][0]["stale"].clone();
    assert_eq!(stale("vacation"), false);
    fs::remove_file(project.path("docs/leave.txt")).unwrap();
    project.write("docs/ops/tls.md", "\n");
    assert_eq!([stale("vacation"), stale("certbot")], [true, true]);
    assert_eq!(counts(&project.json(&["ingest", "docs"])), [0, 1, 2, 0]);
    assert!(project.found(&["vacation certbot"]).is_empty());

    fs::remove_file(project.path("docs/backups.md")).unwrap();
    assert_eq!(project.json(&["ingest", "docs"])["files_removed"], 1);
    project.run(&["search", "backups"]).fails(30, "is empty");
}

#[test]
fn nothing_outside_the_glob_or_depth_is_dropped() {
    let project = Project::new().with_handbook();
    project.json(&["ingest", "docs"]);
    fs::remove_file(project.path("docs/leave.txt")).unwrap();
    fs::remove_file(project.path("docs/ops/tls.md")).unwrap();
    assert_eq!(project.json(&["ingest", "docs", "--no-recursive", "--glob", "*.md"])["files_removed"], 0);
    project.json(&["ingest", "docs", "--glob", "*.md"]);
    assert_eq!(project.sources(), ["docs/backups.md", "docs/leave.txt"]);
}

#[test]
fn a_missing_folder_keeps_its_documents() {
    let project = Project::new().with_handbook();
    project.json(&["ingest", "docs"]);
    fs::rename(project.path("docs"), project.path("../unmounted")).unwrap();
    project.run(&["ingest", "docs"]).fails(10, "does not exist");
    assert_eq!(project.json(&["ask", "when does vacation expire"])["citations"], json!([]));
    assert_eq!(project.sources().len(), 3);
}

#[test]
fn an_empty_mount_point_keeps_its_documents() {
    let project = Project::new().with_handbook();
    project.json(&["ingest", "docs"]);
    // Mounting needs privileges, so the store is told that the file was on another drive.
    let store = rusqlite::Connection::open(project.path(".docctl/docent.sqlite3")).unwrap();
    store.execute("UPDATE documents SET seen_device = seen_device + 1 WHERE source LIKE 'docs/ops/%'", []).unwrap();
    fs::remove_file(project.path("docs/ops/tls.md")).unwrap();
    fs::remove_file(project.path("docs/leave.txt")).unwrap();
    project.json(&["ingest", "docs"]);
    assert_eq!(project.sources(), ["docs/backups.md", "docs/ops/tls.md"]);
}

#[test]
fn a_walk_says_what_it_passed_over_and_a_named_path_is_always_taken() {
    let project = Project::new();
    project.write(".gitignore", "build/\n*.log.txt\n").write(".docent/config.yaml", "exclude: [\"archive/**\"]\n");
    let hidden =
        ["build/a.md", "b.log.txt", "node_modules/c/d.md", ".git/e.txt", "archive/f.md", "tools/lint/SKILL.md"];
    for name in hidden.into_iter().chain(["kept.md", ".github/kept.md", "~$lock.docx", "photo.PNG"]) {
        project.write(name, "Some words.");
    }
    let reply = project.json(&["ingest", "."]);
    assert_eq!(project.sources(), [".github/kept.md", "kept.md"]);
    for (reason, count) in
        [("ignored by .gitignore", 2), ("excluded by the config", 1), ("unsupported type (.png)", 1), ("skill", 1)]
    {
        assert!(
            reply["passed_over"].as_array().unwrap().contains(&json!({"reason": reason, "count": count})),
            "{reply}"
        );
    }
    project.json(&["ingest", "build", "b.log.txt", "node_modules/c", ".git/e.txt", "archive", "tools/lint/SKILL.md"]);
    assert_eq!(project.sources().len(), 2 + hidden.len());
}

#[test]
fn gitignore_files_apply_as_in_git() {
    let project = Project::new();
    project.write(".gitignore", "*.txt\n/docs/top.md\n").write("docs/a/.gitignore", "!kept.txt\ndraft.md\n");
    project.write("docs/other/.git/HEAD", "");
    let kept = ["docs/a/b/kept.txt", "docs/a/top.md", "docs/b/draft.md", "docs/other/own.txt"];
    for name in kept.into_iter().chain(["docs/top.md", "docs/a/b/draft.md", "docs/a/x.txt", "docs/b/kept.txt"]) {
        project.write(name, "Some words.");
    }
    project.json(&["ingest", "docs"]);
    assert_eq!(project.sources(), kept);
}

#[cfg(target_os = "linux")]
#[test]
fn a_gitignore_that_is_a_link_is_not_read() {
    let project = Project::new().with_handbook();
    for link in [".gitignore", "docs/.gitignore", "docs/ops/.gitignore"] {
        std::os::unix::fs::symlink("/dev/zero", project.path(link)).unwrap();
    }
    let cap = crate::common::cap::Cap { mebibytes: 100, seconds: 20 };
    Run::of(&mut cap.command(&project, &["ask", "vacation"]), "").succeeds();
    assert_eq!(project.sources().len(), 3);
}

#[test]
fn sources_are_literal_and_the_same_from_any_folder() {
    let project = Project::new();
    let names = ["docs/$(x).md", "docs/my file.md", "docs/my-file.md", "docs/{.md"];
    names.iter().fold(&project, |project, name| project.write(name, "Some words."));
    let outside = project.home.join("notes.txt");
    fs::write(&outside, "Other words.").unwrap();
    let from_docs = |args: &[&str]| Run::of(project.command(args).current_dir(project.path("docs")), "").json();
    assert_eq!(from_docs(&["--json", "ingest", ".", outside.to_str().unwrap()])["index_path"], "../.docctl");
    assert_eq!(counts(&project.json(&["ingest", "./docs/../docs"])), [0, 4, 0, 0]);
    assert_eq!(project.sources(), [&[outside.to_str().unwrap()], &names[..]].concat());
    assert_eq!(project.read(".docctl/.gitignore"), "*\n");

    let mut docctl =
        project.command_of(DOCCTL, &["--json", "--mode", "keyword", "--index-path", "../.docctl", "ingest", "."]);
    assert_eq!(counts(&Run::of(docctl.current_dir(project.path("docs")), "").json()), [0, 4, 0, 0]);
}

#[test]
fn a_project_moves_with_its_index() {
    let mut project = Project::new().with_handbook();
    project.json(&["ingest", "docs"]);
    let moved = project.root.with_file_name("moved");
    fs::rename(&project.root, &moved).unwrap();
    project.root = moved;
    assert_eq!(project.json(&["search", "vacation"])["hits"][0]["stale"], false);
    assert_eq!(counts(&project.json(&["ingest", "docs"])), [0, 3, 0, 0]);
}

#[test]
fn docctl_is_flat_and_stays_in_its_folder() {
    let project = Project::new().with_handbook();
    let mut command = project.command_of(DOCCTL, &["--json", "--mode", "keyword", "ingest", "."]);
    let reply = Run::of(command.current_dir(project.path("docs")), "").json();
    assert_eq!((&reply["files_indexed"], &reply["index_path"]), (&json!(2), &json!(".docctl")));
    Run::of(&mut project.command_of(DOCCTL, &["ingest", "docs"]), "").fails(40, "all-MiniLM-L6-v2");
}

#[test]
fn a_failed_ingest_changes_nothing() {
    let project = Project::new();
    project.write("bad/empty.md", "").write("bad/x.pdf", "no PDF").write("photo.png", "x").write("none/x.png", "x");
    project.run(&["ingest", "bad"]).fails(12, "bad/empty.md");
    project.run(&["ingest", "bad/x.pdf"]).fails(11, "bad/x.pdf");
    project.run(&["ingest", "photo.png"]).fails(10, "unsupported");
    project.run(&["ingest", "none"]).fails(10, "no supported files");
    project.run(&["ingest", "bad", "--glob", "{"]).fails(2, "invalid glob `{`");
    project.run(&["ingest", "bad", "--collection", "a"]).fails(50, "collection name");
    project.run(&["stats"]).fails(20, "docent ingest");
}

#[test]
fn writes_can_need_approval() {
    let project = Project::new().with_handbook().with_env("DOCCTL_REQUIRE_WRITE_APPROVAL", "1");
    for command in [&["ingest", "docs"][..], &["remove", "docs/leave.txt"], &["collections", "drop", "default"]] {
        project.run(command).fails(21, "--approve-write");
        project.json(&[command, &["--approve-write"]].concat());
    }
}

#[test]
fn collections_are_independent() {
    let project = Project::new().with_handbook();
    project.json(&["ingest", "docs"]);
    project.json(&["ingest", "docs/ops", "--collection", "ops"]);
    project.json(&["remove", "docs/ops"]);
    assert_eq!(project.found(&["certbot vacation", "--collection", "ops"]), ["docs/ops/tls.md"]);
    let listed = project.json(&["collections", "list"]);
    let summary =
        |at: usize| (listed["collections"][at]["name"].clone(), listed["collections"][at]["document_count"].clone());
    assert_eq!([summary(0), summary(1)], [(json!("default"), json!(2)), (json!("ops"), json!(1))]);
    project.json(&["collections", "drop", "ops"]);
    project.run(&["stats", "--collection", "ops"]).fails(20, "name one that exists (default)");
    assert_eq!(project.found(&["certbot vacation"]), ["docs/leave.txt"]);
}

#[test]
fn what_is_removed_stays_out_until_it_is_named_again() {
    let project = Project::new().with_handbook();
    project.json(&["ingest", "docs"]);
    project.run(&["remove", "docs/ops", "docs/typo.md"]).fails(10, "docs/typo.md");
    assert_eq!(project.json(&["remove", "./docs/ops/", "docs/leave.txt"])["files_removed"], 2);
    project.write("docs/ops/dns.md", "Flush the resolver.").write("docs/ops/mail.md", "Drain the queue.");
    project.json(&["ingest", "docs/ops/dns.md"]);
    project.write("docs/ops/dns.md", "Restart the resolver.");
    assert_eq!(project.json(&["ask", "restart the resolver"])["citations"][0]["source"], "docs/ops/dns.md");
    assert_eq!(project.sources(), ["docs/backups.md", "docs/ops/dns.md"]);
    let passed_over = json!([{"reason": "taken out by `remove`; name it to bring it back", "count": 3}]);
    assert_eq!(project.json(&["ingest", "docs"])["passed_over"], passed_over);
    assert_eq!(project.sources().len(), 2);
    project.json(&["ingest", "docs/ops", "docs/leave.txt"]);
    assert_eq!(project.sources().len(), 5);
}

#[test]
fn a_collection_knows_its_model() {
    let project = Project::new().with_models(&[DEFAULT_MODEL, "multilingual"]);
    project.write("docs/urlaub.md", "Alle Mitarbeiter haben Anspruch auf dreißig Tage bezahlten Urlaub im Jahr. Nicht genommener Urlaub verfällt am Ende des folgenden März, wenn nichts anderes vereinbart wurde.");
    project.write("docs/sicherung.md", "Die Datenbanken werden jede Nacht gesichert. Die Sicherungen werden einen Monat lang aufbewahrt und danach vernichtet, damit der Speicher nicht voll wird.");
    assert!(
        project.json(&["ingest", "docs"])["warnings"][0].as_str().unwrap().contains("--model multilingual --force")
    );
    assert_eq!(project.json(&["catalog"])["documents"][0]["language"], "de");
    project.run(&["ingest", "docs", "--model", "multilingual"]).fails(40, "--force");

    let switched = project.json(&["ingest", "docs/urlaub.md", "--model", "multilingual", "--force"]);
    assert_eq!((&switched["chunks_embedded"], &switched["warnings"]), (&json!(2), &json!([])));
    assert_eq!(project.found(&["how many holidays do employees get?"])[0], "docs/urlaub.md");
    assert_eq!(project.found(&["how long are backups stored?"])[0], "docs/sicherung.md");
    project.with_env("DOCCTL_EMBEDDING_MODEL", DEFAULT_MODEL).run(&["search", "Urlaub"]).fails(40, "is embedded with");
}

#[test]
fn vectors_can_follow_later() {
    let project = Project::with_model().with_handbook();
    project.json(&["ingest", "docs/backups.md"]);
    project.json(&["ingest", "docs", "--mode", "keyword"]);
    assert_eq!(project.json(&["stats"])["chunks_pending"], 2);
    for mode in ["hybrid", "vector"] {
        let run = project.run(&["--json", "search", "when does unused vacation expire", "--mode", mode]);
        assert_eq!(run.json()["hits"][0]["metadata"]["source"], "docs/leave.txt");
        assert!(
            run.stderr.contains("no vector yet") && run.json()["hits"][0]["distance"].is_null() == (mode == "hybrid")
        );
    }
    assert_eq!(counts(&project.json(&["ingest", "docs"])), [0, 3, 0, 2]);
    assert_eq!(project.json(&["stats"])["chunks_pending"], 0);
}

#[test]
fn a_collection_of_many_segments_stays_whole() {
    let (project, mut rng) = (Project::new(), fastrand::Rng::with_seed(11));
    for number in 0..6 {
        project.write(
            &format!("docs/{number}.md"),
            prose::document(&mut rng, 3_000) + &format!("# End\n\nmarker{number}x"),
        );
    }
    project.json(&["ingest", "docs"]);
    for number in [0, 1, 2, 4] {
        fs::remove_file(project.path(&format!("docs/{number}.md"))).unwrap();
    }
    project.json(&["ingest", "docs"]);
    assert_eq!(project.json(&["stats"])["chunk_count"], 6_002);
    assert_eq!(project.found(&["marker5x marker1x", "--top-k", "1"]), ["docs/5.md"]);
    assert_eq!(project.json(&["doctor", "--mode", "keyword"])["ok"], true);
}

#[cfg(unix)]
#[test]
fn links_are_followed_once_and_never_out_of_the_project() {
    use std::os::unix::fs::symlink;
    let project = Project::new().with_handbook();
    project.write("guides/style.md", "Write plainly.");
    fs::write(project.home.join("secret.md"), "A private note.").unwrap();
    for (target, link) in [
        ("..", "docs/ops/loop"),
        ("leave.txt", "docs/again.txt"),
        ("../guides", "docs/guides"),
        ("gone", "docs/broken.md"),
    ] {
        symlink(target, project.path(link)).unwrap();
    }
    symlink(&project.home, project.path("docs/home")).unwrap();
    symlink(project.home.join("secret.md"), project.path("docs/secret.md")).unwrap();
    project.json(&["ingest", "docs"]);
    assert_eq!(project.sources(), ["docs/backups.md", "docs/leave.txt", "docs/ops/tls.md", "guides/style.md"]);
}
