//! Ends a turn. The reply enters the outbox in the transaction that marks its messages as answered.

use anyhow::Result;
use chrono::Utc;
use pinchbot_base::text;
use pinchbot_common::{MessageId, Venue};
use pinchbot_store::{Lock, MessageStatus, Origin, OutboundMessage, Recording};

use super::{Halt, Turn, background, call_ending, questions, record, saving, summary_time::summary_time};
use crate::{
    app::{Change, Retry},
    record::{is_a_message, recording_in},
    schedule, sessions,
};

pub(super) async fn end_out_of_time(turn: &mut Turn) -> Result<(), Halt> {
    let mut change = turn.app.change().await?;
    sessions::stop_subagents(&mut change, &turn.session, "all", None).await?;
    change.commit().await?;
    turn.progress.joined = turn.queue.iter().map(|waiting| waiting.id).collect();
    end(turn, MessageStatus::Failed, Some(turn.context.language.timed_out().into())).await
}

pub(super) async fn end(turn: &mut Turn, status: MessageStatus, outbound: Option<OutboundMessage>) -> Result<(), Halt> {
    if let Some(stream) = turn.stream.take() {
        stream.finish().await;
    }
    let summarise_at = summary_time(turn);
    let time_before = std::mem::replace(&mut turn.history.summarise_at, summarise_at);
    let mut retry = Retry::default();
    while let Err(error) = save_end(turn, status, outbound.clone()).await {
        retry.wait(&turn.app, "save an answer", error).await?;
    }
    saving::note_saved(turn);
    // The scheduler will look by itself at a time that it is still waiting for.
    if summarise_at.is_some() && time_before.is_none_or(|time| time <= Utc::now()) {
        turn.app.queues.schedule_changed.notify_one();
    }
    Ok(())
}

async fn save_end(turn: &Turn, status: MessageStatus, mut outbound: Option<OutboundMessage>) -> Result<()> {
    if turn.lead.is_a_call() {
        return call_ending::save_end(turn, status, outbound).await;
    }
    // The end of a background run changes its job, or reports to another session.
    let lock = if turn.lead.ticket.background.is_some() { Lock::Everything } else { Lock::Session(&turn.session) };
    let mut change = turn.app.change_with(lock).await?;
    // `why` still shows a notice that the chat is spared.
    let is_for_chat = status == MessageStatus::Answered || !turn.is_unasked();
    if let Some(outbound) = outbound.as_mut().filter(|_| is_for_chat && turn.lead.ticket.background.is_none()) {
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
        if status == MessageStatus::Answered {
            questions::note_question(turn, &mut change).await?;
        }
        let notice = outbound
            .as_ref()
            .filter(|_| status != MessageStatus::Answered)
            .map(|it| text::clip(&it.markdown, 500).into_owned());
        if turn.is_a_look()
            && turn.is_unasked()
            && (status == MessageStatus::Answered || !turn.progress.sent.is_empty())
        {
            schedule::count_unasked_answer(&mut change.db, &turn.session.chat()).await?;
        }
        let posted_before = change.posted.len();
        if let Some(background) = &turn.lead.ticket.background {
            background::conclude(turn, &mut change, background, status, outbound).await?;
        } else if let Some(mut outbound) = outbound.filter(|_| is_for_chat) {
            outbound.recording = recording(turn, status);
            turn.say(&mut change, outbound).await?;
        }
        let parts = change.posted.split_off(posted_before);
        record::keep_record(turn, &mut change, notice, parts).await?;
    }
    saving::commit_with_charges(turn, change).await
}

/// The record keeps an answer, and neither a notice nor what a command reports.
fn recording(turn: &Turn, status: MessageStatus) -> Option<Recording> {
    let is_talk = turn.lead.is_internal() || is_a_message(&turn.lead.ticket.task);
    let origin = || Origin { is_exposed: turn.is_exposed(), ..turn.lead.origin(&turn.session) };
    (is_talk && status == MessageStatus::Answered).then(|| recording_in(&origin()))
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
