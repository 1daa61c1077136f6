//! The models that Docent knows by name.

use std::path::Path;

/// The embedding model of a collection that names no other.
pub const DEFAULT_EMBEDDING_MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";
/// The model that `multilingual` stands for.
pub const MULTILINGUAL: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
pub(crate) const E5_SMALL: &str = "intfloat/e5-small-v2";
pub(crate) const RERANKER: &str = "cross-encoder/ms-marco-MiniLM-L6-v2";
pub(crate) const MULTILINGUAL_RERANKER: &str = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1";

/// The one spelling of a model's name: its id on the hub, or the absolute path of its folder.
///
/// Known names win over folders, so a project that happens to hold `multilingual/` changes nothing;
/// `./multilingual` names the folder.
pub fn canonical_name(name: &str) -> String {
    if name == "multilingual" {
        return MULTILINGUAL.to_owned();
    }
    let known = [DEFAULT_EMBEDDING_MODEL, MULTILINGUAL, E5_SMALL, RERANKER, MULTILINGUAL_RERANKER];
    if let Some(id) = known.into_iter().find(|id| *id == name || last_part(id) == name) {
        return id.to_owned();
    }
    match Path::new(name).canonicalize() {
        Ok(folder) if folder.is_dir() => folder.to_string_lossy().into_owned(),
        _ => name.to_owned(),
    }
}

/// The cross-encoder that suits an embedding model's languages.
pub fn default_reranker(embedding_model: &str) -> &'static str {
    if has_word(embedding_model, "multilingual") { MULTILINGUAL_RERANKER } else { RERANKER }
}

/// Whether the last part of a model's id or path has this word in it.
pub(crate) fn has_word(name: &str, word: &str) -> bool {
    last_part(name).split(['-', '_', '.', ':']).any(|part| part.eq_ignore_ascii_case(word))
}

fn last_part(name: &str) -> &str {
    name.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(name)
}
