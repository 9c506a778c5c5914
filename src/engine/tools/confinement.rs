//! What a turn's scope lets a command see and change.

use std::{fs, path::PathBuf};

use anyhow::Result;
use pinchbot_base::{home::create_private_folder, scope::Scope};
use pinchbot_host::shell::Confinement;
use pinchbot_workspace::{ROOM_NOTE, TASK_FILES};
use secrecy::ExposeSecret;

use super::ToolContext;
use crate::{agent::Agent, config::Config, context::TurnContext};

pub fn confinement(context: &ToolContext<'_>) -> Result<Confinement> {
    confinement_in(context.turn, context.config, context.all_workspaces())
}

/// `workspaces` are those of all agents.
pub fn confinement_in(
    turn: &TurnContext,
    config: &Config,
    workspaces: impl Iterator<Item = PathBuf>,
) -> Result<Confinement> {
    let agent = &turn.agent;
    let is_room = turn.scope != Scope::Private;
    let folder = turn.files().own_root();
    create_private_folder(&folder)?;
    let skill_set = agent.skills.skill_set();
    let skills: Vec<_> = skill_set.eligible(turn.skills()).collect();
    let real_folder = folder.canonicalize()?;
    let mut confinement = Confinement {
        protected: protected(turn),
        read_only: skills.iter().map(|skill| skill.folder.clone()).filter(|it| !it.starts_with(&real_folder)).collect(),
        hidden: vec![config.home.path().to_owned(), config.home.config(), config.home.env_file()],
        folder,
        is_room,
        ..Confinement::default()
    };
    for file in config.accounts.iter().filter_map(|account| account.channel.token_file.as_ref()) {
        confinement.hidden.push(config.home.resolve(file)?);
    }
    confinement.hidden.extend(config.settings.nodes.identity_files().map(PathBuf::from));
    confinement.hidden.extend(workspaces.filter(|root| *root != confinement.folder));
    if !is_room && !agent.has_own_owner() {
        let variables = skills.iter().flat_map(|skill| &skill.variables);
        confinement.variables.extend(variables.map(|(name, value)| (name.clone(), value.expose_secret().to_owned())));
    }
    agent.sandbox.apply(&mut confinement, turn.is_main(), |name| config.env.get(name));
    Ok(confinement)
}

/// What a command could otherwise change without the approval or the check that a tool would need.
fn protected(turn: &TurnContext) -> Vec<PathBuf> {
    let agent = &turn.agent;
    if turn.scope != Scope::Private {
        return vec![ROOM_NOTE.into()];
    }
    let mut paths = agent.workspace.shared().to_vec();
    if agent.shares_skills {
        paths.extend(skill_folders(agent));
    }
    // The owner's own git would run these outside the sandbox.
    if agent.workspace.root().join(".git").is_dir() {
        paths.extend([".git/hooks", ".git/config"].map(PathBuf::from));
    }
    paths
}

/// Keeps a command from changing what makes the bot act.
pub fn protect_tasks(agent: &Agent, confinement: &mut Confinement) {
    confinement.protected.extend(TASK_FILES.map(PathBuf::from));
    confinement.protected.extend(skill_folders(agent));
}

fn skill_folders(agent: &Agent) -> Vec<PathBuf> {
    let mut folders = Vec::from(["skills", ".agents"].map(PathBuf::from));
    for folder in &folders {
        // The sandbox puts a file in the place of a missing path, which would keep a skill from being added meanwhile.
        _ = fs::create_dir(agent.workspace.root().join(folder));
    }
    folders.extend(agent.skills.skill_set().skills.iter().map(|skill| skill.folder.clone()));
    folders
}
