//! `exec` and `nodes`: a command runs or waits for the owner, and its late end starts a turn.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use tracing::error;

use super::{Caller, Deed, MOST_HOPS, Output, confinement::confinement};
use crate::{
    app::App,
    scope::{Scope, SessionKey},
    shell::{Arguments, Decision, Ended, Order, nodes},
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
    Ok(Output::text(text, is_outside))
}

pub fn ask_about_node(caller: &Caller<'_>, arguments: nodes::Arguments) -> Result<Output> {
    ensure!(caller.origin.from_owner, "that is for the owner alone");
    caller.app.config.settings.nodes.check(&caller.situation.agent.exec, &arguments)?;
    Ok(Output::Needs(Deed::OnNode(arguments)))
}

pub async fn on_node(caller: &Caller<'_>, arguments: &nodes::Arguments) -> Result<Output> {
    let (app, exec) = (caller.app, &caller.situation.agent.exec);
    let text = app.kit.shell.on_node(caller.session.as_str(), &app.config.settings.nodes, exec, arguments).await?;
    Ok(Output::Outside(text))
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
        let session = SessionKey(owner);
        let mut change = self.change().await?;
        if let Some(origin) = change.db.last_heard(&session).await?.map(|last| last.origin(&session)) {
            // Whoever spoke last in a room need not be who asked.
            let from_owner = origin.scope == Scope::Private;
            let hops = change.db.errands_in_a_row(&session).await?;
            if hops < MOST_HOPS {
                let ticket = Ticket { from_owner, hops: hops + 1, ..origin.ticket(Task::Errand(Errand::CommandEnded)) };
                change.send_on_errand(&origin, session, ticket, &text).await?;
            }
        }
        change.commit().await
    }
}
