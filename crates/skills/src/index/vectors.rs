//! The vectors of names and descriptions, keyed by their text so that an edit of the body costs none.

use docent_encoder::Embedder;
use docent_rank::{Quantized, VectorBuilder, VectorSegment};
use xxhash_rust::xxh3::xxh3_64;

use super::{Deadline, RootIndex};
use crate::skill::Skill;

pub(super) const EXTENSION: &str = ".vectors";
/// Small enough that a deadline is overshot by little, even with a large model.
const BATCH: usize = 16;
/// How many new vectors a process that is killed may lose.
const SAVE_EVERY: usize = 2048;
/// Twice what the specification allows a description; more would blur the vector and cost time.
const MAX_PASSAGE_BYTES: usize = 2048;

/// The text that stands for a skill.
pub(super) fn passage(name: &str, description: &str) -> String {
    let mut text = format!("{}: {description}", name.replace(['-', '_'], " "));
    text.truncate(text.floor_char_boundary(MAX_PASSAGE_BYTES));
    text
}

impl RootIndex {
    /// The root's vectors, after embedding those of `skills` that are missing for as long as `deadline` allows,
    /// and how many are left.
    pub fn vectors<'a>(
        &self,
        skills: impl Iterator<Item = &'a Skill>,
        embedder: &Embedder,
        deadline: Deadline,
    ) -> (VectorSegment, usize) {
        let name = format!("{:016x}-{}{EXTENSION}", xxh3_64(embedder.name().as_bytes()), embedder.dimensions());
        let stored = self.store.load(&name).and_then(|blob| VectorSegment::from_blob(blob).ok());
        let mut vectors = stored.unwrap_or_else(|| VectorBuilder::default().finish());
        let missing: Vec<_> =
            skills.filter(|skill| vectors.keys().binary_search(&skill.facts.passage).is_err()).collect();
        let mut left = missing.len();
        for skills in missing.chunks(SAVE_EVERY) {
            let mut rows = Vec::new();
            for batch in skills.chunks(BATCH).take_while(|_| !deadline.has_passed()) {
                let texts: Vec<_> = batch.iter().map(|skill| passage(&skill.name, &skill.description)).collect();
                let texts: Vec<_> = texts.iter().map(String::as_str).collect();
                let Ok(embedded) = embedder.embed_passages(&texts) else { break };
                rows.extend(batch.iter().zip(embedded).map(|(skill, row)| (skill.facts.passage, Quantized::new(&row))));
            }
            if rows.is_empty() {
                break;
            }
            left -= rows.len();
            vectors = self.merged(&vectors, rows);
            self.store.save(&name, vectors.blob());
        }
        (vectors, left)
    }

    /// `rows`, and those of `old` that some skill of the root still needs, enabled here or not.
    fn merged(&self, old: &VectorSegment, mut rows: Vec<(u64, Quantized)>) -> VectorSegment {
        rows.extend(self.passages.iter().filter_map(|&key| Some((key, old.get(key)?))));
        rows.sort_by_key(|&(key, _)| key);
        rows.dedup_by_key(|&mut (key, _)| key);
        let mut builder = VectorBuilder::default();
        for (key, row) in &rows {
            builder.add(*key, row).expect("one model's vectors have one width");
        }
        builder.finish()
    }
}
