//! The forward pass of a BERT or XLM-R encoder, over sequences that are never padded.

use std::cmp::Reverse;
use std::slice::Chunks;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use crate::Error;
use crate::kernels::{Activation, Attention, Buffer, Finish, Kernel, Linear, Quantized};
use crate::prepared::{Layer, Prepared, Projection};
use crate::source::{Pooling, Source, TensorFile, WEIGHTS};
use crate::tokenizer::{Slot, Template, Tokenizer};

/// Short sequences go through together, up to this many tokens, so that they share the reading of the weights.
const BATCH_TOKENS: usize = 192;
/// Tokens that go through the feed-forward layers at a time: their wide middle then stays in the core's cache.
const BLOCK_TOKENS: usize = 72;

/// One input to the network.
pub(crate) struct Sequence {
    /// Each token's id and segment.
    tokens: Vec<(u32, u32)>,
    /// How many leading tokens pooling leaves out.
    pub unpooled: usize,
}

impl Sequence {
    pub fn new(template: &Template, texts: &[&[u32]]) -> Sequence {
        let mut tokens = Vec::new();
        for &(slot, segment) in template {
            match slot {
                Slot::Special(id) => tokens.push((id, segment)),
                Slot::Text(index) => tokens.extend(texts[index].iter().map(|id| (*id, segment))),
            }
        }
        Sequence { tokens, unpooled: 0 }
    }

    pub fn len(&self) -> usize {
        self.tokens.len()
    }
}

/// One worker's memory, kept between calls.
#[derive(Default)]
struct Scratch {
    states: Buffer<f32>,
    work: LayerScratch,
}

#[derive(Default)]
struct LayerScratch {
    quantized: Quantized,
    activations: Buffer<f32>,
    attention: Buffer<f32>,
}

/// A loaded model.
pub(crate) struct Network {
    pub file: Prepared,
    pub kernel: Kernel,
    tokenizer: Tokenizer,
    weights: TensorFile,
    spare: Mutex<Vec<Scratch>>,
}

impl Network {
    pub fn new(source: &Source, file: Prepared, kernel: Kernel) -> Result<Network, Error> {
        Ok(Network {
            kernel: kernel.fitting(file.contents.shape),
            tokenizer: Tokenizer::load(source, file.tokenizer())?,
            weights: TensorFile::open(&source.path(WEIGHTS))?,
            file,
            spare: Mutex::default(),
        })
    }

    /// The first `limit` tokens of the text.
    pub fn tokenize(&self, text: &str, limit: usize) -> Vec<u32> {
        self.tokenizer.encode(self.file.tokenizer(), text, limit)
    }

    /// The width of each result.
    pub fn outputs(&self) -> usize {
        let contents = &self.file.contents;
        contents.head.last().map_or(contents.shape.hidden, |layer| layer.outputs(&self.file.map))
    }

    /// Each sequence's vector, or its one score. A sequence's result does not depend on its company.
    pub fn encode(&self, sequences: &[Sequence]) -> Result<Vec<Vec<f32>>, Error> {
        if let [only] = sequences {
            return self.encode_batch(&[only]);
        }
        // The longest go first and the batches shrink, so that the workers finish together.
        let mut order: Vec<usize> = (0..sequences.len()).collect();
        order.sort_by_key(|index| Reverse(sequences[*index].len()));
        let workers = rayon::current_num_threads();
        let mut tokens_left: usize = sequences.iter().map(Sequence::len).sum();
        let (mut batches, mut rest) = (Vec::new(), &order[..]);
        while let Some(longest) = rest.first() {
            let batch_tokens = BATCH_TOKENS.min(tokens_left / (2 * workers));
            let count = (batch_tokens / sequences[*longest].len()).clamp(1, rest.len());
            tokens_left -= rest[..count].iter().map(|index| sequences[*index].len()).sum::<usize>();
            batches.push(&rest[..count]);
            rest = &rest[count..];
        }
        let next = AtomicUsize::new(0);
        let work = |_| {
            let mut done = Vec::new();
            while let Some(batch) = batches.get(next.fetch_add(1, Ordering::Relaxed)) {
                let members: Vec<_> = batch.iter().map(|index| &sequences[*index]).collect();
                done.extend(batch.iter().copied().zip(self.encode_batch(&members)?));
            }
            Ok(done)
        };
        let done: Vec<Vec<_>> = (0..workers).into_par_iter().map(work).collect::<Result<_, Error>>()?;
        let mut vectors = vec![Vec::new(); sequences.len()];
        done.into_iter().flatten().for_each(|(index, vector)| vectors[index] = vector);
        Ok(vectors)
    }

    fn encode_batch(&self, batch: &[&Sequence]) -> Result<Vec<Vec<f32>>, Error> {
        let spare = || self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        let mut scratch = spare().pop().unwrap_or_default();
        let contents = &self.file.contents;
        let (hidden, pooling) = (contents.shape.hidden, contents.usage.pooling);
        let states = scratch.states.sized(batch.iter().map(|sequence| sequence.len() * hidden).sum());
        self.look_up(batch, states)?;
        for (index, layer) in contents.layers.iter().enumerate() {
            let first_only = pooling == Pooling::First && index + 1 == contents.layers.len();
            let rows = self.attend(layer, batch, first_only, states, &mut scratch.work);
            self.feed_forward(layer, &mut states[..rows * hidden], &mut scratch.work);
        }
        let mut rows = states.chunks(hidden);
        let vectors = batch.iter().map(|sequence| self.pool(sequence, &mut rows)).collect();
        spare().push(scratch);
        Ok(vectors)
    }

