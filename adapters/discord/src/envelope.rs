//! Turns what happened in a channel into the core's events.

use chrono::{DateTime, Utc};
use pinchbot_common::{
    Command, Content, Envelope, Event, JoinedPlace, Joins, MessageId, ReplyTo, RoleId, Sender, SenderKind, ServerId,
    Trusted, Untrusted, UserId,
};
use serenity::all::{self as model, MessageFlags, MessageReferenceKind, MessageType};

use crate::{
    attachments,
    directory::Directory,
    mentions::{MentionResolver, ResolvedText},
    rest::InteractionHandle,
    wire::{ChatEvent, Interaction, Invocation, Location, Member, Message, NestedMessage, NewMember, Reaction},
};

pub(crate) fn events(chat: ChatEvent, directory: &Directory) -> Vec<Event> {
    let location = chat.location();
    Vec::from_iter(match chat {
        ChatEvent::Message(message) => message_envelope(&message, location, directory).map(Event::Message),
        ChatEvent::Update(message) => message_envelope(&message, location, directory).map(Event::Edited),
        ChatEvent::Reaction(reaction) => reaction_envelope(&reaction, location, directory).map(Event::Reaction),
        ChatEvent::Vote(_) => None,
        ChatEvent::Interaction(interaction) => interaction_event(&interaction, location, directory),
        ChatEvent::Deletion(deletion) => {
            let chat = directory.locate(location).0.chat;
            let ids = deletion.id.into_iter().chain(deletion.ids);
            return ids.map(|id| Event::Deleted { chat: chat.clone(), message: MessageId::new(id) }).collect();
        }
    })
}

/// Returns `None` for a bot.
pub(crate) fn member_joined(NewMember { guild_id, user }: &NewMember) -> Option<Event> {
    let place = JoinedPlace::Server(ServerId::new(guild_id));
    let people = vec![(UserId::new(user.id), Untrusted::new(user.name_as(&user.member)))];
    (!user.bot).then_some(Event::MembersJoined(Joins { place, people }))
}

/// Builds an envelope with the sender, the place and the time. The caller fills in the content.
fn base_envelope(
    id: MessageId,
    sender: Sender,
    name: &str,
    sent_at: DateTime<Utc>,
    location: Location,
    directory: &Directory,
) -> Box<Envelope> {
    let (address, venue) = directory.locate(location);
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
    let content = Content {
        sender_name: Untrusted::new(name),
        chat_title: directory.title(location),
        chat_topic: directory.topic(location.channel),
        thread_title: directory.thread_title(location.channel),
        ..Content::default()
    };
    Box::new(Envelope { trusted, content })
}

fn sender(id: model::UserId, is_bot: bool, member: &Member) -> Sender {
    let kind = if is_bot { SenderKind::Bot } else { SenderKind::Person };
    Sender { id: UserId::new(id), kind, roles: member.roles.iter().map(RoleId::new).collect(), locale: None }
}

fn set_text(content: &mut Content, resolved: ResolvedText) {
    content.prose = (resolved.prose != resolved.text).then(|| Untrusted::new(resolved.prose));
    content.text = Untrusted::new(resolved.text);
}

/// Whether someone wrote it. Another bot's answer to a command counts, once that is no longer being prepared.
fn is_written(message: &Message) -> bool {
    use MessageType::{ChatInputCommand, ContextMenuCommand, InlineReply, Regular};
    matches!(message.kind, Regular | InlineReply | ChatInputCommand | ContextMenuCommand)
        && !message.flags.contains(MessageFlags::LOADING)
}

/// Returns `None` for Discord's own notices and for the bot's messages.
fn message_envelope(message: &Message, location: Location, directory: &Directory) -> Option<Box<Envelope>> {
    if !is_written(message) || message.is_by(directory.bot) {
        return None;
    }
    let Some(author) = &message.author else {
        tracing::warn!(message_id = %message.id, "skipped a Discord message whose author cannot be read");
        return None;
    };
    let sender = sender(author.id, author.bot || message.webhook_id.is_some(), &message.member);
    let name = author.name_as(&message.member);
    let mut envelope = base_envelope(MessageId::new(message.id), sender, name, message.sent_at(), location, directory);
    let Envelope { trusted, content } = &mut *envelope;

    let resolver = MentionResolver { directory, server: location.server };
    let own = resolver.resolve(&message.content, &message.mentions);
    trusted.mentioned = own.mentions_us;
    trusted.reply_to = reply_to(message, directory);
    // The command is parsed from the raw text, so that a person who is mentioned in its arguments stays an id.
    content.command = Command::parse(resolver.after_own_mention(&message.content), &directory.handle);
    // A forward's mentions and commands were meant for another chat, so only its text and files are taken.
    let forward = message.message_snapshots.first().map(|snapshot| &snapshot.message);
    let resolved = match forward {
        Some(forward) => {
            resolver.resolve(format!("{}\n\n{}", message.content, forward.whole_text()).trim(), &forward.mentions)
        }
        // An embed addresses nobody, so a name in it must not wake the bot.
        None if trusted.sender.kind == SenderKind::Bot => {
            ResolvedText { text: resolver.resolve(&message.whole_text(), &message.mentions).text, ..own }
        }
        // A person's embeds are link previews, which they did not write.
        None => own,
    };
    set_text(content, resolved);
    content.forwarded_from = forward.map(|_| Untrusted::default());
    content.first_sent_at = forward.and_then(|forward| forward.timestamp);
    let media = message.media();
    content.attachments = attachments::list(&media, location.channel, message.id);
    content.described = attachments::describe(&media).map(Untrusted::new);

    if let (Some(reply), Some(quoted), Some(reference)) =
        (&trusted.reply_to, &message.referenced_message, &message.message_reference)
    {
        set_quoted(content, (reference.message_id, quoted), reply.ours, location, directory);
    }
    Some(envelope)
}

