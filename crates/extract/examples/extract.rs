//! Prints what Docent reads in each file named on the command line, as one line of JSON a file.
//!
//! With `--ocr FOLDER` before the files, scans are recognised, and their pages kept in that folder.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use docent_extract::{Extractor, Format, Ocr, OcrPages};
use serde_json::json;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut extractor = Extractor::in_process();
    let mut arguments = std::env::args().skip(1).peekable();
    if arguments.next_if_eq("--ocr").is_some() {
        let pages = OcrPages(arguments.next().ok_or("--ocr needs a folder")?.into());
        extractor =
            extractor.with_ocr(Ocr { is_on: true, languages: Vec::new(), pages, progress: Arc::new(|_, _, _| ()) });
    }
    let mut output = std::io::stdout().lock();
    for path in arguments {
        let format = Format::of(Path::new(&path)).ok_or_else(|| format!("{path}: unsupported extension"))?;
        let line = match extractor.read(&path, format, &std::fs::read(&path)?) {
            Ok(reading) => json!({ "file": path, "chunks": reading.chunks, "warnings": reading.warnings }),
            Err(error) => json!({ "file": path, "error": error.to_string() }),
        };
        writeln!(output, "{line}")?;
    }
    Ok(())
}
