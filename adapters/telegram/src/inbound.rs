//! Turns updates into events.
//!
//! Identity comes from ids alone, and a chat is direct only when it is certainly between its sender and the bot.

use chrono::{DateTime, Utc};
use pinchbot_common::{
    Address, ChatId, Command, Content, Envelope, Event, ExternalQuote, JoinedPlace, Joins, MessageId, ReplyTo, Sender,
    SenderKind, ThreadId, Trusted, Untrusted, UserId, Venue,
};

use crate::{
    media::{self, Media},
    rich,
    text::{Marked, after_handle},
    wire::{
        CallbackQuery, Chat, ChatKind, ExternalReply, Me, MembershipChange, Message, Origin, ReactionChange, Update,
        User,
    },
};

/// The user ids that Telegram gives as `from` for anonymous admins, for channels and for itself.
const PLACEHOLDER_USERS: [i64; 3] = [1_087_968_824, 136_817_688, 777_000];

/// Clients split a long text at a line break or a space before the limit of 4,096 UTF-16 units.
const MIN_SPLIT_LENGTH: usize = 3500;

pub(crate) fn event(update: Update, me: &Me) -> Option<Event> {
    match update {
        Update { guest_message: Some(mut message), .. } => call(&mut message, me).map(Event::Message),
        // Whatever kind of update brings a call from anywhere, it must not pass for one in a chat of the bot's.
        Update { message: Some(message), .. } | Update { edited_message: Some(message), .. }
            if message.guest_query_id.as_ref().is_some_and(|id| !id.is_empty()) =>
        {
            None
        }
        Update { message: Some(mut message), .. } => moved(&message)
            .or_else(|| members_joined(&mut message))
            .or_else(|| envelope(&mut message, me).map(Event::Message)),
        Update { edited_message: Some(mut message), .. } => {
            envelope(&mut message, me).filter(|edit| is_editable(edit)).map(Event::Edited)
        }
        Update { message_reaction: Some(change), update_id, .. } => reaction(change, update_id.0?, me),
        Update { callback_query: Some(query), .. } => press(*query, me),
        Update { my_chat_member: Some(change), .. } => joined(change),
        Update { poll_answer: Some(answer), .. } => crate::votes::event(answer, me),
        _ => None,
    }
}

