//! Turns what happened in a channel into the core's events.

use pinchbot_common::{
    Command, Content, Envelope, Event, MessageId, Press, ReplyTo, RoleId, Sender, SenderKind, Trusted, Untrusted,
    UserId,
};
use serenity::all::{MessageReferenceKind, MessageType};

use crate::{
    directory::Directory,
    mentions::Reader,
    wire::{Attachment, Chat, Message, Place},
};

pub fn events(chat: Chat, directory: &Directory) -> Vec<Event> {
    let place = chat.place();
    match chat {
        Chat::Message(message) => Vec::from_iter(envelope(&message, place, directory).map(Event::Message)),
        Chat::Deletion(deletion) => {
            let chat = directory.locate(place).0.chat;
            let ids = deletion.id.into_iter().chain(deletion.ids);
            ids.map(|id| Event::Deleted { chat: chat.clone(), message: MessageId::new(id) }).collect()
        }
        Chat::Press(press) => Vec::from_iter(press.sender().map(|sender| {
            Event::Press(Press {
                address: directory.locate(place).0,
                message: MessageId::new(press.message.id),
                sender: UserId::new(sender),
                data: Untrusted::new(press.data.custom_id),
            })
        })),
    }
}

/// `None` for Discord's notices and for our own messages.
fn envelope(message: &Message, place: Place, directory: &Directory) -> Option<Box<Envelope>> {
    if !matches!(message.kind, MessageType::Regular | MessageType::InlineReply) || message.is_by(directory.bot) {
        return None;
    }
    let Some(author) = &message.author else {
        tracing::warn!(message_id = %message.id, "skipped a Discord message whose author cannot be read");
        return None;
    };
    let reader = Reader { directory, server: place.server };
    let own = reader.spell(&message.content, &message.mentions);
    let mentioned = own.mentions_us;
    // A forward's mentions and commands were meant for another chat, so only its text is taken.
    let forward = message.message_snapshots.first().map(|snapshot| &snapshot.message);
    let spelled = match forward {
        Some(forward) => {
            let content = format!("{}\n\n{}", message.content, forward.content);
            reader.spell(content.trim(), &forward.mentions)
        }
        None => own,
    };
    let reply_to = reply_to(message, directory);
    let quoted = message.referenced_message.as_ref().filter(|quoted| reply_to.is_some() && !quoted.content.is_empty());
    let content = Content {
        prose: (spelled.prose != spelled.text).then(|| Untrusted::new(spelled.prose)),
        text: Untrusted::new(spelled.text),
        // Read from the raw text, so that a person named in the arguments is still an id.
        command: Command::parse(reader.after_own_mention(&message.content), &directory.handle),
        sender_name: Untrusted::new(author.name_as(&message.member)),
        chat_title: directory.title(place),
        quoted: quoted.map(|quoted| Untrusted::new(reader.spell(&quoted.content, &quoted.mentions).text)),
        forwarded_from: forward.map(|_| Untrusted::default()),
        attachment: attachment(message, forward.map_or(&message.attachments, |forward| &forward.attachments)),
    };
    let sender = Sender {
        id: UserId::new(author.id),
        kind: if author.bot || message.webhook_id.is_some() { SenderKind::Bot } else { SenderKind::Person },
        roles: message.member.roles.iter().map(RoleId::new).collect(),
    };
    let (address, venue) = directory.locate(place);
    let trusted = Trusted {
        bot: UserId::new(directory.bot),
        address,
        venue,
        message: MessageId::new(message.id),
        sender,
        reply_to,
        mentioned,
        sent_at: message.sent_at(),
    };
    Some(Box::new(Envelope { trusted, content }))
}

fn reply_to(message: &Message, directory: &Directory) -> Option<ReplyTo> {
    let (reference, target) = (message.message_reference.as_ref()?, message.referenced_message.as_ref());
    // Forwards and posts from a followed channel carry a reference too.
    let is_reply = message.kind == MessageType::InlineReply || target.is_some();
    (is_reply && reference.kind == MessageReferenceKind::Default).then(|| ReplyTo {
        message: MessageId::new(reference.message_id),
        ours: target.and_then(|target| target.author.as_ref()).is_some_and(|author| author.id == directory.bot),
    })
}

fn attachment(message: &Message, files: &[Attachment]) -> Option<Untrusted> {
    let words = match files {
        [] if message.sticker_items => "sticker",
        [] if message.poll => "poll",
        [] => return None,
        [file] if file.waveform => "voice note",
        [file] if file.content_type.starts_with("image/") => "photo",
        [file] if file.content_type.starts_with("video/") => "video",
        [file] if file.content_type.starts_with("audio/") => "audio",
        [_] => "file",
        _ => return Some(Untrusted::new(format!("{} files", files.len()))),
    };
    Some(Untrusted::new(words))
}
