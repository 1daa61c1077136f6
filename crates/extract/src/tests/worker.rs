//! The parent's side, against shell scripts that fail as a parser might. The real worker is tested with the binary.

use std::time::{Duration, Instant};

use crate::limits::MAX_IN_PROCESS_BYTES;
use crate::{Error, Extractor, Format};

/// Reads the request for the page `x`, and replies that it is empty.
const ANSWER: &str = r#"head -c 51 >/dev/null; printf '\017\0\0\0\0\0\0\0{"Err":"Empty"}'"#;

fn extractor(script: &str) -> Extractor {
    Extractor::isolated("sh".into(), vec!["-c".into(), script.into()])
}

fn error(extractor: &Extractor) -> Error {
    extractor.extract(Format::Html, b"x").unwrap_err()
}

#[test]
fn a_worker_is_reused_and_replaced_after_a_crash() {
    let extractor = extractor(&format!("{ANSWER}; head -c 51 >/dev/null; exit 7"));
    assert_eq!(error(&extractor), Error::Empty);
    assert_eq!(error(&extractor).to_string(), "the HTML reader crashed: exit status: 7");
    assert_eq!(error(&extractor), Error::Empty);
}

#[test]
fn a_hang_ends_at_the_deadline_even_before_the_file_is_taken() {
    let extractor = extractor("exec sleep 600").with_time_limit(Duration::from_millis(50));
    assert!(matches!(error(&extractor), Error::TimedOut { .. }));
    assert!(matches!(extractor.extract(Format::Pdf, &vec![0; 1 << 22]), Err(Error::TimedOut { .. })));
}

#[test]
fn a_caller_that_stops_waiting_is_told_apart_from_a_file_that_takes_too_long() {
    let hung = extractor("exec sleep 600");
    for wait in [0, 50] {
        let cut_off = error(&hung.until(Instant::now() + Duration::from_millis(wait)));
        assert!(cut_off == Error::Interrupted && !cut_off.is_final());
    }
    let limited = hung.with_time_limit(Duration::from_millis(50));
    assert!(error(&limited.until(Instant::now() + Duration::from_secs(600))).is_final());
}

#[test]
fn a_failed_allocation_is_named() {
    assert_eq!(error(&extractor("echo 'memory allocation of 8 bytes failed' >&2; exit 134")), Error::OutOfMemory);
}

#[test]
fn stray_output_is_not_taken_for_a_reply() {
    assert!(matches!(error(&extractor("echo 'usage: something else'; exec sleep 600")), Error::Crashed { .. }));
}

#[test]
fn only_small_text_files_need_no_worker() {
    let extractor = Extractor::isolated("/no/such/program".into(), Vec::new());
    assert_eq!(extractor.extract(Format::Markdown, b"# A").unwrap().sections, ["A"]);
    let large = "- a\n".repeat(MAX_IN_PROCESS_BYTES as usize / 4 + 1);
    assert!(matches!(extractor.read("a.md", Format::Markdown, large.as_bytes()), Err(Error::NoWorker { .. })));
    assert!(matches!(error(&extractor), Error::NoWorker { .. }));
}
