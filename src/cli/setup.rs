//! `pinchbot setup`.

use anyhow::Result;

use crate::{
    app::{Agent, Keys},
    config::Config,
    home::Home,
    startup::Startup,
};

pub fn run(home: &Home) -> Result<()> {
    let workspace = Startup::load(home)?.agent(Keys::Unneeded)?.workspace;
    home.create()?;
    match workspace.add_templates()? {
        added if added.is_empty() => println!("{} has all its files.", workspace.root().display()),
        added => println!("Wrote {} in {}.", added.join(", "), workspace.root().display()),
    }
    Ok(())
}

/// A workspace that is in use keeps its gaps: a file may have been deleted on purpose.
pub fn if_new(config: &Config, agent: &Agent) -> Result<()> {
    if agent.workspace.is_new() && !config.settings.agents.defaults.skip_bootstrap {
        agent.workspace.add_templates()?;
    }
    Ok(())
}
