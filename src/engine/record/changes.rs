//! What happens to a message after it is recorded: an edit, a deletion, a transcript.
//!
//! None of these adds a row, and a row is found by the place where its platform shows it. So none can write into
//! another chat's record.

use anyhow::Result;
use chrono::{DateTime, TimeDelta};
use pinchbot_base::{
    provenance::Source,
    scope::{Room, Scope, SessionKey},
};
use pinchbot_common::{Body, ChatId, Envelope, FileKind, MessageId, Part, SenderKind, Trusted, Venue};
use pinchbot_store::{Correction, CorrectionKind, Db, Origin, Poll, RecordedMessage};

use super::{heard::source_of, sent::source_of_ours, words};
use crate::{account::Account, app::Change, gate::Incoming};

/// How far off the time of a message may be, if it was read from an old history in another time zone.
pub(super) const TIME_TOLERANCE: TimeDelta = TimeDelta::days(2);

/// For a person's edit. Returns whether the record had the message.
///
/// If its sender is no longer let in, the old words go and the new ones are not kept.
pub async fn follow_edit(
    change: &mut Change<'_>,
    account: &Account,
    edited: &Envelope,
    judged: &Incoming<'_>,
    is_let_in: bool,
) -> Result<bool> {
    let Envelope { trusted, content } = edited;
    let mut was_recorded = false;
    // A room may have been bound to another agent since. Another agent's private chat is another person's.
    let agents = change.app.agents.iter();
    for agent in agents.filter(|agent| judged.scope != Scope::Private || agent.id == judged.session.agent()) {
        let chat = judged.scope.first_session(&agent.id);
        let found = find(&change.db, &chat, &account.name, &trusted.address.chat, &trusted.message).await?;
        let Some(old) = found.filter(|old| !old.is_ours && old.said_at > trusted.sent_at - TIME_TOLERANCE) else {
            continue;
        };
        was_recorded = true;
        let mut text = words::of_content(content);
        if !is_let_in || text.is_empty() {
            delete(change, &trusted.address.chat, &trusted.message, &old).await?;
            continue;
        }
        let has_sound = content.attachments.iter().any(|it| matches!(it.kind, FileKind::Voice | FileKind::Audio));
        if let Some(transcript) = words::transcript_in(&old.text).filter(|_| has_sound) {
            text = words::with_transcript(&text, transcript);
        }
        let source = old.source.max(source_of(&chat, content));
        if text != old.text {
            // Other bots update their messages all day, and each correction may cost the conversation its summary.
            if trusted.sender.kind != SenderKind::Bot {
                correct_history(change, &trusted.message, &old, Some(content.text.as_typed())).await?;
            }
            edit(change, &trusted.address.chat, &trusted.message, &RecordedMessage { text, source, ..old }).await?;
        }
    }
    Ok(was_recorded)
}

/// For an edit that a turn has made to one of the bot's messages in its own chat.
pub async fn follow_our_edit(
    change: &mut Change<'_>,
    account: &Account,
    origin: &Origin,
    chat: &ChatId,
    message: &MessageId,
    part: &Part,
) -> Result<()> {
    let found = find(&change.db, &origin.chat(), &account.name, chat, message).await?;
    let Some(old) = found.filter(|old| old.is_ours) else { return Ok(()) };
    let text = words::of_body(&*account.platform, &Body::Text(part.clone()));
    let source = source_of_ours(&old.chat, origin.is_exposed);
    edit(change, chat, message, &RecordedMessage { text, source, ..old }).await
}

/// Gives one of the bot's polls a text with its results.
pub async fn follow_votes(db: &mut Db, account: &str, poll: &Poll, text: String) -> Result<()> {
    let found = find(db, &poll.session.chat(), account, &poll.address.chat, &poll.message).await?;
    let Some(old) = found.filter(|old| old.is_ours) else { return Ok(()) };
    db.update_recorded(&RecordedMessage { text, ..old }).await
}

/// For a message that its platform no longer shows, whoever deleted it.
pub async fn follow_deletion(
    change: &mut Change<'_>,
    account: &Account,
    chat: &ChatId,
    message: &MessageId,
) -> Result<()> {
    let room = Scope::Shared(Room::new(account.connector.name, chat.as_str()));
    let was_shown_there = |it: &RecordedMessage| match &it.address {
        Some(address) => address.chat == *chat,
        None => it.chat == room.first_session(it.chat.agent()),
    };
    for old in change.db.recorded_anywhere_as(&account.name, message).await? {
        if was_shown_there(&old) {
            delete(change, chat, message, &old).await?;
        }
    }
    change.db.forget_message(&account.name, chat, message).await?;
    change.db.remove_poll(&account.name, chat, message).await?;
    change.wipe_afterwards();
    Ok(())
}

