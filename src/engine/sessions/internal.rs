//! Messages that the bot makes for itself. Each goes through the inbox like any other, and so survives a restart.

use anyhow::Result;
use chrono::Utc;
use pinchbot_base::{
    scope::{Scope, SessionKey},
    secrets,
};
use pinchbot_common::{Content, Envelope, MessageId, Trusted, Untrusted};
use pinchbot_store::{Arrival, MessageKind, MessageStatus, Origin, Ticket};

use crate::app::Change;

/// Sessions could otherwise keep each other going for ever.
pub const MAX_HOPS: u8 = 5;

/// Queues a turn in the session, with this text in place of a message.
pub async fn send_internal(
    change: &mut Change<'_>,
    origin: &Origin,
    session: SessionKey,
    ticket: Ticket,
    text: &str,
) -> Result<()> {
    let arrival = Arrival {
        kind: MessageKind::Internal,
        envelope: &envelope(origin, text),
        session: session.clone(),
        status: MessageStatus::Waiting,
        ticket: Some(ticket),
        rule: "",
        recorded: None,
    };
    change.db.receive(&origin.account, &arrival).await?;
    change.wake_session(session);
    Ok(())
}

/// The chat's next turn hears what was sent there unasked, so "tell me more" works. It costs nothing until then.
pub async fn note_sent_unasked(change: &mut Change<'_>, origin: &Origin, text: &str) -> Result<()> {
    note_ours(change, origin, &envelope(origin, text)).await
}

/// Notes a post that is out already. It goes by the post's own id, so that a deletion finds it.
pub async fn note_posted(change: &mut Change<'_>, origin: &Origin, message: &MessageId, text: &str) -> Result<()> {
    let mut envelope = envelope(origin, text);
    envelope.trusted.message = message.clone();
    note_ours(change, origin, &envelope).await
}

/// Like [`note_sent_unasked`], for words that are not the bot's own. The next turn takes them as outside text.
pub async fn note_forwarded(change: &mut Change<'_>, origin: &Origin, from: &str, text: &str) -> Result<()> {
    let mut envelope = envelope(origin, text);
    envelope.content.forwarded_from = Some(Untrusted::new(from));
    note_ours(change, &Origin { is_exposed: true, ..origin.clone() }, &envelope).await
}

async fn note_ours(change: &mut Change<'_>, origin: &Origin, envelope: &Envelope) -> Result<()> {
    let arrival = Arrival {
        kind: MessageKind::Internal,
        envelope,
        session: origin.session.clone(),
        status: MessageStatus::Ours,
        ticket: None,
        rule: "",
        recorded: None,
    };
    change.db.receive(&origin.account, &arrival).await?;
    if origin.is_exposed && origin.scope == Scope::Private {
        change.db.set_exposed(&origin.session, true).await?;
    }
    Ok(())
}

fn envelope(origin: &Origin, text: &str) -> Envelope {
    let message = MessageId::new(format!("internal-{:032x}", fastrand::u128(..)));
    let trusted = Trusted {
        message,
        reply_to: None,
        album: None,
        interaction: None,
        sent_at: Utc::now(),
        ..origin.message.clone()
    };
    Envelope { trusted, content: Content { text: Untrusted::new(secrets::scrub(text)), ..Content::default() } }
}
