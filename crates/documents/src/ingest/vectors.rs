//! Gives vectors to the chunks that have none, in batches that each stand on their own.

use std::time::{Duration, Instant};

use docent_encoder::DEFAULT_EMBEDDING_MODEL;
use docent_extract::Kind;
use docent_rank::{Language, Quantized};
use docent_store::{Error as StoreError, Filter, Part, Reader};

use super::update::REFRESH_PATIENCE;
use crate::engine::Event;
use crate::error::Result;
use crate::index::Index;

const PURPOSE: &str = "the embedding of new chunks";
const BATCH: usize = 256;
/// Under a deadline, which is looked at between batches.
const SMALL_BATCH: usize = 24;
/// From this share of other languages on, an English model is the wrong choice.
const FOREIGN_SHARE_TO_ADVISE: f32 = 0.25;

/// What to do about another process that is computing vectors.
#[derive(Clone, Copy)]
pub(crate) enum Manner<'a> {
    /// Wait for it.
    InTurn,
    /// Fail at once. Otherwise go on for this long, or to the end.
    IfFree(Option<Duration>),
    /// Unless it is nearly done, compute only the vectors of these documents, and leave it the rest.
    Beside(&'a Filter),
}

impl Index {
    /// Computes the vectors that the collection lacks. Fails at once if another process is already at it.
    pub fn finish_vectors(&self) -> Result<usize> {
        self.embed_pending(self.name(), Manner::IfFree(None))
    }

    /// Returns how many were computed. The write lock is held only to store a batch, so text can change meanwhile.
    pub(crate) fn embed_pending(&self, name: &str, manner: Manner<'_>) -> Result<usize> {
        let part = &Part::new(name, Kind::Document);
        let model_with_pending = |reader: &dyn Reader| -> Result<_> {
            let collection = reader.collection(part)?;
            Ok(collection.filter(|found| found.has_pending && self.uses_vectors(&found.model)).map(|found| found.model))
        };
        let model = self.store.read()?.map(|reader| model_with_pending(&*reader)).transpose()?.flatten();
        let Some(model) = model else { return Ok(0) };
        let Some(embedder) = self.embedder(&model)? else { return Ok(0) };
        let total = self.store.read()?.map_or(Ok(0), |reader| reader.pending_count(part))?;
        let waits = matches!(manner, Manner::InTurn) || matches!(manner, Manner::Beside(_)) && total <= BATCH;
        let patience = if waits { self.settings.lock_wait } else { Duration::ZERO };
        let (_turn, only) = match (self.queue(PURPOSE, patience, |turn| self.store.embedding_turn(turn)), manner) {
            (Err(StoreError::Locked { .. }), Manner::Beside(own)) if !waits => (None, Some(own)),
            (turn, _) => (Some(turn?), None),
        };

        // It starts only now, so that downloading the model does not use it up.
        let deadline = if let Manner::IfFree(Some(budget)) = manner { Some(Instant::now() + budget) } else { None };
        let (batch_size, write_patience) =
            deadline.map_or((BATCH, self.settings.lock_wait), |_| (SMALL_BATCH, REFRESH_PATIENCE));
        let mut done = 0;
        loop {
            let pending =
                self.store.read()?.map_or(Ok(Vec::new()), |reader| reader.pending_texts(part, batch_size, only))?;
            if pending.is_empty() {
                return Ok(done);
            }
            let texts: Vec<&str> = pending.iter().map(|(_, text)| text.as_str()).collect();
            let vectors = embedder.embed_passages(&texts)?;
            let embedded: Vec<_> =
                pending.iter().zip(&vectors).map(|((hash, _), vector)| (*hash, Quantized::new(vector))).collect();

            let mut writer = self.writer(PURPOSE, write_patience)?;
            if model_with_pending(&*writer)?.as_ref() != Some(&model) {
                // The collection was dropped, or whoever switched its model is waiting for this turn.
                return Ok(done);
            }
            writer.put_vectors(part, &embedded)?;
            done += embedded.len();
            let still_pending = writer.pending_texts(part, 1, only)?.pop();
            self.engine
                .report(Event::Embedding { done: still_pending.as_ref().map_or(total, |_| done.min(total)), total });
            // The same text again means that the store cannot match it to its vector, and would for ever.
            let can_go_on = still_pending.is_some_and(|(hash, _)| hash != pending[0].0);
            if !can_go_on || deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                writer.publish()?;
                return Ok(done);
            }
            writer.commit()?;
        }
    }

    /// Says so if the `multilingual` model would serve the collection better than its own.
    pub(crate) fn language_advice(&self, name: &str) -> Result<Option<String>> {
        let part = Part::new(name, Kind::Document);
        let collection = self.store.read()?.map(|reader| reader.collection(&part)).transpose()?.flatten();
        let Some(collection) = collection.filter(|found| found.foreign_share() >= FOREIGN_SHARE_TO_ADVISE) else {
            return Ok(None);
        };
        let knows_only_english = collection.model == DEFAULT_EMBEDDING_MODEL
            || self.embedder(&collection.model)?.is_some_and(|embedder| !embedder.is_multilingual());
        let language = collection.languages().into_iter().find(|&language| language != Language::ENGLISH);
        Ok(language.filter(|_| knows_only_english).map(|language| {
            format!(
                "much of this text is in {language}, and {} knows only English; the `multilingual` model would serve it \
                 better: `docent ingest PATH --model multilingual --force`",
                collection.model
            )
        }))
    }
}
