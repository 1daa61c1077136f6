//! Ranking, filters, citations, and how results look.

use std::io::Read;

use serde_json::json;

use crate::common::{DEFAULT_MODEL, Project, RERANKER, Run, pluck, prose};

fn handbook() -> Project {
    let project = Project::new().with_models(&[DEFAULT_MODEL, RERANKER]).with_handbook();
    project.json(&["ingest", "docs"]);
    project
}

#[test]
fn a_hit_cites_the_lines_that_hold_its_text() {
    let project = handbook();
    let reply = project.json(&["search", "how long do we keep backups?"]);
    let hit = &reply["hits"][0];
    assert_eq!((&reply["mode"], &hit["citation"]), (&json!("hybrid"), &json!("docs/backups.md:5-8")));
    assert_eq!(hit["text"], project.read("docs/backups.md").lines().skip(4).collect::<Vec<_>>().join("\n"));
    let metadata = &hit["metadata"];
    assert_eq!(
        [&metadata["section"], &metadata["lines"], &metadata["pages"]],
        [&json!("Backups > Retention"), &json!([5, 8]), &json!(null)]
    );

    let shown = project.json(&["show", hit["id"].as_str().unwrap(), "--context", "3"]);
    assert_eq!((&shown["text"], &shown["after"]), (&hit["text"], &json!([])));
    assert_eq!(pluck(&shown["before"], "/citation"), ["docs/backups.md:1-3"]);
    project.run(&["show", &hit["id"].as_str().unwrap().replace("c0002", "c0001")]).fails(31, "search again");
}

#[test]
fn each_mode_ranks_by_what_it_says() {
    let project = handbook();
    let hits = |mode| project.json(&["search", "annual holiday allowance", "--mode", mode])["hits"].clone();
    assert_eq!(hits("keyword"), json!([]));
    assert_eq!(hits("hybrid")[0]["metadata"]["source"], "docs/leave.txt");
    let by_vector = hits("vector");
    assert_eq!(by_vector.as_array().unwrap().len(), 4);
    for hit in by_vector.as_array().unwrap() {
        assert!((hit["score"].as_f64().unwrap() - 1.0 / (1.0 + hit["distance"].as_f64().unwrap())).abs() < 1e-5);
    }
}

#[test]
fn without_the_model_auto_warns_and_the_others_refuse() {
    let project = Project::new().with_handbook();
    project.json(&["ingest", "docs"]);
    let run = project.run(&["search", "vacation", "--json"]);
    assert_eq!((&run.json()["mode"], &run.json()["hits"][0]["distance"]), (&json!("keyword"), &json!(null)));
    assert_eq!(run.stderr.matches("docent models fetch").count(), 1);
    assert_eq!(project.run(&["search", "vacation", "--mode", "keyword"]).stderr, "");
    for flags in [&["--mode", "hybrid"][..], &["--mode", "vector"], &["--rerank"]] {
        project.run(&[&["search", "vacation"], flags].concat()).fails(40, "docent models fetch");
    }
}

#[test]
fn a_score_is_comparable_between_queries() {
    let project = handbook();
    let best = |query| project.json(&["search", query])["hits"][0]["score"].as_f64().unwrap();
    let (answered, unrelated) = (best("when does unused vacation expire"), best("how do I tune a piano"));
    assert!(answered <= 1.0 && answered > 0.5 && (0.0..0.15).contains(&unrelated), "{answered} and {unrelated}");
    assert_eq!(project.found(&["when does unused vacation expire", "--min-score", "0.4"]), ["docs/leave.txt"]);
}

#[test]
fn reranking_looks_past_the_hits_it_returns() {
    let project = handbook();
    project.write(
        "docs/faq.md",
        "How long are backups kept? How long backups are kept is a question that people often ask.",
    );
    project.json(&["ingest", "docs"]);
    let query = ["search", "how many days until a backup is destroyed? how long kept, people ask", "--top-k", "4"];
    let before = pluck(&project.json(&query)["hits"], "/id");
    let reranked = project.json(&[&query[..], &["--rerank"]].concat());
    let hits = reranked["hits"].as_array().unwrap();
    assert!(hits.is_sorted_by(|a, b| a["rerank_score"].as_f64() >= b["rerank_score"].as_f64()));
    assert_eq!(before[hits[0]["vector_rank"].as_u64().unwrap() as usize - 1], hits[0]["id"]);

    let one = |flags: &[&str]| {
        project.json(&[&query[..2], &["--top-k", "1", "--rerank"], flags].concat())["hits"][0]["id"].clone()
    };
    assert_eq!((one(&[]), one(&["--rerank-candidates", "1"])), (hits[0]["id"].clone(), json!(before[0])));
    project.run(&["search", "x", "--rerank-candidates", "4"]).fails(50, "rerank candidates");
    project.run(&["search", "x", "--rerank-candidates", "101"]).fails(2, "101");
}

