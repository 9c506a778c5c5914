//! How hard a model is asked to think, in each server's words.
//!
//! A level is a wish: one that the server refuses gives way to its neighbour, and in the end to the model's default.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    Request,
    failure::{Class, Fault},
    quirks::{Quirk, Quirks},
};

/// Anthropic takes no smaller budget.
const MIN_BUDGET: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Thinking {
    Off,
    Minimal,
    Low,
    Medium,
    High,
    Xhigh,
}

/// A word that names no thinking level.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0:?} is not a thinking level: use one of {levels}", levels = Thinking::ALL.map(Thinking::name).join(", "))]
pub struct UnknownLevel(String);

impl Thinking {
    pub const ALL: [Self; 6] = [Self::Off, Self::Minimal, Self::Low, Self::Medium, Self::High, Self::Xhigh];

    fn name(self) -> &'static str {
        ["off", "minimal", "low", "medium", "high", "xhigh"][self as usize]
    }

    fn effort(self) -> &'static str {
        if self == Self::Off { "none" } else { self.name() }
    }

    /// For a scale that starts at `low`.
    fn coarse_effort(self) -> &'static str {
        if self == Self::Minimal { "low" } else { self.name() }
    }

    /// In tokens. A quarter of the output is left for the answer.
    fn budget(self, max_output: usize) -> usize {
        [0, MIN_BUDGET, 2048, 4096, 8192, 24_576][self as usize].min(max_output / 4 * 3)
    }

    /// The quirk of a model that refuses this level, and the level to try then.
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

impl fmt::Display for Thinking {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Thinking {
    type Err = UnknownLevel;

    fn from_str(word: &str) -> Result<Self, UnknownLevel> {
        let found = Self::ALL.into_iter().find(|level| level.name().eq_ignore_ascii_case(word));
        found.ok_or_else(|| UnknownLevel(word.to_owned()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Wording {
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

impl Wording {
    /// From `compat.thinkingFormat`.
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

/// What is left of a request's wishes once the model's quirks are allowed for.
pub(super) struct Wish {
    wording: Wording,
    level: Option<Thinking>,
    summary: bool,
    /// Claude from before adaptive thinking.
    budgeted: bool,
}

impl Wish {
    pub fn new(request: &Request, wording: Wording, quirks: Quirks) -> Self {
        let wishing = !quirks.has(Quirk::NoWish);
        let budgeted = quirks.has(Quirk::ThinkingBudget);
        let mut levels = std::iter::successors(request.thinking, |level| level.if_refused().1);
        let level = levels.find(|level| wishing && !quirks.has(level.if_refused().0));
        let opt_in = matches!(wording, Wording::Gemini | Wording::Responses | Wording::Claude) && !budgeted;
        let wanted = wishing && request.show_reasoning && level != Some(Thinking::Off);
        Self { wording, level, summary: wanted && opt_in && !quirks.has(Quirk::NoSummary), budgeted }
    }

    /// To add to the request's body.
    pub fn fields(&self, max_output: usize) -> Option<Value> {
        use Thinking::Off;
        use Wording::*;
        let budget = |level: Thinking| level.budget(max_output);
        let fields = match (self.wording, self.level) {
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

    /// The part of the wish that would explain the refusal. Each answer leaves less to wish for, so retries end.
    pub fn blamed_for(&self, fault: &Fault) -> Option<Quirk> {
        // llama.cpp refuses with status 500. An outage may name a model that has "thinking" in its id.
        let by_template =
            fault.class == Class::Unavailable && fault.mentions(&["reasoning effort", "reasoning_effort"]);
        if !(fault.class == Class::Other || by_template) || (self.level.is_none() && !self.summary) {
            return None;
        }
        let adaptive = self.wording == Wording::Claude && !self.budgeted && self.level != Some(Thinking::Off);
        // Claude wants a tool loop to end as it began, which says nothing about later turns.
        let about_wish = fault.mentions(&["reasoning", "think", "thoughts", "effort", "output_config", "思考"])
            && !fault.mentions(&["redacted_thinking"]);
        Some(match self.level {
            _ if !about_wish => Quirk::NoWish,
            _ if self.summary && fault.mentions(&["summar", "display", "thoughts"]) => Quirk::NoSummary,
            _ if adaptive && fault.mentions(&["adaptive", "effort parameter", "output_config:"]) => {
                Quirk::ThinkingBudget
            }
            Some(level) => level.if_refused().0,
            None => Quirk::NoSummary,
        })
    }
}

fn without_nulls(value: Value) -> Value {
    let Value::Object(fields) = value else { return value };
    fields.into_iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key, without_nulls(value))).collect()
}
