//! Scanned pages, with and without OCR.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::json;

use crate::common::{Project, pluck};
use crate::formats::fixtures;

const LEASE: &str = "The tenant pays a deposit of 4750 euros.\nThe landlord returns it within thirty days.";
const BOILER: &str = "The boiler is serviced every October.\nThe caretaker keeps the key of the cellar.";

/// What draws a page with `text` as one picture of 200 dpi.
fn picture_of(text: &str, is_upside_down: bool) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, fixtures::pdf(&[text])).unwrap();
    let bitmap = Command::new("pdftoppm").args(["-mono", "-r", "200"]).arg(file.path()).output().unwrap().stdout;
    let bits = bitmap.strip_prefix(b"P4\n1700 2200\n").unwrap();
    let hex = String::from_iter(bits.iter().map(|byte| format!("{:02x}", !byte)));
    let place = if is_upside_down { "-612 0 0 -792 612 792" } else { "612 0 0 792 0 0" };
    format!("q {place} cm BI /W 1700 /H 2200 /BPC 1 /CS /G /F /AHx ID {hex}> EI Q")
}

fn with_scan(project: Project) -> Project {
    let pages = [fixtures::pdf_text(72.0, 720.0, "Cover"), picture_of(LEASE, false), picture_of(BOILER, true)];
    project.write("docs/lease.pdf", fixtures::pdf_drawn(&pages, ""));
    project
}

/// Puts a script before the real Tesseract, which runs `prelude` and notes each page that is passed on.
fn spied_on(project: Project, prelude: &str) -> Project {
    let (folder, path) = (project.home.join("bin"), std::env::var("PATH").unwrap());
    let script = format!(
        "#!/bin/sh\nif [ \"$1\" = stdin ]; then {prelude} echo >>\"$HOME/pages\"; fi\nPATH='{path}' exec tesseract \"$@\"\n"
    );
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("tesseract"), script).unwrap();
    fs::set_permissions(folder.join("tesseract"), fs::Permissions::from_mode(0o755)).unwrap();
    project.with_env("PATH", format!("{}:{path}", folder.display()))
}

fn runs(project: &Project) -> usize {
    fs::read(project.home.join("pages")).map_or(0, |marks| marks.len())
}

#[test]
fn ask_names_a_scan_and_a_missing_engine_is_explained() {
    let project = Project::new();
    project.write("docs/scan.pdf", fixtures::pdf(&[""])).write("docs/a.md", "The walrus.");
    let asked = project.json(&["ask", "walrus"]);
    assert!(asked["limitations"].to_string().contains("docs/scan.pdf"), "{asked}");
    assert!(asked["next_actions"].to_string().contains("ingest --ocr"), "{asked}");
    project.with_env("PATH", "").run(&["ingest", "--ocr", "docs"]).fails(11, "tesseract-ocr");
}

#[test]
#[ignore = "needs tesseract and pdftoppm"]
fn pages_are_read_whichever_way_up_and_cited_as_recognised() {
    let project = with_scan(Project::new());
    assert!(project.json(&["ingest", "docs"])["warnings"].to_string().contains("no text"));
    assert_eq!(project.json(&["ingest", "docs", "--ocr"])["files_indexed"], 1);
    for (word, page, words) in [("deposit", 2, "deposit of 4750 euros"), ("boiler", 3, "serviced every October")] {
        let hit = &project.json(&["search", word])["hits"][0];
        assert!(hit["text"].as_str().unwrap().contains(words) && hit["ocr"] == true, "{hit}");
        let pages = &hit["metadata"]["pages"];
        assert!(pages[0].as_u64() <= Some(page) && Some(page) <= pages[1].as_u64(), "{hit}");
        let claim = json!({"citations": [{"chunk_id": hit["id"], "quote": words}]});
        project.run_with_input(&["verify"], claim.to_string()).succeeds();
    }
    assert!(project.run(&["ask", "deposit"]).succeeds().contains("read by OCR"));
}

#[test]
#[ignore = "needs tesseract and pdftoppm"]
fn no_page_is_read_twice_and_its_text_goes_with_its_document() {
    let project = with_scan(spied_on(Project::new(), ""));
    project.write(".docent/config.yaml", "ocr: true\n").json(&["ingest"]);
    let first = runs(&project);
    assert!(first >= 2);
    project.json(&["ingest", "docs", "--force"]);
    fs::rename(project.path("docs/lease.pdf"), project.path("docs/flat.pdf")).unwrap();
    assert_eq!(pluck(&project.json(&["ask", "deposit"])["citations"], "/source"), ["docs/flat.pdf"]);
    assert_eq!(runs(&project), first);

    let is_kept = || Command::new("grep").args(["-rq", "4750"]).arg(&project.home).status().unwrap().success();
    assert!(is_kept());
    project.json(&["remove", "docs"]);
    assert!(!is_kept());
}

#[test]
#[ignore = "needs tesseract and pdftoppm"]
fn a_killed_run_goes_on_with_the_pages_that_are_left() {
    let stall = r#"if [ -e "$HOME/pages" ] && mkdir "$HOME/stalled"; then exec sleep 5; fi;"#;
    let project = spied_on(Project::new(), stall).with_env("RAYON_NUM_THREADS", "1");
    project.write("docs/lease.pdf", fixtures::pdf_drawn(&[picture_of(LEASE, false), picture_of(BOILER, false)], ""));
    let mut first = project.command(&["ingest", "docs", "--ocr"]).spawn().unwrap();
    while !project.home.join("stalled").exists() {
        assert!(first.try_wait().unwrap().is_none(), "it did not come to a second page");
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    first.kill().unwrap();
    first.wait().unwrap();
    assert_eq!(project.json(&["ingest", "docs", "--ocr"])["files_indexed"], 1);
    assert_eq!((runs(&project), project.found(&["boiler"]).len(), project.found(&["deposit"]).len()), (2, 1, 1));
}
