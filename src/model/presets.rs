//! The providers that need no more than a key or an address.

use std::time::Duration;

use crate::{
    price::Price,
    quirks::{Quirk, Quirks},
    thinking_params::ThinkingFormat,
};

/// The built-in settings of one provider.
#[derive(Debug)]
pub struct Preset {
    pub id: &'static str,
    pub title: &'static str,
    pub key_variable: Option<&'static str>,
    /// Where to get a key, or the program itself if it needs none.
    pub key_source: &'static str,
    /// The model's id, without the provider in front.
    pub default_model: &'static str,
    pub local: bool,
    pub base_url: &'static str,
    pub aliases: &'static [&'static str],
    /// These variables are read if `key_variable` is not set.
    pub other_key_variables: &'static [&'static str],
    /// The default model's list price on 2026-12-25.
    pub(super) price: Option<Price>,
    /// In version 0.1.0 this id named a custom provider, and its key chose no model. Such set-ups keep their meaning.
    pub(super) was_custom: bool,
    pub(super) embedding_model: Option<&'static str>,
    pub(super) transcription_model: Option<&'static str>,
    pub(super) speech_model: Option<&'static str>,
    /// The default model that makes pictures, with the price of pictures as its input and output.
    pub(super) picture_model: Option<(&'static str, Price)>,
    pub(super) voice: &'static str,
    /// Voice notes are Opus, so that is asked for wherever the provider has it.
    pub(super) speech_format: &'static str,
    /// The provider's models that are known to take no pictures.
    pub(super) text_only_models: &'static [&'static str],
    pub(super) api: &'static str,
    /// This is assumed for all of the provider's models, so it errs on the small side.
    pub(super) context_window: usize,
    pub(super) max_output: usize,
    /// How long after a request its prompt is sure to be still cached.
    pub(super) cache_lifetime: Duration,
    pub(super) quirks: Quirks,
    /// How the thinking level is written in a Chat Completions request.
    pub(super) thinking_format: ThinkingFormat,
}

impl Preset {
    /// Finds a preset by its id or an alias, ignoring case.
    pub fn find(name: &str) -> Option<&'static Self> {
        PRESETS.iter().find(|preset| preset.aliases.iter().chain([&preset.id]).any(|id| id.eq_ignore_ascii_case(name)))
    }

    pub fn is_ollama(&self) -> bool {
        self.id == OLLAMA.id
    }

    pub fn default_ref(&self) -> String {
        format!("{}/{}", self.id, self.default_model)
    }

    pub(super) fn key_variables(&self) -> impl Iterator<Item = &'static str> {
        self.key_variable.into_iter().chain(self.other_key_variables.iter().copied())
    }
}

/// What is assumed of a provider that has no preset.
pub(super) const CUSTOM: Preset = Preset {
    id: "",
    title: "",
    key_variable: None,
    key_source: "",
    default_model: "",
    local: false,
    base_url: "",
    aliases: &[],
    other_key_variables: &[],
    price: None,
    was_custom: false,
    embedding_model: None,
    transcription_model: None,
    speech_model: None,
    picture_model: None,
    voice: "alloy",
    speech_format: "opus",
    text_only_models: &[],
    api: "openai-completions",
    context_window: 128_000,
    max_output: 8192,
    cache_lifetime: Duration::from_mins(5),
    quirks: Quirks::NONE,
    thinking_format: ThinkingFormat::Effort,
};

/// Thinking counts as output, and these providers' models think by default.
const HOSTED: Preset = Preset { context_window: 200_000, max_output: 16_384, ..CUSTOM };

pub(super) const OPENROUTER: Preset = Preset {
    id: "openrouter",
    title: "OpenRouter",
    key_variable: Some("OPENROUTER_API_KEY"),
    key_source: "https://openrouter.ai/keys",
    base_url: "https://openrouter.ai/api/v1",
    default_model: "auto",
    speech_model: Some("hexgrad/kokoro-82m"),
    voice: "af_alloy",
    speech_format: "mp3",
    thinking_format: ThinkingFormat::OpenRouter,
    ..CUSTOM
};

pub(super) const GOOGLE: Preset = Preset {
    id: "google",
    title: "Google Gemini",
    aliases: &["gemini"],
    key_variable: Some("GEMINI_API_KEY"),
    other_key_variables: &["GOOGLE_API_KEY"],
    key_source: "https://aistudio.google.com/apikey",
    base_url: "https://generativelanguage.googleapis.com/v1beta/openai",
    default_model: "gemini-flash-latest",
    price: Some(Price::listed(1.5, 7.5, 0.15)),
    thinking_format: ThinkingFormat::Gemini,
    embedding_model: Some("gemini-embedding-001"),
    picture_model: Some(("gemini-nano-banana-2.1", Price::listed(1.5, 30.0, 1.5))),
    quirks: Quirks::NONE.with(Quirk::SignedCalls),
    ..HOSTED
};

