//! `export` and `import`, and indexes of the original docctl.

use std::fs;
use std::io::{Cursor, Read, Write};

use serde_json::json;
use zip::write::SimpleFileOptions;

use crate::common::cap::Cap;
use crate::common::{Project, Run};

pub fn zip_of(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(*name, SimpleFileOptions::default().compression_level(Some(6))).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn member(archive: &[u8], name: &str) -> String {
    let mut text = String::new();
    zip::ZipArchive::new(Cursor::new(archive)).unwrap().by_name(name).unwrap().read_to_string(&mut text).unwrap();
    text
}

/// The tables of Chroma that hold text, with one document in each of two collections.
fn chroma_database(project: &Project) -> Vec<u8> {
    let path = project.home.join("chroma.sqlite3");
    let sql = "CREATE TABLE collections (id, name); CREATE TABLE segments (id, scope, collection);
        CREATE TABLE embeddings (id, segment_id, embedding_id); CREATE TABLE embedding_metadata (id, key, string_value);
        INSERT INTO collections VALUES ('a', 'default'), ('b', 'other');
        INSERT INTO segments VALUES ('sa', 'METADATA', 'a'), ('va', 'VECTOR', 'a'), ('sb', 'METADATA', 'b');
        INSERT INTO embeddings VALUES (1, 'sa', 'x:c10000:0'), (2, 'sa', 'x:c9999:0'), (3, 'sb', 'y:c0001:0');
        INSERT INTO embedding_metadata VALUES (1, 'source', 'docs/leave.txt'), (2, 'source', 'docs/leave.txt'), (3, 'source', 'b.pdf'),
            (1, 'chroma:document', 'Unused vacation expires in March.'), (2, 'chroma:document', 'Leave policy'),
            (3, 'chroma:document', 'Tune the piano.');";
    rusqlite::Connection::open(&path).unwrap().execute_batch(sql).unwrap();
    fs::read(path).unwrap()
}

#[test]
fn a_snapshot_carries_every_collection_with_its_vectors_to_a_machine_without_the_files() {
    let here = Project::with_model().with_handbook();
    here.json(&["ingest", "docs"]);
    here.json(&["ingest", "docs/ops", "--collection", "ops"]);
    let archive = here.json(&["export", "out/index.zip"])["archive_path"].as_str().unwrap().to_owned();

    let there = Project::new();
    assert_eq!(there.json(&["import", &archive])["files_imported"], 4);
    let there = there.with_models(&[crate::common::DEFAULT_MODEL]);
    assert_eq!(there.json(&["catalog"]), here.json(&["catalog"]));
    assert_eq!(there.json(&["collections", "list"]), here.json(&["collections", "list"]));
    let mut expected = here.json(&["search", "time off"]);
    for hit in expected["hits"].as_array_mut().unwrap() {
        (hit["stale"], hit["detached"]) = (json!(null), json!(true));
    }
    assert_eq!(there.json(&["search", "time off"]), expected);

    // Detached documents are cited and verified, and outlast an ingest of their folder.
    there.write("docs/new.md", "Something new.").json(&["ingest", "docs"]);
    let asked = there.json(&["ask", "when does unused vacation expire"]);
    assert_eq!(asked["citations"][0]["source"], "docs/leave.txt");
    there.run_with_input(&["verify"], asked.to_string()).succeeds();
    assert_eq!(there.sources().len(), 4);
}

#[test]
fn replace_replaces_only_an_index() {
    let project = Project::new().with_handbook();
    project.json(&["ingest", "docs/ops"]);
    project.json(&["export", "ops.zip"]);
    project.json(&["ingest", "docs", "--collection", "all"]);
    project.run(&["import", "ops.zip"]).fails(22, "--replace");
    project.run(&["import", "ops.zip", "--replace", "--index-path", "docs"]).fails(22, "not an index");
    assert_eq!(fs::read_dir(project.path("docs")).unwrap().count(), 3);
    project.write(".docctl/notes.txt", "mine").json(&["import", "ops.zip", "--replace"]);
    project.run(&["stats", "--collection", "all"]).fails(20, "no collection");
    assert_eq!(project.read(".docctl/notes.txt"), "mine");
}

#[test]
fn a_bad_archive_is_refused_and_changes_nothing() {
    let project = Project::new().with_handbook();
    project.json(&["ingest", "docs"]);
    project.json(&["export", "good.zip"]);
    let before = project.index_state(&[]);
    let good = fs::read(project.path("good.zip")).unwrap();
    let (manifest, lines) = (member(&good, "manifest.json"), member(&good, "collections/1.jsonl"));
    let with = |lines: &str, extra: (&str, &[u8])| {
        zip_of(&[("manifest.json", manifest.as_bytes()), ("collections/1.jsonl", lines.as_bytes()), extra])
    };
    let mut link = zip::ZipWriter::new_append(Cursor::new(good.clone())).unwrap();
    link.add_symlink("link", "/etc", SimpleFileOptions::default()).unwrap();
    for (bytes, cause) in [
        (b"plain text".to_vec(), "not a readable zip"),
        (good[..good.len() / 2].to_vec(), "not a readable zip"),
        (zip_of(&[("a.txt", b"")]), "no manifest.json"),
        (zip_of(&[("manifest.json", b"{}")]), "chroma"),
        (zip_of(&[("manifest.json", b"{}"), ("chroma/chroma.sqlite3", b"no database")]), "cannot be read"),
        (with(&lines[..lines.len() - 30], ("x", b"")), "collections/1.jsonl, line 7"),
        (with(&lines.replace(r#""units":1,"#, &format!(r#""units":{},"#, u64::MAX)), ("x", b"")), "number of units"),
        (
            zip_of(&[("manifest.json", br#"{"format":"docent-snapshot","version":1,"collections":[]}"#)]),
            "no collection",
        ),
        (with(&lines, ("../escape", b"")), "unsafe path"),
        (with(&lines, ("/escape", b"")), "unsafe path"),
        (link.finish().unwrap().into_inner(), "is a link"),
        (with(&lines, ("bomb", &vec![0; 130 << 20])), "would unpack to"),
    ] {
        let (cap, import) = (Cap { mebibytes: 60, seconds: 10 }, ["import", "bad.zip", "--replace"]);
        Run::of(&mut cap.command(project.write("bad.zip", bytes), &import), "").fails(13, cause);
    }
    project.run(&["import", "missing.zip", "--replace"]).fails(13, "missing.zip");
    project.run(&["export", "index.tar"]).fails(13, ".zip");
    assert_eq!(project.index_state(&[]), before);
}

#[test]
fn a_snapshot_of_docctl_is_embedded_again() {
    let project = Project::with_model();
    project.write(
        "old.zip",
        zip_of(&[("index/manifest.json", b"{}"), ("index/chroma/chroma.sqlite3", &chroma_database(&project))]),
    );
    assert_eq!(project.json(&["import", "old.zip"])["files_imported"], 2);
    let hit = &project.json(&["search", "time off runs out", "--mode", "vector"])["hits"][0];
    let shown = project.json(&["show", hit["id"].as_str().unwrap(), "--context", "1"]);
    assert_eq!([&shown["before"][0]["text"], &shown["text"]], ["Leave policy", "Unused vacation expires in March."]);
    assert_eq!(project.json(&["stats", "--collection", "other"])["chunks_pending"], 0);
}

#[cfg(unix)]
#[test]
fn a_link_to_another_folder_of_docctl_is_not_carried_over() {
    for (target, link) in [("", ".docctl/chroma"), ("chroma.sqlite3", ".docctl/chroma/chroma.sqlite3")] {
        let project = Project::new();
        chroma_database(&project);
        fs::create_dir_all(project.path(link).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(project.home.join(target), project.path(link)).unwrap();
        project.run(&["ask", "unused vacation"]).fails(50, "symbolic link");
        assert!(!project.path(".docctl/docent.sqlite3").exists());
    }
}

#[test]
fn a_folder_of_docctl_is_carried_over_and_left_as_it_was() {
    let project = Project::new().with_handbook();
    let database = chroma_database(&project);
    project.write(".docctl/chroma/chroma.sqlite3", &database).write(".docctl/manifest.json", "{ damaged");
    project.json(&["ask", "vacation", "--no-refresh"]);
    assert!(project.run(&["start"]).succeeds().contains("carries it over"));
    assert_eq!(fs::read_dir(project.path(".docctl")).unwrap().count(), 2);
    assert_eq!(project.json(&["search", "vacation"])["hits"][0]["citation"], "docs/leave.txt");
    project.json(&["ingest", "docs"]);
    assert_eq!(project.json(&["search", "vacation"])["hits"][0]["citation"], "docs/leave.txt:1-1");

    project.json(&["collections", "drop", "default"]);
    project.json(&["collections", "drop", "other"]);
    project.run(&["stats"]).fails(20, "no index");
    assert_eq!(fs::read(project.path(".docctl/chroma/chroma.sqlite3")).unwrap(), database);
    assert_eq!(
        (project.read(".docctl/manifest.json").as_str(), fs::read_dir(project.path(".docctl/chroma")).unwrap().count()),
        ("{ damaged", 1)
    );
}
