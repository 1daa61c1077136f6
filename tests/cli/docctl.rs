//! What scripts written for docctl rely on: keys and their types, the formulas of ids, streams and exit codes.

use serde_json::{Value, json};
use sha1::Sha1;
use sha2::{Digest, Sha256};

use crate::common::{DEFAULT_MODEL, DOCCTL, Project, RERANKER, Run, pluck};

const QUESTION: &str = "when does unused leave expire";

/// The keys that docctl gives, by the type of their values. In a key, `/` leads into an object or a list.
struct Shape {
    texts: &'static str,
    integers: &'static str,
    others: &'static [(&'static str, IsOfType)],
}

type IsOfType = fn(&Value) -> bool;

const INGEST: Shape = Shape {
    texts: "collection embedding_model index_path",
    integers: "chunks_indexed files_discovered files_indexed files_skipped units_indexed",
    others: &[("errors", Value::is_array)],
};
const SEARCH: Shape = Shape {
    texts: "collection index_path query hits/0/id hits/0/text \
            hits/0/metadata/doc_id hits/0/metadata/source hits/0/metadata/title",
    integers: "top_k hits/0/rank",
    others: &[("hits/0/score", Value::is_f64), ("hits/0/distance", Value::is_f64)],
};
const STATS: Shape = Shape {
    texts: "collection embedding_model index_path last_ingest_at",
    integers: "chunk_count document_count",
    others: &[],
};
const CATALOG: Shape = Shape {
    texts: "collection embedding_model index_path summary/last_ingest_at documents/0/last_ingest_at",
    integers: "summary/chunk_count summary/document_count summary/units_total documents/0/chunks documents/0/units",
    others: &[],
};
const DOCTOR: Shape = Shape {
    texts: "checks/0/name checks/0/message",
    integers: "",
    others: &[("checks/0/ok", Value::is_boolean), ("errors", Value::is_array), ("warnings", Value::is_array)],
};

impl Shape {
    #[track_caller]
    fn check(&self, reply: Value) -> Value {
        let texts = self.texts.split_whitespace().map(|key| (key, Value::is_string as fn(&Value) -> bool));
        let integers = self.integers.split_whitespace().map(|key| (key, Value::is_u64 as fn(&Value) -> bool));
        for (key, fits) in texts.chain(integers).chain(self.others.iter().copied()) {
            assert!(reply.pointer(&format!("/{key}")).is_some_and(fits), "{key} in {reply}");
        }
        reply
    }
}

fn docctl(project: &Project, words: &str) -> Run {
    let words: Vec<_> = ["--json"].into_iter().chain(words.split(' ')).collect();
    Run::of(&mut project.command_of(DOCCTL, &words), "")
}

fn ingested() -> Project {
    let project = Project::new().with_models(&[RERANKER, DEFAULT_MODEL]).with_handbook();
    assert_eq!(INGEST.check(docctl(&project, "ingest docs --recursive").json())["files_indexed"], 3);
    project
}

