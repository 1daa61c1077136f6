//! A made-up BERT model, small enough to write afresh for each test.

use std::fs;
use std::path::PathBuf;

use half::{bf16, f16};
use serde_json::{Map, Value, json};
use tempfile::TempDir;

use crate::{Embedder, Error, Models};

pub(super) struct Tiny {
    root: TempDir,
}

impl Tiny {
    pub fn new() -> Tiny {
        Tiny::with(128, "F32")
    }

    pub fn with(hidden: usize, precision: &str) -> Tiny {
        let tiny = Tiny { root: TempDir::new().unwrap() };
        fs::create_dir_all(tiny.path("1_Pooling")).unwrap();
        let config = json!({"model_type": "bert", "architectures": ["BertModel"], "hidden_size": hidden,
            "intermediate_size": 2 * hidden, "num_attention_heads": 2, "num_hidden_layers": 2, "max_position_embeddings": 40});
        tiny.write("config.json", config);
        let ids: Map<_, _> = Tiny::words().into_iter().zip((0..).map(Value::from)).collect();
        let tokenizer = json!({
            "normalizer": {"type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true, "lowercase": true},
            "pre_tokenizer": {"type": "BertPreTokenizer"},
            "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
            "model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
                "max_input_chars_per_word": 100, "vocab": ids},
        });
        tiny.write("tokenizer.json", tokenizer);
        fs::write(tiny.path("model.safetensors"), weights(hidden, precision)).unwrap();
        tiny
    }

    pub fn words() -> Vec<String> {
        let letters = ('!'..='~').flat_map(|letter| [letter.to_string(), format!("##{letter}")]);
        ["[UNK]", "[CLS]", "[SEP]", "the", "query", "passage"].map(String::from).into_iter().chain(letters).collect()
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.root.path().join("my model").join(file)
    }

    pub fn name(&self) -> String {
        self.path("").to_str().unwrap().to_owned()
    }

    pub fn cache(&self) -> PathBuf {
        self.root.path().join("cache")
    }

    pub fn write(&self, file: &str, content: Value) {
        fs::write(self.path(file), content.to_string()).unwrap();
    }

    pub fn change(&self, file: &str, change: impl Fn(&mut Value)) {
        let mut content = serde_json::from_slice(&fs::read(self.path(file)).unwrap()).unwrap();
        change(&mut content);
        self.write(file, content);
    }

    pub fn models(&self) -> Models {
        let hub = self.root.path().join("hub").to_str().unwrap().to_owned();
        Models::from_variables(&self.cache(), &|name| (name == "HF_HOME").then(|| hub.clone()))
    }

    pub fn embedder(&self) -> Result<Embedder, Error> {
        self.models().embedder(&self.name())
    }

    pub fn embed(&self, query: &str) -> Vec<f32> {
        self.embedder().unwrap().embed_query(query).unwrap()
    }
}

fn weights(hidden: usize, precision: &str) -> Vec<u8> {
    let mut shapes = Vec::new();
    for (table, rows) in [("word", Tiny::words().len()), ("position", 40), ("token_type", 2)] {
        shapes.push((format!("embeddings.{table}_embeddings.weight"), vec![rows, hidden]));
    }
    let mut add = |name: String, shape: &[usize]| {
        shapes.extend([(format!("{name}.weight"), shape.to_vec()), (format!("{name}.bias"), vec![shape[0]])]);
    };
    add("embeddings.LayerNorm".to_owned(), &[hidden]);
    for layer in ["encoder.layer.0", "encoder.layer.1"] {
        for part in ["self.query", "self.key", "self.value", "output.dense"] {
            add(format!("{layer}.attention.{part}"), &[hidden, hidden]);
        }
        add(format!("{layer}.attention.output.LayerNorm"), &[hidden]);
        add(format!("{layer}.intermediate.dense"), &[2 * hidden, hidden]);
        add(format!("{layer}.output.dense"), &[hidden, 2 * hidden]);
        add(format!("{layer}.output.LayerNorm"), &[hidden]);
    }
    let mut rng = fastrand::Rng::with_seed(6);
    safetensors(shapes, precision, |name, _| 0.3 * (rng.f32() - 0.5) + f32::from(name.ends_with("Norm.weight")))
}

/// A weights file whose values come from each tensor's name and their place in it.
pub(super) fn safetensors(
    shapes: Vec<(String, Vec<usize>)>,
    precision: &str,
    mut value: impl FnMut(&str, usize) -> f32,
) -> Vec<u8> {
    let (mut header, mut data) = (Map::new(), Vec::new());
    for (name, shape) in shapes {
        let start = data.len();
        for at in 0..shape.iter().product() {
            let value = value(&name, at);
            match precision {
                "F16" => data.extend(f16::from_f32(value).to_le_bytes()),
                "BF16" => data.extend(bf16::from_f32(value).to_le_bytes()),
                _ => data.extend(value.to_le_bytes()),
            }
        }
        header.insert(name, json!({"dtype": precision, "shape": shape, "data_offsets": [start, data.len()]}));
    }
    let header = Value::from(header).to_string();
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &data].concat()
}
