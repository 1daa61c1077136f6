//! An index knows which weights made its vectors.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use crate::common::mock::Mock;
use crate::common::{DEFAULT_MODEL, Project};

/// A copy of the default model in a folder, whose weights can then be changed.
fn with_own_model() -> (Project, String) {
    let project = Project::with_model().with_handbook();
    let (source, folder) = (project.json(&["models", "fetch", DEFAULT_MODEL]), project.home.join("model"));
    fs::create_dir_all(folder.join("1_Pooling")).unwrap();
    for file in ["config.json", "tokenizer.json", "model.safetensors", "modules.json", "1_Pooling/config.json"] {
        fs::copy(std::path::Path::new(source["path"].as_str().unwrap()).join(file), folder.join(file)).unwrap();
    }
    let cache = project.home.join("cache");
    (project.with_env("XDG_CACHE_HOME", cache), folder.to_str().unwrap().into())
}

#[test]
fn other_weights_under_the_same_name_are_never_mixed_in() {
    let (project, model) = with_own_model();
    project.json(&["ingest", "docs", "--model", &model]);
    project.json(&["export", "before.zip"]);
    let weights = format!("{model}/model.safetensors");
    let mut bytes = fs::read(&weights).unwrap();
    let middle = bytes.len() * 3 / 4;
    bytes[middle..middle + 4096].fill(0);
    fs::write(&weights, bytes).unwrap();

    project.run(&["search", "vacation", "--mode", "vector"]).fails(40, "other weights");
    assert!(project.run(&["doctor"]).stdout.contains("other weights"));
    let run = project.run(&["--json", "search", "vacation"]);
    assert!(run.json()["mode"] == "keyword" && run.stderr.contains("other weights"), "{run:?}");
    assert_eq!(project.json(&["ingest", "docs"])["chunks_embedded"], 4);
    assert_eq!(project.found(&["annual holiday allowance", "--mode", "vector"])[0], "docs/leave.txt");

    project.json(&["--index-path", "copy", "--mode", "keyword", "import", "before.zip"]);
    project.run(&["--index-path", "copy", "search", "vacation", "--mode", "vector"]).fails(40, "other weights");
}

#[test]
fn a_collection_keeps_its_prompts_and_notices_another_model_behind_its_endpoint() {
    let is_swapped = Arc::new(AtomicBool::new(false));
    let swapped = is_swapped.clone();
    let mock = Mock::start(move |request| {
        let vector = if swapped.load(Ordering::SeqCst) { [0.0, 1.0] } else { [1.0, 0.1] };
        let inputs = request.json_lines()[0]["input"].as_array().unwrap().len();
        (200, json!({"data": vec![json!({"embedding": vector}); inputs]}))
    });
    let project = Project::new().with_handbook().with_env("DOCENT_EMBEDDINGS_URL", &mock.url);
    let was_sent = |text: &str| mock.requests("").iter().any(|request| request.body.contains(text));
    project
        .write(".docent/config.yaml", "query_prompt: 'Q: '\npassage_prompt: 'P: '\n")
        .json(&["ingest", "docs", "--model", "served"]);
    project.write(".docent/config.yaml", "").json(&["search", "vacation"]);
    assert!(was_sent("\"P: Employees") && was_sent("\"Q: vacation"));

    is_swapped.store(true, Ordering::SeqCst);
    project.run(&["search", "vacation", "--mode", "vector"]).fails(40, "other weights");
    assert_eq!(project.json(&["ingest", "docs", "--force"])["chunks_embedded"], 4);
    let found = project.json(&["search", "vacation"]);
    assert!(found["mode"] == "hybrid" && was_sent("\"Employees"));
}
