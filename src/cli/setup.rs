//! `pinchbot setup`.

use anyhow::Result;
use pinchbot_base::home::Home;
use pinchbot_engine::{agent::Keys, startup::Startup};

use crate::startup;

pub fn run(home: &Home) -> Result<()> {
    let startup = startup::load(home, Keys::Unneeded)?;
    home.create()?;
    for workspace in startup.agents.iter().map(|agent| &agent.workspace) {
        let added = workspace.add_templates(startup.config.language().of_templates())?;
        if added.is_empty() {
            println!("{} has all its files.", workspace.root().display());
        } else {
            println!("Wrote {} in {}.", added.join(", "), workspace.root().display());
        }
    }
    Ok(())
}

/// Writes the templates into new workspaces only. In one that is in use, a file may have been deleted on purpose.
pub fn if_new(startup: &Startup) -> Result<()> {
    let mut new = startup.agents.iter().map(|agent| &agent.workspace).filter(|it| it.is_new() && !it.skips_interview);
    new.try_for_each(|workspace| workspace.add_templates(startup.config.language().of_templates()).map(drop))
}
