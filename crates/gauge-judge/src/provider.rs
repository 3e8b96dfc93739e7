//! The providers that `PROVIDER/MODEL` can name, with their variables and their own addresses.

/// Someone who serves models. Its key goes only to its own host, or to the address in its own variable.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Provider {
    /// `openai/MODEL`.
    OpenAi,
    /// `anthropic/MODEL`.
    Anthropic,
    /// `google/MODEL`, the Gemini API.
    Google,
    /// `azure/DEPLOYMENT`.
    Azure,
    /// `openrouter/VENDOR/MODEL`.
    OpenRouter,
    /// `ollama/MODEL`.
    Ollama,
}

impl Provider {
    /// Every provider.
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    /// What stands before the slash.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The variables that may hold its key. The first that is set is used.
    pub fn key_variables(self) -> &'static [&'static str] {
        match self {
            Self::OpenAi => &["OPENAI_API_KEY"],
            Self::Anthropic => &["ANTHROPIC_API_KEY"],
            Self::Google => &["GOOGLE_API_KEY", "GEMINI_API_KEY"],
            Self::Azure => &["AZURE_OPENAI_AD_TOKEN", "AZURE_OPENAI_API_KEY"],
            Self::OpenRouter => &["OPENROUTER_API_KEY"],
            Self::Ollama => &["OLLAMA_API_KEY"],
        }
    }

    /// The variable that may hold its address.
    pub fn address_variable(self) -> &'static str {
        match self {
            Self::OpenAi => "OPENAI_BASE_URL",
            Self::Anthropic => "ANTHROPIC_BASE_URL",
            Self::Google => "GOOGLE_GEMINI_BASE_URL",
            Self::Azure => "AZURE_OPENAI_ENDPOINT",
            Self::OpenRouter => "OPENROUTER_BASE_URL",
            Self::Ollama => "OLLAMA_HOST",
        }
    }

    /// The address that the provider itself runs. Azure has none: each host there is a customer's.
    pub fn home(self) -> Option<&'static str> {
        match self {
            Self::OpenAi => Some("https://api.openai.com/v1"),
            Self::Anthropic => Some("https://api.anthropic.com"),
            Self::Google => Some("https://generativelanguage.googleapis.com/v1beta/openai"),
            Self::Azure => None,
            Self::OpenRouter => Some("https://openrouter.ai/api/v1"),
            Self::Ollama => Some("https://ollama.com"),
        }
    }
}
