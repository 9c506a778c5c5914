//! What there is to declare about a built-in tool. Each tool's file has one such declaration for it.

use anyhow::Result;
use futures::future::BoxFuture;
use pinchbot_model::{ToolCall, ToolSpec};
use serde_json::Value;

use super::{Offer, Output, ToolContext};
use crate::{
    agent_loop::Effect,
    context::{TurnContext, TurnKind},
    tool_policy::{Group, Reach, Subject, Withheld},
};

/// A built-in tool: what the model is told, who has it, and what a call does.
pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    /// The JSON schema of its arguments.
    pub parameters: fn(&TurnContext) -> Value,
    /// Its `group:NAME` in a policy.
    pub group: Group,
    pub reach: Reach,
    pub in_background: InBackground,
    pub listed: Listed,
    /// In tokens. A model with a smaller window gets it only if the config asks for it, since it costs too much there.
    pub min_window: usize,
    /// Any further condition, such as that it is set up.
    pub check: fn(&Offer<'_>) -> Result<(), Withheld>,
    pub effect: Effect,
    /// It waits on a process or the network, so `/stop` must be able to cut it short.
    pub may_take_long: bool,
    pub run: Run,
}

type Run = for<'a> fn(&'a ToolContext<'a>, &'a ToolCall) -> BoxFuture<'a, Result<Output>>;

/// Whether heartbeats, jobs and subagents have a tool. Such work starts no other, or it could go on for ever.
#[derive(Clone, Copy)]
pub enum InBackground {
    Always,
    /// A subagent has only the tools that get its task done.
    NotInSubagents,
    /// Only in a subagent that may start subagents of its own.
    IfItMaySpawn,
    Never,
}

/// When a tool's schema is sent with every request. Otherwise `tool_search` finds it. It runs either way.
#[derive(Clone, Copy)]
pub enum Listed {
    Always,
    /// Most heartbeats only look and find nothing, and there are dozens a day.
    NotInHeartbeats,
    /// It is seldom used.
    Never,
}

impl Tool {
    pub fn subject(&self) -> Subject<'static> {
        Subject { name: self.name, group: self.group, reach: self.reach }
    }

    pub(super) fn spec(&self, turn: &TurnContext) -> ToolSpec {
        ToolSpec::new(self.name, self.description, (self.parameters)(turn))
    }

    /// A tool that the config allows by its name is listed too, since the owner expects it to be used.
    pub(super) fn is_listed(&self, turn: &TurnContext) -> bool {
        let by_default = match self.listed {
            Listed::Always => true,
            Listed::NotInHeartbeats => turn.kind != TurnKind::Checklist,
            Listed::Never => false,
        };
        by_default || turn.policies.names_apart_from_group(self.subject())
    }

    pub(super) fn is_for(&self, kind: TurnKind) -> bool {
        match (self.in_background, kind) {
            (InBackground::Always, _) | (_, TurnKind::Chat) => true,
            (InBackground::NotInSubagents, TurnKind::Checklist | TurnKind::Job) => true,
            (InBackground::IfItMaySpawn, TurnKind::Subagent { may_spawn }) => may_spawn,
            _ => false,
        }
    }
}