    /// Takes the sequence's states from `rows`.
    fn pool(&self, sequence: &Sequence, rows: &mut Chunks<'_, f32>) -> Vec<f32> {
        let contents = &self.file.contents;
        let (hidden, pooling) = (contents.shape.hidden, contents.usage.pooling);
        let (count, skipped) = if pooling == Pooling::First { (1, 0) } else { (sequence.len(), sequence.unpooled) };
        let share = 1.0 / (count - skipped) as f32;
        let mut pooled = vec![if pooling == Pooling::Max { f32::MIN } else { 0.0 }; hidden];
        for row in rows.take(count).skip(skipped) {
            let pairs = pooled.iter_mut().zip(row);
            match pooling {
                Pooling::Max => pairs.for_each(|(pooled, value)| *pooled = pooled.max(*value)),
                Pooling::Mean | Pooling::First => pairs.for_each(|(pooled, value)| *pooled += value * share),
            }
        }
        contents.head.iter().fold(pooled, |input, layer| layer.apply(&self.file.map, &input))
    }

    fn look_up(&self, batch: &[&Sequence], states: &mut [f32]) -> Result<(), Error> {
        let contents = &self.file.contents;
        let hidden = contents.shape.hidden;
        let (positions, segments): (&[f32], &[f32]) =
            (self.file.section(contents.positions), self.file.section(contents.segments));
        let tokens = batch.iter().flat_map(|sequence| sequence.tokens.iter().zip(positions.chunks(hidden)));
        for ((&(id, segment), position), state) in tokens.zip(states.chunks_mut(hidden)) {
            self.weights.read(contents.words, id as usize, state)?;
            // XLM-R has one segment, whatever its tokenizer says.
            let segment = segments.chunks(hidden).nth(segment as usize).unwrap_or(segments);
            state
                .iter_mut()
                .zip(position)
                .zip(segment)
                .for_each(|((state, position), segment)| *state += position + segment);
        }
        self.kernel.normalize(states, self.file.section(contents.norm), contents.epsilon);
        Ok(())
    }

    fn quantize(&self, rows: &[f32], reader: &Projection, into: &mut Quantized) {
        self.kernel.quantize(rows, Activation::Identity, self.file.section(reader.gains), into);
    }

    fn project(&self, input: &Quantized, projection: &Projection, finish: Finish, output: &mut [f32]) {
        let Projection { weights, terms, repacked, .. } = projection;
        let layer = Linear { weights: self.file.section(*weights), terms: self.file.section(*terms), repacked };
        self.kernel.linear(input, layer, finish, output);
    }

    /// Adds what each token attends to, and returns how many rows of `states` go on: with `first_only`,
    /// one for each sequence, moved to the front.
    fn attend(
        &self,
        layer: &Layer,
        batch: &[&Sequence],
        first_only: bool,
        states: &mut [f32],
        work: &mut LayerScratch,
    ) -> usize {
        let shape = self.file.contents.shape;
        let (hidden, size) = (shape.hidden, states.len());
        let (keys, rest) = work.activations.sized(4 * size).split_at_mut(size);
        let (values, rest) = rest.split_at_mut(size);
        self.quantize(states, &layer.key, &mut work.quantized);
        self.project(&work.quantized, &layer.key, Finish::Store, keys);
        self.project(&work.quantized, &layer.value, Finish::Store, values);

        let kept = if first_only { batch.len() * hidden } else { size };
        if first_only {
            let mut start = 0;
            for (index, sequence) in batch.iter().enumerate() {
                states.copy_within(start..start + hidden, index * hidden);
                start += sequence.len() * hidden;
            }
            self.quantize(&states[..kept], &layer.query, &mut work.quantized);
        }
        let (queries, attended) = rest[..2 * kept].split_at_mut(kept);
        self.project(&work.quantized, &layer.query, Finish::Store, queries);

        let (mut all, mut asking) = (0..0, 0..0);
        for sequence in batch {
            all = all.end..all.end + sequence.len() * hidden;
            asking = asking.end..asking.end + if first_only { hidden } else { all.len() };
            let input = Attention {
                queries: &queries[asking.clone()],
                keys: &keys[all.clone()],
                values: &values[all.clone()],
                shape,
            };
            self.kernel.attend(input, &mut work.attention, &mut attended[asking.clone()]);
        }
        self.quantize(attended, &layer.mix, &mut work.quantized);
        self.project(&work.quantized, &layer.mix, Finish::Add, &mut states[..kept]);
        kept / hidden
    }

    fn feed_forward(&self, layer: &Layer, states: &mut [f32], work: &mut LayerScratch) {
        let contents = &self.file.contents;
        let (hidden, intermediate) = (contents.shape.hidden, contents.shape.intermediate);
        let tokens = states.len() / hidden;
        // Whole tiles for every kernel: they have four rows or six.
        let block_tokens = tokens.div_ceil(tokens.div_ceil(BLOCK_TOKENS)).next_multiple_of(12);
        for block in states.chunks_mut(block_tokens * hidden) {
            let wide = work.activations.sized(block.len() / hidden * intermediate);
            self.kernel.normalize(block, self.file.section(layer.attention_norm), contents.epsilon);
            self.quantize(block, &layer.expand, &mut work.quantized);
            self.project(&work.quantized, &layer.expand, Finish::Store, wide);
            self.kernel.quantize(wide, Activation::Gelu, self.file.section(layer.reduce.gains), &mut work.quantized);
            self.project(&work.quantized, &layer.reduce, Finish::Add, block);
            self.kernel.normalize(block, self.file.section(layer.output_norm), contents.epsilon);
        }
    }
}
