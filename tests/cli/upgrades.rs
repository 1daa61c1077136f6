//! The upgrade from format 1: all or nothing, and never in a reader's way.

use std::fs;
use std::time::Instant;

use serde_json::json;

use crate::common::cluster::Shared;
use crate::common::tree::copy_folder;
use crate::common::{Project, Run, pluck};
use crate::versions::{SOURCES, fixture, fixture_of, with_files};

const DATABASE: &str = ".docctl/docent.sqlite3";

fn with_old_index(project: Project) -> Project {
    copy_folder(&fixture("index"), &project.path(".docctl"));
    project
}

fn format_of(project: &Project) -> i64 {
    let database = rusqlite::Connection::open(project.path(DATABASE)).unwrap();
    database.pragma_query_value(None, "user_version", |row| row.get(0)).unwrap()
}

fn failing_at_the_last_step(project: &Project, args: &[&str]) -> Run {
    Run::of(project.command(args).env("DOCENT_FAILPOINT", "upgrade"), "")
}

#[test]
fn it_keeps_the_vectors_and_the_documents_whose_files_are_gone_and_finds_their_facts() {
    let project = with_old_index(with_files(Project::with_model()));
    fs::remove_dir_all(project.path("docs")).unwrap();
    assert!(project.run(&["stats"]).stderr.contains("upgraded the index"));
    assert_eq!((format_of(&project), project.run(&["stats"]).stderr), (2, String::new()));
    assert_eq!(project.sources(), SOURCES);
    assert_eq!(project.json(&["stats"])["chunks_pending"], 0);
    assert_eq!(project.json(&["catalog"])["documents"][0]["heading"], "Backups");
    assert_eq!(project.found(&["annual holiday allowance", "--mode", "vector"])[0], "docs/leave.txt");
    assert_eq!(project.json(&["doctor"])["ok"], true);
    // The fixture's `remove` left these words in its free pages.
    assert!(!String::from_utf8_lossy(&fs::read(project.path(DATABASE)).unwrap()).contains("zeppelin"));
}

#[test]
fn a_kill_leaves_the_old_format_or_the_new_one_whole() {
    let project = with_old_index(with_files(Project::new()));
    let started = Instant::now();
    let clean = project.index_state(&[]);
    let duration = started.elapsed();
    for step in 0..20 {
        copy_folder(&fixture("index"), &project.path(".docctl"));
        let mut child = project.command(&["stats"]).spawn().unwrap();
        std::thread::sleep(duration * step / 20);
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!(project.index_state(&[]), clean);
        assert_eq!(project.found(&["vacation"]), ["docs/leave.txt"]);
    }
    copy_folder(&fixture("index"), &project.path(".docctl"));
    failing_at_the_last_step(&project, &["ingest", "docs"]).fails(50, "upgrade");
    assert_eq!(format_of(&project), 1);
    assert_eq!(project.index_state(&[]), clean);
}

#[test]
fn an_index_that_may_not_be_written_is_read_as_it_is() {
    let project = with_old_index(with_files(Project::new()));
    let before = fs::read(project.path(DATABASE)).unwrap();
    let asked = project.json(&["ask", "when does unused vacation expire", "--no-refresh"]);
    assert_eq!(
        [&asked["citations"][0]["source"], &asked["citations"][0]["detached"]],
        [&json!("docs/leave.txt"), &json!(false)]
    );
    assert_eq!(project.json(&["start"])["index"]["document_count"], 3);
    let guarded = |args: &[&str]| Run::of(project.command(args).env("DOCCTL_REQUIRE_WRITE_APPROVAL", "1"), "");
    assert!(guarded(&["search", "vacation"]).succeeds().contains("docs/leave.txt"));

    // The lock is that of a long ingest by the earlier release.
    let lock = fs::File::create(project.path(".docctl/write.lock")).unwrap();
    lock.lock().unwrap();
    let run = project.run(&["search", "vacation"]);
    assert!(run.succeeds().contains("docs/leave.txt") && run.stderr.contains("is read as it is"), "{run:?}");
    assert!(fs::read(project.path(DATABASE)).unwrap() == before);
    drop(lock);
    guarded(&["ingest", "docs", "--approve-write"]).succeeds();
    assert_eq!(format_of(&project), 2);
}

#[test]
fn a_reader_of_the_earlier_release_finishes_its_transaction_and_then_sees_the_new_version() {
    let project = with_old_index(with_files(Project::new()));
    let earlier = rusqlite::Connection::open(project.path(DATABASE)).unwrap();
    let number = |query: &str| earlier.query_row(query, [], |row| row.get::<_, i64>(0)).unwrap();
    earlier.execute_batch("BEGIN").unwrap();
    let chunks = number("SELECT count(*) FROM chunks");
    assert_eq!(project.sources(), SOURCES);
    assert_eq!([number("PRAGMA user_version"), number("SELECT count(*) FROM chunks")], [1, chunks]);
    earlier.execute_batch("ROLLBACK").unwrap();
    assert_eq!(number("PRAGMA user_version"), 2);
}

/// A project on a cluster that holds the fixture's collection of this format.
fn with_recorded_collection(version: &str) -> (Shared, Project) {
    let shared = Shared::named(&format!("handbook-{version}"));
    let project = shared.join(with_files(Project::with_model()));
    project.run(&["collections", "drop", &shared.name]);
    shared.replay(&serde_json::from_slice(&fs::read(fixture_of(version, "server.json")).unwrap()).unwrap());
    (shared, project)
}

#[test]
#[ignore = "needs the cluster that DOCENT_TEST_SERVER names"]
fn a_servers_collection_is_upgraded_whole_or_not_at_all() {
    let (shared, project) = with_recorded_collection("v1");
    let format = || shared.request("GET", "docent-handbook-v1-*/_mapping", "").to_string().contains(r#""format":2"#);

    let run = failing_at_the_last_step(&project, &["--json", "search", "vacation", "--mode", "keyword"]);
    assert_eq!(pluck(&run.json()["hits"], "/metadata/source"), ["docs/leave.txt"]);
    assert!(run.stderr.contains("is read as it is") && !format(), "{run:?}");
    let settings = shared.request("GET", "docent-handbook-v1-*/_settings", "");
    assert!(settings.as_object().unwrap().len() == 1 && !settings.to_string().contains("blocks"), "{settings}");

    assert_eq!(project.sources(), SOURCES);
    assert!(format());
    assert_eq!(project.json(&["stats"])["chunks_pending"], 0);
    assert_eq!(project.json(&["catalog"])["documents"][0]["heading"], "Backups");
    assert_eq!(project.found(&["annual holiday allowance", "--mode", "vector"])[0], "docs/leave.txt");
    project.write("docs/backups.md", project.read("docs/backups.md").replace("thirty", "ninety"));
    assert_eq!(project.json(&["ingest", "docs"])["chunks_embedded"], 1);
    assert_eq!(project.json(&["doctor"])["ok"], true);
}

#[test]
#[ignore = "needs the cluster that DOCENT_TEST_SERVER names"]
fn a_servers_collection_of_format_2_is_searched_and_updated() {
    let (_shared, project) = with_recorded_collection("v2");
    assert_eq!(project.sources(), SOURCES);
    assert_eq!(project.found(&["annual holiday allowance", "--mode", "vector"])[0], "docs/leave.txt");
    project.write("docs/backups.md", project.read("docs/backups.md").replace("thirty", "ninety"));
    assert_eq!(project.json(&["ingest", "docs"])["chunks_embedded"], 1);
}