/// Every edit of a recorded message ends here. `edited` has the message's session and its new text.
async fn edit(change: &mut Change<'_>, chat: &ChatId, message: &MessageId, edited: &RecordedMessage) -> Result<()> {
    change.db.update_recorded(edited).await?;
    change.db.forget_quotations(&edited.session, chat, message).await?;
    change.wipe_afterwards();
    Ok(())
}

/// Every deletion of a recorded message ends here. `deleted` has the message's session and its last text.
async fn delete(change: &mut Change<'_>, chat: &ChatId, message: &MessageId, deleted: &RecordedMessage) -> Result<()> {
    change.db.delete_recorded(deleted.id).await?;
    correct_history(change, message, deleted, None).await?;
    change.db.forget_quotations(&deleted.session, chat, message).await?;
    change.wipe_afterwards();
    Ok(())
}

/// Has the sessions' workers take the old words out of what the model is sent.
async fn correct_history(
    change: &mut Change<'_>,
    message: &MessageId,
    old: &RecordedMessage,
    new_text: Option<&str>,
) -> Result<()> {
    let kind = CorrectionKind::Message { id: message.clone(), new_text: new_text.map(Into::into) };
    let correction = Correction { kind, said_at: old.said_at };
    // A thread that began with the message has its id, and has been shown it too.
    let thread = old.session.thread(message.as_str());
    let has_thread =
        change.db.last_row(&thread).await? > 0 || change.db.session(&thread).await?.active_at > DateTime::UNIX_EPOCH;
    let shown_to: Vec<_> = [old.session.clone()].into_iter().chain(has_thread.then_some(thread)).collect();
    for session in &shown_to {
        change.db.add_correction(session, &correction).await?;
        change.wake_session(session.clone());
    }
    // The chat's other topics and its jobs may have read it in the record.
    let elsewhere = Correction { kind: CorrectionKind::Elsewhere, ..correction };
    for session in change.db.sessions_used_since(&old.chat, elsewhere.earliest()).await? {
        if !shown_to.contains(&session) {
            change.db.add_correction(&session, &elsewhere).await?;
            change.wake_session(session);
        }
    }
    Ok(())
}

/// The message that a server's public thread or forum post began with, which has the thread's id.
pub async fn thread_opening(db: &Db, origin: &Origin) -> Result<Option<RecordedMessage>> {
    let Trusted { address, venue, .. } = &origin.message;
    let (Venue::Channel(_), Some(thread)) = (venue, &address.thread) else { return Ok(None) };
    find(db, &origin.chat(), &origin.account, &address.chat, &MessageId::new(thread)).await
}

/// Adds what is spoken in a message of the origin's chat.
pub async fn add_transcript(
    db: &mut Db,
    origin: &Origin,
    message: &MessageId,
    transcript: &str,
    source: Source,
) -> Result<()> {
    let found = find(db, &origin.chat(), &origin.account, &origin.message.address.chat, message).await?;
    let Some(old) = found else { return Ok(()) };
    let text = words::with_transcript(&old.text, transcript);
    db.update_recorded(&RecordedMessage { text, source: old.source.max(source), ..old }).await
}

/// For a message whose conversation goes on in a thread of its own.
pub async fn move_to_session(db: &mut Db, account: &str, message: &Trusted, session: &SessionKey) -> Result<()> {
    let Some(old) = find(db, &session.chat(), account, &message.address.chat, &message.message).await? else {
        return Ok(());
    };
    db.update_recorded(&RecordedMessage { session: session.clone(), ..old }).await
}

/// The latest such, since a new bot on the same account numbers its messages afresh.
pub(super) async fn find(
    db: &Db,
    record: &SessionKey,
    account: &str,
    chat: &ChatId,
    message: &MessageId,
) -> Result<Option<RecordedMessage>> {
    let is_it = |it: &RecordedMessage| it.account == account && it.address.as_ref().is_none_or(|it| it.chat == *chat);
    Ok(db.recorded_as(record, message).await?.into_iter().rfind(is_it))
}
