//! The ways in which servers that speak one protocol differ.
//!
//! A preset lists those that are known. Most others are learnt from the server's refusal, so nobody has to configure them.

use crate::failure::RawFailure;

/// One way in which a server differs. A variant's position is its bit in a stored `Wire`, so add new ones at the end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Quirk {
    NoTools,
    NoPictures,
    /// `reasoning_content` must be on every assistant message, if only empty (DeepSeek).
    ReasoningAlways,
    /// Tool calls need a thought signature (Gemini).
    SignedCalls,
    MaxCompletionTokens,
    NoStreamOptions,
    NoEncryptedReasoning,
    /// User and assistant must take turns (Gemma and Mistral chat templates).
    StrictTurns,
    /// Call ids are nine letters or digits (Mistral).
    ShortIds,
    /// The server accepts `prompt_cache_key` in Chat Completions.
    CacheKey,
    /// Claude behind Chat Completions: it needs cache markers and plain ids, and signs the prefix.
    Claude,
    /// The server refuses the provider data in this one conversation, as it may after a change of key.
    StaleNative,
    /// The server refused this one request, perhaps because of its thinking parameters.
    NoThinkingParams,
    /// The model is a Claude that takes `budget_tokens` instead of an effort.
    ThinkingBudget,
    /// The model gives no summary of its reasoning.
    NoSummary,
    // Each of these means that the model refuses one thinking level.
    NoOff,
    NoMinimal,
    NoLow,
    NoMedium,
    NoHigh,
    NoXhigh,
    /// The server takes cache markers, but none with a lifetime.
    NoLongCache,
    NoTemperature,
    /// The model refuses one of the other sampling settings in `params`.
    NoOtherSampling,
    /// The server refuses the schema of a tool that someone else wrote, so those schemas are sent as text.
    SchemasAsText,
    /// The model has thought up to its output limit in this one request, and is asked to think as little as it can.
    LeastThinking,
}

const SYMPTOMS: &[(Quirk, &[&str])] = &[
    (
        Quirk::NoTools,
        &[
            "does not support tools",
            "does not support function calling",
            "tools param requires --jinja",
            "--enable-auto-tool-choice",
            "no endpoints found that support tool use",
            "`tool calling` is not supported",
            "function calling is not enabled",
            "tools are not supported",
        ],
    ),
    (Quirk::ReasoningAlways, &["must be passed back", "reasoning_content is missing", "missing `reasoning_content`"]),
    (Quirk::SignedCalls, &["thought_signature"]),
    (Quirk::MaxCompletionTokens, &["max_completion_tokens"]),
    (Quirk::NoStreamOptions, &["stream_options"]),
    (Quirk::NoLongCache, &[".ttl", "`ttl`", "'ttl'"]),
    (Quirk::NoEncryptedReasoning, &["encrypted content is not supported"]),
    (Quirk::StrictTurns, &["roles must alternate", "unexpected role 'user' after role 'tool'"]),
    (Quirk::ShortIds, &["with a length of 9"]),
    (
        Quirk::StaleNative,
        &[
            "bound to a different conversation",
            "invalid `signature`",
            "cannot be modified",
            "cannot contain `thinking`",
            "invalid_encrypted_content",
            "thought signature",
            "reasoning_content",
        ],
    ),
];

/// A set of quirks, as bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Quirks(pub u32);

impl Quirks {
    pub const NONE: Self = Self(0);

    pub const fn with(self, quirk: Quirk) -> Self {
        Self(self.0 | 1 << quirk as u32)
    }

    pub fn without(self, quirk: Quirk) -> Self {
        Self(self.0 & !Self::NONE.with(quirk).0)
    }

    /// Returns the quirks that hold for the model, and not just for one request.
    pub fn lasting(self) -> Self {
        self.without(Quirk::StaleNative).without(Quirk::NoThinkingParams).without(Quirk::LeastThinking)
    }

    pub fn has(self, quirk: Quirk) -> bool {
        self.with(quirk) == self
    }

    /// Returns a quirk that is not set yet and would explain the refusal.
    pub fn suggested_by(self, error: &RawFailure) -> Option<Quirk> {
        let (quirk, _) = SYMPTOMS.iter().find(|(quirk, phrases)| !self.has(*quirk) && error.mentions(phrases))?;
        error.may_be_refusal().then_some(*quirk)
    }
}

#[cfg(test)]
mod tests {
    use super::{Quirk::*, *};

    #[test]
    fn stored_quirks_keep_their_meaning() {
        let by_bit = [
            NoTools,
            NoPictures,
            ReasoningAlways,
            SignedCalls,
            MaxCompletionTokens,
            NoStreamOptions,
            NoEncryptedReasoning,
            StrictTurns,
            ShortIds,
            CacheKey,
            Claude,
            StaleNative,
            NoThinkingParams,
            ThinkingBudget,
            NoSummary,
            NoOff,
            NoMinimal,
            NoLow,
            NoMedium,
            NoHigh,
            NoXhigh,
            NoLongCache,
            NoTemperature,
            NoOtherSampling,
            SchemasAsText,
            LeastThinking,
        ];
        for (bit, quirk) in by_bit.into_iter().enumerate() {
            assert_eq!(Quirks::NONE.with(quirk), Quirks(1 << bit), "{quirk:?}");
        }
    }
}
