//! Turns what happened in a channel into the core's events.

use chrono::{DateTime, Utc};
use pinchbot_common::{
    Command, Content, Envelope, Event, MessageId, ReplyTo, RoleId, Sender, SenderKind, Trusted, Untrusted, UserId,
};
use serenity::all::{self as model, MessageReferenceKind, MessageType};

use crate::{
    attachments,
    directory::Directory,
    interactions::Handle,
    mentions::{Reader, Spelled},
    wire::{Chat, Interaction, Invoked, Member, Message, Place, Reaction},
};

pub fn events(chat: Chat, directory: &Directory) -> Vec<Event> {
    let place = chat.place();
    Vec::from_iter(match chat {
        Chat::Message(message) => written(&message, place, directory).map(Event::Message),
        Chat::Update(message) => written(&message, place, directory).map(Event::Edited),
        Chat::Reaction(reaction) => reacted(&reaction, place, directory).map(Event::Reaction),
        Chat::Interaction(interaction) => invoked(&interaction, place, directory),
        Chat::Deletion(deletion) => {
            let chat = directory.locate(place).0.chat;
            let ids = deletion.id.into_iter().chain(deletion.ids);
            return ids.map(|id| Event::Deleted { chat: chat.clone(), message: MessageId::new(id) }).collect();
        }
    })
}

/// Who did something, and where and when, with nothing yet of what it was.
fn blank(
    id: MessageId,
    sender: Sender,
    name: &str,
    sent_at: DateTime<Utc>,
    place: Place,
    directory: &Directory,
) -> Box<Envelope> {
    let (address, venue) = directory.locate(place);
    let trusted = Trusted {
        bot: UserId::new(directory.bot),
        address,
        venue,
        message: id,
        sender,
        reply_to: None,
        mentioned: false,
        form: pinchbot_common::Form::Message,
        album: None,
        interaction: None,
        sent_at,
    };
    let content =
        Content { sender_name: Untrusted::new(name), chat_title: directory.title(place), ..Content::default() };
    Box::new(Envelope { trusted, content })
}

fn sender(id: model::UserId, is_bot: bool, member: &Member) -> Sender {
    let kind = if is_bot { SenderKind::Bot } else { SenderKind::Person };
    Sender { id: UserId::new(id), kind, roles: member.roles.iter().map(RoleId::new).collect() }
}

fn set_text(content: &mut Content, spelled: Spelled) {
    content.prose = (spelled.prose != spelled.text).then(|| Untrusted::new(spelled.prose));
    content.text = Untrusted::new(spelled.text);
}

/// `None` for Discord's notices and for our own messages.
fn written(message: &Message, place: Place, directory: &Directory) -> Option<Box<Envelope>> {
    if !matches!(message.kind, MessageType::Regular | MessageType::InlineReply) || message.is_by(directory.bot) {
        return None;
    }
    let Some(author) = &message.author else {
        tracing::warn!(message_id = %message.id, "skipped a Discord message whose author cannot be read");
        return None;
    };
    let sender = sender(author.id, author.bot || message.webhook_id.is_some(), &message.member);
    let name = author.name_as(&message.member);
    let mut envelope = blank(MessageId::new(message.id), sender, name, message.sent_at(), place, directory);
    let Envelope { trusted, content } = &mut *envelope;

    let reader = Reader { directory, server: place.server };
    let own = reader.spell(&message.content, &message.mentions);
    trusted.mentioned = own.mentions_us;
    trusted.reply_to = reply_to(message, directory);
    // Read from the raw text, so that a person named in the arguments is still an id.
    content.command = Command::parse(reader.after_own_mention(&message.content), &directory.handle);
    // A forward's mentions and commands were meant for another chat, so only its text and files are taken.
    let forward = message.message_snapshots.first().map(|snapshot| &snapshot.message);
    let spelled = forward.map_or(own, |forward| {
        reader.spell(format!("{}\n\n{}", message.content, forward.content).trim(), &forward.mentions)
    });
    set_text(content, spelled);
    content.forwarded_from = forward.map(|_| Untrusted::default());
    let matter = message.matter();
    content.attachments = attachments::listed(&matter, place.channel, message.id);
    content.described = attachments::described(&matter).map(Untrusted::new);

    if let (Some(_), Some(quoted), Some(reference)) =
        (&trusted.reply_to, &message.referenced_message, &message.message_reference)
    {
        let quoted = quoted.shown();
        let matter = quoted.matter();
        let text = Some(reader.spell(&quoted.content, &quoted.mentions).text).filter(|text| !text.is_empty());
        content.quoted = text.or_else(|| attachments::described(&matter)).map(Untrusted::new);
        content.quoted_attachments = attachments::listed(&matter, place.channel, reference.message_id);
    }
    Some(envelope)
}