const QWEN: Preset = Preset {
    id: "qwen",
    title: "Qwen",
    aliases: &["modelstudio", "qwencloud", "dashscope"],
    key_variable: Some("QWEN_API_KEY"),
    other_key_variables: &["MODELSTUDIO_API_KEY", "DASHSCOPE_API_KEY"],
    key_source: "https://modelstudio.console.alibabacloud.com",
    base_url: "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
    default_model: "qwen3.7-plus",
    price: Some(Price::listed(0.4, 1.6, 0.08)),
    text_only_models: &["qwen3.7-max"],
    thinking_format: ThinkingFormat::Qwen,
    ..CUSTOM
};

const MOONSHOT: Preset = Preset {
    id: "moonshot",
    title: "Kimi",
    aliases: &["kimi", "moonshotai"],
    key_variable: Some("MOONSHOT_API_KEY"),
    other_key_variables: &["KIMI_API_KEY"],
    key_source: "https://platform.moonshot.ai",
    base_url: "https://api.moonshot.ai/v1",
    default_model: "kimi-k3",
    price: Some(Price::listed(3.0, 15.0, 0.3)),
    thinking_format: ThinkingFormat::Switch,
    ..HOSTED
};

const ZAI: Preset = Preset {
    id: "zai",
    title: "GLM",
    aliases: &["glm", "z.ai", "z-ai"],
    key_variable: Some("ZAI_API_KEY"),
    other_key_variables: &["Z_AI_API_KEY"],
    key_source: "https://z.ai/manage-apikey/apikey-list",
    base_url: "https://api.z.ai/api/paas/v4",
    default_model: "glm-5.3",
    price: Some(Price::listed(1.4, 4.4, 0.26)),
    text_only_models: &["glm-5", "glm-5.1", "glm-5.2", "glm-5.3"],
    thinking_format: ThinkingFormat::Switch,
    ..HOSTED
};

const MINIMAX: Preset = Preset {
    id: "minimax",
    title: "MiniMax",
    key_variable: Some("MINIMAX_API_KEY"),
    key_source: "https://platform.minimax.io",
    base_url: "https://api.minimax.io/anthropic/v1",
    api: "anthropic-messages",
    default_model: "MiniMax-M3",
    price: Some(Price::listed(0.3, 1.2, 0.06)),
    text_only_models: &["MiniMax-M2.7", "MiniMax-M2.7-highspeed"],
    was_custom: true,
    ..HOSTED
};

pub(super) const LM_STUDIO: Preset = Preset {
    id: "lmstudio",
    title: "LM Studio",
    aliases: &["lm-studio"],
    key_source: "https://lmstudio.ai",
    other_key_variables: &["LM_API_TOKEN"],
    base_url: "http://127.0.0.1:1234/v1",
    default_model: "openai/gpt-oss-20b",
    local: true,
    // LM Studio loads a model with this window, unless it is told otherwise.
    context_window: 4096,
    was_custom: true,
    ..CUSTOM
};

pub(super) const OLLAMA: Preset = Preset {
    id: "ollama",
    title: "Ollama",
    key_source: "https://ollama.com/download",
    other_key_variables: &["OLLAMA_API_KEY"],
    base_url: "http://127.0.0.1:11434/v1",
    default_model: "gemma4",
    embedding_model: Some("nomic-embed-text"),
    local: true,
    // This is Ollama's own default. Beyond it, Ollama drops old messages with no error.
    context_window: 4096,
    ..CUSTOM
};

