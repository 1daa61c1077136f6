//! Turns a model's published files into the sections of a prepared file, one tensor at a time.

use super::{Contents, Layer, Projection, Section, Writer};
use crate::kernels::{Kernel, Shape};
use crate::source::{Architecture, Source, Tensors, Usage, WEIGHTS};
use crate::{Error, Role, tokenizer};

/// Fewer tokens than this leave no room for text beside the special ones.
const SHORTEST_LENGTH: usize = 8;

pub(super) fn build(source: &Source, kernel: Kernel, writer: &mut Writer) -> Result<Contents, Error> {
    let architecture = Architecture::read(source)?;
    let usage = Usage::read(source, &architecture)?;
    if usage.length < SHORTEST_LENGTH {
        return Err(source.unsupported(format!("a length of only {} tokens", usage.length)));
    }
    let tensors = Tensors::open(&source.path(WEIGHTS))?;
    let tokenizer = tokenizer::prepare(source, writer)?;

    let Architecture { shape, first_position, .. } = architecture;
    let hidden = shape.hidden;
    let positions = tensors.read("embeddings.position_embeddings.weight", first_position + usage.length, hidden)?;
    let segments = "embeddings.token_type_embeddings.weight";
    let segments = tensors.read(segments, tensors.find(segments, hidden)?.rows, hidden)?;
    let mut builder = Builder { tensors: &tensors, kernel: kernel.fitting(shape), shape, writer };
    Ok(Contents {
        role: architecture.role,
        shape,
        epsilon: architecture.epsilon,
        usage,
        tokenizer,
        words: tensors.find("embeddings.word_embeddings.weight", hidden)?,
        positions: builder.writer.section(&positions[first_position * hidden..]),
        segments: builder.writer.section(&segments),
        norm: builder.norm("embeddings.LayerNorm")?,
        layers: (0..architecture.layers).map(|layer| builder.layer(layer)).collect::<Result<_, _>>()?,
        classifier: (architecture.role == Role::Reranking).then(|| builder.classifier(source)).transpose()?,
    })
}

struct Builder<'a, 'sink> {
    tensors: &'a Tensors,
    kernel: Kernel,
    shape: Shape,
    writer: &'a mut Writer<'sink>,
}

impl Builder<'_, '_> {
    /// Sections are written in the order of their use, which is what the kernels prefetch.
    fn layer(&mut self, index: usize) -> Result<Layer, Error> {
        let Shape { hidden, intermediate, .. } = self.shape;
        let name = |part: &str| format!("encoder.layer.{index}.{part}");
        Ok(Layer {
            key: self.projection(&name("attention.self.key"), hidden, hidden)?,
            value: self.projection(&name("attention.self.value"), hidden, hidden)?,
            query: self.projection(&name("attention.self.query"), hidden, hidden)?,
            mix: self.projection(&name("attention.output.dense"), hidden, hidden)?,
            attention_norm: self.norm(&name("attention.output.LayerNorm"))?,
            expand: self.projection(&name("intermediate.dense"), intermediate, hidden)?,
            reduce: self.projection(&name("output.dense"), hidden, intermediate)?,
            output_norm: self.norm(&name("output.LayerNorm"))?,
        })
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

    fn projection(&mut self, name: &str, outputs: usize, inputs: usize) -> Result<Projection, Error> {
        let [matrix, biases] = self.weights_and_biases(name, outputs, inputs, outputs)?;
        let (weights, terms) = self.kernel.pack(&matrix, &biases);
        Ok(Projection {
            terms: self.writer.section(&terms),
            weights: self.writer.section(&weights),
            repacked: Default::default(),
        })
    }

    fn norm(&mut self, name: &str) -> Result<Section, Error> {
        let terms = self.weights_and_biases(name, 1, self.shape.hidden, self.shape.hidden)?;
        Ok(self.writer.section(&terms.concat()))
    }

    fn classifier(&mut self, source: &Source) -> Result<[Section; 2], Error> {
        let hidden = self.shape.hidden;
        let (dense, output) = match self.tensors.has("classifier.out_proj.weight") {
            true => ("classifier.dense", "classifier.out_proj"),
            false => ("pooler.dense", "classifier"),
        };
        let labels = self.tensors.find(&format!("{output}.weight"), hidden)?.rows;
        if labels != 1 {
            return Err(source.unsupported(format!("{labels} labels, where reranking needs one score")));
        }
        let layers =
            [self.weights_and_biases(dense, hidden, hidden, hidden)?, self.weights_and_biases(output, 1, hidden, 1)?];
        Ok(layers.map(|layer| self.writer.section(&layer.concat())))
    }
}
