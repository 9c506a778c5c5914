//! Turns updates into events.
//!
//! Identity comes from ids alone, and a chat is direct only when it is certainly between its sender and the bot.

use chrono::{DateTime, Utc};
use pinchbot_common::{
    Address, ChatId, Command, Content, Envelope, Event, MessageId, Press, ReplyTo, Sender, SenderKind, ThreadId,
    Trusted, Untrusted, UserId, Venue,
};

use crate::{
    rich,
    text::{Marked, after_handle},
    wire::{CallbackQuery, ChatKind, Me, MembershipChange, Message, Origin, Update},
};

/// The `from` that all anonymous admins, all channels and Telegram itself share.
const PLACEHOLDER_USERS: [i64; 3] = [1_087_968_824, 136_817_688, 777_000];

pub(crate) fn event(update: Update, me: &Me) -> Option<Event> {
    match update {
        Update { message: Some(message), .. } => {
            moved(&message).or_else(|| envelope(message, me).map(|envelope| Event::Message(Box::new(envelope))))
        }
        Update { callback_query: Some(query), .. } => press(query).map(Event::Press),
        Update { my_chat_member: Some(change), .. } => joined(change),
        _ => None,
    }
}

/// Both the old chat and the new one announce a move, in either order.
fn moved(message: &Message) -> Option<Event> {
    let here = message.chat.id;
    let away = message.migrate_to_chat_id.map(|to| (here, to));
    let (from, to) = away.or(message.migrate_from_chat_id.map(|from| (from, here)))?;
    Some(Event::Moved { from: ChatId::new(from), to: ChatId::new(to) })
}

fn joined(MembershipChange { chat, old_chat_member, new_chat_member }: MembershipChange) -> Option<Event> {
    let is_group = matches!(*chat.kind, Some(ChatKind::Group | ChatKind::Supergroup));
    (is_group && !old_chat_member.is_present() && new_chat_member.is_present())
        .then(|| Event::Joined { chat: ChatId::new(chat.id), title: Untrusted::new(chat.title.0.unwrap_or_default()) })
}

fn press(query: CallbackQuery) -> Option<Press> {
    let message = query.message.0?;
    Some(Press {
        address: address(&message),
        message: MessageId::new(message.message_id),
        sender: UserId::new(query.from.id),
        data: Untrusted::new(query.data.0?),
    })
}

/// A service message has neither text nor attachment, and gives `None`.
fn envelope(mut message: Message, me: &Me) -> Option<Envelope> {
    let (reading, attachment) = (take_text(&mut message).read(me), message.attachment());
    if reading.markdown.is_empty() && attachment.is_none() {
        return None;
    }
    let (sender, kind, sender_name) = take_sender(&mut message);
    let is_direct =
        *message.chat.kind == Some(ChatKind::Private) && sender == message.chat.id && kind != SenderKind::Anonymous;
    let replied = chosen_reply(&message);
    let trusted = Trusted {
        bot: UserId::new(me.id),
        address: address(&message),
        venue: if is_direct { Venue::Direct } else { Venue::Group },
        message: MessageId::new(message.message_id),
        sender: Sender { id: UserId::new(sender), kind, roles: Vec::new() },
        reply_to: replied.as_ref().map(|replied| ReplyTo {
            message: MessageId::new(replied.message_id),
            ours: replied.from.as_ref().is_some_and(|author| author.id == me.id),
        }),
        mentioned: reading.mentions_us,
        sent_at: message.date.and_then(|date| DateTime::from_timestamp(date, 0)).unwrap_or_else(Utc::now),
    };

    // Words that someone else wrote must not act with the sender's authority.
    let own_words = message.forward_origin.is_none() && message.via_bot.is_none();
    let selected = message.quote.0.map(|quote| quote.text);
    let quoted = selected.or_else(|| Some(take_text(&mut replied?).read(me).markdown));
    let forwarded_from = message.forward_origin.map(|origin| origin.0.and_then(Origin::into_name).unwrap_or_default());
    let content = Content {
        command: own_words.then(|| command(&reading.markdown, &me.username)).flatten(),
        text: Untrusted::new(reading.markdown),
        prose: reading.prose.map(Untrusted::new),
        sender_name: Untrusted::new(sender_name),
        chat_title: message.chat.title.0.map(Untrusted::new),
        quoted: quoted.filter(|text| !text.is_empty()).map(Untrusted::new),
        forwarded_from: forwarded_from.map(Untrusted::new),
        attachment: attachment.map(Untrusted::new),
    };
    Some(Envelope { trusted, content })
}

fn address(message: &Message) -> Address {
    Address { chat: ChatId::new(message.chat.id), thread: message.topic().map(ThreadId::new) }
}

fn take_text(message: &mut Message) -> Marked {
    let (text, entities) = match (message.text.take(), message.caption.0.take()) {
        (Some(text), _) => (text, &mut message.entities),
        (None, Some(caption)) => (caption, &mut message.caption_entities),
        (None, None) => return message.rich_message.as_ref().map(rich::flatten).unwrap_or_default(),
    };
    Marked::from_entities(text, entities.0.take().into_iter().flatten().filter_map(|entity| entity.0))
}

/// The sender's id, kind and name.
fn take_sender(message: &mut Message) -> (i64, SenderKind, String) {
    let kind_of_chat = if message.is_automatic_forward.is_true() { SenderKind::Bot } else { SenderKind::Anonymous };
    match (message.sender_chat.take(), message.from.take()) {
        (Some(chat), _) => (chat.id, kind_of_chat, chat.title.0.unwrap_or_default()),
        (None, Some(user)) if !PLACEHOLDER_USERS.contains(&user.id) => {
            (user.id, if user.is_bot.is_true() { SenderKind::Bot } else { SenderKind::Person }, user.into_name())
        }
        (None, _) => (message.chat.id, kind_of_chat, message.chat.title.0.clone().unwrap_or_default()),
    }
}

/// A message in a topic that answers nothing still names the topic's opening, which nobody chose to reply to.
fn chosen_reply<'a>(message: &Message<'a>) -> Option<Message<'a>> {
    let is_opening =
        |replied: &Message| replied.forum_topic_created.is_some() || Some(replied.message_id) == message.topic();
    message.replied().filter(|replied| !is_opening(replied))
}

fn command(text: &str, handle: &str) -> Option<Command> {
    let addressed = after_handle(text.trim_start(), handle).map(|rest| rest.trim_start_matches([',', ':']));
    Command::parse(addressed.unwrap_or(text), handle)
}
