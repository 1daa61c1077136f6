//! The small layers that follow pooling, in floats.

use serde::{Deserialize, Serialize};

use crate::sections::Section;

#[derive(Serialize, Deserialize)]
pub(crate) struct Dense {
    /// A row for each output.
    pub weights: Section,
    pub biases: Section,
    pub tanh: bool,
}

impl Dense {
    pub fn outputs(&self, file: &[u8]) -> usize {
        self.biases.of::<f32>(file).len()
    }

    pub fn apply(&self, file: &[u8], input: &[f32]) -> Vec<f32> {
        let rows = self.weights.of(file).chunks(input.len()).zip(self.biases.of::<f32>(file));
        let outputs = rows.map(|(row, bias)| dot(row, input) + bias);
        outputs.map(|output| if self.tanh { output.tanh() } else { output }).collect()
    }
}

/// Sixteen sums side by side, which the compiler can keep in vectors.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut sums = [0.0; 16];
    for (a, b) in a.iter().zip(b) {
        sums.iter_mut().zip(a).zip(b).for_each(|((sum, a), b)| *sum += a * b);
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}
