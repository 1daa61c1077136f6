//! Prints what Docent extracts from each file named on the command line, as one line of JSON a file.

use std::io::Write;
use std::path::PathBuf;

use docent_extract::{Extractor, Format};
use serde_json::json;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let extractor = Extractor::in_process();
    let mut output = std::io::stdout().lock();
    for path in std::env::args_os().skip(1).map(PathBuf::from) {
        let format = Format::of(&path).ok_or_else(|| format!("{}: unsupported extension", path.display()))?;
        let line = match extractor.extract(format, &std::fs::read(&path)?) {
            Ok(document) => json!({ "file": path, "document": document }),
            Err(error) => json!({ "file": path, "error": error.to_string() }),
        };
        writeln!(output, "{line}")?;
    }
    Ok(())
}
