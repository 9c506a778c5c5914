//! `/catchup`: sums up what the asker has missed in this room, or in the owner's chat what they have missed in all.
//!
//! Nothing is saved on the way but the charges, so after a crash or an outage it begins again.

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use pinchbot_base::{
    clock,
    ids::Id,
    provenance::{Provenance, Source},
    scope::{Scope, SessionKey},
    text,
};
use pinchbot_common::{UserId, markdown::escape};
use pinchbot_model::Failure;
use pinchbot_store::{Db, End, Hold, MessageStatus, Progress, RecordPosition, Stretch, Task};

use super::{Halt, Turn, budget, citations, ending, model_failure, over_budget, stretch_summary};
use crate::{
    history,
    reading::{Reader, room_name},
};

const MAX_AGE: TimeDelta = TimeDelta::weeks(1);
/// Each takes at least one model call.
const MAX_ROOMS: usize = 16;
const MAX_NAME_LENGTH: usize = 64;
/// How much of the answer the chat's model is shown afterwards, in characters.
const MAX_KEPT_LENGTH: usize = 4000;

/// A room in which the asker has missed something.
struct Missed {
    chat: SessionKey,
    after: RecordPosition,
}

/// The answer, while it is put together.
#[derive(Default)]
struct Report {
    /// As Markdown, with links.
    shown: Vec<String>,
    /// The summaries as the model wrote them.
    for_the_model: Vec<String>,
    /// The last message that has been summed up in each room.
    reached: Vec<(SessionKey, RecordPosition)>,
    failure: Option<Failure>,
}

/// `since` is what the asker wrote after the command. There is `progress` if the turn has waited for its model.
pub(super) async fn catch_up(turn: &mut Turn, progress: Option<Progress>, since: &str) -> Result<(), Halt> {
    // The conversation is not sent, so a provider's cache of it gets no warmer.
    turn.history.is_idle = true;
    turn.history.interrupt_open_calls();
    turn.progress = Progress {
        start: turn.history.end(),
        heard_before: turn.history.positions.heard_through,
        model_calls: 0,
        // Whatever else waits needs an answer of its own.
        takes_no_more: true,
        ..progress.unwrap_or_default()
    };
    if let Some(Hold::RetryAt(time)) = turn.progress.hold.take() {
        if turn.untaken().any(|next| matches!(next.ticket.task, Task::Reset { .. })) {
            return ending::end(turn, MessageStatus::Stopped, None).await;
        }
        model_failure::unpark(turn, time).await?;
    }
    answer(turn, since).await
}

async fn answer(turn: &mut Turn, since: &str) -> Result<(), Halt> {
    let language = turn.context.language;
    let asked_at = turn.lead.received_at;
    let since = match since {
        "" => None,
        since => match clock::past(since, turn.context.zone, asked_at) {
            Ok(range) => Some(range.start),
            Err(_) => return ending::end(turn, MessageStatus::Command, Some(language.catch_up_usage().into())).await,
        },
    };
    let mut rooms = missed_rooms(turn, since).await?;
    if rooms.is_empty() {
        return ending::end(turn, MessageStatus::Command, Some(language.nothing_new().into())).await;
    }
    if let Some((budget, name)) = budget::exhausted_budget(turn).await? {
        return over_budget::refuse_over_budget(turn, budget, &name).await;
    }

    let rooms_left_out = rooms.len().saturating_sub(MAX_ROOMS);
    rooms.truncate(MAX_ROOMS);
    let max_pieces = (stretch_summary::max_pieces(turn) / rooms.len()).max(1);
    let mut report = Report::default();
    for room in rooms {
        add_room(turn, &mut report, room, max_pieces).await?;
    }
    if report.reached.is_empty() {
        return match report.failure {
            Some(failure) => model_failure::fail(turn, &failure).await,
            None => ending::end(turn, MessageStatus::Failed, Some(language.no_answer().into())).await,
        };
    }
    report.shown.extend((rooms_left_out > 0).then(|| language.rooms_left_out(rooms_left_out)));
    // A second is allowed for, since times are cut to whole ones.
    let is_too_long_ago = since.is_some_and(|since| asked_at - since > MAX_AGE + TimeDelta::seconds(1));
    report.shown.extend(is_too_long_ago.then(|| language.at_most_a_week()));

    keep_in_history(turn, &report);
    ending::end(turn, MessageStatus::Answered, Some(report.shown.join("\n\n").into())).await?;
    // A period may leave out older messages that the asker has still not seen.
    if since.is_none() {
        note_progress(turn, &report).await?;
    }
    Ok(())
}

fn is_in_private(turn: &Turn) -> bool {
    turn.context.scope == Scope::Private
}

