//! Lists the files under `src/skills/` at the top of the repository, so that they are compiled in.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let variable = |name| PathBuf::from(env::var_os(name).expect("cargo sets it for build scripts"));
    let folder = variable("CARGO_MANIFEST_DIR").join("../../src/skills");
    println!("cargo::rerun-if-changed={}", folder.display());
    let mut list = String::new();
    if folder.exists() {
        add_files(&folder, "", &mut list)?;
    }
    fs::write(variable("OUT_DIR").join("bundled.rs"), format!("&[{list}]"))
}

fn add_files(folder: &Path, prefix: &str, list: &mut String) -> io::Result<()> {
    let mut entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries.iter().filter(|entry| !entry.file_name().to_string_lossy().starts_with('.')) {
        let (name, path) = (format!("{prefix}{}", entry.file_name().display()), entry.path());
        if path.is_dir() {
            add_files(&path, &format!("{name}/"), list)?;
        } else {
            writeln!(list, "({name:?}, include_bytes!({path:?})),").expect("a string takes any text");
        }
    }
    Ok(())
}
