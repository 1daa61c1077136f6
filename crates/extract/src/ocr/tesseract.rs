//! Runs the `tesseract` program.

use std::io::Write;
use std::process::{Command, Stdio};

use super::picture::Picture;
use crate::Error;

const PROGRAM: &str = "tesseract";

/// Tesseract's names for the languages that people mostly name by two letters.
#[rustfmt::skip]
const LANGUAGES: [(&str, &str); 24] = [
    ("ar", "ara"), ("cs", "ces"), ("da", "dan"), ("de", "deu"), ("el", "ell"), ("en", "eng"), ("es", "spa"),
    ("fi", "fin"), ("fr", "fra"), ("he", "heb"), ("hi", "hin"), ("hu", "hun"), ("it", "ita"), ("ja", "jpn"),
    ("ko", "kor"), ("nl", "nld"), ("no", "nor"), ("pl", "pol"), ("pt", "por"), ("ru", "rus"), ("sv", "swe"),
    ("tr", "tur"), ("uk", "ukr"), ("zh", "chi_sim"),
];

/// Looks for the program without starting it.
pub(crate) fn is_installed() -> bool {
    docent_base::on_path(PROGRAM).is_some()
}

/// The languages as Tesseract takes them, such as `eng+deu`. With none, English.
pub(crate) fn language_list(languages: &[String]) -> String {
    let named = languages.iter().flat_map(|entry| entry.split(['+', ',', ' '])).filter(|name| !name.is_empty());
    let own = |name| LANGUAGES.iter().find(|(short, _)| short.eq_ignore_ascii_case(name)).map_or(name, |(_, own)| own);
    let names: Vec<&str> = named.map(own).collect();
    if names.is_empty() { "eng".into() } else { names.join("+") }
}

/// Only names that it lists are passed on: it would take another for a path, or leave it out without a word.
pub(crate) fn check(languages: &str) -> Result<(), Error> {
    let listing = Command::new(PROGRAM).arg("--list-langs").stdin(Stdio::null()).output().map_err(|_| Error::NoOcr)?;
    let listing = String::from_utf8_lossy(&listing.stdout);
    match languages.split('+').find(|name| !listing.lines().skip(1).any(|line| line.trim() == *name)) {
        Some(missing) => Err(Error::NoOcrLanguage { language: missing.into() }),
        None => Ok(()),
    }
}

/// Its table of the picture's words, as tab-separated values.
pub(super) fn words(picture: &Picture, languages: &str) -> Result<String, Error> {
    let failed = |cause: &dyn ToString| Error::OcrFailed { cause: cause.to_string() };
    let mut command = Command::new(PROGRAM);
    command.args(["stdin", "stdout", "--dpi", "300", "-l", languages, "-c", "tessedit_create_tsv=1"]);
    // Pages are read side by side, and its own threads would only compete with that.
    command.env("OMP_THREAD_LIMIT", "1").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut process = command.spawn().map_err(|error| failed(&error))?;
    // It inherits the worker's cap on memory, but would outlive a worker that is stopped at its time limit.
    #[cfg(target_os = "linux")]
    {
        let seconds = crate::limits::time_limit(0).as_secs();
        _ = rlimit::prlimit(process.id() as _, rlimit::Resource::CPU, Some((seconds, seconds)), None);
    }
    // If it stops reading, its status says why.
    _ = process.stdin.take().map(|mut input| input.write_all(&picture.to_pgm()));
    let output = process.wait_with_output().map_err(|error| failed(&error))?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(failed(&format!("{} ({})", said.lines().last().unwrap_or("no message"), output.status)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
