//! `exec` and `nodes`: a command runs or waits for the owner, and its late end starts a turn.

use anyhow::{Result, bail, ensure};
use pinchbot_base::{provenance::Source, scope::Scope};
use pinchbot_host::shell::{Access, Arguments, Confinement, Decision, PreparedCommand, nodes, process};
use pinchbot_store::{Grants, PendingAction};
use serde_json::json;

use super::{
    InBackground, Listed, Offer, Output, Tool, ToolContext, arguments,
    confinement::{confinement, protect_tasks},
    set_up_if,
};
use crate::{
    agent_loop::Effect,
    tool_policy::{Group, Reach, Withheld},
    trust,
};

const WAS_OFFLINE: &str = "[It ran without the network. If it needs that, call it again with network: true]";

pub static EXEC: Tool = Tool {
    name: "exec",
    description: "Run a shell command in a sandbox. timeout: seconds.",
    parameters: |_| {
        json!({
            "type": "object",
            "properties": {
                "command": {"type": "string"},
                "workdir": {"type": "string"},
                "env": {"type": "object"},
                "timeout": {"type": "integer"},
                "background": {"type": "boolean"},
                "yieldMs": {"type": "integer"},
            },
            "required": ["command"],
        })
    },
    group: Group::Runtime,
    reach: Reach::OnGrant,
    in_background: InBackground::Always,
    listed: Listed::Always,
    min_window: 8000,
    check: check_security,
    effect: Effect::Changes,
    may_take_long: true,
    run: |context, call| Box::pin(async move { run(context, arguments(call)?).await }),
};

pub static PROCESS: Tool = Tool {
    name: "process",
    description: "exec's jobs. poll waits timeout ms.",
    parameters: |_| {
        json!({
            "type": "object",
            "properties": {
                "action": {"type": "string", "enum": ["list", "poll", "log", "write", "kill", "remove"]},
                "sessionId": {"type": "string"},
                "data": {"type": "string"},
                "eof": {"type": "boolean"},
                "timeout": {"type": "integer"},
            },
            "required": ["action"],
        })
    },
    group: Group::Runtime,
    reach: Reach::Everywhere,
    in_background: InBackground::Always,
    listed: Listed::Never,
    min_window: 0,
    check: |offer| check_security(offer).and(offer.check(&EXEC).map_err(|_| Withheld::NoUse)),
    effect: Effect::ChangesRepeatedly,
    may_take_long: true,
    run: |context, call| Box::pin(async move { process(context, arguments(call)?).await }),
};

pub static NODES: Tool = Tool {
    name: "nodes",
    description: "Run a command on a named SSH host. timeout: seconds.",
    parameters: |turn| {
        let mut parameters = json!({
            "type": "object",
            "properties": {"node": {"type": "string"}, "command": {"type": "string"}, "timeout": {"type": "integer"}},
            "required": ["node", "command"],
        });
        parameters["properties"]["node"]["enum"] = turn.agent.nodes.clone().into();
        parameters
    },
    group: Group::Nodes,
    reach: Reach::BotsOwner,
    in_background: InBackground::NotInSubagents,
    listed: Listed::Never,
    min_window: 0,
    check: |offer| check_security(offer).and(set_up_if(!offer.turn.agent.nodes.is_empty(), "a host under nodes")),
    effect: Effect::Changes,
    may_take_long: true,
    run: |context, call| Box::pin(async move { ask_about_node(context, arguments(call)?) }),
};

pub async fn run(context: &ToolContext<'_>, mut arguments: Arguments) -> Result<Output> {
    let agent = &context.turn.agent;
    let is_elevated = context.take_elevation().await?;
    let grants = context.grants().await?;
    // Only `/elevated` sets this. The model cannot ask for it, so neither can a page that it has read.
    arguments.elevated = Some(is_elevated);

    let approved_programs =
        if context.origin.scope == Scope::Private { grants.programs(&agent.id) } else { Vec::new() };
    let settings = (&agent.exec, &context.config.settings.tools.elevated);
    let confinement = confinement(context)?;
    let (command, program) = match context.kit.shell.judge(settings, &confinement, &approved_programs, arguments).await
    {
        Decision::Run(command) => {
            let program = command.approved_program().map(str::to_owned);
            return run_allowed(context, confinement, command, program, &grants).await;
        }
        Decision::Ask { prepared, .. } if prepared.is_unconfined() && agent.has_own_owner() => {
            bail!("this machine has no sandbox, and only the bot's owner may run commands without one")
        }
        Decision::Ask { prepared, program_to_remember } => {
            (with_script(context, &confinement, prepared).await, program_to_remember)
        }
        Decision::Refuse(why) => bail!(why),
    };
    if command.script().is_some_and(|script| grants.trusted(&agent.id).any(|it| it.script() == Some(script))) {
        run_allowed(context, confinement, command, program, &grants).await
    } else if is_part_of_task(context, &command) {
        run_unseen(context, confinement, command, program, &grants).await
    } else {
        Ok(Output::AskThenRun(PendingAction::Command { command, program }))
    }
}

