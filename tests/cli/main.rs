//! Tests of the real binaries with real models. They share one executable, which keeps builds quick.

mod ask;
mod bundled_skills;
mod common;
mod concurrency;
mod eval;
mod faults;
mod formats;
mod hook;
mod ingest;
mod init;
mod mcp;
mod mcp_http;
mod migrate;
mod search;
mod sequences;
mod servers;
mod session;
mod skills;
mod snapshots;
mod start;
mod stores;
mod teams;
mod tell;

#[test]
fn every_test_file_is_registered() {
    let listed = include_str!("main.rs");
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli")).unwrap() {
        let name = entry.unwrap().path().file_stem().unwrap().to_string_lossy().into_owned();
        assert!(name == "main" || listed.contains(&format!("mod {name};")), "tests/cli/main.rs lacks `mod {name};`");
    }
}
