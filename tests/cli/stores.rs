//! One suite for both stores: each test runs on the embedded one, and on the cluster that `DOCENT_TEST_SERVER` names.

use serde_json::{Value, json};

use crate::common::cluster::{Shared, on_each_store};
use crate::common::{DEFAULT_MODEL, Project, RERANKER, pluck};

const BACKUPS: &str = "# Backups\n\nSnapshots of the database are kept for thirty days.\n\n\
    ## Restoring\n\nRun the restore job, and then compare the checksums.\n";
const FILES: [(&str, &str); 4] = [
    ("docs/backups.md", BACKUPS),
    (
        "docs/ops/deploy.md",
        "# Deploying\n\nShip the container on Tuesdays. ERR_CONN_4021 means the database is down.\n",
    ),
    ("docs/ops2/pets.txt", "Dogs and cats are welcome in the office, if they are quiet.\n"),
    ("docs/Küche {\"*\"}.md", "Die Häuser am Fluss haben eine große Küche, und die Mieter kochen dort jeden Abend.\n"),
];

fn with_files(project: Project) -> Project {
    // Windows allows neither quotes nor stars in a name.
    let allowed = |name: &str| if cfg!(windows) { name.replace(['"', '*'], "") } else { name.to_owned() };
    FILES.iter().fold(&project, |project, (name, text)| project.write(&allowed(name), text));
    project
}

fn plain() -> Project {
    with_files(Project::new())
}

fn embedding() -> Project {
    with_files(Project::with_model())
}

fn sources(project: &Project, search: &[&str]) -> Vec<String> {
    pluck(&project.json(&[&["search"], search].concat())["hits"], "/metadata/source")
}

fn numbers<const N: usize>(reply: &Value, keys: [&str; N]) -> [u64; N] {
    keys.map(|key| reply[key].as_u64().unwrap())
}

/// A text of several chunks, each with `word` in it.
pub fn chapters(word: &str, count: usize) -> String {
    let chapter =
        |number| format!("# Part {number}\n\n{}\n\n", format!("The {word} stands in row {number}. ").repeat(15));
    (1..=count).map(chapter).collect()
}

#[test]
fn every_mode_finds_and_cites() {
    on_each_store(
        || with_files(Project::new().with_models(&[DEFAULT_MODEL, RERANKER])),
        |project| {
            let ingested = project.json(&["ingest", "docs"]);
            assert_eq!(ingested["files_indexed"], 4);
            assert_eq!(ingested["chunks_embedded"], ingested["chunks_indexed"]);
            for mode in ["keyword", "vector", "hybrid"] {
                let reply = project.json(&["search", "how long are snapshots kept", "--mode", mode]);
                let hit = &reply["hits"][0];
                assert!(hit["citation"].as_str().unwrap().starts_with("docs/backups.md:1-"), "{reply}");
                assert!(BACKUPS.contains(hit["text"].as_str().unwrap()));
                assert_eq!((&hit["stale"], hit["distance"].is_null()), (&json!(false), mode == "keyword"));
            }
            assert_eq!(sources(project, &["puppy", "--mode", "vector"])[0], "docs/ops2/pets.txt");
            let reranked = project.json(&["search", "may I bring my dog to work", "--rerank"]);
            assert_eq!(reranked["hits"][0]["metadata"]["title"], "pets");
            assert!(reranked["hits"][0]["rerank_score"].as_f64() > reranked["hits"][1]["rerank_score"].as_f64());
        },
    );
}

#[test]
fn filters_narrow_and_queries_are_only_text() {
    on_each_store(embedding, |project| {
        project.json(&["ingest", "docs"]);
        let catalog = project.json(&["catalog"]);
        for document in catalog["documents"].as_array().unwrap() {
            for (flag, key) in
                [("--source", "source"), ("--title", "title"), ("--doc-id", "doc_id"), ("--path", "source")]
            {
                let mut found = sources(project, &["database", flag, document[key].as_str().unwrap()]);
                found.dedup();
                assert_eq!(found, [document["source"].as_str().unwrap()], "{flag}");
            }
        }
        assert_eq!(sources(project, &["database", "--path", "docs/ops/"]), ["docs/ops/deploy.md"]);
        assert_eq!(sources(project, &["database", "--path", "*.txt"]), ["docs/ops2/pets.txt"]);
        for nothing in [["--path", "*.pdf"], ["--path", "docs/op"], ["--title", "*"]] {
            assert!(sources(project, &["database", nothing[0], nothing[1]]).is_empty());
        }
        let by_words = |query: &str| sources(project, &[query, "--mode", "keyword"]);
        assert_eq!(by_words("err_conn_4021"), ["docs/ops/deploy.md"]);
        assert!(by_words("Haus")[0].contains("Küche"));
        assert_eq!(by_words("terms:* OR \"}]} NOT (dogs^9 ~ \\"), ["docs/ops2/pets.txt"]);
        assert_eq!(
            by_words(&(0..900).fold("dogs".to_owned(), |text, n| format!("{text} w{n}x"))),
            ["docs/ops2/pets.txt"]
        );
    });
}

