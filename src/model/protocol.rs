//! The API formats that model servers speak.

/// The API format that a server speaks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Protocol {
    Chat,
    Responses,
    Messages,
}

impl Protocol {
    /// Parses the `api` setting. Gemini and Ollama are reached through their compatible endpoints.
    pub fn named(api: &str) -> Option<Self> {
        match api {
            "openai-completions" | "google-generative-ai" | "ollama" => Some(Self::Chat),
            "openai-responses" => Some(Self::Responses),
            "anthropic-messages" => Some(Self::Messages),
            _ => None,
        }
    }

    pub fn path(self) -> &'static str {
        match self {
            Self::Chat => "/chat/completions",
            Self::Responses => "/responses",
            Self::Messages => "/messages",
        }
    }
}