fn set_quoted(
    content: &mut Content,
    (id, quoted): (model::MessageId, &NestedMessage),
    is_ours: bool,
    location: Location,
    directory: &Directory,
) {
    let author = quoted.author.as_ref().filter(|_| !is_ours);
    content.quoted_author = author.map(|author| Untrusted::new(author.name_as(&author.member)));
    let quoted = quoted.shown();
    // A link preview under our own message must not pass for the bot's words.
    let whole = if is_ours { quoted.content.clone() } else { quoted.whole_text() };
    let media = quoted.media();
    let resolver = MentionResolver { directory, server: location.server };
    let text = Some(resolver.resolve(&whole, &quoted.mentions).text).filter(|text| !text.is_empty());
    content.quoted = text.or_else(|| attachments::describe(&media)).map(Untrusted::new);
    content.quoted_attachments = attachments::list(&media, location.channel, id);
}

fn reply_to(message: &Message, directory: &Directory) -> Option<ReplyTo> {
    let reference = message.message_reference.as_ref()?;
    let target = message.referenced_message.as_ref();
    // Forwards and posts from a followed channel carry a reference too.
    let is_reply = message.kind == MessageType::InlineReply || target.is_some();
    (is_reply && reference.kind == MessageReferenceKind::Default)
        .then(|| pointing_at(reference.message_id, target.map(AsRef::as_ref), directory))
}

fn pointing_at(id: model::MessageId, target: Option<&NestedMessage>, directory: &Directory) -> ReplyTo {
    let author = target.and_then(|target| target.author.as_ref()).map(|author| author.id);
    ReplyTo {
        message: MessageId::new(id),
        ours: author == Some(directory.bot),
        author: author.filter(|id| *id != directory.bot).map(UserId::new),
    }
}

/// Returns `None` for the bot's own reactions.
fn reaction_envelope(reaction: &Reaction, location: Location, directory: &Directory) -> Option<Box<Envelope>> {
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
    let name = user.map(|user| user.name_as(&member)).or(directory.partner(location.channel));
    // The id is the same each time, so that removing a reaction and adding it again counts once.
    let id = MessageId::new(format!("{}/{}/{emoji}", reaction.message_id, reaction.user_id));
    let mut envelope = base_envelope(id, sender, name.unwrap_or_default(), Utc::now(), location, directory);
    let ours = reaction.message_author_id == Some(directory.bot);
    let author = reaction.message_author_id.filter(|_| !ours).map(UserId::new);
    envelope.trusted.reply_to = Some(ReplyTo { message: MessageId::new(reaction.message_id), ours, author });
    envelope.content.text = Untrusted::new(emoji);
    Some(envelope)
}

fn interaction_event(interaction: &Interaction, location: Location, directory: &Directory) -> Option<Event> {
    let user = interaction.sender()?;
    let id = MessageId::new(interaction.id);
    let sender = Sender { locale: interaction.locale.clone(), ..sender(user.id, user.bot, &user.member) };
    let mut envelope =
        base_envelope(id, sender, user.name_as(&user.member), interaction.sent_at(), location, directory);
    let Envelope { trusted, content } = &mut *envelope;
    let pending = pinchbot_common::Interaction {
        handle: InteractionHandle::of(interaction).encode(),
        is_private: interaction.is_private,
        is_call: false,
    };
    Some(match interaction.invocation()? {
        Invocation::Command { line, mentions } => {
            set_text(content, MentionResolver { directory, server: location.server }.resolve(&line, mentions));
            content.command = Command::parse(&line, &directory.handle);
            trusted.mentioned = true;
            trusted.interaction = Some(pending);
            Event::Message(envelope)
        }
        Invocation::Call { question, mentions, about } => {
            set_text(content, MentionResolver { directory, server: location.server }.resolve(question, mentions));
            if let Some((id, quoted)) = about {
                let reply = trusted.reply_to.insert(pointing_at(id, Some(quoted), directory));
                set_quoted(content, (id, quoted), reply.ours, location, directory);
            }
            trusted.make_a_call(&interaction.id.to_string(), pending.handle);
            Event::Message(envelope)
        }
        Invocation::Press { message, data } => {
            content.text = Untrusted::new(message.label_of(data).unwrap_or_default());
            trusted.reply_to = Some(ReplyTo::new(MessageId::new(message.id), true));
            // The answer to a button on a private message is private too.
            trusted.interaction = pending.is_private.then_some(pending);
            Event::Press { envelope, data: Untrusted::new(data) }
        }
    })
}
