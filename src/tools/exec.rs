//! `exec` and `nodes`: what a turn's scope lets a command see, and whether it must wait for the owner.

use std::{fs, path::PathBuf, sync::Arc};

use anyhow::{Result, bail, ensure};
use secrecy::ExposeSecret;
use tracing::error;

use super::{Caller, Deed, Output};
use crate::{
    app::App,
    home::create_private_folder,
    scope::{Scope, SessionKey},
    shell::{Arguments, Confinement, Decision, Ended, Order, nodes},
    store::{Errand, Grants, Task, Ticket},
};

/// `/elevated` leaves a note under this topic, which the session's next command uses up.
pub fn elevation_topic(session: &SessionKey) -> String {
    format!("elevated {}", session.as_str())
}

pub async fn run(caller: &Caller<'_>, mut arguments: Arguments) -> Result<Output> {
    let (app, agent) = (caller.app, &caller.situation.agent);
    // Its own task, since this future may be dropped at any moment.
    let (is_elevated, grants) = tokio::spawn(take_rights(app.clone(), caller.session.clone())).await??;
    // The model cannot ask for it, so neither can a page that it has read.
    arguments.elevated = Some(is_elevated);

    let always = if caller.origin.scope == Scope::Private { grants.programs(&agent.id) } else { Vec::new() };
    let settings = (&agent.exec, &app.config.settings.tools.elevated);
    match app.kit.shell.judge(settings, &confinement(caller)?, &always, arguments).await {
        Decision::Run(order) => carry_out(caller, order).await,
        Decision::Ask { order, .. } if order.is_unconfined() && agent.is_anothers() => {
            bail!("this machine has no sandbox, and only the bot's owner may run commands without one")
        }
        Decision::Ask { order, may_remember } => Ok(Output::Needs(Deed::Command { order, program: may_remember })),
        Decision::Refuse(why) => bail!(why),
    }
}

async fn take_rights(app: Arc<App>, session: SessionKey) -> Result<(bool, Arc<Grants>)> {
    let mut change = app.change().await?;
    let rights = (change.db.take_notice(&elevation_topic(&session)).await?, change.db.grants().await?);
    change.commit().await.map(|()| rights)
}

pub async fn carry_out(caller: &Caller<'_>, order: Order) -> Result<Output> {
    let confinement = confinement(caller)?;
    // It may print a page. Where every command may use the network unasked, asking about addresses guards nothing.
    let is_outside = (confinement.network || order.is_unconfined()) && !caller.situation.agent.exec.allows_all();
    let text = caller.app.kit.shell.exec(caller.session.as_str(), &confinement, order).await?;
    Ok(if is_outside { Output::Outside(text) } else { Output::Text(text) })
}

pub fn ask_about_node(caller: &Caller<'_>, arguments: nodes::Arguments) -> Result<Output> {
    ensure!(caller.origin.from_owner, "that is for the owner alone");
    caller.app.config.settings.nodes.check(&caller.situation.agent.exec, &arguments)?;
    Ok(Output::Needs(Deed::OnNode(arguments)))
}

pub async fn on_node(caller: &Caller<'_>, arguments: &nodes::Arguments) -> Result<Output> {
    let (app, exec) = (caller.app, &caller.situation.agent.exec);
    app.kit
        .shell
        .on_node(caller.session.as_str(), &app.config.settings.nodes, exec, arguments)
        .await
        .map(Output::Outside)
}

fn confinement(caller: &Caller<'_>) -> Result<Confinement> {
    let (situation, agent, config) = (caller.situation, &caller.situation.agent, &caller.app.config);
    let (folder, is_room, shelf) =
        (situation.files().own_root(), situation.scope != Scope::Private, agent.skills.shelf());
    create_private_folder(&folder)?;
    let skills: Vec<_> = shelf.eligible(situation.skills()).collect();
    let real_folder = folder.canonicalize()?;
    let mut confinement = Confinement {
        protected: protected(caller),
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
    let workspaces = caller.app.agents.iter().map(|agent| agent.workspace.root().to_owned());
    confinement.hidden.extend(workspaces.filter(|root| *root != confinement.folder));
    if !is_room && !agent.is_anothers() {
        let variables = skills.iter().flat_map(|skill| &skill.variables);
        confinement.variables.extend(variables.map(|(name, value)| (name.clone(), value.expose_secret().to_owned())));
    }
    agent.sandbox.apply(&mut confinement, situation.is_main, |name| config.env.get(name));
    Ok(confinement)
}

/// What a command could otherwise change without the approval or the check that a tool would need.
fn protected(caller: &Caller<'_>) -> Vec<PathBuf> {
    let (situation, agent) = (caller.situation, &caller.situation.agent);
    if situation.scope != Scope::Private {
        return vec![crate::workspace::ROOM_NOTE.into()];
    }
    let mut paths = agent.workspace.shared().to_vec();
    if agent.shares_skills {
        for folder in ["skills", ".agents"] {
            // Or a file would stand in for it while the command runs, and no skill could be added.
            _ = fs::create_dir(agent.workspace.root().join(folder));
            paths.push(folder.into());
        }
        paths.extend(agent.skills.shelf().skills.iter().map(|skill| skill.folder.clone()));
    }
    // The owner's own git would run these outside the sandbox.
    if agent.workspace.root().join(".git").is_dir() {
        paths.extend([".git/hooks", ".git/config"].map(PathBuf::from));
    }
    paths
}

impl App {
    /// A background command's end starts a turn in the chat that began it.
    pub async fn report_ended_commands(self: &Arc<Self>) {
        let mut ended = self.kit.ended.lock().await;
        while let Some(job) = ended.recv().await {
            self.report_end(job).await.unwrap_or_else(|why| error!("cannot report a command's end: {why:#}"));
        }
    }

    async fn report_end(self: &Arc<Self>, Ended { owner, text, .. }: Ended) -> Result<()> {
        let (session, mut change) = (SessionKey(owner), self.change().await?);
        if let Some(origin) = change.db.last_heard(&session).await?.map(|last| last.origin(&session)) {
            // Whoever spoke last in a room need not be who asked.
            let from_owner = origin.scope == Scope::Private;
            let hops = change.db.errands_in_a_row(&session).await?;
            if hops < super::MOST_HOPS {
                let ticket = Ticket { from_owner, hops: hops + 1, ..origin.ticket(Task::Errand(Errand::CommandEnded)) };
                change.send_on_errand(&origin, session, ticket, &text).await?;
            }
        }
        change.commit().await
    }
}
