//! Asks each MCP server that has a URL for its tools, which also tries its sign-in.

use pinchbot_engine::startup::Startup;
use pinchbot_host::mcp::{Probe, login_command};

use super::{Check, Finding};

const MCP: Check = Check("mcp");

pub async fn run_checks(startup: Option<&Startup>) -> Vec<Finding> {
    let Some(startup) = startup else { return Vec::new() };
    MCP.with_timeout(async { startup.kit.mcp.probe().await.into_iter().map(finding).collect() }).await
}

fn finding((server, probe): (&str, Probe)) -> Finding {
    match probe {
        Probe::Answers => MCP.ok(format!("{server} lists its tools")),
        Probe::SignedOut => MCP
            .failed(format!("{server} has no sign-in, or it has lapsed"), format!("Run `{}`.", login_command(server))),
        Probe::Failed(why) => {
            MCP.failed(format!("{server}: {why}"), format!("Check the server, and mcp.servers.{server}."))
        }
    }
}
