//! Options that name a model.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use gauge_judge::{Mode, Shape};
use serde_json::{Map, Value};

use super::values::{json_object, one_of, seconds, shapes};

const MODES: &[(&str, Mode)] = &[("tools", Mode::Tools), ("json", Mode::Json)];

#[derive(Args)]
#[command(next_help_heading = "Judge")]
pub(crate) struct JudgeArgs {
    /// The model that plays the agent: PROVIDER/MODEL for openai, anthropic, google, azure, openrouter or ollama; a name at --base-url; or `embedded`. Repeat it to compare several in one run [env: WEBMCP_GAUGE_JUDGE_MODEL] [default: the embedded baseline]
    #[arg(long, value_name = "MODEL")]
    pub(crate) judge: Vec<String>,
    /// Address of a custom endpoint, which is sent the model's name unchanged. The key is WEBMCP_GAUGE_JUDGE_API_KEY [env: WEBMCP_GAUGE_JUDGE_BASE_URL]
    #[arg(long, value_name = "URL")]
    pub(crate) base_url: Option<String>,
    /// The endpoint's API [env: WEBMCP_GAUGE_JUDGE_SHAPE] [default: the provider's, or else openai]
    #[arg(long, value_name = "SHAPE", value_parser = shapes())]
    pub(crate) judge_shape: Option<Shape>,
    /// A header for each request to the judge. Its value is secret. Can be repeated
    #[arg(long, value_name = "K: V")]
    pub(crate) judge_header: Vec<String>,
    /// Native tool calling, or a JSON answer in text for models without it
    #[arg(long, value_name = "MODE", value_parser = one_of(MODES), default_value = "tools")]
    pub(crate) judge_mode: Mode,
    /// Sampling temperature [default: the provider's]
    #[arg(long, value_name = "T")]
    pub(crate) temperature: Option<f64>,
    /// Maximum tokens in a reply [default: the provider's]
    #[arg(long, value_name = "N")]
    pub(crate) max_tokens: Option<u64>,
    /// Extra fields for each request, as a JSON object
    #[arg(long, value_name = "JSON", value_parser = json_object)]
    pub(crate) judge_extra: Option<Map<String, Value>>,
    /// Seconds to wait for a reply, or for an agent to finish
    #[arg(long, value_name = "S", default_value = "120", value_parser = seconds)]
    pub(crate) judge_timeout: Duration,
    /// Times to retry a request that failed
    #[arg(long, value_name = "N", default_value_t = 4)]
    pub(crate) retries: u32,
    /// Stop after this many requests. --resume goes on
    #[arg(long, value_name = "N")]
    pub(crate) max_requests: Option<u64>,
    /// Stop after this many tokens. --resume goes on
    #[arg(long, value_name = "N")]
    pub(crate) max_tokens_total: Option<u64>,
    #[command(flatten)]
    pub(crate) model: ModelArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Judge")]
pub(crate) struct ModelArgs {
    /// The folder of the embedded judge's model [default: in the user's cache]
    #[arg(long, value_name = "DIR")]
    pub(crate) model_dir: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Author")]
pub(crate) struct AuthorArgs {
    /// The model that writes utterances or descriptions: PROVIDER/MODEL, or a name at its endpoint
    #[arg(long, value_name = "MODEL")]
    pub(crate) author: Option<String>,
    /// Its endpoint, whose key is WEBMCP_GAUGE_AUTHOR_API_KEY [default: --base-url, with the judge's key]
    #[arg(long, value_name = "URL", requires = "author")]
    pub(crate) author_base_url: Option<String>,
    /// That endpoint's API [default: the provider's, or else --judge-shape]
    #[arg(long, value_name = "SHAPE", value_parser = shapes(), requires = "author")]
    pub(crate) author_shape: Option<Shape>,
    /// What the site is for, so that the author does not merely echo the descriptions
    #[arg(long, value_name = "TEXT")]
    pub(crate) about: Option<String>,
}
