//! Writes the thinking level in the format that each server expects.
//!
//! If the server refuses a level, the neighbouring level is tried, and in the end the model's default.

use serde_json::{Value, json};

use crate::{
    failure::{FailureClass, RawFailure},
    message::Request,
    quirks::{Quirk, Quirks},
    thinking::Thinking,
};

/// Anthropic takes no smaller budget.
const MIN_BUDGET: usize = 1024;

impl Thinking {
    fn effort(self) -> &'static str {
        if self == Self::Off { "none" } else { self.name() }
    }

    /// Returns the effort for a server whose scale starts at `low`.
    fn coarse_effort(self) -> &'static str {
        if self == Self::Minimal { "low" } else { self.name() }
    }

    /// Returns the thinking budget in tokens. A quarter of the output is left for the answer.
    fn budget(self, max_output: usize) -> usize {
        [0, MIN_BUDGET, 2048, 4096, 8192, 24_576][self as usize].min(max_output / 4 * 3)
    }

    /// Returns the quirk of a model that refuses this level, and the level to try next.
    fn if_refused(self) -> (Quirk, Option<Self>) {
        match self {
            Self::Off => (Quirk::NoOff, Some(Self::Minimal)),
            Self::Minimal => (Quirk::NoMinimal, Some(Self::Low)),
            Self::Low => (Quirk::NoLow, None),
            Self::Medium => (Quirk::NoMedium, None),
            Self::High => (Quirk::NoHigh, None),
            Self::Xhigh => (Quirk::NoXhigh, Some(Self::High)),
        }
    }
}

/// How a server expects the thinking level to be written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ThinkingFormat {
    /// Chat Completions' own `reasoning_effort`.
    Effort,
    /// A switch beside the effort (DeepSeek, GLM, Kimi).
    Switch,
    Gemini,
    OpenRouter,
    Qwen,
    Responses,
    Claude,
}

impl ThinkingFormat {
    /// Parses the setting `compat.thinkingFormat`.
    pub fn named(format: &str) -> Option<Self> {
        match format {
            "openai" => Some(Self::Effort),
            "deepseek" | "zai" => Some(Self::Switch),
            "openrouter" => Some(Self::OpenRouter),
            "qwen" => Some(Self::Qwen),
            _ => None,
        }
    }
}

/// The thinking parameters of one request, adjusted for the model's quirks.
pub(super) struct ThinkingParams {
    thinking_format: ThinkingFormat,
    level: Option<Thinking>,
    summary: bool,
    /// The model is a Claude from before adaptive thinking, which takes a token budget.
    budgeted: bool,
}

impl ThinkingParams {
    pub fn new(request: &Request, thinking_format: ThinkingFormat, quirks: Quirks) -> Self {
        let is_allowed = !quirks.has(Quirk::NoThinkingParams);
        let budgeted = quirks.has(Quirk::ThinkingBudget);
        let wish = if quirks.has(Quirk::LeastThinking) { Some(Thinking::Off) } else { request.thinking };
        let mut levels = std::iter::successors(wish, |level| level.if_refused().1);
        let level = levels.find(|level| is_allowed && !quirks.has(level.if_refused().0));
        let opt_in =
            matches!(thinking_format, ThinkingFormat::Gemini | ThinkingFormat::Responses | ThinkingFormat::Claude)
                && !budgeted;
        let wanted = is_allowed && request.show_reasoning && level != Some(Thinking::Off);
        Self { thinking_format, level, summary: wanted && opt_in && !quirks.has(Quirk::NoSummary), budgeted }
    }

    /// Returns the fields to add to the request's body.
    pub fn fields(&self, max_output: usize) -> Option<Value> {
        use Thinking::Off;
        use ThinkingFormat::*;
        let budget = |level: Thinking| level.budget(max_output);
        let fields = match (self.thinking_format, self.level) {
            (_, None) if !self.summary => return None,
            (Switch | Claude, Some(Off)) => json!({"thinking": {"type": "disabled"}}),
            (Claude, Some(level)) if self.budgeted => {
                let tokens = Some(budget(level)).filter(|tokens| *tokens >= MIN_BUDGET)?;
                json!({"thinking": {"type": "enabled", "budget_tokens": tokens}})
            }
            (Claude, level) => json!({
                "thinking": {"type": "adaptive", "display": self.summary.then_some("summarized")},
                "output_config": level.map(|level| json!({"effort": level.coarse_effort()})),
            }),
            (Responses, level) => {
                json!({"reasoning": {"effort": level.map(Thinking::effort), "summary": self.summary.then_some("auto")}})
            }
            // Gemini takes its own settings or `reasoning_effort`, but not both.
            (Gemini, level) if self.summary => {
                let config = json!({"include_thoughts": true, "thinking_budget": level.map(budget)});
                json!({"extra_body": {"google": {"thinking_config": config}}})
            }
            (Effort | Gemini, level) => json!({"reasoning_effort": level?.effort()}),
            (Switch, level) => json!({"thinking": {"type": "enabled"}, "reasoning_effort": level?.coarse_effort()}),
            (OpenRouter, level) => json!({"reasoning": {"effort": level?.effort()}}),
            (Qwen, Some(Off)) => json!({"enable_thinking": false}),
            (Qwen, level) => json!({"enable_thinking": true, "thinking_budget": budget(level?)}),
        };
        Some(without_nulls(fields))
    }

    /// Returns the quirk that would explain a refusal of these parameters. Each quirk removes an option, so the retries
    /// end.
    pub fn quirk_for(&self, error: &RawFailure) -> Option<Quirk> {
        // llama.cpp refuses with status 500. An outage may name a model that has "thinking" in its id.
        let by_template =
            error.class == FailureClass::Unavailable && error.mentions(&["reasoning effort", "reasoning_effort"]);
        if !(error.class == FailureClass::Other || by_template) || (self.level.is_none() && !self.summary) {
            return None;
        }
        let adaptive =
            self.thinking_format == ThinkingFormat::Claude && !self.budgeted && self.level != Some(Thinking::Off);
        // A complaint about `redacted_thinking` concerns only the current tool loop, and says nothing about later
        // turns.
        let is_about_thinking = error.mentions(&["reasoning", "think", "thoughts", "effort", "output_config", "思考"])
            && !error.mentions(&["redacted_thinking"]);
        if !is_about_thinking {
            return Some(Quirk::NoThinkingParams);
        }
        if self.summary && error.mentions(&["summar", "display", "thoughts"]) {
            return Some(Quirk::NoSummary);
        }
        if adaptive && error.mentions(&["adaptive", "effort parameter", "output_config:"]) {
            return Some(Quirk::ThinkingBudget);
        }
        Some(match self.level {
            Some(level) => level.if_refused().0,
            None => Quirk::NoSummary,
        })
    }
}

fn without_nulls(value: Value) -> Value {
    let Value::Object(fields) = value else { return value };
    fields.into_iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key, without_nulls(value))).collect()
}
