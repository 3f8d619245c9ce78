//! The sizes of a model, as `config.json` gives them.

use std::path::Path;

use betaturn_kernel::Quantized;
use serde::{Deserialize, Serialize};

use crate::Error;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Config {
    #[serde(rename = "hidden_size")]
    pub width: usize,
    #[serde(rename = "intermediate_size")]
    pub inner_width: usize,
    #[serde(rename = "num_attention_heads")]
    pub heads: usize,
    #[serde(rename = "num_hidden_layers")]
    pub layers: usize,
    #[serde(rename = "layer_norm_eps")]
    pub epsilon: f32,
    pub token_dropout: bool,
    position_embedding_type: String,
}

impl Config {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let text = betaturn_files::read_text(path).map_err(Error::file(path))?;
        Self::parse(&text).map_err(|reason| Error::checkpoint(path, reason))
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let config: Self = serde_json::from_str(text).map_err(|error| error.to_string())?;
        let usable = |width| (1..=1 << 15).contains(&width) && width % Quantized::DEPTH_MULTIPLE == 0;
        let are_widths_usable = usable(config.width)
            && usable(config.inner_width)
            && config.width.is_multiple_of(config.heads.saturating_mul(2));
        if config.position_embedding_type != "rotary" {
            Err("its positions are not rotary".into())
        } else if !(are_widths_usable && (1..=128).contains(&config.layers)) {
            Err("its sizes are not those of any ESM-2".into())
        } else {
            Ok(config)
        }
    }

    pub fn head_width(&self) -> usize {
        self.width / self.heads
    }
}
