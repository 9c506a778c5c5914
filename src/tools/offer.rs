//! Which of the tools that the policy leaves are worth their place in the prompt, and in what form.

use std::sync::LazyLock;

use pinchbot_base::scope::Scope;
use pinchbot_host::mcp::{self, McpTool};
use pinchbot_model::ToolSpec;

use super::{
    Policies, Tool, Withheld, message,
    policy::{PLUGINS, Reach, Subject},
    table::with_tokens,
};
use crate::{app::Agent, config::RoomMemory, turn::TurnContext};

/// Beyond this, or one such part of the window, the tools of MCP servers are searched for instead of listed.
const MAX_PLUGIN_TOKENS: usize = 1000;
const PLUGINS_PART_OF_WINDOW: usize = 16;

static MESSAGE_IN_PRIVATE: LazyLock<ToolSpec> = LazyLock::new(|| {
    let mut spec = Tool::Message.spec().clone();
    message::widen(&mut spec);
    spec
});

static CRON_IN_ROOMS: LazyLock<ToolSpec> = LazyLock::new(|| {
    let mut spec = Tool::Cron.spec().clone();
    if let Some(properties) = spec.parameters.to_mut()["properties"].as_object_mut() {
        properties.retain(|name, _| name != "model" && name != "thinking");
    }
    spec
});

/// What decides which tools a turn is offered.
pub struct Offering<'a> {
    pub agent: &'a Agent,
    pub policies: &'a Policies,
    pub model: &'a str,
    /// In tokens.
    pub window: usize,
    pub room_memory: RoomMemory,
}

impl Offering<'_> {
    pub fn check(&self, tool: Tool) -> Result<(), Withheld> {
        self.policies.check(tool.subject())?;
        if let Some(remedy) = self.agent.lacks(tool) {
            return Err(Withheld::NotSetUp(remedy));
        }
        let is_asked_for = self.policies.names(tool.subject(), |_| true);
        let is_by_name = || self.policies.names(Subject { group: "", ..tool.subject() }, |_| true);
        match tool {
            Tool::Process => self.check(Tool::Exec).map_err(|_| Withheld::NoUse),
            Tool::ApplyPatch if self.check(Tool::Write).is_err() || self.check(Tool::Edit).is_err() => {
                Err(Withheld::NoUse)
            }
            Tool::ApplyPatch if !self.agent.exec.offers_apply_patch(self.model) && !is_by_name() => {
                Err(Withheld::NotSetUp("tools.exec.applyPatch.enabled"))
            }
            // A room has one note, which is in view.
            Tool::MemoryGet if self.policies.is_room && !is_asked_for => Err(Withheld::NoUse),
            _ if self.policies.is_room && tool.is_for_memory() && self.room_memory == RoomMemory::Off => {
                Err(Withheld::NoUse)
            }
            _ if self.window < tool.min_window() && !is_asked_for => Err(Withheld::SmallWindow),
            _ => Ok(()),
        }
    }
}

pub fn plugin_subject(tool: &McpTool) -> Subject<'_> {
    Subject { name: &tool.name, group: PLUGINS, reach: Reach::OnGrant }
}

/// Each with the tokens that it takes.
pub fn specs(context: &TurnContext) -> Vec<(ToolSpec, usize)> {
    let built_in = context.tools.iter().map(|&tool| {
        let mut spec = match tool {
            Tool::Message if context.scope == Scope::Private => MESSAGE_IN_PRIVATE.shared(),
            Tool::Cron if context.scope != Scope::Private => CRON_IN_ROOMS.shared(),
            _ => tool.spec().shared(),
        };
        if tool == Tool::Nodes {
            spec.parameters.to_mut()["properties"]["node"]["enum"] = context.agent.nodes.clone().into();
        }
        (spec, tool.tokens())
    });
    built_in.chain(plugin_specs(context)).collect()
}

fn plugin_specs(context: &TurnContext) -> Vec<(ToolSpec, usize)> {
    let max = MAX_PLUGIN_TOKENS.min(context.window / PLUGINS_PART_OF_WINDOW);
    let mut specs = Vec::new();
    let mut total = 0;
    for tool in &context.plugins {
        let spec = ToolSpec::new(tool.name.clone(), tool.description.clone(), tool.parameters.clone());
        let (spec, tokens) = with_tokens(spec);
        total += tokens;
        if total > max {
            return [mcp::call_spec(), mcp::search_spec(&context.plugins)].map(with_tokens).into();
        }
        specs.push((spec, tokens));
    }
    specs
}
