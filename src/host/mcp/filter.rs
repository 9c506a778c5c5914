//! A server's `toolFilter`, which says which of its tools exist for the bot.

use pinchbot_base::text::fits_pattern;
use serde::Deserialize;

/// Which of a server's tools are used. Each entry is the server's own name for a tool, and may hold `*`.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ToolFilter {
    /// Only these tools, by the server's own names or patterns with `*`.
    include: Vec<String>,
    /// Never these.
    exclude: Vec<String>,
}

impl ToolFilter {
    pub fn admits(&self, name: &str) -> bool {
        let lists = |patterns: &[String]| patterns.iter().any(|pattern| fits_pattern(pattern.trim(), name));
        (self.include.is_empty() || lists(&self.include)) && !lists(&self.exclude)
    }
}
