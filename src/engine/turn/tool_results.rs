//! Calls a tool for a turn, and puts its result into the history.

use anyhow::Result;
use pinchbot_base::{
    provenance::{Provenance, Source},
    scope::Scope,
    secrets,
    text::{self, Limit},
};
use pinchbot_common::{Envelope, Ping, SenderKind, markdown::code_block};
use pinchbot_model::ToolCall;
use pinchbot_store::{BackgroundRun, Origin, Verbosity};

use super::{Turn, exposure, task_approval};
use crate::tools::{self, Caller, Output, ToolContext};

pub(super) async fn run_tool(turn: &Turn, call: &ToolCall) -> Result<Output> {
    turn.app.store.wait_for_lease().await;
    tools::run(&ToolContext::new(&turn.app, caller(turn)), call).await
}

/// What the model is told, and where that came from. Whatever else comes of it is noted in the turn.
pub(super) fn unpack(turn: &mut Turn, output: Output) -> (String, Provenance) {
    match output {
        Output::Text(text) => (text, Provenance::default()),
        Output::Sourced(text, provenance) if turn.context.scope == Scope::Private => (text, provenance),
        // No guard applies in a room, so its addresses need not be kept.
        Output::Sourced(text, provenance) => (text, Provenance::of(provenance.source)),
        Output::UnderTaskApproval(text, source) => (text, Provenance::of(source)),
        Output::Pictures(text, pictures) => {
            turn.progress.pictures.extend(pictures);
            (text, Provenance::of(Source::Outside))
        }
        Output::Sent(text, fingerprints) => {
            turn.progress.sent.extend(fingerprints);
            (text, Provenance::default())
        }
        Output::Summarise(..) | Output::Edits(_) | Output::AskThenApply(_) | Output::AskThenRun(_) => {
            ("That cannot be done in this way.".into(), Provenance::default())
        }
    }
}

/// It has the owner's rights only if every message that it answers is the owner's.
pub(super) fn caller(turn: &Turn) -> Caller<'_> {
    let lead = &turn.lead;
    let from_owner = turn.taken().all(|waiting| waiting.ticket.from_owner);
    let session = match &lead.ticket.background {
        Some(
            BackgroundRun::Job { home, .. } | BackgroundRun::Webhook { home, .. } | BackgroundRun::Heartbeat(home),
        ) => home.clone(),
        Some(BackgroundRun::Boot) => turn.context.scope.first_session(&turn.context.agent.id),
        _ => turn.session.clone(),
    };
    Caller {
        turn: &turn.context,
        tools: &turn.tools,
        session: &turn.session,
        ticket: &lead.ticket,
        is_asked: !lead.is_internal(),
        asked_by: asked_by(turn),
        inputs: exposure::inputs(turn),
        task_approval: turn.progress.task_approval,
        visits: &turn.visits,
        public_chats: &turn.public_chats,
        pictures_read: &turn.pictures_read,
        picture_meter: &turn.spending.picture_meter,
        origin: Origin { from_owner, is_exposed: turn.is_exposed(), ..lead.origin(&session) },
    }
}

fn asked_by(turn: &Turn) -> Option<Ping> {
    let Envelope { trusted, content } = &turn.lead.envelope;
    let is_certain = trusted.sender.kind == SenderKind::Person
        && turn.taken().all(|it| !it.is_internal() && it.envelope.trusted.sender.id == trusted.sender.id);
    is_certain.then(|| Ping { person: trusted.sender.id.clone(), name: content.sender_name.clone() })
}

/// For a result that code wrote.
pub(super) fn take_result(turn: &mut Turn, call: &ToolCall, result: Result<String>) {
    take_result_from(turn, call, result, Provenance::default());
}

pub(super) fn take_result_from(turn: &mut Turn, call: &ToolCall, result: Result<String>, provenance: Provenance) {
    task_approval::note_input(&mut turn.progress, provenance.source);
    add_result(turn, call, result, provenance);
}

/// For the output of a command that "Allow for this task" covers, which leaves that approval as it is.
pub(super) fn take_output_of_task(turn: &mut Turn, call: &ToolCall, text: String, source: Source) {
    add_result(turn, call, Ok(text), Provenance::of(source));
}

fn add_result(turn: &mut Turn, call: &ToolCall, result: Result<String>, provenance: Provenance) {
    let result =
        result.map(|text| scrub_and_clip(turn, &text)).map_err(|error| scrub_and_clip(turn, &format!("{error:#}")));
    let (Ok(text) | Err(text)) = &result;
    let heading = format!("{} {}", call.name, text::clip(&call.arguments, 200));
    match turn.context.preferences.verbose.unwrap_or_default() {
        Verbosity::Off => {}
        Verbosity::On => turn.asides.push(code_block("", &heading)),
        Verbosity::Full => turn.asides.push(code_block("", &format!("{heading}\n{}", text::clip(text, 1000)))),
    }
    turn.history.answer_open_call(result, provenance);
}

pub(super) fn scrub_and_clip(turn: &Turn, text: &str) -> String {
    let text = secrets::scrub(text);
    text::cut_to_fit(text, Limit::Bytes(turn.context.tool_output_bytes))
}
