//! Scanned pages: which have been recognised before, and the folder that keeps their text.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_128;

use crate::Error;
use crate::ocr::{Recognised, tesseract};

/// Is told a file's name, and how many of its pages have been recognised and are to be.
pub type OcrProgress = Arc<dyn Fn(&str, usize, usize) + Send + Sync>;

/// How scanned pages are read.
#[derive(Clone)]
pub struct Ocr {
    /// Whether new pages are recognised. Those that were before are used either way.
    pub is_on: bool,
    /// As Tesseract names them (`deu`), or by two letters. With none, English.
    pub languages: Vec<String>,
    pub pages: OcrPages,
    pub progress: OcrProgress,
}

impl Ocr {
    /// Whether Tesseract is installed, with these languages.
    pub fn check(&self) -> Result<(), Error> {
        tesseract::check(&tesseract::language_list(&self.languages))
    }
}

/// A folder with a folder for each document, which has a file for each recognised page, named by its fingerprint.
#[derive(Clone)]
pub struct OcrPages(pub PathBuf);

impl OcrPages {
    pub(crate) fn exist(&self) -> bool {
        fs::read_dir(&self.0).is_ok_and(|mut documents| documents.next().is_some())
    }

    /// Deletes the text of one document.
    pub fn forget(&self, source: &str) {
        _ = fs::remove_dir_all(self.folder(source));
    }

    pub fn forget_all(&self) {
        _ = fs::remove_dir_all(&self.0);
    }

    fn folder(&self, source: &str) -> PathBuf {
        self.0.join(format!("{:032x}", xxh3_128(source.as_bytes())))
    }

    /// What is known of these pages of a document. Its other pages are deleted, and those that only a renamed or a
    /// copied file has are taken over.
    pub(crate) fn load(&self, source: &str, fingerprints: &[&str]) -> Vec<Option<Recognised>> {
        let own = self.folder(source);
        for page in entries(&own) {
            if !fingerprints.iter().any(|fingerprint| page.ends_with(fingerprint)) {
                _ = fs::remove_file(page);
            }
        }
        let others = entries(&self.0);
        fingerprints.iter().map(|name| read_page(&own, name).or_else(|| self.borrow(source, name, &others))).collect()
    }

    /// Keeps a copy for `source` of a page that one of the `others` has.
    fn borrow(&self, source: &str, fingerprint: &str, others: &[PathBuf]) -> Option<Recognised> {
        let page = others.iter().find_map(|folder| read_page(folder, fingerprint))?;
        self.save(source, fingerprint, &page);
        Some(page)
    }

    /// A page that cannot be saved is still indexed, and only has to be recognised again another time.
    pub(crate) fn save(&self, source: &str, fingerprint: &str, page: &Recognised) {
        _ = write_page(&self.folder(source), fingerprint, page);
    }
}

fn read_page(folder: &Path, name: &str) -> Option<Recognised> {
    serde_json::from_slice(&fs::read(folder.join(name)).ok()?).ok()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

fn write_page(folder: &Path, name: &str, page: &Recognised) -> io::Result<()> {
    docent_base::write_whole(&folder.join(name), &serde_json::to_vec(page)?)
}