#[test]
fn an_ingest_follows_edits_renames_and_deletions() {
    const COUNTS: [&str; 4] = ["files_indexed", "files_skipped", "files_removed", "chunks_embedded"];
    on_each_store(embedding, |project| {
        project.json(&["ingest", "docs"]);
        assert_eq!(numbers(&project.json(&["ingest", "docs"]), COUNTS), [0, 4, 0, 0]);
        project.write("docs/ops2/pets.txt", "Only goldfish are welcome.\n");
        assert_eq!(project.json(&["search", "dogs", "--mode", "keyword"])["hits"][0]["stale"], true);
        std::fs::rename(project.path("docs/backups.md"), project.path("docs/safety.md")).unwrap();
        std::fs::remove_file(project.path("docs/ops/deploy.md")).unwrap();
        assert_eq!(numbers(&project.json(&["ingest", "docs"]), COUNTS), [2, 1, 2, 1]);
        assert!(sources(project, &["dogs container", "--mode", "keyword"]).is_empty());
        assert_eq!(sources(project, &["snapshots", "--top-k", "1"]), ["docs/safety.md"]);
        assert_eq!(project.json(&["doctor"])["ok"], true);
    });
}

#[test]
fn text_is_searchable_before_its_vectors_and_gets_them_later() {
    on_each_store(embedding, |project| {
        let chunks = project.json(&["ingest", "docs", "--mode", "keyword"])["chunks_indexed"].clone();
        assert_eq!(project.json(&["stats"])["chunks_pending"], chunks);
        assert_eq!(sources(project, &["dogs"]), ["docs/ops2/pets.txt"]);
        assert_eq!(project.json(&["ingest", "docs"])["chunks_embedded"], chunks);
        assert_eq!(project.json(&["stats"])["chunks_pending"], 0);

        project.run(&["ingest", "docs", "--model", "other/model", "--mode", "keyword"]).fails(40, "--force");
        project.json(&["ingest", "docs/ops", "--model", "other/model", "--mode", "keyword", "--force"]);
        let stats = project.json(&["stats"]);
        assert_eq!((&stats["embedding_model"], &stats["chunks_pending"]), (&json!("other/model"), &chunks));
    });
}

#[test]
fn show_stats_catalog_and_session_agree() {
    on_each_store(plain, |project| {
        project.write("docs/long.md", chapters("walrus", 12));
        let ingested = project.json(&["ingest", "docs"]);
        let (stats, catalog) = (project.json(&["stats"]), project.json(&["catalog"]));
        assert_eq!([&stats["chunk_count"], &catalog["summary"]["chunk_count"]], [&ingested["chunks_indexed"]; 2]);
        assert_eq!(stats["document_count"], 5);
        assert!(
            pluck(&catalog["documents"], "/last_ingest_at").into_iter().max().as_deref()
                == stats["last_ingest_at"].as_str()
        );

        let found = project.json(&["search", "walrus row 6"]);
        let id = found["hits"][0]["id"].as_str().unwrap();
        let shown = project.json(&["show", id, "--context", "100"]);
        assert_eq!(shown["text"], found["hits"][0]["text"]);
        let whole =
            [pluck(&shown["before"], "/text"), pluck(&json!([shown]), "/text"), pluck(&shown["after"], "/text")];
        assert!(whole.concat().join(" ").split_whitespace().eq(chapters("walrus", 12).split_whitespace()));
        project.run(&["show", &format!("{id}0")]).fails(31, "chunk not found");

        let requests =
            [json!({"op": "search", "query": "walrus row 6"}), json!({"op": "stats"}), json!({"op": "catalog"})];
        let run = project.run_with_input(&["session"], requests.map(|request| format!("{request}\n")).concat());
        let results = run.succeeds().lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["result"].take());
        assert_eq!(results.collect::<Vec<_>>(), [found, stats, catalog]);
    });
}