/// Looks for a skill's script in a command, wherever "always" could cover one.
async fn with_script(
    context: &ToolContext<'_>,
    confinement: &Confinement,
    mut command: PreparedCommand,
) -> PreparedCommand {
    let agent = &context.turn.agent;
    if !confinement.is_room && !command.is_unconfined() && !agent.exec.always_asks() {
        let skills = agent.skills.skill_set().eligible(context.turn.skills()).map(|it| it.folder.clone()).collect();
        context.kit.shell.find_script(&mut command, confinement, skills).await;
    }
    command
}

fn is_part_of_task(context: &ToolContext<'_>, command: &PreparedCommand) -> bool {
    context.task_approval.is_some() && !command.is_unconfined()
}

/// For a command that the settings or an "always" allow.
async fn run_allowed(
    context: &ToolContext<'_>,
    confinement: Confinement,
    command: PreparedCommand,
    program: Option<String>,
    grants: &Grants,
) -> Result<Output> {
    if context.is_exposed() {
        run_unseen(context, confinement, command, program, grants).await
    } else {
        execute(context, &confinement, command).await
    }
}

/// Outside text may be behind such a command, and no one sees it first. So it cannot change what makes the bot act,
/// and has the network only if the owner has said so.
async fn run_unseen(
    context: &ToolContext<'_>,
    mut confinement: Confinement,
    command: PreparedCommand,
    program: Option<String>,
    grants: &Grants,
) -> Result<Output> {
    let agent = &context.turn.agent;
    if !confinement.is_room {
        protect_tasks(agent, &mut confinement);
    }
    let may_use_network = agent.exec.allows_all()
        || context.task_approval.is_some_and(|approval| approval.has_network)
        || trust::with_network(&command, program.as_deref()).is_some_and(|it| grants.trusts(&agent.id, &it));
    if may_use_network || !confinement.network {
        return execute(context, &confinement, command).await;
    }
    if command.asks_for_network() {
        return Ok(Output::AskThenRun(PendingAction::Command { command, program }));
    }
    confinement.network = false;
    let mut output = execute(context, &confinement, command).await?;
    if let Output::Sourced(text, _) | Output::UnderTaskApproval(text, _) = &mut output {
        *text = format!("{WAS_OFFLINE}\n{text}");
    }
    Ok(output)
}

pub async fn run_approved(context: &ToolContext<'_>, command: PreparedCommand) -> Result<Output> {
    execute(context, &confinement(context)?, command).await
}

async fn execute(context: &ToolContext<'_>, confinement: &Confinement, command: PreparedCommand) -> Result<Output> {
    let source = source_of_output(context);
    let is_of_task = is_part_of_task(context, &command);
    let can_write = confinement.access == Access::Write || command.is_unconfined();
    let is_marked = context.is_exposed() || (context.origin.scope == Scope::Private && source == Source::Outside);
    let shell = &context.kit.shell;
    if !(can_write && is_marked) {
        return Ok(printed(context, shell.exec(context.session.as_str(), confinement, command).await?, is_of_task));
    }
    let (running, watch) = context.watch_command().await?;
    let text = shell.exec_with_guard(context.session.as_str(), confinement, command, Some(running)).await;
    watch.finish_if_ended().await;
    Ok(printed(context, text?, is_of_task))
}

fn printed(context: &ToolContext<'_>, text: String, is_of_task: bool) -> Output {
    let source = source_of_output(context);
    if is_of_task { Output::UnderTaskApproval(text, source) } else { Output::written_by(source, text) }
}

/// A command may print a page, a received file or a marked one.
fn source_of_output(context: &ToolContext<'_>) -> Source {
    let agent = &context.turn.agent;
    // Where every command may use the network unasked, asking about addresses guards nothing.
    let is_unguarded = agent.exec.allows_all() && agent.sandbox.has_network(context.turn.is_main());
    if is_unguarded { Source::Trusted } else { Source::Outside }
}

pub async fn process(context: &ToolContext<'_>, arguments: process::Arguments) -> Result<Output> {
    let shell = &context.kit.shell;
    let session = context.session.as_str();
    let is_of_task =
        context.task_approval.is_some_and(|it| shell.shows_only_commands_since(session, &arguments, it.since));
    Ok(printed(context, shell.process(session, arguments).await?, is_of_task))
}

pub fn ask_about_node(context: &ToolContext<'_>, arguments: nodes::Arguments) -> Result<Output> {
    ensure!(context.origin.from_owner, "that is for the owner alone");
    context.config.settings.nodes.check(&context.turn.agent.exec, &arguments)?;
    Ok(Output::AskThenRun(PendingAction::OnNode(arguments)))
}

pub async fn on_node(context: &ToolContext<'_>, arguments: &nodes::Arguments) -> Result<Output> {
    let exec = &context.turn.agent.exec;
    let text =
        context.kit.shell.on_node(context.session.as_str(), &context.config.settings.nodes, exec, arguments).await?;
    Ok(Output::written_by(Source::Outside, text))
}

fn check_security(offer: &Offer<'_>) -> Result<(), Withheld> {
    set_up_if(!offer.turn.agent.exec.is_denied(), "tools.exec.security")
}
