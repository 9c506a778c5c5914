//! The languages that notices come in.

use pinchbot_workspace::TemplateLanguage;
use serde::Deserialize;

// The language of a notice. A doc comment here would enter the list of settings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, schemars::JsonSchema)]
#[schemars(extend("aliases" = ["en-US", "en-GB", "English", "zh-CN", "zh-Hans", "zh_CN", "Chinese", "中文", "pt-BR"]))]
pub enum Language {
    #[default]
    #[serde(rename = "en", alias = "en-US", alias = "en-GB", alias = "English")]
    English,
    #[serde(rename = "zh", alias = "zh-CN", alias = "zh-Hans", alias = "zh_CN", alias = "Chinese", alias = "中文")]
    Chinese,
    #[serde(rename = "es")]
    Spanish,
    #[serde(rename = "pt", alias = "pt-BR")]
    Portuguese,
    #[serde(rename = "ru")]
    Russian,
    #[serde(rename = "de")]
    German,
    #[serde(rename = "fr")]
    French,
    #[serde(rename = "ja")]
    Japanese,
}

impl Language {
    pub const ALL: [Self; 8] = [
        Self::English,
        Self::Chinese,
        Self::Spanish,
        Self::Portuguese,
        Self::Russian,
        Self::German,
        Self::French,
        Self::Japanese,
    ];

    /// Reads a tag such as `pt-BR`.
    pub fn of_locale(locale: &str) -> Option<Self> {
        let code = locale.split('-').next()?;
        Self::ALL.into_iter().find(|language| language.code().eq_ignore_ascii_case(code))
    }

    /// As in ISO 639-1. It is also the name of its folder of translations.
    pub fn code(self) -> &'static str {
        ["en", "zh", "es", "pt", "ru", "de", "fr", "ja"][self as usize]
    }

    /// What its speakers call it.
    pub fn own_name(self) -> &'static str {
        ["English", "中文", "Español", "Português", "Русский", "Deutsch", "Français", "日本語"][self as usize]
    }

    /// The first workspace files exist in two languages only.
    pub fn of_templates(self) -> TemplateLanguage {
        if self == Self::Chinese { TemplateLanguage::Chinese } else { TemplateLanguage::English }
    }
}
