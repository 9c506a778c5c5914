//! Ends a turn, or parks it. The reply enters the outbox in the transaction that ends the turn, and an error never
//! enters the history.

use std::time::Duration;

use anyhow::Result;
use chrono::{TimeDelta, Utc};
use pinchbot_base::{scope::Scope, text};
use pinchbot_common::{MessageId, Venue};
use pinchbot_model::{Failure, FailureClass, Message};
use pinchbot_store::{Hold, Lock, MessageStatus, OutboundMessage};
use tracing::warn;

use super::{Halt, Turn, background, record, saving};
use crate::{
    app::{Change, Retry},
    outbox, sessions,
    why::failure_to_show,
};

pub(super) const WITHDRAWN: &str = "[The provider refused a request here, and it was removed";

pub(super) const MAX_PARKING_WAIT: Duration = Duration::from_secs(600);
/// An answer that breaks off is paid for, so a turn gets only so many.
const MAX_BROKEN_ANSWERS: usize = 8;

pub(super) fn log_failure(turn: &Turn, failure: &Failure) {
    warn!("{}", failure_to_show(&turn.app.agents, &turn.session, failure));
}

pub(super) async fn fail(turn: &mut Turn, failure: &Failure) -> Result<(), Halt> {
    log_failure(turn, failure);
    let max_parked = TimeDelta::minutes(turn.app.config.settings.limits.parked_minutes.into());
    // A time in the future is taken as now, or a clock that was set back would lengthen the retrying.
    let since = turn.progress.parked_since.map_or_else(Utc::now, |since| since.min(Utc::now()));
    let parked_for = Utc::now() - since;
    // A heartbeat is not retried, since the next one will come anyway.
    if turn.is_heartbeat() {
        return end(turn, MessageStatus::Failed, Some(turn.app.language.model_failed(failure).into())).await;
    }
    if failure.class.is_temporary()
        && parked_for < max_parked
        && turn.progress.setbacks.broken_answers < MAX_BROKEN_ANSWERS
    {
        turn.progress.parked_since = Some(since);
        let asked_for = if let FailureClass::RateLimited(wait) = failure.class { wait } else { None };
        return park(turn, parked_for, asked_for).await;
    }
    // What this turn added may be the very thing that the provider fails on, and would then fail every later turn.
    if matches!(failure.class, FailureClass::Overflow | FailureClass::Unavailable | FailureClass::Other) {
        withdraw(turn);
    }
    let app = &turn.app;
    let account = &turn.account;
    if turn.context.scope == Scope::Private && turn.context.agent.own_owners(account).is_none() {
        return end(turn, MessageStatus::Failed, Some(app.language.model_failed(failure).into())).await;
    }
    let topic = format!("model {} {:?}", failure.model, std::mem::discriminant(&failure.class));
    let mut change = app.change().await?;
    if change.db.is_news(&topic, TimeDelta::hours(6)).await? {
        let failure = failure_to_show(&app.agents, &turn.session, failure);
        outbox::tell_owner(&mut change, account, app.language.model_failed(&failure)).await?;
    }
    change.commit().await?;
    end(turn, MessageStatus::Failed, Some(app.language.no_answer().into())).await
}

/// Takes the turn's messages out of the history, and leaves a line that says so. The next turn is shown the same
/// chatter again, unless this turn was such a second try.
fn withdraw(turn: &mut Turn) {
    let own = turn.history.since(turn.progress.start);
    let calls = own.iter().flat_map(|message| if let Message::Assistant(it) = message { &it.calls[..] } else { &[] });
    let mut tools: Vec<_> = calls.filter_map(|call| turn.tools.find(&call.name).map(|tool| tool.name)).collect();
    tools.dedup();
    record::note_withdrawal(turn);
    turn.history.withdraw(turn.progress.start);
    if matches!(turn.history.messages().last(), Some(Message::User { text }) if text.starts_with(WITHDRAWN)) {
        return;
    }
    turn.history.positions.room_memory = 0;
    turn.history.positions.heard_through = turn.progress.heard_before;
    let ran =
        if tools.is_empty() { String::new() } else { format!(", after these tools had run: {}", tools.join(", ")) };
    turn.history.push(Message::User { text: format!("{WITHDRAWN}{ran}]") });
}

pub(super) async fn give_up(turn: &mut Turn) -> Result<(), Halt> {
    let mut change = turn.app.change().await?;
    sessions::stop_subagents(&mut change, &turn.session, "all", None).await?;
    change.commit().await?;
    turn.progress.joined = turn.queue.iter().map(|waiting| waiting.id).collect();
    end(turn, MessageStatus::Failed, Some(turn.app.language.timed_out().into())).await
}

