//! What model calls have cost, and what that is counted against.

use std::ops::AddAssign;

use pinchbot_base::scope::SessionKey;
use pinchbot_model::Bill;
use serde::Serialize;

/// Why a model was called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Chat,
    Compaction,
    Boot,
    Heartbeat,
    Job,
    Subagent,
    Upkeep,
    Webhook,
}

impl Cause {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Chat => "chat",
            Self::Compaction => "compaction",
            Self::Boot => "boot",
            Self::Heartbeat => "heartbeat",
            Self::Job => "job",
            Self::Subagent => "subagent",
            Self::Upkeep => "upkeep",
            Self::Webhook => "webhook",
        }
    }
}

/// What a report on usage is summed by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Breakdown {
    Day,
    Chat,
    Model,
    Cause,
    Person,
}

impl Breakdown {
    pub const ALL: [Self; 5] = [Self::Day, Self::Chat, Self::Model, Self::Cause, Self::Person];

    /// Also its column.
    pub fn name(self) -> &'static str {
        ["day", "chat", "model", "cause", "person"][self as usize]
    }
}

/// A sum of calls, tokens and dollars.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Spent {
    pub calls: u64,
    pub input: u64,
    pub cached: u64,
    pub output: u64,
    /// In dollars, for the models that have a price.
    pub cost: f64,
}

impl Spent {
    pub fn tokens(&self) -> u64 {
        self.input + self.output
    }
}

impl AddAssign for Spent {
    fn add_assign(&mut self, more: Self) {
        self.calls += more.calls;
        self.input += more.input;
        self.cached += more.cached;
        self.output += more.output;
        self.cost += more.cost;
    }
}

/// What one model call has cost.
pub struct Charge {
    pub model: String,
    pub cause: Cause,
    pub spent: Spent,
}

impl Charge {
    pub fn new(Bill { model, usage, cost, .. }: Bill, cause: Cause) -> Self {
        // A server's figures are outside data, and sums of them must not overflow.
        let [input, cached, output] =
            [usage.input, usage.cached, usage.output].map(|tokens| tokens.min(u32::MAX.into()));
        Self { model, cause, spent: Spent { calls: 1, input, cached, output, cost: cost.unwrap_or_default() } }
    }
}

/// Whom the cost of a turn is put down to.
pub struct Payer<'a> {
    pub chat: &'a SessionKey,
    /// As `platform:id`. A private chat has none, and neither has what a room does by itself, such as a summary.
    pub person: Option<&'a str>,
    /// By their names in the database.
    pub budgets: &'a [&'a str],
}

/// How one budget stands today.
#[derive(Debug, Default, PartialEq)]
pub struct Drawn {
    pub budget: String,
    pub tokens: i64,
    pub cost: f64,
    /// How many times the owner has added a day's budget.
    pub raises: i64,
}

/// One of the daily caps that a model call draws on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Budget {
    Guest,
    Group,
    Rooms,
    Unattended,
    Owner,
}
