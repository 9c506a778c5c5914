//! `/forget me`: erases one person's words, files and jobs in a room, and what the bot has made of them.
//!
//! It goes in short transactions, so other chats are answered meanwhile. The rows by which the rest is found go last,
//! so after a crash it can simply begin again.

use std::{fs, sync::Arc};

use anyhow::Result;
use chrono::{DateTime, Utc};
use pinchbot_base::scope::{Room, Scope, SessionKey};
use pinchbot_common::UserId;
use pinchbot_store::{Correction, CorrectionKind, InternalMessage, MessageStatus, PersonTraces, Task, Waiting};
use tokio::task::spawn_blocking;

use crate::{
    agent::Agent,
    app::{App, Change},
    edits, media, polls, record, sessions,
};

/// Someone who has asked to be forgotten.
pub struct Leaver<'a> {
    pub person: &'a UserId,
    pub room: &'a Room,
    /// The room is their direct chat, so all its files are theirs.
    pub is_alone: bool,
    /// The inbox row of the request. What they write after it is still answered.
    pub request: i64,
}

/// Erases what one agent has of them. The inner error is that of a file, and the rest has been erased all the same.
pub async fn erase_person(app: &Arc<App>, agent: &Arc<Agent>, leaver: &Leaver<'_>) -> Result<Result<()>> {
    let began = Utc::now();
    let scope = Scope::Shared(leaver.room.clone());
    let chat = scope.first_session(&agent.id);
    let person = leaver.person;
    end_their_work(app, &chat, leaver).await?;
    // It would otherwise put their old messages into the record afterwards.
    record::backfill(app).await?;

    let traces = app.store.read().traces_of(&chat, person).await?;
    let erased_lines = edits::erase_lines(app, agent, &scope, person).await;
    // A note may be older than any message that is still kept.
    let had_lines = !matches!(erased_lines, Ok(false));
    let since = traces.since.or((had_lines || leaver.is_alone).then_some(DateTime::UNIX_EPOCH));
    let Some(since) = since else { return Ok(Ok(())) };
    let mut correction = Correction { kind: CorrectionKind::Forgotten(person.clone()), said_at: since };
    let erased_files = erase_files(agent, leaver, &traces, correction.earliest()).await;
    app.store.erase_replaced_history(&chat, correction.earliest()).await?;

    let replies = app.store.read().replies_quoting(&chat, person, &traces.messages).await?;
    let mut change = app.change().await?;
    for reply in replies {
        change.db.erase_quotation(reply).await?;
    }
    erase_votes(&mut change, &chat, person).await?;
    if had_lines {
        for asker in change.db.erase_requests(|request| request.edits_files_of(&chat)).await? {
            change.wake_session(asker);
        }
    }
    correct_histories(&mut change, &chat, &correction).await?;
    change.commit().await?;

    app.store.erase_traces(&traces).await?;
    // A turn may have read the record while it was being erased.
    correction.said_at = began;
    let mut change = app.change().await?;
    correct_histories(&mut change, &chat, &correction).await?;
    change.commit().await?;
    app.queues.indexing.ask_for(chat);
    Ok(erased_lines.and(erased_files))
}

/// Stops their turns, and erases their jobs and whatever else would go on speaking for them.
async fn end_their_work(app: &Arc<App>, chat: &SessionKey, leaver: &Leaver<'_>) -> Result<()> {
    let must_stop = |waiting: &Waiting| {
        let is_theirs = waiting.envelope.trusted.sender.id == *leaver.person;
        match waiting.ticket.task {
            Task::ForgetSender => false,
            // It would write their words into a summary, and into ROOM.md.
            Task::Internal(InternalMessage::Summarise) => true,
            _ => is_theirs && (waiting.is_internal() || waiting.id < leaver.request),
        }
    };
    let mut change = app.change().await?;
    for session in change.db.sessions_with_work().await?.into_iter().filter(|session| session.is_within(chat)) {
        for waiting in change.db.waiting(&session).await?.iter().filter(|waiting| must_stop(waiting)) {
            sessions::settle(&mut change, waiting, MessageStatus::Stopped).await?;
            change.wake_session(session.clone());
        }
    }
    let spooled = change.db.erase_work_of(chat, leaver.person).await?;
    // What cannot be removed now goes when the spool is next pruned.
    change.afterwards(|_| spooled.into_iter().for_each(|file| _ = fs::remove_file(file)));
    change.commit().await
}

async fn erase_files(
    agent: &Arc<Agent>,
    leaver: &Leaver<'_>,
    traces: &PersonTraces,
    since: DateTime<Utc>,
) -> Result<()> {
    let agent = agent.clone();
    let room = leaver.room.clone();
    let is_alone = leaver.is_alone;
    let messages: Vec<_> = traces.messages.iter().cloned().collect();
    let erase = move || {
        if is_alone {
            return agent.workspace.files(&Scope::Shared(room)).erase();
        }
        // A picture's file does not say who sent it, or whose it was made from. The others' can be fetched again by a reply.
        media::erase_pictures_since(&agent, room.clone(), since.into())?;
        media::erase_files_of(&agent, room, &messages)
    };
    Ok(spawn_blocking(erase).await??)
}

async fn erase_votes(change: &mut Change<'_>, chat: &SessionKey, person: &UserId) -> Result<()> {
    for (account, poll) in change.db.erase_votes_of(chat, person).await? {
        let results = polls::Results::of(&change.db, &account, &poll).await?;
        record::follow_votes(&mut change.db, &account, &poll, results.for_the_record()).await?;
        change.db.reword(&account, &poll.address.chat, &polls::id_of_results(&poll), &results.as_chatter()).await?;
    }
    Ok(())
}

async fn correct_histories(change: &mut Change<'_>, chat: &SessionKey, correction: &Correction) -> Result<()> {
    for session in change.db.sessions_used_since(chat, correction.earliest()).await? {
        change.db.add_correction(&session, correction).await?;
        change.wake_session(session);
    }
    Ok(())
}
