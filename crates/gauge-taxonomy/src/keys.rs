//! Where the keys of models are kept.

/// The environment variables that hold a judge's or an author's key. Remove them from the
/// environment of any program that is started, unless it is the agent under test.
pub const KEY_VARIABLES: &[&str] = &[
    "WEBMCP_GAUGE_JUDGE_API_KEY",
    "WEBMCP_GAUGE_AUTHOR_API_KEY",
    "OPENAI_API_KEY",
    "ANTHROPIC_API_KEY",
];
