//! Whatever has happened to an index, it holds and finds what a fresh ingest of the same files would.

use std::fs;

use crate::common::{Project, prose};

const STEPS: usize = 25;

fn run_sequence(project: &Project, seed: u64) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut files = Vec::new();
    project.write("docs/always.md", "The harbor.").json(&["ingest", "docs"]);
    for step in 0..STEPS {
        let new_name = format!("docs/{}/{}-{step}.md", rng.u8(..3), prose::word(&mut rng));
        let chosen = (!files.is_empty()).then(|| rng.usize(..files.len()));
        match (rng.u8(..10), chosen) {
            (0..=1, Some(at)) => {
                let name: &String = &files[at];
                project.write(name, prose::document(&mut rng, 1) + &project.read(name));
            }
            (2, Some(at)) => {
                project.write(&new_name, project.read(&files[at]));
                fs::remove_file(project.path(&std::mem::replace(&mut files[at], new_name))).unwrap();
            }
            (3, Some(at)) => fs::remove_file(project.path(&files.swap_remove(at))).unwrap(),
            (4, Some(at)) => drop(project.write(&files[at], "")),
            (5, _) => drop(project.json(&["ingest", "docs", "--mode", "keyword"])),
            (6, _) => drop(project.json(&["ask", "harbor"])),
            (7, _) => {
                // A file that is gone at the import could be another machine's, so an ingest comes first.
                for command in [&["ingest", "docs"][..], &["export", "a.zip"], &["import", "a.zip", "--replace"]] {
                    project.json(command);
                }
            }
            _ => {
                project.write(&new_name, prose::document(&mut rng, 1 + step % 3));
                files.push(new_name);
            }
        }
    }
    project.json(&["ingest", "docs"]);
    assert_eq!(project.index_state(&[]), project.fresh_state(), "seed {seed}");
}

#[test]
fn by_keywords() {
    let count = std::env::var("DOCENT_TEST_SEQUENCES").map_or(12, |count| count.parse().unwrap());
    (0..count).for_each(|seed| run_sequence(&Project::new(), seed));
}

#[test]
fn with_vectors() {
    (100..103).for_each(|seed| run_sequence(&Project::with_model(), seed));
}
