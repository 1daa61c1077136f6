//! Many processes on one index.

use std::fs::File;
use std::io::{BufRead, BufReader};

use crate::common::{Project, Run, pluck, prose};

/// Holds one of the index's locks, as a long ingest would.
fn hold(project: &Project, lock: &str) -> File {
    project.write(&format!(".docctl/{lock}.lock"), "an ingest (process 1)");
    let file = File::open(project.path(&format!(".docctl/{lock}.lock"))).unwrap();
    file.lock().unwrap();
    file
}

fn all_at_once(project: &Project, commands: &[Vec<&str>]) -> Vec<Run> {
    let children: Vec<_> = commands.iter().map(|args| project.command(args).spawn().unwrap()).collect();
    children.into_iter().map(|child| child.wait_with_output().unwrap().into()).collect()
}

#[test]
fn eight_first_ingests_at_once_lose_nothing() {
    let (project, mut rng) = (Project::with_model(), fastrand::Rng::with_seed(21));
    let folders: Vec<_> = (0..8).map(|number| format!("docs/{number}")).collect();
    folders
        .iter()
        .fold(&project, |project, folder| project.write(&format!("{folder}/a.md"), prose::document(&mut rng, 2)));
    let runs =
        all_at_once(&project, &folders.iter().map(|folder| vec!["--json", "ingest", folder]).collect::<Vec<_>>());
    assert_eq!(runs.iter().map(|run| run.json()["chunks_embedded"].as_u64().unwrap()).sum::<u64>(), 16);
    assert_eq!(project.index_state(&[]), project.fresh_state());
}

#[test]
fn forty_readers_see_whole_versions_while_a_writer_swaps_them() {
    let project = Project::new();
    let version =
        |name: &str| (0..30).map(|part| format!("# Part {part}\n\nThe harbor is {name}.\n\n")).collect::<String>();
    project.write("docs/a.md", version("calm")).json(&["ingest", "docs"]);
    std::thread::scope(|threads| {
        let readers =
            threads.spawn(|| all_at_once(&project, &vec![vec!["--json", "search", "harbor", "--top-k", "100"]; 40]));
        for name in ["rough", "calm"].into_iter().cycle().take_while(|_| !readers.is_finished()) {
            project.write("docs/a.md", version(name)).json(&["ingest", "docs"]);
        }
        for run in readers.join().unwrap() {
            let texts = pluck(&run.json()["hits"], "/text");
            let calm = texts.iter().filter(|text| text.ends_with("calm.")).count();
            assert!(texts.len() == 30 && (calm == 0 || calm == 30), "{texts:?}");
        }
    });
}

#[test]
fn a_writer_says_what_it_waits_for_and_then_goes_on_or_gives_up() {
    let project = Project::new().with_handbook();
    project.json(&["ingest", "docs/ops"]);
    let lock = hold(&project, "write");
    Run::of(project.command(&["ingest", "docs"]).env("DOCENT_LOCK_WAIT", "1"), "")
        .fails(23, "after 1 s, by an ingest (process 1)");

    let mut waiting = project.command(&["ingest", "docs"]).spawn().unwrap();
    let mut notes = BufReader::new(waiting.stderr.take().unwrap()).lines();
    assert_eq!(
        notes.next().unwrap().unwrap(),
        "note: waiting up to 600 s for an ingest (process 1), which has locked the index"
    );
    drop(lock);
    assert!(waiting.wait().unwrap().success());
    assert_eq!(project.sources().len(), 3);
}

#[test]
fn readers_ask_and_the_hook_do_not_wait_for_a_long_ingest() {
    let project = Project::with_model().with_handbook();
    project.json(&["ingest", "docs"]);
    project.write("docs/piano.md", "Tune the piano twice a year.");
    let lock = hold(&project, "write");
    assert_eq!(project.found(&["vacation"])[0], "docs/leave.txt");
    assert!(project.run_with_input(&["hook"], "commit my changes").succeeds().contains("(git/commit)"));
    let asked = project.json(&["ask", "when does unused vacation expire"]);
    assert_eq!(asked["citations"][0]["source"], "docs/leave.txt");
    assert!(asked["limitations"].to_string().contains("an ingest (process 1) is writing"), "{asked}");
    drop(lock);

    // While the other process only embeds, new text still gets in.
    let _lock = hold(&project, "embedding");
    let asked = project.json(&["ask", "tune the piano"]);
    assert_eq!(asked["citations"][0]["source"], "docs/piano.md");
    assert!(asked["limitations"].to_string().contains("pending for 1 chunk"), "{asked}");
}