/// The owner is the same reader in a room as in their own chat.
fn reader_name(turn: &Turn) -> &str {
    if turn.lead.ticket.from_owner { "owner" } else { turn.lead.envelope.trusted.sender.id.as_str() }
}

/// The most recently active first.
async fn missed_rooms(turn: &Turn, since: Option<DateTime<Utc>>) -> Result<Vec<Missed>> {
    let db = turn.app.store.read();
    let agent = &turn.context.agent.id;
    let earliest = since.unwrap_or_default().max(turn.lead.received_at - MAX_AGE);
    let chats = if is_in_private(turn) {
        let chats = db.recorded_chats(agent).await?.into_iter();
        chats.filter(|(chat, latest)| !chat.is_private() && *latest >= earliest).map(|(chat, _)| chat).collect()
    } else {
        vec![turn.context.scope.first_session(agent)]
    };
    let mut rooms = Vec::new();
    for chat in chats {
        let seen = if since.is_none() { last_seen(turn, &db, &chat, earliest).await? } else { None };
        let start = RecordPosition::at(earliest);
        let after = seen.map_or(start, |seen| seen.max(start));
        if db.has_news(&chat, after).await? {
            rooms.push(Missed { chat, after });
        }
    }
    Ok(rooms)
}

/// The asker's last message in a room before the command, or the end of their last catch-up if that is later.
async fn last_seen(turn: &Turn, db: &Db, chat: &SessionKey, since: DateTime<Utc>) -> Result<Option<RecordPosition>> {
    let ids = if is_in_private(turn) {
        turn.context.owner_ids.iter().map(|id| UserId::new(Id::parse(id).value)).collect()
    } else {
        vec![turn.lead.envelope.trusted.sender.id.clone()]
    };
    let mut seen = db.caught_up_to(chat, reader_name(turn)).await?;
    for id in &ids {
        seen = seen.max(db.last_written(chat, id, since..=turn.lead.envelope.trusted.sent_at).await?);
    }
    Ok(seen)
}

async fn add_room(turn: &mut Turn, report: &mut Report, room: Missed, max_pieces: usize) -> Result<(), Halt> {
    let language = turn.context.language;
    let reader = Reader::new(&turn.app, &turn.context, room.chat.clone());
    let stretch = Stretch::default().with_end(End::Oldest, room.after);
    // A model that is down for one room is down for the next.
    let is_down = report.failure.as_ref().is_some_and(|failure| failure.class.is_temporary());
    let summary = stretch_summary::summarise(turn, &reader, &stretch, if is_down { 0 } else { max_pieces }).await?;
    let text = stretch_summary::join(turn, &summary).await?;

    let sample = if is_in_private(turn) {
        turn.app.store.read().last_envelope(&room.chat).await?.map(|(_, envelope)| envelope)
    } else {
        Some(turn.lead.envelope.clone())
    };
    let name = sample.as_ref().and_then(room_name).map_or(room.chat.as_str(), |name| name.as_typed());
    let name = text::clip(name, MAX_NAME_LENGTH);
    let mut lines = Vec::from_iter(is_in_private(turn).then(|| format!("**{}**", escape(&name))));
    if let Some(newest) = summary.pieces.last().filter(|_| !text.is_empty()) {
        let venue = sample.as_ref().map(|envelope| &envelope.trusted.venue);
        lines.push(citations::with_links(turn, &reader, venue, &text).await?);
        report.for_the_model.push(format!("{name}\n{text}"));
        report.reached.push((room.chat, newest.last));
    }
    let left_out = summary.left_out();
    lines.extend((left_out > 0).then(|| language.messages_left_out(left_out, left_out + summary.summarised())));
    report.shown.push(lines.join("\n\n"));
    report.failure = summary.failure.or(report.failure.take());
    Ok(())
}

/// Lets the asker go on to ask about the answer. In the owner's chat, that exposes the conversation.
fn keep_in_history(turn: &mut Turn, report: &Report) {
    let is_hidden = turn.lead.envelope.trusted.interaction.as_ref().is_some_and(|it| it.is_private);
    if is_hidden && !is_in_private(turn) {
        return;
    }
    let summaries = report.for_the_model.join("\n\n");
    let answer = history::catch_up_answer(&text::clip(&summaries, MAX_KEPT_LENGTH));
    turn.history.push_from(answer, Provenance::of(Source::Outside));
}

/// This follows the answer, so that a crash between the two can only repeat a summary, and never lose one.
async fn note_progress(turn: &Turn, report: &Report) -> Result<()> {
    let mut change = turn.app.change().await?;
    change.db.prune_catch_ups(Utc::now() - MAX_AGE).await?;
    for (chat, position) in &report.reached {
        change.db.note_catch_up(chat, reader_name(turn), *position).await?;
    }
    change.commit().await
}