/// All presets, in the order in which a default provider is chosen, except that those with `was_custom` come last.
pub const PRESETS: &[Preset] = &[
    Preset {
        id: "anthropic",
        title: "Anthropic Claude",
        aliases: &["claude"],
        key_variable: Some("ANTHROPIC_API_KEY"),
        key_source: "https://console.anthropic.com/settings/keys",
        base_url: "https://api.anthropic.com/v1",
        api: "anthropic-messages",
        default_model: "claude-sonnet-5-5",
        price: Some(Price::listed(2.0, 10.0, 0.1).with_cache_write(2.5)),
        ..HOSTED
    },
    Preset {
        id: "openai",
        title: "OpenAI",
        key_variable: Some("OPENAI_API_KEY"),
        key_source: "https://platform.openai.com/api-keys",
        base_url: "https://api.openai.com/v1",
        api: "openai-responses",
        price: Some(Price::listed(2.0, 12.0, 0.2).with_cache_write(2.5)),
        default_model: "gpt-5.6-terra",
        embedding_model: Some("text-embedding-3-small"),
        transcription_model: Some("gpt-transcribe"),
        // OpenAI has no successor at this endpoint. The name stays for the servers that imitate it.
        speech_model: Some("gpt-4o-mini-tts"),
        picture_model: Some(("gpt-image-2.6-flare", Price::listed(8.0, 30.0, 8.0))),
        cache_lifetime: Duration::from_mins(30),
        quirks: Quirks::NONE.with(Quirk::MaxCompletionTokens).with(Quirk::CacheKey),
        ..HOSTED
    },
    OPENROUTER,
    GOOGLE,
    Preset {
        id: "deepseek",
        title: "DeepSeek",
        key_variable: Some("DEEPSEEK_API_KEY"),
        key_source: "https://platform.deepseek.com/api_keys",
        base_url: "https://api.deepseek.com/v1",
        default_model: "deepseek-flash",
        price: Some(Price::listed(0.3, 1.2, 0.006)),
        text_only_models: &["deepseek-v4-pro"],
        thinking_format: ThinkingFormat::Switch,
        quirks: Quirks::NONE.with(Quirk::ReasoningAlways),
        ..HOSTED
    },
    QWEN,
    Preset {
        id: "qwen-cn",
        title: "Qwen (mainland China)",
        aliases: &["bailian"],
        key_variable: Some("QWEN_CN_API_KEY"),
        other_key_variables: &["DASHSCOPE_API_KEY", "QWEN_API_KEY"],
        key_source: "https://bailian.console.aliyun.com",
        base_url: "https://dashscope.aliyuncs.com/compatible-mode/v1",
        price: None,
        ..QWEN
    },
    MOONSHOT,
    Preset {
        id: "moonshot-cn",
        title: "Kimi (mainland China)",
        aliases: &["kimi-cn"],
        key_variable: Some("MOONSHOT_CN_API_KEY"),
        other_key_variables: &["MOONSHOT_API_KEY", "KIMI_API_KEY"],
        key_source: "https://platform.moonshot.cn",
        base_url: "https://api.moonshot.cn/v1",
        ..MOONSHOT
    },
    ZAI,
    Preset {
        id: "zai-cn",
        title: "GLM (mainland China)",
        aliases: &["glm-cn", "zhipu", "bigmodel"],
        key_variable: Some("ZHIPUAI_API_KEY"),
        other_key_variables: &["ZAI_API_KEY"],
        key_source: "https://open.bigmodel.cn",
        base_url: "https://open.bigmodel.cn/api/paas/v4",
        price: None,
        ..ZAI
    },
    Preset {
        id: "groq",
        title: "Groq",
        key_variable: Some("GROQ_API_KEY"),
        key_source: "https://console.groq.com/keys",
        base_url: "https://api.groq.com/openai/v1",
        default_model: "openai/gpt-oss-120b",
        price: Some(Price::listed(0.33, 0.71, 0.17)),
        text_only_models: &["openai/gpt-oss-120b", "openai/gpt-oss-20b"],
        transcription_model: Some("whisper-large-v3-turbo"),
        ..CUSTOM
    },
    Preset {
        id: "xai",
        title: "xAI Grok",
        aliases: &["x-ai", "grok"],
        key_variable: Some("XAI_API_KEY"),
        key_source: "https://console.x.ai",
        base_url: "https://api.x.ai/v1",
        api: "openai-responses",
        default_model: "grok-4.7",
        price: Some(Price::listed(2.0, 6.0, 0.5)),
        was_custom: true,
        ..HOSTED
    },
    Preset {
        id: "mistral",
        title: "Mistral",
        key_variable: Some("MISTRAL_API_KEY"),
        key_source: "https://console.mistral.ai",
        base_url: "https://api.mistral.ai/v1",
        default_model: "mistral-large-latest",
        price: Some(Price::listed(0.7, 2.1, 0.07)),
        text_only_models: &["codestral-latest"],
        quirks: Quirks::NONE.with(Quirk::ShortIds).with(Quirk::StrictTurns),
        was_custom: true,
        ..CUSTOM
    },
    MINIMAX,
    Preset {
        id: "minimax-cn",
        title: "MiniMax (mainland China)",
        key_variable: Some("MINIMAX_CN_API_KEY"),
        other_key_variables: &["MINIMAX_API_KEY"],
        key_source: "https://platform.minimaxi.com",
        base_url: "https://api.minimaxi.com/anthropic/v1",
        price: Some(Price::listed(0.31, 1.25, 0.06)),
        ..MINIMAX
    },
    LM_STUDIO,
    OLLAMA,
];
