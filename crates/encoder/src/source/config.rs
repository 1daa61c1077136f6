//! What a model's configuration files say about its layers and its use.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::folder::{
    CONFIG, DENSE_CONFIG, DENSE_WEIGHTS, MODULES, POOLING, PROMPTS, SENTENCE_CONFIG, Source, TOKENIZER_CONFIG,
};
use crate::kernels::Shape;
use crate::names::has_word;
use crate::{Error, ModelRole};

/// The network that `config.json` describes.
pub(crate) struct Architecture {
    pub role: ModelRole,
    pub shape: Shape,
    pub layers: usize,
    pub epsilon: f32,
    /// XLM-R counts positions from just after its padding token.
    pub first_position: usize,
    pub positions: usize,
}

impl Architecture {
    pub fn read(source: &Source) -> Result<Architecture, Error> {
        let config: Value = source.json(CONFIG)?.unwrap_or_default();
        let class = config["architectures"][0].as_str().unwrap_or_default();
        let first_position = match config["model_type"].as_str() {
            Some("bert") => 0,
            None if class.starts_with("Bert") => 0,
            Some("xlm-roberta") => config["pad_token_id"].as_u64().unwrap_or(1) as usize + 1,
            Some(other) => return Err(source.unsupported(format!("the architecture {other}"))),
            None => return Err(source.unsupported("no model_type in its config.json")),
        };
        for (key, supported) in [
            ("hidden_act", &["gelu", "gelu_new", "gelu_fast", "gelu_pytorch_tanh"][..]),
            ("position_embedding_type", &["absolute"]),
        ] {
            if let Some(other) = config[key].as_str().filter(|value| !supported.contains(value)) {
                return Err(source.unsupported(format!("the {key} {other}")));
            }
        }
        let size = |key: &str| match config[key].as_u64() {
            Some(size @ 1..=1_000_000) => Ok(size as usize),
            _ => Err(Error::damaged(&source.path(CONFIG), format!("{key} is not a usable size"))),
        };
        let shape = Shape {
            hidden: size("hidden_size")?,
            intermediate: size("intermediate_size")?,
            heads: size("num_attention_heads")?,
        };
        if !shape.hidden.is_multiple_of(shape.heads) {
            return Err(Error::damaged(&source.path(CONFIG), "the heads do not divide hidden_size"));
        }
        Ok(Architecture {
            role: if class.ends_with("ForSequenceClassification") {
                ModelRole::Reranking
            } else {
                ModelRole::Embedding
            },
            shape,
            layers: size("num_hidden_layers")?,
            epsilon: config["layer_norm_eps"].as_f64().unwrap_or(1e-12) as f32,
            first_position,
            positions: size("max_position_embeddings")?.saturating_sub(first_position),
        })
    }
}

/// How the tokens' vectors become the text's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Pooling {
    Mean,
    Max,
    First,
}

/// How sentence-transformers would use the model.
#[derive(Serialize, Deserialize)]
pub(crate) struct Usage {
    pub pooling: Pooling,
    pub pools_prompt: bool,
    pub has_dense_module: bool,
    /// The longest sequence, special tokens included.
    pub length: usize,
    pub lowercase: bool,
    pub query_prompt: String,
    pub passage_prompt: String,
}

impl Usage {
    pub fn read(source: &Source, architecture: &Architecture) -> Result<Usage, Error> {
        let read = |file| source.json::<Value>(file).map(Option::unwrap_or_default);
        let modules = read(MODULES)?;
        let kinds =
            modules.as_array().into_iter().flatten().filter_map(|module| module["type"].as_str()?.rsplit('.').next());
        let kinds: Vec<&str> = kinds.collect();
        let needed: &[_] = match kinds.strip_suffix(&["Normalize"]).unwrap_or(&kinds) {
            [] | ["Transformer"] => &[],
            ["Transformer", "Pooling"] => &[POOLING],
            ["Transformer", "Pooling", "Dense"] => &[POOLING, DENSE_CONFIG, DENSE_WEIGHTS],
            _ => return Err(source.unsupported(format!("the modules {}", kinds.join(", ")))),
        };
        if let Some(file) = needed.iter().find(|file| !source.has(file)) {
            return Err(Error::Incomplete { folder: source.folder.clone(), file });
        }
        let (pooling, sentence, prompts) = (read(POOLING)?, read(SENTENCE_CONFIG)?, read(PROMPTS)?);
        let stated_length =
            sentence["max_seq_length"].as_f64().or(read(TOKENIZER_CONFIG)?["model_max_length"].as_f64());
        Ok(Usage {
            pooling: match architecture.role {
                ModelRole::Embedding => pooling_mode(source, &pooling)?,
                ModelRole::Reranking => Pooling::First,
            },
            has_dense_module: kinds.contains(&"Dense"),
            pools_prompt: pooling["include_prompt"] != false,
            length: stated_length.map_or(usize::MAX, |length| length as usize).min(architecture.positions),
            lowercase: sentence["do_lower_case"] == true,
            query_prompt: prompt(source, &prompts, &["query"], "query: "),
            passage_prompt: prompt(source, &prompts, &["document", "passage", "corpus"], "passage: "),
        })
    }
}

fn prompt(source: &Source, prompts: &Value, keys: &[&str], e5: &str) -> String {
    let stated = keys.iter().filter_map(|key| prompts["prompts"][key].as_str()).find(|text| !text.is_empty());
    let default = prompts["default_prompt_name"].as_str().and_then(|key| prompts["prompts"][key].as_str());
    // The E5 family needs its prompts, and says so only in prose.
    stated.or(default).or(has_word(&source.name, "e5").then_some(e5)).unwrap_or_default().to_owned()
}

fn pooling_mode(source: &Source, config: &Value) -> Result<Pooling, Error> {
    let flags = config.as_object().into_iter().flatten().filter(|(_, value)| **value == true);
    let mut modes: Vec<&str> = flags.filter_map(|(key, _)| key.strip_prefix("pooling_mode_")).collect();
    match &config["pooling_mode"] {
        Value::Array(named) => modes.extend(named.iter().filter_map(Value::as_str)),
        named => modes.extend(named.as_str()),
    }
    match modes[..] {
        [] | ["mean" | "mean_tokens"] => Ok(Pooling::Mean),
        ["max" | "max_tokens"] => Ok(Pooling::Max),
        ["cls" | "cls_token"] => Ok(Pooling::First),
        _ => Err(source.unsupported(format!("the pooling mode {}", modes.join(" and ")))),
    }
}
