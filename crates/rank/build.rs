//! Joins each language's stop words into one string.
//!
//! As the library keeps them they are 11,000 pointers, which the loader would have to set at every start.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let codes = stop_words::available_languages().iter();
    let lists: Vec<_> = codes.map(|code| (code, format!("\n{}\n", stop_words::get(code).join("\n")))).collect();
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it for build scripts"));
    fs::write(folder.join("stop_words.rs"), format!("&{lists:?}"))
}