#[test]
fn filters_apply_before_the_cut() {
    let project = Project::with_model().with_handbook();
    project
        .write("docs/noise.md", (0..130).map(|number| format!("# {number}\n\nDays and days.\n\n")).collect::<String>());
    project.json(&["ingest", "docs"]);
    let doc_id = project.json(&["search", "vacation"])["hits"][0]["metadata"]["doc_id"].as_str().unwrap().to_owned();
    let absolute = project.path("docs/leave.txt");
    for mode in ["keyword", "vector", "hybrid"] {
        let found = |filter: &[&str]| project.found(&[&["days", "--top-k", "1", "--mode", mode], filter].concat());
        assert_eq!(found(&[]), ["docs/noise.md"]);
        for filter in [
            ["--title", "leave"],
            ["--doc-id", &doc_id],
            ["--source", "./docs/ops/../leave.txt"],
            ["--source", absolute.to_str().unwrap()],
            ["--path", "*.txt"],
        ] {
            assert_eq!(found(&filter), ["docs/leave.txt"], "{filter:?}");
        }
        assert!(found(&["--title", "leave", "--path", "docs/ops"]).is_empty());
    }
}

#[test]
fn a_glob_finds_nothing_of_a_file_that_has_gone() {
    let project = Project::new();
    let names = ["a", "b", "c", "d", "e", "f"];
    for name in names {
        project.write(&format!("docs/{name}.txt"), format!("Ferns, says {name}."));
    }
    project.json(&["ingest", "docs"]);
    project.json(&["remove", "docs/b.txt"]);
    assert_eq!(project.found(&["ferns", "--path", "[abc].txt"]).len(), 2);
    assert_eq!(project.found(&["ferns", "--exclude", "[ad].txt"]).len(), 3);
}

#[test]
fn any_string_is_a_query_and_finds_its_term() {
    let project = Project::with_model();
    let passages = [
        ("2026.4.10", "Release 2026.4.10 fixes the parser.", "In 2026 we had 4 outages and 10 releases."),
        (".env", "Secrets go into the .env file.", "The env command prints the env."),
        ("--force", "Pass --force to overwrite.", "Force is mass times acceleration, so force matters."),
        ("ask-codex", "Run ask-codex for a second opinion.", "Ask about the codex."),
        ("node.js", "The server runs on node.js today.", "Each node loads one js file."),
        ("open(", "Call open(path) to read it.", "The shop is open and the door is open."),
        ("user's", "It is the user's choice.", "A user can add another user."),
        ("\"", "Escape a \" with a backslash.", "Nothing is quoted here."),
        ("C++", "The core is in C++ for speed.", "Vitamin C and plan C."),
        ("getUserId", "Call getUserId after login.", "Get the id of a user."),
        ("合約", "中文合約轉換", "合作與約定"),
        ("BBDown 视频下载", "BBDown 下载", "今天下雨"),
        ("$(rm) `x` 'OR' AND*", "Never paste $(rm) into a shell.", "A plain sentence."),
    ];
    for (number, (_, holder, decoy)) in passages.iter().enumerate() {
        project.write(&format!("docs/{number}/holder.txt"), holder).write(&format!("docs/{number}/decoy.txt"), decoy);
    }
    project.json(&["ingest", "docs"]);
    for mode in ["keyword", "hybrid"] {
        for (number, (query, ..)) in passages.iter().enumerate() {
            assert_eq!(
                project.found(&["--mode", mode, "--", query])[0],
                format!("docs/{number}/holder.txt"),
                "{query} in {mode}"
            );
        }
        project.json(&["search", "", "--mode", mode]);
    }
}

