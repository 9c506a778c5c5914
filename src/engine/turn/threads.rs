//! `autoThread`: a conversation that begins in a channel moves to a thread of its own before its first turn.

use std::sync::Arc;

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_base::{scope::SessionKey, text};
use pinchbot_common::{Address, Content, SendError, Trusted};
use pinchbot_store::{Decision, Recipient, Ticket, Waiting};
use tracing::warn;

use crate::{account::Account, app::App, gate::thread_activation_id, names, notice::plain, outbox, record, sessions};

/// The first words after any mention, or else who wrote.
fn name_for(content: &Content) -> String {
    let words: Vec<_> = content.text.as_typed().split_whitespace().skip_while(|word| word.starts_with('@')).collect();
    let name = if words.is_empty() { content.sender_name.as_typed().to_owned() } else { words.join(" ") };
    text::clip(&name, 60).into_owned()
}

/// Where no thread can be had, the message is answered where it is.
pub(super) async fn move_to_thread(app: &Arc<App>, account: &Account, here: &SessionKey, lead: &Waiting) -> Result<()> {
    let trusted = &lead.envelope.trusted;
    let mut session = here.clone();
    let chat = &trusted.address.chat;
    let name = name_for(&lead.envelope.content);
    let may_open = lead.ticket.from_owner || sessions::admits_a_thread(app, account, &trusted.sender.id).await?;
    let opened =
        if may_open { Some(account.platform.open_thread(chat, Some(&trusted.message), &name).await) } else { None };

    let mut ticket = Ticket { wants_thread: false, ..lead.ticket.clone() };
    let mut change = app.change().await?;
    match opened {
        Some(Ok(thread)) => {
            let activation =
                Decision::Activate { room: thread_activation_id(chat, &thread), always: true, listens: false };
            change.db.decide(&account.name, &activation).await?;
            let moved = Trusted { address: Address { chat: chat.clone(), thread: Some(thread) }, ..trusted.clone() };
            session = ticket.scope.session(&ticket.agent, account.id(), &moved);
            ticket.recipient = Some(Recipient::Chat(moved.address));
            ticket.waited_behind_others = false;
        }
        Some(Err(SendError::Forbidden(why))) => {
            let language = app.owners_language(None);
            let notice = language
                .no_thread(&language.name_with_id(&names::of_place(&lead.envelope)), &plain(&language.reason(&why)));
            outbox::tell_owner_once(&mut change, account, TimeDelta::days(7), notice).await?;
        }
        Some(Err(error)) => warn!("cannot open a thread: {error}"),
        None => {}
    }
    change.db.move_waiting(lead.id, &session, &ticket).await?;
    record::move_to_session(&mut change.db, &account.name, trusted, &session).await?;
    change.wake_session(session);
    change.commit().await
}