fn reply_to(message: &Message, directory: &Directory) -> Option<ReplyTo> {
    let reference = message.message_reference.as_ref()?;
    let target = message.referenced_message.as_ref();
    // Forwards and posts from a followed channel carry a reference too.
    let is_reply = message.kind == MessageType::InlineReply || target.is_some();
    let author = target.and_then(|target| target.author.as_ref()).map(|author| author.id);
    (is_reply && reference.kind == MessageReferenceKind::Default).then(|| ReplyTo {
        message: MessageId::new(reference.message_id),
        ours: author == Some(directory.bot),
        author: author.filter(|id| *id != directory.bot).map(UserId::new),
    })
}

/// `None` for our own reactions.
fn reacted(reaction: &Reaction, place: Place, directory: &Directory) -> Option<Box<Envelope>> {
    if reaction.user_id == directory.bot {
        return None;
    }
    let emoji = match (&reaction.emoji.name, reaction.emoji.id) {
        (name, Some(id)) => format!("<:{name}:{id}>"),
        (name, None) => name.clone(),
    };
    let user = reaction.member.as_ref();
    let member = user.map(|user| user.member.clone()).unwrap_or_default();
    let sender = sender(reaction.user_id, user.is_some_and(|user| user.bot), &member);
    let name = user.map(|user| user.name_as(&member)).or(directory.partner(place.channel));
    // The same each time, so that taking a reaction off and on again is heard once.
    let id = MessageId::new(format!("{}/{}/{emoji}", reaction.message_id, reaction.user_id));
    let mut envelope = blank(id, sender, name.unwrap_or_default(), Utc::now(), place, directory);
    let ours = reaction.message_author_id == Some(directory.bot);
    let author = reaction.message_author_id.filter(|_| !ours).map(UserId::new);
    envelope.trusted.reply_to = Some(ReplyTo { message: MessageId::new(reaction.message_id), ours, author });
    envelope.content.text = Untrusted::new(emoji);
    Some(envelope)
}

fn invoked(interaction: &Interaction, place: Place, directory: &Directory) -> Option<Event> {
    let user = interaction.sender()?;
    let id = MessageId::new(interaction.id);
    let sender = sender(user.id, user.bot, &user.member);
    let mut envelope = blank(id, sender, user.name_as(&user.member), interaction.sent_at(), place, directory);
    let Envelope { trusted, content } = &mut *envelope;
    let waiting =
        pinchbot_common::Interaction { handle: Handle::of(interaction).encode(), is_private: interaction.is_private };
    Some(match interaction.invoked()? {
        Invoked::Command { line, mentions } => {
            set_text(content, Reader { directory, server: place.server }.spell(&line, mentions));
            content.command = Command::parse(&line, &directory.handle);
            trusted.mentioned = true;
            trusted.interaction = Some(waiting);
            Event::Message(envelope)
        }
        Invoked::Press { message, data } => {
            content.text = Untrusted::new(message.label_of(data).unwrap_or_default());
            trusted.reply_to = Some(ReplyTo::new(MessageId::new(message.id), true));
            // What follows from a private message stays private.
            trusted.interaction = waiting.is_private.then_some(waiting);
            Event::Press { envelope, data: Untrusted::new(data) }
        }
    })
}