#[test]
fn words_in_one_sentence_beat_the_same_words_apart() {
    let project = Project::new();
    project.write("docs/apart.txt", "Otters sleep by day. Herons eat the fish.");
    project.write("docs/together.txt", "Herons sleep by day. Otters eat the fish.");
    project.json(&["ingest", "docs"]);
    assert_eq!(project.found(&["what do otters eat?"]), ["docs/together.txt", "docs/apart.txt"]);
}

#[test]
fn a_longer_list_starts_with_the_shorter_one() {
    let (project, mut rng) = (Project::new(), fastrand::Rng::with_seed(5));
    for number in 0..12 {
        project.write(&format!("docs/{number}.md"), crate::common::prose::document(&mut rng, 10));
    }
    project.json(&["ingest", "docs"]);
    let hits = |count| project.json(&["search", "anchor river zebra", "--top-k", count])["hits"].clone();
    let all = hits("60");
    for count in ["1", "5", "30"] {
        assert_eq!(hits(count).as_array().unwrap()[..], all.as_array().unwrap()[..count.parse().unwrap()]);
    }
}

#[test]
fn one_code_is_found_among_two_hundred_alike() {
    let project = Project::with_model();
    let lines = (4001..=4200).map(|code| format!("ERR_CONN_{code}: the connection to the upstream service failed.\n"));
    project.write("docs/errors.txt", lines.collect::<String>());
    project.json(&["ingest", "docs"]);
    let requests: String = (4001..=4200)
        .step_by(4)
        .map(|code| format!("{}\n", json!({"op": "search", "query": format!("ERR_CONN_{code}"), "top_k": 1})))
        .collect();
    let run = project.run_with_input(&["session"], requests);
    assert_eq!(run.succeeds().lines().count(), 50);
    for (code, reply) in (4001..).step_by(4).zip(run.stdout.lines()) {
        assert!(reply.contains(&format!("ERR_CONN_{code}:")), "{code}");
    }
}

#[test]
fn a_mixed_collection_stems_each_document_in_its_language() {
    let project = Project::new().with_handbook();
    project.write("docs/de.md", "Die alten Häuser am Fluss wurden im letzten Jahr verkauft, weil die Stadt dort eine neue Brücke bauen möchte und der Platz nicht reicht.");
    project.write("docs/ja.md", "東京の本社では毎週月曜日に会議があります。");
    project.write("docs/ko.md", "서버는 매일 밤 데이터베이스를 백업합니다.");
    project.write("docs/th.md", "พนักงานมีวันหยุดยี่สิบวันต่อปี");
    project.json(&["ingest", "docs"]);
    for (query, source) in [
        ("Haus", "de.md"),
        ("会議", "ja.md"),
        ("데이터베이스", "ko.md"),
        ("วันหยุด", "th.md"),
        ("expiring vacations", "leave.txt"),
    ] {
        assert_eq!(project.found(&[query])[0], format!("docs/{source}"));
    }
}

#[test]
fn people_get_the_citation_first_and_colour_only_on_request() {
    let project = Project::new();
    project.write("docs/a.md", "# Alarm\n\nThe \u{1b}]0;title\u{7} bells \u{9b}2J ring.\n");
    project.json(&["ingest", "docs"]);
    let plain = project.run(&["search", "bell"]);
    assert!(plain.succeeds().starts_with("docs/a.md:1-3  Alarm\n"));
    for output in [&plain.stdout, &project.run(&["search", "bell", "--json"]).stdout] {
        assert!(!output.contains(|c: char| c.is_control() && c != '\n'), "{output:?}");
    }
    let coloured = Run::of(project.command(&["search", "bell"]).env("CLICOLOR_FORCE", "1"), "");
    assert!(coloured.stdout.contains("\u{1b}[1m\u{1b}[33mbells\u{1b}[0m") && !coloured.stdout.contains("\u{1b}]"));
    assert_eq!(
        Run::of(project.command(&["search", "bell"]).env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1"), "").stdout,
        plain.stdout
    );
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let project = Project::new();
    project.write("docs/a.md", prose::document(&mut fastrand::Rng::with_seed(1), 200));
    project.json(&["ingest", "docs"]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut child = project.command(&["search", "harbor", "--mode", "keyword"]).stdout(writer).spawn().unwrap();
    let mut stderr = String::new();
    child.stderr.take().unwrap().read_to_string(&mut stderr).unwrap();
    assert_eq!((child.wait().unwrap().code(), stderr), (Some(0), String::new()));
}