fn call(message: &mut Message, me: &Me) -> Option<Box<Envelope>> {
    let query = message.guest_query_id.take().filter(|id| !id.is_empty())?;
    let mut envelope = envelope(message, me)?;
    envelope.trusted.make_a_call(&query, query.clone());
    // No second message can follow, so the turn has none to wait for.
    envelope.content.may_continue = false;
    Some(envelope)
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

/// Telegram sends this service message even in privacy mode.
fn members_joined(message: &mut Message) -> Option<Event> {
    let people = message.new_chat_members.0.take()?.into_iter().filter_map(|user| user.0);
    let people = people.filter(|user| !user.is_bot.is_true());
    let people: Vec<_> = people.map(|user| (UserId::new(user.id), Untrusted::new(user.into_name()))).collect();
    let place = JoinedPlace::Group(ChatId::new(message.chat.id));
    (!people.is_empty()).then_some(Event::MembersJoined(Joins { place, people }))
}

/// Only edits of text or files count. A live location or a checklist is edited at every small change.
fn is_editable(envelope: &Envelope) -> bool {
    !envelope.content.text.as_typed().is_empty() || !envelope.content.attachments.is_empty()
}

/// The label is empty if no button on the message holds the data, or the message is too old to be shown to us.
fn press(query: CallbackQuery, me: &Me) -> Option<Event> {
    let mut message = query.message.0?;
    let data = query.data.0?;
    let mut keys = message.reply_markup.0.take().into_iter().flat_map(|keyboard| keyboard.inline_keyboard).flatten();
    let label = keys.find(|key| key.callback_data.as_ref() == Some(&data)).map(|key| key.text);
    let author = Author::new(&message.chat, None, Some(query.from), SenderKind::Anonymous);

    let mut envelope = base_envelope(MessageId::new(format!("press:{}", query.id)), &message.chat, author, None, me);
    envelope.trusted.address.thread = message.topic().map(ThreadId::new);
    envelope.trusted.reply_to = Some(ReplyTo::new(MessageId::new(message.message_id), true));
    envelope.trusted.mentioned = true;
    envelope.content.text = Untrusted::new(label.unwrap_or_default());
    envelope.content.quoted = non_empty(take_text(&mut message).read(me).markdown).map(Untrusted::new);
    Some(Event::Press { envelope, data: Untrusted::new(data) })
}

/// Telegram says neither who wrote the message nor which topic it is in.
fn reaction(change: ReactionChange, update: i64, me: &Me) -> Option<Event> {
    let added = change.new_reaction.into_iter().filter(|reaction| !change.old_reaction.contains(reaction));
    let emoji = non_empty(added.filter_map(|reaction| reaction.emoji).collect())?;
    let author = Author::new(&change.chat, change.actor_chat, change.user, SenderKind::Anonymous);

    // Update ids can be reused, so the message's id is included.
    let id = MessageId::new(format!("reaction:{}:{update}", change.message_id));
    let mut envelope = base_envelope(id, &change.chat, author, change.date.0, me);
    envelope.trusted.reply_to = Some(ReplyTo::new(MessageId::new(change.message_id), false));
    envelope.content.text = Untrusted::new(emoji);
    Some(Event::Reaction(envelope))
}

/// Returns `None` for a service message, which has neither text nor media.
fn envelope(message: &mut Message, me: &Me) -> Option<Box<Envelope>> {
    let may_continue = message.text.as_ref().is_some_and(|text| text.encode_utf16().count() >= MIN_SPLIT_LENGTH);
    let parsed = take_text(message).read(me);
    let media = Media::take(message);
    if parsed.markdown.is_empty() && media.is_none() {
        return None;
    }
    let kind_if_sent_as_chat =
        if message.is_automatic_forward.is_true() { SenderKind::Bot } else { SenderKind::Anonymous };
    let author = Author::new(&message.chat, message.sender_chat.take(), message.from.take(), kind_if_sent_as_chat);
    let mut envelope = base_envelope(MessageId::new(message.message_id), &message.chat, author, message.date.0, me);
    let Envelope { trusted, content } = &mut *envelope;
    trusted.address.thread = message.topic().map(ThreadId::new);
    trusted.mentioned = parsed.mentions_us;
    trusted.album = message.media_group_id.0.take();

    content.may_continue = may_continue;
    let selected = message.quote.0.take().and_then(|quote| non_empty(quote.text));
    if let Some(external) = message.external_reply.take() {
        add_external_reply(content, external.0, selected);
    } else if let Some(replied) = message.replied().filter(|replied| !opens_topic(replied, message)) {
        add_reply(trusted, content, replied, selected, me);
    } else {
        content.quoted = selected.map(Untrusted::new);
        content.thread_title = topic_title(message).map(Untrusted::new);
    }

    // Words that someone else wrote must not act with the sender's authority.
    let own_words = message.forward_origin.is_none() && message.via_bot.is_none();
    content.command = own_words.then(|| command(&parsed.markdown, &me.username)).flatten();
    if let Some(origin) = message.forward_origin.take() {
        content.first_sent_at = origin.0.as_ref().and_then(|origin| DateTime::from_timestamp(origin.date?, 0));
        content.forwarded_from = Some(Untrusted::new(origin.0.and_then(Origin::into_name).unwrap_or_default()));
    }
    content.text = Untrusted::new(parsed.markdown);
    content.prose = parsed.prose.map(Untrusted::new);
    let Media { file, described } = media.unwrap_or_default();
    content.attachments.extend(file);
    content.described = described.map(Untrusted::new);
    Some(envelope)
}

/// Builds an envelope with the sender, the place and the time. The caller fills in the content.
fn base_envelope(message: MessageId, chat: &Chat, author: Author, date: Option<i64>, me: &Me) -> Box<Envelope> {
    let Author { id, kind, name, locale } = author;
    let is_direct = *chat.kind == Some(ChatKind::Private) && id == chat.id && kind != SenderKind::Anonymous;
    let trusted = Trusted {
        bot: UserId::new(me.id),
        address: Address::from(ChatId::new(chat.id)),
        venue: if is_direct { Venue::Direct } else { Venue::Group },
        message,
        sender: Sender { id: UserId::new(id), kind, roles: Vec::new(), locale },
        reply_to: None,
        mentioned: false,
        form: pinchbot_common::Form::Message,
        album: None,
        interaction: None,
        sent_at: date.and_then(|date| DateTime::from_timestamp(date, 0)).unwrap_or_else(Utc::now),
    };
    let chat_title = chat.title.as_ref().map(Untrusted::new);
    Box::new(Envelope {
        trusted,
        content: Content { sender_name: Untrusted::new(name), chat_title, ..Content::default() },
    })
}

fn non_empty(text: String) -> Option<String> {
    (!text.is_empty()).then_some(text)
}

fn take_text(message: &mut Message) -> Marked {
    let (text, entities) = match (message.text.take(), message.caption.0.take()) {
        (Some(text), _) => (text, &mut message.entities),
        (None, Some(caption)) => (caption, &mut message.caption_entities),
        (None, None) => return message.rich_message.as_ref().map(rich::flatten).unwrap_or_default(),
    };
    Marked::from_entities(text, entities.0.take().into_iter().flatten().filter_map(|entity| entity.0))
}

struct Author {
    id: i64,
    kind: SenderKind,
    name: String,
    locale: Option<String>,
}

impl Author {
    fn new(here: &Chat, speaking_as: Option<Chat>, user: Option<User>, kind_if_sent_as_chat: SenderKind) -> Self {
        let chat = |chat: &Chat| Self {
            id: chat.id,
            kind: kind_if_sent_as_chat,
            name: chat.title.0.clone().unwrap_or_default(),
            locale: None,
        };
        match (speaking_as, user) {
            (Some(speaker), _) => chat(&speaker),
            (None, Some(user)) if !PLACEHOLDER_USERS.contains(&user.id) => {
                let kind = if user.is_bot.is_true() { SenderKind::Bot } else { SenderKind::Person };
                Self { id: user.id, kind, locale: user.language_code.0.clone(), name: user.into_name() }
            }
            (None, _) => chat(here),
        }
    }
}

/// In a topic, Telegram marks every message that answers nothing as a reply to the topic's first one.
fn opens_topic(replied: &Message, message: &Message) -> bool {
    replied.forum_topic_created.is_some() || Some(replied.message_id) == message.topic()
}

fn topic_title(message: &Message) -> Option<String> {
    Some(message.replied()?.forum_topic_created?.0?.name)
}

fn add_reply(trusted: &mut Trusted, content: &mut Content, mut replied: Message, selected: Option<String>, me: &Me) {
    let ours = replied.from.as_ref().is_some_and(|author| author.id == me.id);
    let author = replied.from.as_ref().filter(|_| !ours && replied.sender_chat.is_none()).map(|it| UserId::new(it.id));
    trusted.reply_to = Some(ReplyTo { message: MessageId::new(replied.message_id), ours, author });
    let Media { file, described } = Media::take(&mut replied).unwrap_or_default();
    content.quoted_attachments.extend(file);
    let whole = non_empty(take_text(&mut replied).read(me).markdown).or(described);
    content.quoted_part =
        selected.clone().filter(|part| whole.as_ref().is_some_and(|it| it != part)).map(Untrusted::new);
    content.quoted = whole.or(selected).map(Untrusted::new);
    let name = Author::new(&replied.chat, replied.sender_chat, replied.from, SenderKind::Anonymous).name;
    content.quoted_author = non_empty(name).filter(|_| !ours).map(Untrusted::new);
}

/// Of a message in another chat, Telegram gives the media and only the quoted part of the text.
fn add_external_reply(content: &mut Content, reply: Option<ExternalReply>, selected: Option<String>) {
    let (origin, photo) = reply.map(|reply| (reply.origin.0, reply.photo.0)).unwrap_or_default();
    content.external_quote = Some(ExternalQuote {
        author: Untrusted::new(origin.and_then(Origin::into_name).unwrap_or_default()),
        text: Untrusted::new(selected.unwrap_or_default()),
    });
    content.attachments.extend(photo.and_then(media::photo));
}

fn command(text: &str, handle: &str) -> Option<Command> {
    let addressed = after_handle(text.trim_start(), handle).map(|rest| rest.trim_start_matches([',', ':']));
    Command::parse(addressed.unwrap_or(text), handle)
}