/// The longer an outage has lasted, the less often it is tried.
async fn park(turn: &mut Turn, parked_for: TimeDelta, asked_for: Option<Duration>) -> Result<(), Halt> {
    let own_wait = (parked_for / 2).to_std().unwrap_or_default().clamp(Duration::from_secs(1), Duration::from_secs(60));
    let wait = asked_for.unwrap_or_default().clamp(own_wait, MAX_PARKING_WAIT);
    turn.progress.hold = Some(Hold::RetryAt(Utc::now() + wait));

    saving::save(turn).await?;
    let mut change = turn.app.change().await?;
    announce_parking(turn, &mut change).await?;
    change.commit().await?;
    Err(Halt::Pause(wait))
}

/// Says once, in each chat where someone waits for or behind this turn, that the model is down.
pub(super) async fn announce_parking(turn: &Turn, change: &mut Change<'_>) -> Result<()> {
    for waiting in [&turn.lead].into_iter().chain(turn.untaken()).filter(|waiting| !waiting.is_internal()) {
        let address = &waiting.envelope.trusted.address;
        let topic = format!("parked {} {} {}", turn.lead.id, waiting.account, address.chat);
        if change.db.is_news(&topic, TimeDelta::days(1)).await? {
            sessions::post_for(change, waiting, turn.app.language.parked()).await?;
        }
    }
    Ok(())
}

pub(super) async fn end(turn: &mut Turn, status: MessageStatus, outbound: Option<OutboundMessage>) -> Result<(), Halt> {
    if let Some(stream) = turn.stream.take() {
        stream.finish().await;
    }
    let mut retry = Retry::default();
    while let Err(error) = save_end(turn, status, outbound.clone()).await {
        retry.wait(&turn.app, "save an answer", error).await?;
    }
    saving::note_saved(turn);
    Ok(())
}

async fn save_end(turn: &Turn, status: MessageStatus, mut outbound: Option<OutboundMessage>) -> Result<()> {
    // The end of a background run changes its job, or reports to another session.
    let lock = if turn.lead.ticket.background.is_some() { Lock::Everything } else { Lock::Session(&turn.session) };
    let mut change = turn.app.change_with(lock).await?;
    if let Some(outbound) = outbound.as_mut().filter(|_| turn.lead.ticket.background.is_none()) {
        if outbound.reply_to.is_none() {
            outbound.reply_to = question_to_point_at(turn, &mut change).await?;
        }
        // The answer replaces its preview by an edit. That is not possible if it quotes a message, or if asides must go
        // first.
        if outbound.reply_to.is_none() && turn.asides.is_empty() && !outbound.markdown.is_empty() {
            outbound.replaces = sessions::take_preview(&mut change, &turn.lead).await?;
        }
    }
    let is_live = sessions::settle(&mut change, &turn.lead, status).await?;
    if is_live {
        saving::write_steps(turn, &mut change).await?;
        for waiting in turn.taken().skip(1) {
            sessions::settle(&mut change, waiting, status).await?;
            change.db.note_joining(waiting.id, turn.lead.id).await?;
        }
        let notice = outbound
            .as_ref()
            .filter(|_| status != MessageStatus::Answered)
            .map(|it| text::clip(&it.markdown, 500).into_owned());
        let posted_before = change.posted.len();
        if let Some(background) = &turn.lead.ticket.background {
            background::conclude(turn, &mut change, background, status, outbound).await?;
        } else if let Some(outbound) = outbound {
            turn.say(&mut change, outbound).await?;
        }
        let parts = change.posted.split_off(posted_before);
        record::keep_record(turn, &mut change, notice, parts).await?;
    }
    saving::commit_with_charges(turn, change).await
}

/// In a group, an answer shows its question if other messages, or other answers, have come in between.
async fn question_to_point_at(turn: &Turn, change: &mut Change<'_>) -> Result<Option<MessageId>> {
    let question = turn.last_taken();
    let is_apart = question.envelope.trusted.venue != Venue::Direct
        && !question.is_internal()
        && question.envelope.trusted.is_in_chat()
        && question.ticket.recipient.is_none()
        && (turn.lead.ticket.waited_behind_others || change.db.has_message_after(&turn.session, question.id).await?);
    Ok(is_apart.then(|| question.envelope.trusted.message.clone()))
}
