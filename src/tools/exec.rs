//! `exec` and `nodes`: a command runs or waits for the owner, and its late end starts a turn.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use pinchbot_base::{
    provenance::Source,
    scope::{Scope, SessionKey},
};
use pinchbot_host::shell::{Access, Arguments, Confinement, Decision, Ended, PreparedCommand, nodes, process};
use pinchbot_store::{Grants, InternalMessage, PendingAction, Permit, Task, Ticket, Trust};
use tracing::error;

use super::{
    Caller, MAX_HOPS, Output,
    confinement::{confinement, protect_tasks},
};
use crate::app::App;

const WAS_OFFLINE: &str = "[It ran without the network. If it needs that, call it again with network: true]";

pub async fn run(caller: &Caller<'_>, mut arguments: Arguments) -> Result<Output> {
    let app = caller.app;
    let agent = &caller.context.agent;
    // Its own task, since this future may be dropped at any moment.
    let (is_elevated, grants) = tokio::spawn(take_rights(app.clone(), caller.session.clone())).await??;
    // The model cannot ask for it, so neither can a page that it has read.
    arguments.elevated = Some(is_elevated);

    let always = if caller.origin.scope == Scope::Private { grants.programs(&agent.id) } else { Vec::new() };
    let settings = (&agent.exec, &app.config.settings.tools.elevated);
    let confinement = confinement(caller)?;
    match app.kit.shell.judge(settings, &confinement, &always, arguments).await {
        Decision::Run(order) if caller.is_exposed() => {
            run_unasked_and_exposed(caller, confinement, order, &grants).await
        }
        Decision::Run(order) => execute(caller, &confinement, order).await,
        Decision::Ask { order, .. } if order.is_unconfined() && agent.is_anothers() => {
            bail!("this machine has no sandbox, and only the bot's owner may run commands without one")
        }
        Decision::Ask { order, may_remember } => {
            Ok(Output::Needs(PendingAction::Command { order, program: may_remember }))
        }
        Decision::Refuse(why) => bail!(why),
    }
}

async fn take_rights(app: Arc<App>, session: SessionKey) -> Result<(bool, Arc<Grants>)> {
    let mut change = app.change().await?;
    let rights = (change.db.take_permit(Permit::Elevation(&session)).await?, change.db.grants().await?);
    change.commit().await.map(|()| rights)
}

/// No one sees such a command first, so it cannot change what makes the bot act, and an approved program such as curl
/// has the network only if the owner has said so.
async fn run_unasked_and_exposed(
    caller: &Caller<'_>,
    mut confinement: Confinement,
    order: PreparedCommand,
    grants: &Grants,
) -> Result<Output> {
    protect_tasks(&caller.context.agent, &mut confinement);
    let is_kept_offline = |program: &&str| {
        confinement.network && !grants.trusts(&caller.origin.agent, &Trust::OnlineProgram((*program).to_owned()))
    };
    let Some(program) = order.approved_program().filter(is_kept_offline).map(str::to_owned) else {
        return execute(caller, &confinement, order).await;
    };
    if order.asks_for_network() {
        return Ok(Output::Needs(PendingAction::Command { order, program: Some(program) }));
    }
    confinement.network = false;
    let mut output = execute(caller, &confinement, order).await?;
    if let Output::Sourced(text, _) = &mut output {
        *text = format!("{WAS_OFFLINE}\n{text}");
    }
    Ok(output)
}

pub async fn carry_out(caller: &Caller<'_>, order: PreparedCommand) -> Result<Output> {
    execute(caller, &confinement(caller)?, order).await
}

async fn execute(caller: &Caller<'_>, confinement: &Confinement, order: PreparedCommand) -> Result<Output> {
    let source = source_of_output(caller);
    let can_write = confinement.access == Access::Write || order.is_unconfined();
    let is_marked = caller.is_exposed() || (caller.origin.scope == Scope::Private && source == Source::Outside);
    let shell = &caller.app.kit.shell;
    if !(can_write && is_marked) {
        return Ok(Output::written_by(source, shell.exec(caller.session.as_str(), confinement, order).await?));
    }
    let (running, watch) = caller.app.watch_command(caller.context.agent.clone()).await?;
    let text = shell.exec_holding(caller.session.as_str(), confinement, order, Some(running)).await;
    watch.finish_if_ended().await;
    Ok(Output::written_by(source, text?))
}

/// A command may print a page, a received file or a marked one.
fn source_of_output(caller: &Caller<'_>) -> Source {
    let agent = &caller.context.agent;
    // Where every command may use the network unasked, asking about addresses guards nothing.
    let is_unguarded = agent.exec.allows_all() && agent.sandbox.has_network(caller.context.is_main);
    if is_unguarded { Source::Trusted } else { Source::Outside }
}

pub async fn process(caller: &Caller<'_>, arguments: process::Arguments) -> Result<Output> {
    let text = caller.app.kit.shell.process(caller.session.as_str(), arguments).await?;
    Ok(Output::written_by(source_of_output(caller), text))
}

pub fn ask_about_node(caller: &Caller<'_>, arguments: nodes::Arguments) -> Result<Output> {
    ensure!(caller.origin.from_owner, "that is for the owner alone");
    caller.app.config.settings.nodes.check(&caller.context.agent.exec, &arguments)?;
    Ok(Output::Needs(PendingAction::OnNode(arguments)))
}

pub async fn on_node(caller: &Caller<'_>, arguments: &nodes::Arguments) -> Result<Output> {
    let app = caller.app;
    let exec = &caller.context.agent.exec;
    let text = app.kit.shell.on_node(caller.session.as_str(), &app.config.settings.nodes, exec, arguments).await?;
    Ok(Output::written_by(Source::Outside, text))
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
            let hops = change.db.internal_turns_in_a_row(&session).await?;
            if hops < MAX_HOPS {
                let ticket = Ticket {
                    from_owner,
                    hops: hops + 1,
                    ..origin.ticket(Task::Internal(InternalMessage::CommandEnded))
                };
                change.send_internal(&origin, session, ticket, &text).await?;
            }
        }
        change.commit().await
    }
}
