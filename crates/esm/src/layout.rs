//! Where each tensor lies in a file of converted weights. The converter and the encoder both follow it.

use std::ops::Range;

use betaturn_kernel::{Packed, Quantized, has_int8};

use crate::{config::Config, tokens::VOCABULARY_SIZE};

/// The words at the start of the file, which hold the [`Config`] as JSON.
pub(crate) const HEADER_WORDS: usize = 256;
/// Parts start on cache lines.
const LINE_WORDS: usize = 16;

/// The arithmetic of the linear layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// Single precision, as published.
    F32,
    /// 8-bit integers: a quarter of the memory, and up to four times the speed.
    Int8,
}

impl Precision {
    /// `Int8` where the processor gains by it.
    pub fn fastest() -> Self {
        if has_int8() { Self::Int8 } else { Self::F32 }
    }
}

/// A run of words, made of the checkpoint's `tensors` joined along their first axis.
pub(crate) struct Part {
    pub tensors: Vec<String>,
    /// The values in those tensors together.
    pub values: usize,
    /// For a matrix that is packed, its number of inputs.
    pub inputs: Option<usize>,
    pub words: Range<usize>,
}

pub(crate) struct Linear {
    pub inputs: usize,
    pub outputs: usize,
    pub matrix: Range<usize>,
    pub bias: Range<usize>,
}

pub(crate) struct Norm {
    pub gain: Range<usize>,
    pub bias: Range<usize>,
}

pub(crate) struct Layer {
    pub attention_norm: Norm,
    pub query_key_value: Linear,
    pub attention_output: Linear,
    pub feed_norm: Norm,
    pub expand: Linear,
    pub contract: Linear,
}

pub(crate) struct Layout {
    pub config: Config,
    pub precision: Precision,
    pub parts: Vec<Part>,
    pub embeddings: Range<usize>,
    pub frequencies: Range<usize>,
    pub layers: Vec<Layer>,
    pub final_norm: Norm,
    pub guess: Linear,
    pub guess_norm: Norm,
    pub guess_bias: Range<usize>,
}

impl Layout {
    pub fn new(config: Config, precision: Precision) -> Self {
        let Config { width, inner_width, .. } = config;
        let mut file = Builder { precision, parts: Vec::new() };
        let layers = (0..config.layers).map(|index| {
            let name = |part: &str| format!("esm.encoder.layer.{index}.{part}");
            let projections = ["query", "key", "value"].map(|part| name(&format!("attention.self.{part}")));
            Layer {
                attention_norm: file.norm(&name("attention.LayerNorm"), width),
                query_key_value: file.linear(&projections, width, 3 * width),
                attention_output: file.linear(&[name("attention.output.dense")], width, width),
                feed_norm: file.norm(&name("LayerNorm"), width),
                expand: file.linear(&[name("intermediate.dense")], width, inner_width),
                contract: file.linear(&[name("output.dense")], inner_width, width),
            }
        });
        let frequencies = "esm.encoder.layer.0.attention.self.rotary_embeddings.inv_freq";
        Self {
            layers: layers.collect(),
            embeddings: file.plain("esm.embeddings.word_embeddings.weight", VOCABULARY_SIZE * width),
            frequencies: file.plain(frequencies, config.head_width() / 2),
            final_norm: file.norm("esm.encoder.emb_layer_norm_after", width),
            guess: file.linear(&["lm_head.dense".into()], width, width),
            guess_norm: file.norm("lm_head.layer_norm", width),
            guess_bias: file.plain("lm_head.bias", VOCABULARY_SIZE),
            parts: file.parts,
            config,
            precision,
        }
    }

    /// The length of the file.
    pub fn bytes(&self) -> usize {
        self.parts.last().map_or(HEADER_WORDS, |part| part.words.end) * size_of::<f32>()
    }
}

struct Builder {
    precision: Precision,
    parts: Vec<Part>,
}

impl Builder {
    fn push(&mut self, tensors: Vec<String>, values: usize, inputs: Option<usize>) -> Range<usize> {
        let length = match (inputs, self.precision) {
            (None, _) => values,
            (Some(inputs), Precision::F32) => Packed::word_count(inputs, values / inputs),
            (Some(inputs), Precision::Int8) => Quantized::word_count(inputs, values / inputs),
        };
        let start = self.parts.last().map_or(HEADER_WORDS, |part| part.words.end.next_multiple_of(LINE_WORDS));
        self.parts.push(Part { tensors, values, inputs, words: start..start + length });
        start..start + length
    }

    fn plain(&mut self, name: &str, values: usize) -> Range<usize> {
        self.push(vec![name.into()], values, None)
    }

    fn norm(&mut self, name: &str, width: usize) -> Norm {
        Norm { gain: self.plain(&format!("{name}.weight"), width), bias: self.plain(&format!("{name}.bias"), width) }
    }

    fn linear(&mut self, names: &[String], inputs: usize, outputs: usize) -> Linear {
        let tensors = |suffix| names.iter().map(|name| format!("{name}.{suffix}")).collect();
        let matrix = self.push(tensors("weight"), inputs * outputs, Some(inputs));
        Linear { inputs, outputs, matrix, bias: self.push(tensors("bias"), outputs, None) }
    }
}
