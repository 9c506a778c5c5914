//! All that Pinchbot says in a chat in its own voice, as Markdown, in English and Chinese side by side.
//! What people typed is escaped on the way in.

/// Declares notices as methods of [`Language`]: `name(arguments) = "English", "Chinese";`.
macro_rules! notices {
    ($($name:ident($($argument:ident: $type:ty),*) = $english:literal, $chinese:literal;)*) => {
        impl $crate::notice::Language {$(
            pub fn $name(self, $($argument: $type),*) -> String {
                match self {
                    Self::English => format!($english),
                    Self::Chinese => format!($chinese),
                }
            }
        )*}
    };
}

mod access;
mod actions;
mod catch_up;
mod commands;
mod marks;
mod media;
mod trouble;
mod turn;
mod why;

use pinchbot_base::secrets;
use pinchbot_common::markdown::escape;
use pinchbot_workspace::TemplateLanguage;
use serde::Deserialize;

pub use self::{marks::Marked, media::Unread};

// The language of the notices. A doc comment here would enter the list of settings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, schemars::JsonSchema)]
#[schemars(extend("aliases" = ["en-US", "en-GB", "English", "zh-CN", "zh-Hans", "zh_CN", "Chinese", "中文"]))]
pub enum Language {
    #[default]
    #[serde(rename = "en", alias = "en-US", alias = "en-GB", alias = "English")]
    English,
    #[serde(rename = "zh", alias = "zh-CN", alias = "zh-Hans", alias = "zh_CN", alias = "Chinese", alias = "中文")]
    Chinese,
}

impl Language {
    pub fn of_templates(self) -> TemplateLanguage {
        self.pick(TemplateLanguage::English, TemplateLanguage::Chinese)
    }

    pub fn pick<T>(self, english: T, chinese: T) -> T {
        match self {
            Self::English => english,
            Self::Chinese => chinese,
        }
    }
}

/// A sentence from an adapter or the system. Scrubbed first, since a secret with escapes in it would go unrecognised.
pub fn plain(sentence: &str) -> String {
    escape(&secrets::scrub(sentence))
}
