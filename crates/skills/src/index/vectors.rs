//! The vectors of names and descriptions, keyed by their text so that an edit of the body costs none.

use docent_encoder::Embedder;
use docent_rank::{Blob, Quantized, VectorBuilder, VectorSegment};
use xxhash_rust::xxh3::xxh3_64;

use super::deadline::Deadline;
use super::root::RootIndex;
use super::segment::passage;
use super::store::VECTORS;
use crate::skill::Skill;

const TAG: [u8; 8] = *b"dcntsv01";
/// Small enough that a deadline is overshot by little, even with a large model.
const BATCH: usize = 16;
/// How many new vectors a process that is killed may lose.
const SAVE_EVERY: usize = 2048;

/// One root's vectors from one model.
pub(crate) struct Vectors {
    pub rows: VectorSegment,
    /// The cosine of unrelated texts: about 0 for some models, and over 0.7 for others.
    pub baseline: f32,
}

impl Vectors {
    fn new(embedder: &Embedder) -> Option<Self> {
        let baseline = embedder.unrelated_cosine().ok()?;
        Some(Self { rows: VectorBuilder::default().finish(), baseline })
    }

    pub fn has(&self, skill: &Skill) -> bool {
        self.rows.keys().binary_search(&skill.facts.passage).is_ok()
    }

    fn from_blob(blob: &Blob) -> Option<Self> {
        let [baseline, rows] = blob.unpack(TAG).ok()?;
        Some(Self { rows: VectorSegment::from_blob(rows).ok()?, baseline: *baseline.numbers().first()? })
    }

    fn to_blob(&self) -> Blob {
        Blob::pack(TAG, &[&self.baseline.to_ne_bytes(), self.rows.blob()])
    }
}

impl RootIndex {
    /// The root's vectors, after embedding those of `skills` that are missing for as long as `deadline` allows.
    pub fn vectors(&self, skills: &[&Skill], embedder: &Embedder, deadline: Deadline) -> Option<Vectors> {
        let name = format!(
            "{:016x}-{}{VECTORS}",
            xxh3_64(embedder.weights().as_deref().unwrap_or(embedder.name()).as_bytes()),
            embedder.dimensions()
        );
        let mut vectors = match self.store.load(&name).as_ref().and_then(Vectors::from_blob) {
            Some(stored) => stored,
            None if skills.is_empty() || deadline.has_passed() => return None,
            None => Vectors::new(embedder)?,
        };
        let missing: Vec<_> = skills.iter().filter(|skill| !vectors.has(skill)).collect();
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
            vectors.rows = self.merged(&vectors.rows, rows);
            self.store.save(&name, &vectors.to_blob());
        }
        Some(vectors)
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
