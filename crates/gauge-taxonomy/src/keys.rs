//! Where the keys of models are kept.

/// The environment variables that hold a judge's or an author's key. Remove them from the
/// environment of any program that is started, unless it is the agent under test.
pub const KEY_VARIABLES: &[&str] = &[
    "WEBMCP_GAUGE_JUDGE_API_KEY",
    "WEBMCP_GAUGE_AUTHOR_API_KEY",
    "OPENAI_API_KEY",
    "ANTHROPIC_API_KEY",
    "GOOGLE_API_KEY",
    "GEMINI_API_KEY",
    "AZURE_OPENAI_AD_TOKEN",
    "AZURE_OPENAI_API_KEY",
    "OPENROUTER_API_KEY",
    "OLLAMA_API_KEY",
];