fn hex(digest: &[u8]) -> String {
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
fn replies_have_its_keys_and_ids_follow_its_formulas() {
    let project = ingested();
    let again = docctl(&project, "ingest docs --recursive").json();
    assert_eq!((&again["files_indexed"], &again["files_skipped"]), (&json!(0), &json!(3)));
    assert_eq!(STATS.check(docctl(&project, "stats").json())["index_path"], ".docctl");
    assert_eq!(DOCTOR.check(docctl(&project, "doctor").json())["ok"], true);

    let catalog = CATALOG.check(docctl(&project, "catalog").json());
    assert_eq!(pluck(&catalog["documents"], "/title"), ["backups", "leave", "tls"]);
    for document in catalog["documents"].as_array().unwrap() {
        let [source, title] = ["source", "title"].map(|key| document[key].as_str().unwrap());
        assert_eq!(document["doc_id"], format!("{title}-{}", &hex(&Sha1::digest(source))[..10]));
        assert_eq!(document["content_hash"], hex(&Sha256::digest(project.read(source))));
    }

    let found = SEARCH.check(docctl(&project, "search holidays --top-k 2").json());
    let (best, leave) = (&found["hits"][0], catalog["documents"][1]["doc_id"].as_str().unwrap());
    let id = format!("{leave}:c0001:{}", &hex(&Sha1::digest(best["text"].as_str().unwrap()))[..8]);
    assert_eq!((&best["id"], &best["rank"], &found["hits"][1]["rank"]), (&json!(id), &json!(1), &json!(2)));
    assert!((best["score"].as_f64().unwrap() - 1.0 / (1.0 + best["distance"].as_f64().unwrap())).abs() < 1e-3);
    assert!(best.get("rerank_score").is_none() && best.get("vector_rank").is_none());
    let shown = docctl(&project, &format!("show {id}")).json();
    assert_eq!((&shown["text"], &shown["metadata"]), (&best["text"], &best["metadata"]));
}

#[test]
fn each_failure_has_its_code_and_leaves_stdout_empty() {
    docctl(&Project::new(), "stats").fails(20, "error: ");
    let project = ingested();
    project.write("broken.pdf", "%PDF-1.7 and no more").write("empty.txt", "");
    docctl(&project, "export all.zip").succeeds();
    for (words, code) in [
        ("search x --top-k 101", 2),
        ("search x --min-score 1.5", 2),
        ("search x --rerank-candidates 0", 2),
        ("ingest missing", 10),
        ("ingest broken.pdf", 11),
        ("ingest empty.txt", 12),
        ("--index-path other import docs/leave.txt", 13),
        ("--collection other stats", 20),
        ("import all.zip", 22),
        ("show nothing:c0001:00000000", 31),
        ("show nothing", 31),
        ("search x --top-k 5 --rerank-candidates 4", 50),
        ("--collection x stats", 50),
    ] {
        docctl(&project, words).fails(code, "error: ");
    }
    docctl(&project.with_env("DOCCTL_REQUIRE_WRITE_APPROVAL", "1"), "ingest docs").fails(21, "error: ");
}

#[test]
fn a_session_answers_each_line_in_order() {
    let project = ingested();
    let id = docctl(&project, "search holidays").json()["hits"][0]["id"].clone();
    let requests = [
        json!({"id": 0, "op": "search", "query": QUESTION, "title": "tls", "unknown": true}),
        json!({"id": "one", "op": "search", "query": QUESTION, "title": "tls", "source": "docs/leave.txt"}),
        json!({"id": [2], "op": "search", "query": QUESTION, "min_score": 0.99}),
        json!({"id": 3, "op": "search", "query": QUESTION, "top_k": 2, "rerank": true, "rerank_candidates": 10}),
        json!({"id": 4, "op": "show", "chunk_id": id}),
        json!({"id": 5, "op": "catalog"}),
        json!({"id": 6, "op": "search", "query": QUESTION, "top_k": "5"}),
        json!({"id": 7, "op": "show"}),
        json!({"id": 8, "op": "ingest"}),
    ];
    let input: String = requests.iter().map(|request| format!("{request}\n\n")).collect();
    let run = Run::of(&mut project.command_of(DOCCTL, &["session"]), input + "not JSON\n");
    let replies: Vec<Value> = run.succeeds().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let ids = requests.iter().map(|request| &request["id"]).chain([&Value::Null]);
    assert!(replies.iter().map(|reply| &reply["id"]).eq(ids), "{run:?}");

    let hits = |line: usize| &replies[line]["result"]["hits"];
    assert_eq!(pluck(hits(0), "/metadata/title"), ["tls"]);
    assert_eq!((hits(1), hits(2)), (&json!([]), &json!([])));
    assert!(hits(3)[0]["id"] == id && hits(3)[0]["vector_rank"].is_u64() && hits(3)[0]["rerank_score"].is_f64());
    assert_eq!(replies[4]["result"]["id"], id);
    CATALOG.check(replies[5]["result"].clone());
    let messages = [
        "invalid session request field 'top_k'",
        "invalid session request field 'chunk_id'",
        "unsupported session operation: ingest",
    ];
    assert_eq!(pluck(&json!(replies[6..9]), "/error/message"), messages);
    assert!(replies[6..].iter().all(|reply| reply["ok"] == false && reply["error"]["exit_code"] == 50));
}

#[test]
fn an_export_is_imported_elsewhere_and_searched() {
    let project = ingested();
    let exported = docctl(&project, "export all.zip").json();
    assert!(exported["archive_path"] == project.path("all.zip").to_str().unwrap() && exported["files_exported"] == 3);
    let imported = docctl(&project, "--index-path copy import all.zip").json();
    assert!(imported["files_imported"] == 3 && imported["index_path"] == "copy");
    assert_eq!(docctl(&project, "--index-path copy search holidays").json()["hits"][0]["metadata"]["title"], "leave");
}
