//! `tool_search`, by which the model finds the tools that its requests do not list.

use anyhow::Result;
use pinchbot_host::{
    mcp::McpTool,
    tool_search::{self, Findable, SearchArguments},
};
use pinchbot_model::ToolCall;

use super::{Output, Tool, ToolContext, arguments};

/// Searches all of the turn's tools, and no other.
pub(super) fn search(context: &ToolContext<'_>, call: &ToolCall) -> Result<Output> {
    let SearchArguments { query } = arguments(call)?;
    let findable = |tool: &&Tool| Findable {
        name: tool.name.to_owned(),
        title: tool.name.to_owned(),
        description: tool.description.to_owned(),
        parameters: (tool.parameters)(context.turn),
    };
    let built_in = context.tools.built_in().iter().map(findable);
    let tools: Vec<_> = built_in.chain(context.tools.mcp.iter().map(McpTool::findable)).collect();
    Ok(Output::Text(tool_search::search(&tools, &query)))
}
