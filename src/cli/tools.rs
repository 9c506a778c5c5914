//! `pinchbot tools`.

use std::io::{self, Write};

use anyhow::{Context, Result};
use pinchbot_base::home::Home;
use pinchbot_engine::{
    agent::Keys,
    app::App,
    tools::{self, mcp_subject},
};
use pinchbot_store::{Decision, Trust};

use super::audience::{Audience, SampleTurn};
use crate::{startup, terminal::sanitize};

/// The arguments of `pinchbot tools`.
#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    audience: Audience,
    /// Take back an "always" for this program, script, host or MCP tool
    #[arg(long, value_name = "NAME")]
    revoke: Option<String>,
}

pub async fn run(home: &Home, options: &Options) -> Result<()> {
    let startup = startup::load(home, Keys::Unneeded)?;
    let SampleTurn { context, tools, .. } = options.audience.sample_turn(&startup, "").await?;
    let agent = &context.agent.id;
    let mcp_tools = startup.kit.mcp.tools().await;
    let app = App::open(startup, Vec::new()).await?;
    let grants = app.store.read().grants().await?;
    if let Some(wanted) = &options.revoke {
        let is_meant = |trust: &&Trust| trust.name() == wanted || trust.name().ends_with(&format!("/{wanted}"));
        let trusts: Vec<_> = grants.trusted(agent).filter(is_meant).collect();
        let first = trusts.first().context("no \"always\" has that name; `pinchbot tools` lists them")?;
        let mut tx = app.store.begin().await?;
        for trust in &trusts {
            tx.decide(agent, &Decision::Trust((*trust).clone(), false)).await?;
        }
        tx.commit().await?;
        return Ok(writeln!(io::stdout(), "{} needs approval again.", first.name())?);
    }

    let built_in = tools::ALL.iter().map(|tool| (tool.name, tools.why_withheld(tool)));
    let of_servers = mcp_tools.iter().map(|tool| (tool.name.as_str(), context.policies.check(mcp_subject(tool)).err()));
    let mut lines: Vec<_> = built_in
        .chain(of_servers)
        .map(|(name, why)| why.map_or(format!("yes  {name}"), |why| format!("no   {name:<17} {why}")))
        .collect();
    if tools.has(&tools::EXEC) {
        let sandbox = app.kit.shell.sandbox().await;
        lines.push(sandbox.map_or_else(|why| format!("\nSandbox: none. {why}"), |name| format!("\nSandbox: {name}")));
    }
    for trust in grants.trusted(agent) {
        let terms = match trust {
            Trust::OnlineProgram(_) => ", with the network",
            Trust::Script(_) => ", while its skill is unchanged",
            Trust::OnlineScript(_) => ", with the network, while its skill is unchanged",
            Trust::Program(_) | Trust::Host(_) | Trust::Tool(_) => "",
        };
        lines.push(format!("Always allowed in private: {}{terms}", trust.name()));
    }
    lines.extend(app.kit.mcp.failures());
    Ok(writeln!(io::stdout(), "{}", sanitize(&lines.join("\n")))?)
}
