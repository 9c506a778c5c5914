//! Which tools one turn has, and why not the others. A tool that is withheld is neither offered nor run.

use std::collections::BTreeSet;

use pinchbot_common::Venue;
use pinchbot_host::{mcp::McpTool, shell::Access, tool_search};
use pinchbot_model::{ToolCall, ToolSpec};

use super::{ALL, READ, Tool};
use crate::{
    agent_loop::Effect,
    config::Settings,
    context::TurnContext,
    tool_policy::{Group, Reach, Subject, Withheld},
    toolkit::Toolkit,
};

/// MCP tools whose schemas take more than this, or more than a sixteenth of the window, are searched for and not
/// listed.
const MAX_MCP_TOKENS: usize = 1000;
const MCP_SHARE_OF_WINDOW: usize = 16;
/// Below this, hiding tools saves little more than `tool_search` and `tool_call` cost.
const MIN_TOKENS_TO_HIDE: usize = 250;

/// The tools of one turn.
pub struct Toolset {
    built_in: Vec<&'static Tool>,
    withheld: Vec<(&'static Tool, Withheld)>,
    /// The tools of MCP servers that the policy allows.
    pub mcp: Vec<McpTool>,
}

/// What decides whether a turn is offered a tool.
pub struct Offer<'a> {
    pub turn: &'a TurnContext,
    pub settings: &'a Settings,
    pub kit: &'a Toolkit,
}

impl Toolset {
    /// `mcp_tools` are those of all servers.
    pub fn new(turn: &TurnContext, settings: &Settings, kit: &Toolkit, mcp_tools: &[McpTool]) -> Self {
        let offer = Offer { turn, settings, kit };
        let mcp = mcp_tools.iter().filter(|tool| turn.policies.check(mcp_subject(tool)).is_ok()).cloned().collect();
        let mut tools = Self { built_in: Vec::new(), withheld: Vec::new(), mcp };
        for &tool in ALL {
            match offer.check(tool) {
                Ok(()) => tools.built_in.push(tool),
                Err(why) => tools.withheld.push((tool, why)),
            }
        }
        tools
    }

    pub fn has(&self, tool: &Tool) -> bool {
        self.find(tool.name).is_some()
    }

    pub fn has_built_in(&self) -> bool {
        !self.built_in.is_empty()
    }

    pub fn why_withheld(&self, tool: &Tool) -> Option<Withheld> {
        self.withheld.iter().find(|(it, _)| it.name == tool.name).map(|(_, why)| *why)
    }

    /// A built-in tool, by the name that the model called.
    pub fn find(&self, name: &str) -> Option<&'static Tool> {
        let name = if name == "bash" { "exec" } else { name };
        self.built_in.iter().copied().find(|tool| tool.name == name)
    }

    pub(super) fn built_in(&self) -> &[&'static Tool] {
        &self.built_in
    }

    pub fn effect(&self, call: &ToolCall) -> Effect {
        let name = tool_search::meant(call).name.clone();
        if let Some(tool) = self.find(&name) {
            return tool.effect;
        }
        let only_reads =
            name == tool_search::SEARCH || self.mcp.iter().any(|tool| tool.name == name && tool.is_read_only);
        if only_reads { Effect::Reads } else { Effect::Changes }
    }

    /// Whether `/stop` must be able to cut the call short.
    pub fn may_take_long(&self, call: &ToolCall) -> bool {
        self.find(&tool_search::meant(call).name).is_none_or(|tool| tool.may_take_long)
    }

    /// What the model is told of them.
    pub fn specs(&self, turn: &TurnContext) -> Vec<ToolSpec> {
        let (listed, seldom_used): (Vec<&Tool>, Vec<&Tool>) = self.built_in.iter().partition(|it| it.is_listed(turn));
        let mut specs: Vec<_> = listed.iter().map(|tool| tool.spec(turn)).collect();
        let mut hidden = Vec::new();
        match specs_within(seldom_used.iter().map(|tool| tool.spec(turn)), MIN_TOKENS_TO_HIDE) {
            Some(few) => specs.extend(few),
            None => hidden.extend(seldom_used.iter().map(|tool| tool.name)),
        }
        match specs_within(self.mcp.iter().map(McpTool::spec), MAX_MCP_TOKENS.min(turn.window / MCP_SHARE_OF_WINDOW)) {
            Some(few) => specs.extend(few),
            None => hidden.extend(self.mcp.iter().map(|tool| tool.server.as_str()).collect::<BTreeSet<_>>()),
        }
        if !hidden.is_empty() {
            specs.extend([tool_search::call_spec(), tool_search::search_spec(&hidden)]);
        }
        specs
    }
}

/// `None` as soon as they take more than `max_tokens`.
fn specs_within(specs: impl Iterator<Item = ToolSpec>, max_tokens: usize) -> Option<Vec<ToolSpec>> {
    let mut tokens = 0;
    let within = specs.map(|spec| {
        tokens += spec.tokens();
        (tokens <= max_tokens).then_some(spec)
    });
    within.collect()
}

impl Offer<'_> {
    pub(super) fn check(&self, tool: &Tool) -> Result<(), Withheld> {
        self.turn.policies.check(tool.subject())?;
        (tool.check)(self)?;
        if self.turn.window < tool.min_window && !self.is_asked_for(tool) {
            return Err(Withheld::SmallWindow);
        }
        // A call from anywhere keeps nothing and has no chat to act in. It reads the web, and the files that came with it.
        let is_for_calls = tool.group == Group::Web || tool.name == READ.name;
        if !tool.is_for(self.turn.kind) || (self.turn.venue == Venue::Anywhere && !is_for_calls) {
            return Err(Withheld::NoUse);
        }
        Ok(())
    }

    /// Whether the config allows the tool by its name or its group.
    pub(super) fn is_asked_for(&self, tool: &Tool) -> bool {
        self.turn.policies.names(tool.subject(), |_| true)
    }

    pub(super) fn check_write_access(&self) -> Result<(), Withheld> {
        if self.turn.access() == Access::Write { Ok(()) } else { Err(Withheld::WorkspaceAccess) }
    }
}

/// `remedy` names what would set the tool up.
pub(super) fn set_up_if(is_set_up: bool, remedy: &'static str) -> Result<(), Withheld> {
    if is_set_up { Ok(()) } else { Err(Withheld::NotSetUp(remedy)) }
}

/// What the policy needs to know of an MCP server's tool.
pub fn mcp_subject(tool: &McpTool) -> Subject<'_> {
    Subject { name: &tool.name, group: Group::Plugins, reach: Reach::OnGrant }
}
