//! Where a prepared file has each part of its model.

use serde::{Deserialize, Serialize};

use crate::dense::Dense;
use crate::kernels::{Repacked, Shape};
use crate::sections::Section;
use crate::source::{Tensor, Usage};
use crate::{ModelRole, tokenizer};

#[derive(Serialize, Deserialize)]
pub(crate) struct Contents {
    pub role: ModelRole,
    /// A hash of all that decides its vectors, which is the same on every machine.
    pub weights: u64,
    pub shape: Shape,
    pub epsilon: f32,
    pub usage: Usage,
    pub tokenizer: tokenizer::Tables,
    /// The largest table stays in the model's own file: a text needs only a few of its rows.
    pub words: Tensor,
    pub positions: Section,
    pub segments: Section,
    pub norm: Section,
    pub layers: Vec<Layer>,
    /// What follows pooling: a cross-encoder's classifier, or some embedders' last layer.
    pub head: Vec<Dense>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Layer {
    pub key: Projection,
    pub value: Projection,
    pub query: Projection,
    pub mix: Projection,
    pub expand: Projection,
    pub reduce: Projection,
    pub attention_norm: Section,
    pub output_norm: Section,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Projection {
    /// For the input; layers that read the same input share them.
    pub gains: Section,
    pub weights: Section,
    pub terms: Section,
    #[serde(skip)]
    pub repacked: Repacked,
}
