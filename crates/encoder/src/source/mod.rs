//! A model's files as its authors publish them.

mod config;
mod folder;
mod tensors;

use std::fs;
use std::path::Path;

use crate::Error;
pub(crate) use config::{Architecture, Pooling, Usage};
pub(crate) use folder::{
    CONFIG, DENSE_CONFIG, DENSE_WEIGHTS, OPTIONAL, Source, TOKENIZER, TOKENIZER_CONFIG, WEIGHTS, WORD_LIST,
};
pub(crate) use tensors::{Tensor, TensorFile, Tensors};

/// Says why the file at `path` cannot be the model file called `file`.
pub(crate) fn check_form(file: &str, path: &Path) -> Result<(), String> {
    let reason = |error: &dyn std::error::Error| error.to_string();
    match file {
        WEIGHTS | DENSE_WEIGHTS => match Tensors::open(path) {
            Err(Error::Damaged { reason, .. }) => Err(reason),
            other => other.map(drop).map_err(|error| reason(&error)),
        },
        WORD_LIST => {
            let words = fs::read_to_string(path).map_err(|error| reason(&error))?;
            words.lines().any(|word| word == "[UNK]").then_some(()).ok_or_else(|| "it is no list of words".into())
        }
        _ => {
            let text = fs::read_to_string(path).map_err(|error| reason(&error))?;
            let parsed = serde_json::from_str::<serde::de::IgnoredAny>(text.trim_start_matches('\u{feff}'));
            parsed.map(drop).map_err(|error| format!("it is not JSON ({error})"))
        }
    }
}
