//! Which of the tools that the policy leaves are worth their place in the prompt, and in what form.

use std::sync::LazyLock;

use super::{
    Policies, Tool, Withheld, message,
    policy::{PLUGINS, Reach, Subject},
};
use crate::{
    app::Agent,
    config::RoomMemory,
    mcp::{self, McpTool},
    model::ToolSpec,
    scope::Scope,
    turn::Situation,
};

/// Beyond this, the tools of MCP servers are searched for instead of listed.
const MOST_PLUGIN_TOKENS: usize = 1000;

static MESSAGE_IN_PRIVATE: LazyLock<ToolSpec> = LazyLock::new(|| {
    let mut spec = Tool::Message.spec().clone();
    message::widen(&mut spec);
    spec
});

static CRON_IN_ROOMS: LazyLock<ToolSpec> = LazyLock::new(|| {
    let mut spec = Tool::Cron.spec().clone();
    let properties = spec.parameters.to_mut()["properties"].as_object_mut().into_iter();
    properties.for_each(|it| it.retain(|name, _| name != "model" && name != "thinking"));
    spec
});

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
            _ if self.window < tool.least_window() && !is_asked_for => Err(Withheld::SmallWindow),
            _ => Ok(()),
        }
    }
}

pub fn plugin_subject(tool: &McpTool) -> Subject<'_> {
    Subject { name: &tool.name, group: PLUGINS, reach: Reach::OnGrant }
}

/// Each with the tokens that it takes.
pub fn specs(situation: &Situation) -> Vec<(ToolSpec, usize)> {
    let built_in = situation.tools.iter().map(|&tool| {
        let mut spec = match tool {
            Tool::Message if situation.scope == Scope::Private => MESSAGE_IN_PRIVATE.shared(),
            Tool::Cron if situation.scope != Scope::Private => CRON_IN_ROOMS.shared(),
            _ => tool.spec().shared(),
        };
        if tool == Tool::Nodes {
            spec.parameters.to_mut()["properties"]["node"]["enum"] = situation.agent.nodes.clone().into();
        }
        (spec, tool.tokens())
    });
    let spec = |tool: &McpTool| ToolSpec::new(tool.name.clone(), tool.description.clone(), tool.parameters.clone());
    let mut room = Some(MOST_PLUGIN_TOKENS.min(situation.window / 16));
    let fitting = situation.plugins.iter().map(spec).take_while(|spec| {
        room = room.and_then(|room| room.checked_sub(spec.tokens()));
        room.is_some()
    });
    let mut plugins: Vec<_> = fitting.collect();
    if plugins.len() < situation.plugins.len() {
        plugins = vec![mcp::call_spec(), mcp::search_spec(&situation.plugins)];
    }
    built_in.chain(plugins.into_iter().map(|spec| (spec.clone(), spec.tokens()))).collect()
}
