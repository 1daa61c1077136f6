//! Any spelling finds it, on both stores.

use crate::common::cluster::on_each_store;
use crate::common::{Project, pluck};

const FILES: [(&str, &str); 8] = [
    ("docs/rooms.md", "The rooms are named after Schrödinger. Visitors join the Wi-Fi, and we own 1,500 GPUs."),
    ("docs/cluster.md", "We run Kubernetes, and Grafana shows the dashboards. The failover ends in ERR_CONN_4021."),
    (
        "docs/keller.md",
        "Die Kühlwasserpumpe steht im Keller und wird nicht mehr benutzt, weil sie zu laut für die Nachbarn ist.",
    ),
    ("docs/a.md", "We moved from Postgres to MySQL last year."),
    ("docs/b.md", "We moved from MySQL to Postgres last year, after a long review."),
    ("docs/billing/README.md", "# Deploy\n\nRun the blue script."),
    ("docs/inventory/README.md", "# Deploy\n\nRun the green script."),
    ("docs/county.md", "The county pays for the road."),
];

fn with_files(project: Project) -> Project {
    FILES.iter().fold(&project, |project, (name, text)| project.write(name, text));
    project
}

/// The first citation's source, and the limitations.
fn ask(project: &Project, question: &str) -> (String, String) {
    let reply = project.json(&["ask", question]);
    (pluck(&reply["citations"], "/source").into_iter().next().unwrap_or_default(), reply["limitations"].to_string())
}

#[test]
fn other_spellings_and_guesses_find_the_passage_and_only_guesses_are_told() {
    on_each_store(
        || with_files(Project::new()),
        |project| {
            project.json(&["ingest", "docs"]);
            for (question, source, guess) in [
                ("Schrodinger", "docs/rooms.md", None),
                ("wifi", "docs/rooms.md", None),
                ("1500 GPU", "docs/rooms.md", None),
                ("fail-over", "docs/cluster.md", None),
                ("how do I deploy inventory?", "docs/inventory/README.md", None),
                ("from MySQL to Postgres", "docs/b.md", None),
                ("\"from Postgres to MySQL\"", "docs/a.md", None),
                ("kube", "docs/cluster.md", Some("kubernetes")),
                ("grafna", "docs/cluster.md", Some("grafana")),
                ("Pumpe", "docs/keller.md", Some("kuhlwasserpumpe")),
                ("GRAFNA", "", None),
                ("4022", "", None),
            ] {
                let (first, limitations) = ask(project, question);
                assert_eq!(
                    (&*first, limitations.contains("was searched for")),
                    (source, guess.is_some()),
                    "{question}"
                );
                assert!(limitations.contains(guess.unwrap_or("")), "{limitations}");
            }
            assert!(ask(project, "\"MySQL from Postgres\"").1.contains("in that order"));
            project.json(&["remove", "docs/cluster.md"]);
            assert_eq!(ask(project, "grafna").0, "");
        },
    );
}

#[test]
fn a_common_word_is_not_taken_for_a_slip() {
    let project = with_files(Project::with_model());
    assert!(!ask(&project, "who pays for the country road?").1.contains("was searched for"));
    assert!(ask(&project, "who pays for the countty road?").1.contains("county"));
}

#[test]
fn an_unknown_word_loses_an_ending_but_not_a_part_of_its_name() {
    let project = Project::new();
    project.write("docs/a.md", "Grafana opens the dashboard.");
    assert_eq!(ask(&project, "grafanaish").0, "docs/a.md");
    assert_eq!(ask(&project, "openssl").0, "");
}
