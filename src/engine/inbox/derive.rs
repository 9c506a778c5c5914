//! Edits, reactions and button presses, as the messages that they amount to. The gate judges those like any other.

use anyhow::Result;
use chrono::{TimeDelta, Utc};
use pinchbot_base::text;
use pinchbot_common::{Command, Envelope, Event, Form, MessageId, ReplyTo, Untrusted};

use crate::{app::Change, buttons::Pressed, inbox::Account};

/// `None` for an event that is no message. An edit of an overheard message takes the place of its row.
pub(super) async fn derive_message(
    change: &mut Change<'_>,
    account: &Account,
    event: &Event,
) -> Result<Option<Envelope>> {
    match event {
        Event::Edited(envelope) => edit(change, account, (**envelope).clone()).await.map(Some),
        Event::Reaction(envelope) => reaction(change, account, (**envelope).clone()).await,
        Event::Press { envelope, data } => Ok(press((**envelope).clone(), data.as_typed())),
        _ => Ok(None),
    }
}

async fn edit(change: &mut Change<'_>, account: &Account, mut envelope: Envelope) -> Result<Envelope> {
    let Envelope { trusted, content } = &mut envelope;
    content.command = None;
    // Every row is kept for a day, so a message of that age that has none was never answered.
    let is_recent = Utc::now() - trusted.sent_at < TimeDelta::days(1);
    if change.db.take_back_chatter(&account.name, trusted).await? && is_recent {
        trusted.form = Form::Edit;
    } else {
        let id = MessageId::new(format!("{}#{:x}", trusted.message, text::fingerprint(content.text.as_typed())));
        trusted.reply_to = Some(ReplyTo::new(std::mem::replace(&mut trusted.message, id), false));
        trusted.form = Form::LateEdit;
    }
    Ok(envelope)
}

/// `None` unless the reaction is to a message that the bot sent.
async fn reaction(change: &mut Change<'_>, account: &Account, mut envelope: Envelope) -> Result<Option<Envelope>> {
    let trusted = &mut envelope.trusted;
    let Some(target) = &mut trusted.reply_to else { return Ok(None) };
    if !target.ours {
        let place = change.db.address_of_own_message(&account.name, &trusted.address.chat, &target.message).await?;
        let Some(place) = place else { return Ok(None) };
        trusted.address = place;
        target.ours = true;
    }
    trusted.form = Form::Reaction;
    Ok(Some(envelope))
}

/// `None` for the answer to an approval or a moderation, which is no message.
fn press(mut envelope: Envelope, data: &str) -> Option<Envelope> {
    let Envelope { trusted, content } = &mut envelope;
    trusted.form = Form::Press;
    trusted.mentioned = true;
    // Data that cannot be read counts as a choice, since the button may be from a program that had this token before.
    match Pressed::read(data).unwrap_or(Pressed::Choice(data)) {
        Pressed::Approval { .. } | Pressed::Moderation { .. } | Pressed::Raise(_) | Pressed::Undo(_) => return None,
        Pressed::Model(name) => {
            content.command = Some(Command { name: "model".into(), arguments: Untrusted::new(name) })
        }
        Pressed::Choice(choice) => {
            content.text = Untrusted::new(words_for(content.text.as_typed(), choice));
        }
    }
    Some(envelope)
}

/// What the model is told of a press: the button's label, and its value where that says more.
fn words_for(label: &str, choice: &str) -> String {
    if label.is_empty() {
        return choice.to_owned();
    }
    if label.starts_with(choice) { label.to_owned() } else { format!("{label} ({choice})") }
}
