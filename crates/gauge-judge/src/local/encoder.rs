//! The forward pass of all-MiniLM-L6-v2: a six-layer BERT, mean-pooled.

use std::collections::HashMap;

use candle_core::{D, Device, Error, Result, Tensor};
use tokenizers::{Tokenizer, TruncationParams};

const LAYERS: usize = 6;
const HEADS: usize = 12;
const WIDTH: usize = 384;
const MOST_TOKENS: usize = 256;
const EPSILON: f64 = 1e-12;

pub(super) struct Encoder {
    tokenizer: Tokenizer,
    weights: HashMap<String, Tensor>,
}

impl Encoder {
    pub(super) fn new(tokenizer: &[u8], weights: &[u8]) -> Result<Self> {
        let mut tokenizer = Tokenizer::from_bytes(tokenizer).map_err(Error::msg)?;
        tokenizer
            .with_padding(None)
            .with_truncation(Some(TruncationParams {
                max_length: MOST_TOKENS,
                ..Default::default()
            }))
            .map_err(Error::msg)?;
        Ok(Self {
            tokenizer,
            weights: candle_core::safetensors::load_buffer(weights, &Device::Cpu)?,
        })
    }

    /// A vector of length 1.
    pub(super) fn embed(&self, text: &str) -> Result<Vec<f32>> {
        let encoded = self
            .tokenizer
            .encode(
                gauge_taxonomy::text::abbreviate(text, 40 * MOST_TOKENS),
                true,
            )
            .map_err(Error::msg)?;
        let ids = Tensor::new(encoded.get_ids(), &Device::Cpu)?;
        let words = self
            .weight("embeddings.word_embeddings", "weight")?
            .index_select(&ids, 0)?;
        let positions = self
            .weight("embeddings.position_embeddings", "weight")?
            .narrow(0, 0, encoded.len())?;
        let sentence = self
            .weight("embeddings.token_type_embeddings", "weight")?
            .get(0)?;
        let mut hidden = self.normalise(
            "embeddings",
            &(words + positions)?.broadcast_add(&sentence)?,
        )?;
        for layer in 0..LAYERS {
            hidden = self.layer(&format!("encoder.layer.{layer}"), &hidden)?;
        }
        let pooled = hidden.mean(0)?;
        pooled
            .broadcast_div(&pooled.sqr()?.sum_all()?.sqrt()?)?
            .to_vec1()
    }

    fn layer(&self, name: &str, input: &Tensor) -> Result<Tensor> {
        let tokens = input.dim(0)?;
        let heads = |part: &str| {
            self.linear(&format!("{name}.attention.self.{part}"), input)?
                .reshape((tokens, HEADS, WIDTH / HEADS))?
                .transpose(0, 1)?
                .contiguous()
        };
        let scores =
            (heads("query")?.matmul(&heads("key")?.t()?)? / ((WIDTH / HEADS) as f64).sqrt())?;
        let scores = scores
            .broadcast_sub(&scores.max_keepdim(D::Minus1)?)?
            .exp()?;
        let attended = scores
            .broadcast_div(&scores.sum_keepdim(D::Minus1)?)?
            .matmul(&heads("value")?)?
            .transpose(0, 1)?
            .reshape((tokens, WIDTH))?;
        let attended = self.residual(&format!("{name}.attention.output"), &attended, input)?;
        self.residual(
            &format!("{name}.output"),
            &self
                .linear(&format!("{name}.intermediate.dense"), &attended)?
                .gelu_erf()?,
            &attended,
        )
    }

    fn residual(&self, name: &str, input: &Tensor, skipped: &Tensor) -> Result<Tensor> {
        self.normalise(
            name,
            &(self.linear(&format!("{name}.dense"), input)? + skipped)?,
        )
    }

    fn linear(&self, name: &str, input: &Tensor) -> Result<Tensor> {
        input
            .matmul(&self.weight(name, "weight")?.t()?)?
            .broadcast_add(self.weight(name, "bias")?)
    }

    fn normalise(&self, name: &str, input: &Tensor) -> Result<Tensor> {
        let centred = input.broadcast_sub(&input.mean_keepdim(D::Minus1)?)?;
        let deviation = (centred.sqr()?.mean_keepdim(D::Minus1)? + EPSILON)?.sqrt()?;
        centred
            .broadcast_div(&deviation)?
            .broadcast_mul(self.weight(name, "LayerNorm.weight")?)?
            .broadcast_add(self.weight(name, "LayerNorm.bias")?)
    }

    fn weight(&self, name: &str, part: &str) -> Result<&Tensor> {
        self.weights
            .get(&format!("{name}.{part}"))
            .ok_or_else(|| Error::msg(format!("the model has no {name}.{part}")))
    }
}
