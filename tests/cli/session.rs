//! Requests and replies as JSON lines.

use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};

use crate::common::{Project, pluck};

fn replies(project: &Project, input: impl AsRef<[u8]>) -> Vec<Value> {
    project
        .run_with_input(&["session"], input)
        .succeeds()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn each_result_is_the_commands_own_json() {
    let project = Project::new().with_handbook();
    let asked = project.json(&["ask", "unused vacation"]);
    let id = asked["citations"][0]["chunk_id"].as_str().unwrap();
    project.write("answer.json", asked.to_string());
    for (request, command) in [
        (json!({"op": "search", "query": "days", "path_glob": "*.md"}), &["search", "days", "--path", "*.md"][..]),
        (json!({"op": "show", "chunk_id": id, "context": 1}), &["show", id, "--context", "1"]),
        (json!({"op": "stats"}), &["stats"]),
        (json!({"op": "catalog"}), &["catalog"]),
        (json!({"op": "ask", "query": "unused vacation"}), &["ask", "unused vacation"]),
        (json!({"op": "skill_search", "query": "commit", "top_k": 2}), &["skill-search", "commit", "--top-k", "2"]),
        (json!({"op": "verify", "citations": asked["citations"]}), &["verify", "answer.json"]),
    ] {
        assert_eq!(
            replies(&project, request.to_string()),
            [json!({"id": null, "ok": true, "result": project.json(command)})]
        );
    }
}

#[test]
fn a_bad_line_gets_an_error_and_the_session_goes_on() {
    let project = Project::new().with_handbook();
    project.json(&["ingest", "docs"]);
    let too_long = "x".repeat(5 << 20);
    let long_query = json!({"op": "search", "query": "x".repeat(300_000)}).to_string();
    let cases: [(&[u8], &str); 10] = [
        (b"not json", "expected"),
        (b"[1]", "invalid session request payload"),
        (b"{\"op\":\"search\",\"query\":\"\xff\"}", "unicode"),
        (br#"{"op":"ingest"}"#, "unsupported session operation: ingest"),
        (br#"{"op":"search","query":" "}"#, "invalid session request field 'query'"),
        (br#"{"op":"search","query":"x","top_k":null}"#, "invalid session request field 'top_k'"),
        (br#"{"op":"search","query":"x","top_k":"5"}"#, "invalid session request field 'top_k'"),
        (br#"{"op":"search","query":"x","min_score":2}"#, "invalid session request field 'min_score'"),
        (too_long.as_bytes(), "longer than the limit"),
        (long_query.as_bytes(), "the limit is"),
    ];
    let lines: Vec<&[u8]> =
        cases.iter().map(|(line, _)| *line).chain([&b" "[..], br#"{"id":[7],"op":"stats","x":1}"#]).collect();
    let replies = replies(&project, lines.join(&b'\n'));
    for (reply, (_, message)) in replies.iter().zip(cases) {
        assert!(
            reply["error"]["exit_code"] == 50 && reply["error"]["message"].as_str().unwrap().contains(message),
            "{reply}"
        );
    }
    assert_eq!((replies.len(), &replies[10]["id"], &replies[10]["ok"]), (11, &json!([7]), &json!(true)));
}

#[test]
fn a_whole_number_may_have_a_decimal_point() {
    let project = Project::new().with_handbook();
    project.json(&["ingest", "docs"]);
    let search = |top_k: f64| replies(&project, json!({"op": "search", "query": "days", "top_k": top_k}).to_string());
    assert_eq!(search(1.0)[0]["result"], project.json(&["search", "days", "--top-k", "1"]));
    assert_eq!(search(1.5)[0]["error"]["message"], "invalid session request field 'top_k'");
}

#[test]
fn input_as_windows_writes_it_is_read() {
    let project = Project::new().with_handbook();
    project.json(&["ingest", "docs"]);
    let text = "\u{feff}{\"id\":\"é\",\"op\":\"stats\"}\r\n\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for input in [text.as_bytes(), &utf16] {
        assert_eq!(replies(&project, input), [json!({"id": "é", "ok": true, "result": project.json(&["stats"])})]);
    }
}

#[test]
fn an_open_session_sees_what_other_processes_do() {
    let project = Project::with_model().with_handbook();
    let mut session = project.command(&["session"]).spawn().unwrap();
    let (mut input, mut output) =
        (session.stdin.take().unwrap(), BufReader::new(session.stdout.take().unwrap()).lines());
    let mut search = |query: &str| -> Value {
        writeln!(input, "{}", json!({"op": "search", "query": query, "top_k": 1})).unwrap();
        serde_json::from_str(&output.next().unwrap().unwrap()).unwrap()
    };
    let best = |reply: Value| pluck(&reply["result"]["hits"], "/metadata/source");
    assert_eq!(search("vacation")["error"]["exit_code"], 20);
    project.json(&["ingest", "docs"]);
    assert_eq!(best(search("vacation")), ["docs/leave.txt"]);
    project.json(&["export", "old.zip"]);

    project.write("docs/piano.md", "Tune the piano twice a year.").json(&["ingest", "docs", "--force"]);
    assert_eq!(best(search("piano")), ["docs/piano.md"]);
    project.json(&["import", "old.zip", "--replace"]);
    assert_ne!(best(search("piano")), ["docs/piano.md"]);
    if cfg!(unix) {
        std::fs::remove_dir_all(project.path(".docctl")).unwrap();
        project.json(&["ingest", "docs/piano.md"]);
        assert_eq!(best(search("vacation")), ["docs/piano.md"]);
    }
    drop(input);
    assert!(session.wait().unwrap().success());
}

#[test]
fn the_command_lines_name_for_a_filter_gets_a_warning() {
    let project = Project::new().with_handbook();
    project.json(&["ingest", "docs"]);
    let run = project.run_with_input(&["session"], r#"{"op": "search", "query": "vacation", "path": "docs/ops"}"#);
    assert!(run.json()["ok"] == true && run.stderr.contains("`path_glob`"));
}
