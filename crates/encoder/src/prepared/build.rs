//! Turns a model's published files into the sections of a prepared file, one tensor at a time.

use serde_json::Value;

use super::contents::{Contents, Layer, Projection};
use crate::dense::Dense;
use crate::kernels::{self, Kernel, Shape};
use crate::sections::{Section, SectionWriter};
use crate::source::{Architecture, DENSE_CONFIG, DENSE_WEIGHTS, Source, Tensors, Usage, WEIGHTS};
use crate::{Error, ModelRole, tokenizer};

/// Fewer tokens than this leave no room for text beside the special ones.
const SHORTEST_LENGTH: usize = 8;

pub(super) fn build(source: &Source, kernel: Kernel, writer: &mut SectionWriter) -> Result<Contents, Error> {
    let architecture = Architecture::read(source)?;
    let usage = Usage::read(source, &architecture)?;
    if usage.length < SHORTEST_LENGTH {
        return Err(source.unsupported(format!("a length of only {} tokens", usage.length)));
    }
    let tensors = Tensors::open(&source.path(WEIGHTS))?;
    let tokenizer = tokenizer::prepare(source, writer)?;

    let Architecture { shape, first_position, .. } = architecture;
    let (hidden, has_dense_module) = (shape.hidden, usage.has_dense_module);
    let positions = tensors.read("embeddings.position_embeddings.weight", first_position + usage.length, hidden)?;
    let segments = "embeddings.token_type_embeddings.weight";
    let segments = tensors.read(segments, tensors.find(segments, hidden)?.rows, hidden)?;
    let mut builder = ContentsBuilder { tensors: &tensors, kernel: kernel.fitting(shape), shape, writer };
    Ok(Contents {
        role: architecture.role,
        weights: source.hash_of_weights(&format!(
            "{:?} {} {:?} {:?}",
            usage.pooling, usage.length, usage.query_prompt, usage.passage_prompt
        ))?,
        shape,
        epsilon: architecture.epsilon,
        usage,
        tokenizer,
        words: tensors.find("embeddings.word_embeddings.weight", hidden)?,
        positions: builder.writer.section(&positions[first_position * hidden..]),
        segments: builder.writer.section(&segments),
        norm: builder.norm("embeddings.LayerNorm")?,
        layers: (0..architecture.layers).map(|layer| builder.layer(layer)).collect::<Result<_, _>>()?,
        head: match architecture.role {
            ModelRole::Reranking => builder.classifier(source)?,
            ModelRole::Embedding if has_dense_module => vec![builder.dense_module(source)?],
            ModelRole::Embedding => Vec::new(),
        },
    })
}

struct ContentsBuilder<'a, 'sink> {
    tensors: &'a Tensors,
    kernel: Kernel,
    shape: Shape,
    writer: &'a mut SectionWriter<'sink>,
}

impl ContentsBuilder<'_, '_> {
    /// Sections are written in the order of their use, which is what the kernels prefetch.
    fn layer(&mut self, index: usize) -> Result<Layer, Error> {
        let Shape { hidden, intermediate, .. } = self.shape;
        let name = |part: &str| format!("encoder.layer.{index}.{part}");
        let attention = ["key", "value", "query"].map(|part| name(&format!("attention.self.{part}")));
        let [key, value, query] = self.projections(attention, hidden, hidden)?;
        let [mix] = self.projections([name("attention.output.dense")], hidden, hidden)?;
        let attention_norm = self.norm(&name("attention.output.LayerNorm"))?;
        let [expand] = self.projections([name("intermediate.dense")], intermediate, hidden)?;
        let [reduce] = self.projections([name("output.dense")], hidden, intermediate)?;
        let output_norm = self.norm(&name("output.LayerNorm"))?;
        Ok(Layer { key, value, query, mix, expand, reduce, attention_norm, output_norm })
    }

    fn weights_and_biases(
        &self,
        name: &str,
        rows: usize,
        columns: usize,
        biases: usize,
    ) -> Result<[Vec<f32>; 2], Error> {
        let weights = self.tensors.read(&format!("{name}.weight"), rows, columns)?;
        Ok([weights, self.tensors.read(&format!("{name}.bias"), 1, biases)?])
    }

    /// Linear layers that read the same input.
    fn projections<const N: usize>(
        &mut self,
        names: [String; N],
        outputs: usize,
        inputs: usize,
    ) -> Result<[Projection; N], Error> {
        let (mut matrix, mut biases) = (Vec::new(), Vec::new());
        for name in names {
            let [more_rows, more_biases] = self.weights_and_biases(&name, outputs, inputs, outputs)?;
            matrix.extend(more_rows);
            biases.push(more_biases);
        }
        let gains = kernels::gains(&matrix, inputs);
        let shared = self.writer.section(&gains);
        Ok(std::array::from_fn(|index| {
            let rows = &matrix[index * outputs * inputs..][..outputs * inputs];
            let (weights, terms) = self.kernel.pack(rows, &biases[index], &gains);
            let (terms, weights) = (self.writer.section(&terms), self.writer.section(&weights));
            Projection { gains: shared, weights, terms, repacked: Default::default() }
        }))
    }

    fn norm(&mut self, name: &str) -> Result<Section, Error> {
        let terms = self.weights_and_biases(name, 1, self.shape.hidden, self.shape.hidden)?;
        Ok(self.writer.section(&terms.concat()))
    }

    fn classifier(&mut self, source: &Source) -> Result<Vec<Dense>, Error> {
        let hidden = self.shape.hidden;
        let (dense, output) = match self.tensors.has("classifier.out_proj.weight") {
            true => ("classifier.dense", "classifier.out_proj"),
            false => ("pooler.dense", "classifier"),
        };
        let labels = self.tensors.find(&format!("{output}.weight"), hidden)?.rows;
        if labels != 1 {
            return Err(source.unsupported(format!("{labels} labels, where reranking needs one score")));
        }
        let layer = |(name, outputs, tanh)| {
            let [weights, biases] = self.weights_and_biases(name, outputs, hidden, outputs)?;
            Ok(Dense { weights: self.writer.section(&weights), biases: self.writer.section(&biases), tanh })
        };
        [(dense, hidden, true), (output, 1, false)].into_iter().map(layer).collect()
    }

    /// The layer that sentence-transformers keeps in a folder of its own.
    fn dense_module(&mut self, source: &Source) -> Result<Dense, Error> {
        let config: Value = source.json(DENSE_CONFIG)?.unwrap_or_default();
        let tanh = match config["activation_function"].as_str().and_then(|path| path.rsplit('.').next()) {
            None | Some("Tanh") => true,
            Some("Identity") => false,
            Some(other) => return Err(source.unsupported(format!("a Dense module with {other}"))),
        };
        let tensors = Tensors::open(&source.path(DENSE_WEIGHTS))?;
        let outputs = tensors.find("linear.weight", self.shape.hidden)?.rows;
        let weights = tensors.read("linear.weight", outputs, self.shape.hidden)?;
        let biases =
            if tensors.has("linear.bias") { tensors.read("linear.bias", 1, outputs)? } else { vec![0.0; outputs] };
        Ok(Dense { weights: self.writer.section(&weights), biases: self.writer.section(&biases), tanh })
    }
}
