//! What a turn does when its model fails: it is parked until the model is back, or ends with a notice. An error never
//! enters the history.

use std::time::Duration;

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use pinchbot_base::scope::Scope;
use pinchbot_host::tool_search;
use pinchbot_model::{Failure, FailureClass, Message};
use pinchbot_store::{Hold, MessageStatus};
use tracing::warn;

use super::{Halt, Turn, ending, input, queue, record, saving};
use crate::{app::Change, calls, outbox, sessions, why::failure_to_show};

pub(super) const WITHDRAWN: &str = "[The provider refused a request here, and it was removed";

const MAX_PARKING_WAIT: Duration = Duration::from_secs(600);

/// An answer that breaks off is paid for, so a turn gets only so many.
const MAX_BROKEN_ANSWERS: usize = 8;

pub(super) fn log_failure(turn: &Turn, failure: &Failure) {
    warn!("{}", failure_to_show(&turn.app.agents, &turn.session, failure));
}

pub(super) async fn fail(turn: &mut Turn, failure: &Failure) -> Result<(), Halt> {
    log_failure(turn, failure);
    let max_parked = TimeDelta::minutes(turn.app.config.settings.limits.parked_minutes.into());
    let max_parked = if turn.lead.is_a_call() { max_parked.min(calls::MAX_WAIT) } else { max_parked };
    // A time in the future is taken as now, or a clock that was set back would lengthen the retrying.
    let since = turn.progress.parked_since.map_or_else(Utc::now, |since| since.min(Utc::now()));
    let parked_for = Utc::now() - since;
    // A heartbeat is not retried, since the next one will come anyway.
    if turn.is_heartbeat() {
        return ending::end(turn, MessageStatus::Failed, Some(turn.context.language.model_failed(failure).into()))
            .await;
    }
    // Nor is a look, which would be out of date and would hold up the people who ask.
    if failure.class.is_temporary()
        && !(turn.is_a_look() && turn.is_unasked())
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
        return ending::end(turn, MessageStatus::Failed, Some(turn.context.language.model_failed(failure).into()))
            .await;
    }
    let topic = format!("model {} {:?}", failure.model, std::mem::discriminant(&failure.class));
    let mut change = app.change().await?;
    if change.db.is_news(&topic, TimeDelta::hours(6)).await? {
        let failure = failure_to_show(&app.agents, &turn.session, failure);
        outbox::tell_owner(&mut change, account, app.owners_language(None).model_failed(&failure)).await?;
    }
    change.commit().await?;
    ending::end(turn, MessageStatus::Failed, Some(turn.context.language.no_answer().into())).await
}

/// Takes the turn's messages out of the history, and leaves a line that says so. The next turn is shown the same
/// chatter again, unless this turn was such a second try.
fn withdraw(turn: &mut Turn) {
    let own = turn.history.since(turn.progress.start);
    let calls = own.iter().flat_map(|message| if let Message::Assistant(it) = message { &it.calls[..] } else { &[] });
    let mut tools: Vec<_> =
        calls.filter_map(|call| turn.tools.find(&tool_search::meant(call).name).map(|tool| tool.name)).collect();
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
async fn announce_parking(turn: &Turn, change: &mut Change<'_>) -> Result<()> {
    for waiting in [&turn.lead].into_iter().chain(&turn.queue).filter(|waiting| waiting.awaits_an_answer()) {
        let address = &waiting.envelope.trusted.address;
        let topic = format!("parked {} {} {}", turn.lead.id, waiting.account, address.chat);
        if change.db.is_news(&topic, TimeDelta::days(1)).await? {
            let language = turn.app.senders_language(&waiting.account, &waiting.envelope.trusted.sender);
            sessions::post_for(change, waiting, language.parked()).await?;
        }
    }
    Ok(())
}

/// Whatever was written in the chat while the models were down joins the turn, and gives it a fresh hour.
pub(super) async fn unpark(turn: &mut Turn, retry_at: DateTime<Utc>) -> Result<(), Halt> {
    // A turn that has run a tool cannot begin again, so a message that the provider refuses would take the rest with
    // it.
    let has_taken_a_step = turn.history.since(turn.progress.start).iter().any(|it| matches!(it, Message::Assistant(_)));
    let ids = queue::join(turn, |_, _| !has_taken_a_step);
    if !ids.is_empty() {
        turn.progress.parked_since = None;
        return input::add_messages(turn, &ids).await.map(drop);
    }
    // No turn is parked for longer, so such a wait means that the clock has been set back.
    let Some(wait) = time_until(retry_at).filter(|wait| *wait <= MAX_PARKING_WAIT) else { return Ok(()) };
    if turn.untaken().next().is_some() {
        let mut change = turn.app.change().await?;
        announce_parking(turn, &mut change).await?;
        change.commit().await?;
    }
    Err(Halt::Pause(wait))
}

fn time_until(time: DateTime<Utc>) -> Option<Duration> {
    (time - Utc::now()).to_std().ok()
}
