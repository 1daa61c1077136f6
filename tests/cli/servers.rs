//! Clusters and embedding endpoints that misbehave, played by servers on loopback.

use std::net::TcpListener;
use std::time::Instant;

use serde_json::{Value, json};

use crate::common::mock::{Answer, Mock, Request};
use crate::common::{Project, Run};
use crate::stores::chapters;

const PASSWORD: &str = "open/s3same";
/// `ada:open/s3same` in Base64.
const LOGIN: &str = "YWRhOm9wZW4vczNzYW1l";

fn project(server: &str) -> Project {
    let project = Project::new().with_env("DOCENT_SERVER", server);
    project.write(".docent/config.yaml", "collection: team\n").write("docs/a.md", chapters("walrus", 12));
    project
}

fn error(status: u16, kind: &str, reason: &str) -> Value {
    json!({"status": status, "error": {"type": kind, "reason": reason}})
}

/// The actions of a bulk request that only writes, each with its record.
fn writes(request: &Request) -> Vec<(Value, Value)> {
    request.json_lines().chunks(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect()
}

fn items(request: &Request, outcome: impl Fn(usize) -> Value) -> Answer {
    (200, json!({"items": (0..writes(request).len()).map(|at| json!({"index": outcome(at)})).collect::<Vec<_>>()}))
}

/// A cluster with the k-NN plugin that accepts every write, and whose searches count chunks but find none.
fn healthy(request: &Request) -> Answer {
    let shards = json!({"total": 2, "successful": 2, "failed": 0});
    let lines = request.json_lines();
    let reply = match request.path.split('?').next().unwrap().rsplit('/').next().unwrap() {
        "_mapping" if request.path.contains("-code/") => return (404, error(404, "index_not_found_exception", "none")),
        "_mapping" if request.method == "GET" => {
            let meta = json!({"format": 2, "analysis": docent_rank::ANALYSIS_VERSION, "collection": "team", "model": "toy", "knn": true});
            json!({"docent-team.1": {"mappings": {"_meta": {"docent": meta}, "properties": {"knn_3": {}}}}})
        }
        "_bulk" => return items(request, |_| json!({"status": 201})),
        "_mget" => json!({"docs": vec![json!({"found": false}); lines[0]["docs"].as_array().unwrap().len()]}),
        "_msearch" => {
            let found = json!({"_shards": shards, "hits": {"total": {"value": 9}, "hits": []}, "aggregations": {"chunks": {"value": 9}}});
            json!({"responses": vec![found; lines.len() / 2]})
        }
        _ => json!({"_shards": shards, "pit_id": "now"}),
    };
    (200, reply)
}

/// Embeds by counting three animals, and answers in reverse order.
fn embeddings(request: &Request) -> Answer {
    let item = |(index, text): (usize, &Value)| {
        let count = |words: [&str; 2]| {
            0.1 + words.map(|word| text.as_str().unwrap().matches(word).count()).iter().sum::<usize>() as f64
        };
        json!({"index": index, "embedding": ([["walrus", "tusks"], ["heron", "beak"], ["otter", "fur"]].map(count))})
    };
    let data: Vec<_> =
        request.json_lines()[0]["input"].as_array().unwrap().iter().enumerate().map(item).rev().collect();
    (200, json!({"data": data}))
}

#[track_caller]
fn assert_no_secret(run: &Run) {
    assert!(["s3same", LOGIN].iter().all(|secret| !format!("{run:?}").contains(secret)), "{run:?}");
}

#[test]
fn a_server_that_is_down_gives_41_and_no_secret() {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let project = project(&format!("http://ada:open%2Fs3same@127.0.0.1:{port}"));
    for command in
        [&["ingest", "docs", "--verbose"][..], &["search", "walrus"], &["ask", "walrus"], &["export", "a.zip"]]
    {
        let run = project.run(command);
        run.fails(41, &format!("the server http://127.0.0.1:{port} cannot be reached"));
        assert_no_secret(&run);
    }
    for command in [&["doctor"][..], &["start"], &["--help"]] {
        assert_no_secret(&project.run(command));
    }
    for malformed in ["ada:s3same@127.0.0.1", "http://ada:open/s3same@127.0.0.1"] {
        let run = project.run(&["stats", "--server", malformed]);
        run.fails(41, "not an http or https address");
        assert_no_secret(&run);
    }
    assert!(!project.path(".docctl").exists() && !project.path("a.zip").exists());
}

#[test]
fn the_login_reaches_the_server_and_no_output() {
    let cluster = Mock::start(|request| match request.headers.get("authorization") {
        Some(given) if *given != format!("Basic {LOGIN}") => (401, error(401, "security_exception", given)),
        _ if request.path.contains("_bulk") => {
            (403, error(403, "security_exception", &format!("{PASSWORD} {LOGIN} may not write")))
        }
        Some(_) => healthy(request),
        None => (401, Value::Null),
    });
    project(&cluster.url).run(&["stats"]).fails(41, "DOCENT_SERVER_PASSWORD");
    let in_address = project(&cluster.url.replace("//", "//ada:open%2Fs3same@"));
    let in_environment =
        project(&cluster.url).with_env("DOCENT_SERVER_USER", "ada").with_env("DOCENT_SERVER_PASSWORD", PASSWORD);
    for project in [in_address, in_environment] {
        assert_eq!(project.json(&["stats"])["index_path"], cluster.url);
        let refused = project.run(&["ingest", "docs"]);
        refused.fails(41, "403: *** *** may not write");
        assert_no_secret(&refused);
    }
}

#[test]
fn a_private_authority_is_trusted_only_when_named() {
    let (cluster, authority) = Mock::start_with_tls(healthy);
    let project = project(&cluster.url);
    project.write("right.pem", authority).write("wrong.pem", Mock::start_with_tls(healthy).1);
    let trusting = |file| Run::of(project.command(&["stats"]).env("DOCENT_SERVER_CA", file), "");
    for run in [project.run(&["stats"]), trusting("wrong.pem"), trusting("absent.pem"), trusting("docs/a.md")] {
        run.fails(41, "DOCENT_SERVER_CA");
    }
    assert!(cluster.requests("").is_empty());
    trusting("right.pem").succeeds();
}

#[test]
fn only_what_an_overloaded_cluster_refused_is_sent_again_after_a_pause() {
    let busy = || error(429, "rejected_execution_exception", "queue is full");
    let mut times = Vec::new();
    let cluster = Mock::start(move |request| {
        times.extend(request.path.contains("_bulk").then(Instant::now));
        match times.len() * usize::from(request.path.contains("_bulk")) {
            1 => (429, busy()),
            2 if times[0].elapsed().as_millis() < 50 => (400, Value::Null),
            2 => items(request, |at| if at == 1 { busy() } else { json!({"status": 201}) }),
            _ => healthy(request),
        }
    });
    project(&cluster.url).json(&["ingest", "docs"]);
    let sent: Vec<_> = cluster.requests("_bulk").iter().map(writes).collect();
    assert!(sent.len() == 5 && sent[0].len() > 2 && sent[1] == sent[0] && sent[2] == sent[0][1..2]);
    assert_eq!([&sent[3][0].1["kind"], &sent[4][0].1["kind"]], ["head", "ledger"]);
}

#[test]
fn a_request_that_is_too_large_is_divided() {
    let is_too_large = |request: &Request| request.path.contains("_bulk") && request.body.len() > 6_000;
    let cluster = Mock::start(move |request| if is_too_large(request) { (413, Value::Null) } else { healthy(request) });
    let chunks = project(&cluster.url).json(&["ingest", "docs"])["chunks_indexed"].as_u64().unwrap();
    let (refused, accepted): (Vec<_>, Vec<_>) = cluster.requests("_bulk").into_iter().partition(is_too_large);
    assert!(!refused.is_empty());
    assert_eq!(accepted.iter().flat_map(writes).count() as u64, chunks + 2, "with the head and the ledger");
}

#[test]
fn one_refused_chunk_fails_the_ingest_before_its_document_is_switched() {
    let refusal =
        |at| if at == 2 { error(400, "mapper_parsing_exception", "bad field") } else { json!({"status": 201}) };
    let cluster = Mock::start(
        move |request| if request.path.contains("_bulk") { items(request, refusal) } else { healthy(request) },
    );
    project(&cluster.url).run(&["ingest", "docs"]).fails(41, "answered 400: bad field");
    assert!(cluster.requests("_bulk").iter().flat_map(writes).all(|(_, record)| record["kind"] == "chunk"));
}

#[test]
fn a_partial_result_is_asked_for_again_and_never_passed_off() {
    let with_damage = |mut times: usize, damage: fn(&mut Value)| {
        Mock::start(move |request| {
            let (status, mut reply) = healthy(request);
            if request.body.contains("minimum_should_match") && times > 0 {
                times -= 1;
                damage(&mut reply["responses"][0]);
            }
            (status, reply)
        })
    };
    let lose_shard: fn(&mut Value) = |reply| reply["_shards"]["successful"] = 1.into();
    let lose_node: fn(&mut Value) = |reply| *reply = error(404, "search_context_missing_exception", "gone");
    for damage in [lose_shard, lose_node, |reply| reply["timed_out"] = true.into()] {
        let cluster = with_damage(1, damage);
        project(&cluster.url).json(&["search", "walrus"]);
        let methods: Vec<_> = cluster.requests("point_in_time").into_iter().map(|request| request.method).collect();
        assert_eq!(methods, ["POST", "DELETE", "POST", "DELETE"]);
    }
    project(&with_damage(usize::MAX, lose_shard).url).run(&["search", "walrus"]).fails(41, "from 1 of 2 shards");
}

#[test]
fn a_newer_format_and_another_kind_of_server_are_refused() {
    let newer = Mock::start(|_| (200, json!({"index": {"mappings": {"_meta": {"docent": {"format": 3}}}}})));
    project(&newer.url).run(&["ingest", "docs"]).fails(23, "newer Docent");
    assert!(newer.requests("").iter().all(|request| request.method == "GET"));
    for (status, body) in [(200, json!("welcome")), (200, json!({"status": "ok"})), (404, json!("no such page"))] {
        project(&Mock::start(move |_| (status, body.clone())).url).run(&["stats"]).fails(41, "check --server");
    }
}

#[test]
fn only_the_user_chooses_a_server_and_a_collection_there_has_a_name() {
    let cluster = Mock::start(healthy);
    let project = Project::new();
    let config = project.home.join("config");
    let project = project.with_env("XDG_CONFIG_HOME", &config);
    let setting = format!("server: {}\n", cluster.url);
    project.write("docs/a.md", "Otters.").write(".docent/config.yaml", &setting);
    assert_eq!(project.json(&["ingest", "docs"])["index_path"], ".docctl");

    project.write(config.join("docent/config.yaml").to_str().unwrap(), &setting);
    project.run(&["ingest", "docs"]).fails(2, "--collection");
    project.run_with_input(&["hook"], "write a commit message for these changes").succeeds();
    for local in [["--server", ""], ["--index-path", ".docctl"]] {
        assert_eq!(project.json(&["stats", local[0], local[1]])["document_count"], 1);
    }
    project.run(&["stats", "--server", &cluster.url, "--index-path", ".docctl"]).fails(50, "two places");
    assert!(cluster.requests("").is_empty());
    assert_eq!(project.json(&["stats", "--collection", "team"])["index_path"], cluster.url);
}

#[test]
fn a_cluster_with_the_knn_plugin_is_sent_byte_vectors_and_filtered_knn_queries() {
    let (cluster, endpoint) = (Mock::start(healthy), Mock::start(embeddings));
    let project = project(&cluster.url).with_env("DOCENT_EMBEDDINGS_URL", &endpoint.url);
    project.json(&["ingest", "docs", "--model", "toy", "--server", ""]);
    project.json(&["export", "a.zip", "--server", ""]);
    project.json(&["import", "a.zip", "--replace"]);
    let made: Vec<_> =
        cluster.requests("").iter().filter(|request| request.method == "PUT").flat_map(Request::json_lines).collect();
    assert_eq!(made[0]["settings"]["index.knn"], true);
    let field = &made[1]["properties"]["knn_3"];
    assert_eq!(json!([field["type"], field["dimension"], field["data_type"]]), json!(["knn_vector", 3, "byte"]));
    assert_eq!(writes(&cluster.requests("_bulk")[0])[0].1["knn_3"][0], 127);

    project.json(&["search", "beak", "--title", "a"]);
    let searches: Vec<_> = cluster.requests("_msearch").iter().flat_map(Request::json_lines).collect();
    let knn = searches.iter().find_map(|body| body.pointer("/query/knn/knn_3")).unwrap();
    assert_eq!(knn["vector"], json!([12, 127, 12]));
    assert!(knn["filter"].to_string().contains(r#"{"term":{"title":"a"}}"#));
}

#[test]
fn an_endpoint_embeds_in_batches_with_its_key_and_after_a_refusal() {
    let mut calls = 0;
    let endpoint = Mock::start(move |request| {
        calls += 1;
        if calls == 2 { (429, Value::Null) } else { embeddings(request) }
    });
    let project = Project::new().with_env("DOCENT_EMBEDDINGS_KEY", PASSWORD);
    for number in 0..40 {
        project.write(&format!("docs/{number}.md"), format!("An otter, number {number}."));
    }
    project.write("docs/20.md", "A heron.");
    let ingested = project.json(&["ingest", "docs", "--model", "toy", "--embeddings-url", &endpoint.url]);
    assert_eq!(json!([ingested["embedding_model"], ingested["chunks_embedded"]]), json!(["toy", 40]));
    let found = project.json(&["search", "beak", "--embeddings-url", &endpoint.url]);
    assert_eq!(found["hits"][0]["metadata"]["source"], "docs/20.md");
    for request in endpoint.requests("") {
        let body = &request.json_lines()[0];
        assert_eq!(
            (&*request.path, &request.headers["authorization"]),
            ("/v1/embeddings", &format!("Bearer {PASSWORD}"))
        );
        assert!(body["model"] == "toy" && body["input"].as_array().unwrap().len() <= 32);
    }
}

#[test]
fn an_endpoint_that_answers_wrongly_gives_41_and_loses_no_text() {
    type Fault = fn(&mut Value);
    let faults: [(Fault, &str); 3] = [
        (|data| drop(data.as_array_mut().unwrap().pop()), "1 vectors for 2 texts"),
        (|data| data[0]["index"] = 0.into(), "indexes"),
        (|data| data[0]["embedding"] = json!([1, 2]), "2 numbers"),
    ];
    for (damage, message) in faults {
        let endpoint = Mock::start(move |request| {
            let (status, mut reply) = embeddings(request);
            if request.body.contains("heron") {
                damage(&mut reply["data"]);
            }
            (status, reply)
        });
        let project = Project::new().with_env("DOCENT_EMBEDDINGS_KEY", PASSWORD);
        project.write("docs/a.md", "A heron.").write("docs/b.md", "An otter.");
        let run = project.run(&["ingest", "docs", "--model", "toy", "--embeddings-url", &endpoint.url]);
        run.fails(41, message);
        assert_no_secret(&run);
        assert_eq!(
            project.json(&["ingest", "docs", "--embeddings-url", &Mock::start(embeddings).url])["chunks_embedded"],
            2
        );
    }
}

#[test]
fn an_endpoint_gets_no_code_and_no_further_documents_until_they_are_asked_for() {
    let endpoint = Mock::start(embeddings);
    let project = Project::new().with_env("DOCCTL_EMBEDDING_MODEL", "toy");
    project.write("docs/a.md", "A heron.").write("notes/b.md", "An otter.").write("c.py", "def walrus():\n    pass\n");
    let sent_by = |args: &[&str]| {
        project.json(&[args, &["--embeddings-url", &endpoint.url]].concat());
        let bodies = String::from_iter(endpoint.requests("").into_iter().map(|request| request.body));
        ["heron", "otter", "walrus"].map(|word| bodies.contains(word))
    };
    for args in [&["ingest", "docs"][..], &["doctor", "--mode", "vector"], &["ask", "beak"], &["ingest"]] {
        project.json(&["ask", "beak", "--mode", "keyword"]);
        assert_eq!(project.json(&["stats", "--kind", "all"])["document_count"], 3);
        assert_eq!(sent_by(args), [true, false, false], "{args:?}");
    }
    assert_eq!(sent_by(&["ask", "beak", "--kind", "code"]), [true, false, true]);
    project.write(".docent/config.yaml", "search_paths: [notes]\n");
    assert_eq!(sent_by(&["ingest"]), [true; 3]);
}

#[test]
fn a_role_with_rights_on_the_indexes_alone_is_told_what_it_lacks() {
    let mock = Mock::start(|request| match request.path.contains("_msearch") {
        true => (403, error(403, "security_exception", "no permissions for [indices:data/read/msearch]")),
        false => healthy(request),
    });
    let refused = project(&mock.url).run(&["search", "walrus"]);
    let manual = include_str!("../../docs/teams.md");
    for right in ["cluster_composite_ops_ro", "indices:admin/mappings/get", "indices_all"] {
        refused.fails(41, right);
        assert!(manual.contains(right));
    }
}
