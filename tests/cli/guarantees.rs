//! `docs/limits.md` names the tests behind its promises, and they exist.

use std::path::Path;

use crate::common::tree::snapshot;

#[test]
fn every_test_that_the_page_names_exists() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (binary_tests, crates) = (snapshot(&root.join("tests/cli")), snapshot(&root.join("crates")));
    let page = std::fs::read_to_string(root.join("docs/limits.md")).unwrap();
    let is_test_name = |code: &&str| {
        let is_path = code.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '_' | ':')) && !code.ends_with(':');
        is_path && (code.contains("::") || code.matches('_').count() > 1)
    };
    let names: Vec<_> = page.split('`').skip(1).step_by(2).filter(is_test_name).collect();
    assert!(names.len() > 50, "{names:?}");
    for name in names {
        let signature = format!("fn {}() {{", name.rsplit("::").next().unwrap());
        let exists = match name.split_once("::") {
            Some((file, _)) => binary_tests.get(&format!("{file}.rs")).is_some_and(|text| text.contains(&signature)),
            None => crates.values().any(|text| text.contains(&signature)),
        };
        assert!(exists, "docs/limits.md names `{name}`, and there is no such test");
    }
}
