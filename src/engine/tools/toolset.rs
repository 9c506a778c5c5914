//! Which tools one turn has, and why not the others. A tool that is withheld is neither offered nor run.

use pinchbot_host::{
    mcp::{self, McpTool},
    shell::Access,
};
use pinchbot_model::{ToolCall, ToolSpec};

use super::{ALL, Tool};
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

    pub fn effect(&self, call: &ToolCall) -> Effect {
        if let Some(tool) = self.find(&call.name) {
            return tool.effect;
        }
        let only_reads =
            call.name == "tool_search" || self.mcp.iter().any(|tool| tool.name == call.name && tool.is_read_only);
        if only_reads { Effect::Reads } else { Effect::Changes }
    }

    /// Whether `/stop` must be able to cut the call short.
    pub fn may_take_long(&self, call: &ToolCall) -> bool {
        self.find(&call.name).is_none_or(|tool| tool.may_take_long)
    }

    /// What the model is told of them.
    pub fn specs(&self, turn: &TurnContext) -> Vec<ToolSpec> {
        self.built_in.iter().map(|tool| tool.spec(turn)).chain(self.mcp_specs(turn.window)).collect()
    }

    fn mcp_specs(&self, window: usize) -> Vec<ToolSpec> {
        let max_tokens = MAX_MCP_TOKENS.min(window / MCP_SHARE_OF_WINDOW);
        let mut specs = Vec::new();
        let mut tokens = 0;
        for tool in &self.mcp {
            let spec = ToolSpec::new(tool.name.clone(), tool.description.clone(), tool.parameters.clone());
            tokens += spec.tokens();
            if tokens > max_tokens {
                return vec![mcp::call_spec(), mcp::search_spec(&self.mcp)];
            }
            specs.push(spec);
        }
        specs
    }
}

impl Offer<'_> {
    pub(super) fn check(&self, tool: &Tool) -> Result<(), Withheld> {
        self.turn.policies.check(tool.subject())?;
        (tool.check)(self)?;
        if self.turn.window < tool.min_window && !self.is_asked_for(tool) {
            return Err(Withheld::SmallWindow);
        }
        if !tool.is_for(self.turn.kind) {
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