#[test]
fn ask_cites_and_verify_checks() {
    on_each_store(embedding, |project| {
        project.json(&["ingest", "docs"]);
        let mut answer = project.json(&["ask", "How long are snapshots of the database kept?"]);
        assert_eq!(answer["citations"][0]["source"], "docs/backups.md");
        answer["citations"][0]["quote"] = "kept for thirty days".into();
        assert_eq!(project.run_with_input(&["verify", "--json"], answer.to_string()).json()["ok"], true);
        answer["citations"][0]["quote"] = "kept for ninety days".into();
        assert_eq!(project.run_with_input(&["verify"], answer.to_string()).code, 32);
    });
}

#[test]
fn remove_and_drop_take_out_what_they_name() {
    on_each_store(plain, |project| {
        project.write("empty/blank.md", "").run(&["ingest", "empty"]).fails(12, "blank.md");
        project.run(&["stats"]).fails(20, "ingest");
        let name = project.json(&["ingest", "docs"])["collection"].as_str().unwrap().to_owned();
        project.run(&["remove", "docs/ops", "docs/none"]).fails(10, "docs/none");
        assert_eq!(numbers(&project.json(&["remove", "docs/ops"]), ["files_removed", "chunks_removed"]), [1, 1]);
        assert_eq!(sources(project, &["container dogs"]), ["docs/ops2/pets.txt"]);
        assert!(pluck(&project.json(&["collections", "list"])["collections"], "/name").contains(&name));
        project.json(&["remove", "docs"]);
        project.run(&["search", "dogs"]).fails(30, "empty");
        project.json(&["collections", "drop", &name]);
        project.run(&["search", "dogs"]).fails(20, "ingest");
    });
}

#[test]
fn a_snapshot_replaces_the_collection_whole_or_not_at_all() {
    on_each_store(embedding, |project| {
        project.json(&["ingest", "docs"]);
        let before = project.json(&["search", "pets at work"]);
        assert_eq!(project.json(&["export", "all.zip"])["files_exported"], 4);
        project.json(&["remove", "docs/ops2"]);
        project.run(&["import", "all.zip"]).fails(22, "--replace");
        let mut failing = project.command(&["import", "all.zip", "--replace"]);
        assert_eq!(failing.env("DOCENT_FAILPOINT", "commit").output().unwrap().status.code(), Some(50));
        assert_eq!(project.json(&["stats"])["document_count"], 3);
        assert_eq!(project.json(&["import", "all.zip", "--replace", "--mode", "keyword"])["files_imported"], 4);
        assert_eq!(project.json(&["search", "pets at work"]), before);
    });
}

#[test]
fn more_than_ten_thousand_documents_are_all_listed() {
    const COUNT: usize = 10_050;
    on_each_store(Project::new, |project| {
        for number in 0..COUNT {
            project.write(&format!("docs/{number}.txt"), "note\n");
        }
        project.json(&["ingest", "docs"]);
        let catalog = project.json(&["catalog"]);
        assert_eq!(
            pluck(&catalog["documents"], "/source").into_iter().collect::<std::collections::HashSet<_>>().len(),
            COUNT
        );
        assert_eq!(project.json(&["stats"])["document_count"], COUNT);
        assert_eq!(sources(project, &["note", "--path", "docs/1004?.txt", "--top-k", "20"]).len(), 10);
    });
}

#[test]
#[ignore = "needs the cluster that DOCENT_TEST_SERVER names"]
fn a_collection_moves_between_the_stores_with_its_vectors_and_scores() {
    let shared = Shared::new();
    let (local, team, back) = (embedding(), shared.join(Project::with_model()), Project::with_model());
    local.write("docs/long.md", chapters("database", 12)).json(&["ingest", "docs"]);
    let file = local.path("moved.zip");
    let file = file.to_str().unwrap();
    for (from, to) in [(&local, &team), (&team, &back)] {
        from.json(&["export", file]);
        to.json(&["import", file, "--mode", "keyword"]);
    }
    for mode in ["keyword", "vector", "hybrid"] {
        let search = ["search", "is the database in die Häuser down?", "--top-k", "20", "--mode", mode];
        let expected = local.json(&search)["hits"].take();
        for project in [&team, &back] {
            let hits = project.json(&[&search[..], &["--collection", &shared.name]].concat())["hits"].take();
            assert_eq!(pluck(&hits, "/id"), pluck(&expected, "/id"), "{mode}");
            for (hit, expected) in hits.as_array().unwrap().iter().zip(expected.as_array().unwrap()) {
                assert!((hit["score"].as_f64().unwrap() - expected["score"].as_f64().unwrap()).abs() < 1e-4);
                assert_eq!((&hit["distance"], &hit["stale"]), (&expected["distance"], &Value::Null));
            }
        }
    }
}
