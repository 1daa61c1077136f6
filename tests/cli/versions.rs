//! What an earlier release stored still opens, and what a later one stored is left alone.
//!
//! `scripts/make_format_fixture.sh` makes the fixtures.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::common::tree::{copy_folder, snapshot};
use crate::common::{Project, pluck};
use crate::snapshots::{member, zip_of};

const DATABASE: &str = ".docctl/docent.sqlite3";
pub const VERSIONS: [&str; 2] = ["v1", "v2"];
pub const SOURCES: [&str; 3] = ["docs/backups.md", "docs/leave.txt", "docs/pets.html"];

pub fn fixture(name: &str) -> PathBuf {
    fixture_of("v1", name)
}

pub fn fixture_of(version: &str, name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(version).join(name)
}

/// The fixture's config and documents, without its index.
pub fn with_files(project: Project) -> Project {
    copy_folder(&fixture("docs"), &project.path("docs"));
    project.write(".docent/config.yaml", fs::read(fixture("config.yaml")).unwrap());
    project
}

fn assert_is_searched_and_updated(project: &Project) {
    assert_eq!(project.sources(), SOURCES);
    assert_eq!(project.json(&["stats"])["chunks_pending"], 0);
    let hit = &project.json(&["search", "destroyed", "--mode", "keyword"])["hits"][0];
    assert_eq!(
        [&hit["citation"], &hit["metadata"]["section"], &hit["stale"]],
        [&json!("docs/backups.md:5-7"), &json!("Backups > Retention"), &json!(false)]
    );
    assert_eq!(
        project.json(&["show", hit["id"].as_str().unwrap()])["text"],
        "## Retention\n\nBackups are kept for thirty days, and then destroyed."
    );
    assert_eq!(project.found(&["annual holiday allowance", "--mode", "vector"])[0], "docs/leave.txt");
    assert!(project.found(&["zeppelin", "--mode", "keyword"]).is_empty());
    assert_eq!(project.found(&["piano", "--collection", "notes"]), ["piano.txt"]);

    project.json(&["ingest", "docs"]);
    project.write("docs/backups.md", project.read("docs/backups.md").replace("thirty", "ninety"));
    fs::remove_file(project.path("docs/leave.txt")).unwrap();
    let reply = project.json(&["ingest", "docs"]);
    assert_eq!([&reply["files_indexed"], &reply["files_removed"], &reply["chunks_embedded"]], [1, 1, 1]);
    assert_eq!(project.found(&["ninety vacation", "--mode", "keyword"]), ["docs/backups.md"]);
    assert_eq!(project.json(&["doctor"])["ok"], true);
}

#[test]
fn an_index_of_each_version_is_searched_and_updated() {
    for version in VERSIONS {
        let project = with_files(Project::with_model());
        copy_folder(&fixture_of(version, "index"), &project.path(".docctl"));
        assert_is_searched_and_updated(&project);
    }
}

#[test]
fn a_snapshot_of_each_version_is_imported_searched_and_updated() {
    for version in VERSIONS {
        let (project, snapshot) = (with_files(Project::with_model()), fixture_of(version, "snapshot.zip"));
        assert_eq!(project.json(&["import", snapshot.to_str().unwrap()])["files_imported"], 4);
        assert_is_searched_and_updated(&project);
    }
}

#[test]
fn a_config_of_version_1_keeps_its_meaning() {
    let project = with_files(Project::new());
    project.write("docs/archive/old.md", "Old words.").write("README.md", "Other words.");
    let run = project.run(&["--json", "--mode", "keyword", "skills", "list"]);
    assert_eq!(pluck(&run.json()["skills"], "/id"), ["git/commit", "github/issue"]);
    assert_eq!(run.stderr, "");
    assert_eq!(pluck(&project.json(&["skill-search", "commit the fix and file an issue"])["skills"], "/id").len(), 1);
    project.json(&["ask", "words"]);
    assert_eq!(project.sources(), SOURCES);
    assert_eq!(project.json(&["stats"])["collection"], "handbook");
}

#[test]
fn a_newer_index_is_refused_and_left_as_it_is() {
    let project = with_files(Project::new());
    copy_folder(&fixture("index"), &project.path(".docctl"));
    rusqlite::Connection::open(project.path(DATABASE)).unwrap().pragma_update(None, "user_version", 3).unwrap();
    let stored = || (fs::read(project.path(DATABASE)).unwrap(), snapshot(&project.path(".docctl/derived")));
    let (before, archive) = (stored(), fixture("snapshot.zip"));
    for command in [
        &["search", "vacation"][..],
        &["ask", "vacation"],
        &["stats"],
        &["ingest", "docs", "--force"],
        &["remove", "docs"],
        &["collections", "drop", "notes"],
        &["export", "out.zip"],
        &["import", archive.to_str().unwrap(), "--replace"],
    ] {
        project.run(command).fails(23, "its format is version 3, and this one reads up to 2\nhint: upgrade Docent");
    }
    let doctor = project.run(&["doctor"]);
    assert!(doctor.code == 40 && doctor.stdout.contains("upgrade Docent"), "{doctor:?}");
    assert!(stored() == before);
}

#[test]
fn a_newer_snapshot_is_refused_and_replaces_nothing() {
    let project = with_files(Project::new());
    let manifest = member(&fs::read(fixture("snapshot.zip")).unwrap(), "manifest.json");
    // A later version may give every other key a new shape.
    let manifest = manifest.replace(r#""version":1"#, r#""version":3"#).replace("collections", "shelves");
    project.write("newer.zip", zip_of(&[("manifest.json", manifest.as_bytes())]));
    let refused = || project.run(&["import", "newer.zip", "--replace"]).fails(23, "written by a newer Docent");
    refused();
    assert!(!project.path(".docctl").exists());
    copy_folder(&fixture("index"), &project.path(".docctl"));
    refused();
    assert!(fs::read(project.path(DATABASE)).unwrap() == fs::read(fixture("index/docent.sqlite3")).unwrap());
}

#[test]
fn a_newer_config_is_refused_and_nothing_is_written() {
    let project = with_files(Project::new());
    project.write(".docent/config.yaml", "skills: {shape: new}\nversion: \"2.0.0\"\n");
    project.write(".docent/runbooks/deploy.md", "# Deploy\n");
    let before = snapshot(&project.root);
    for command in [&["start"][..], &["ask", "vacation"], &["ingest", "docs"], &["tell", "x"], &["init"], &["migrate"]]
    {
        let message = "config.yaml:2: the config has version 2.0.0, and this Docent reads versions up to 1.x";
        project.run(command).fails(14, message);
    }
    assert_eq!(snapshot(&project.root), before);
}
