//! Reads what a message carries beside its text: a file to download later, or something to put into words.
//!
//! Media that cannot be parsed is still named, so that its sender gets an answer.

use pinchbot_common::{Attachment, FileKind, Untrusted};
use serde_json::Value;

use crate::wire::{File, Maybe, Message, Sticker};

/// The preferred size of a photo's longer side. Vision models use little more, and Telegram's next size would need
/// scaling.
const WANTED_SIDE: u32 = 1280;

/// What a message holds besides text: a file, a description in words, or both.
#[derive(Default)]
pub(crate) struct Media {
    pub file: Option<Attachment>,
    pub described: Option<String>,
}

impl Media {
    pub fn take(message: &mut Message) -> Option<Self> {
        let sticker = message.sticker.take().map(|Maybe(sticker)| self::sticker(sticker));
        sticker
            .or_else(|| take_file(message))
            .or_else(|| Some(Self { file: None, described: Some(describe(message)?) }))
    }
}

pub(crate) fn photo(sizes: Vec<Maybe<File>>) -> Option<Attachment> {
    best_size(sizes).map(|file| attachment(file, FileKind::Photo))
}

fn take_file(message: &mut Message) -> Option<Media> {
    // The order matters, because an animation also has a `document` field.
    let kinds = [
        (message.photo.take().map(|sizes| Maybe(sizes.0.and_then(best_size))), FileKind::Photo, "photo"),
        (message.animation.take(), FileKind::Video, "animation"),
        (message.document.take(), FileKind::Document, "file"),
        (message.voice.take(), FileKind::Voice, "voice note"),
        (message.audio.take(), FileKind::Audio, "audio"),
        (message.video.take(), FileKind::Video, "video"),
        (message.video_note.take(), FileKind::Video, "video note"),
    ];
    kinds.into_iter().find_map(|(field, kind, name)| {
        let file = field?.0.map(|file| attachment(file, kind));
        Some(Media { described: file.is_none().then(|| name.into()), file })
    })
}

/// Picks the smallest size that is large enough, or else the largest.
fn best_size(sizes: Vec<Maybe<File>>) -> Option<File> {
    sizes.into_iter().filter_map(|size| size.0).min_by_key(|size| {
        let side = size.width.0.max(size.height.0).unwrap_or_default();
        (side < WANTED_SIDE, side.abs_diff(WANTED_SIDE))
    })
}

fn attachment(file: File, kind: FileKind) -> Attachment {
    Attachment { kind, name: file.file_name.0.map(Untrusted::new), bytes: file.file_size.0, source: file.file_id }
}

fn sticker(sticker: Option<Sticker>) -> Media {
    let emoji = sticker.as_ref().and_then(|sticker| sticker.emoji.as_deref());
    let described = Some(named("sticker", emoji.map(Into::into)));
    let file = sticker.and_then(|sticker| {
        if sticker.is_animated.is_true() || sticker.is_video.is_true() {
            return sticker.thumbnail.0.map(|thumbnail| attachment(thumbnail, FileKind::Photo));
        }
        Some(Attachment { kind: FileKind::Photo, name: None, bytes: sticker.file_size.0, source: sticker.file_id })
    });
    Media { file, described }
}

/// A `Value` that is a string prints in quotes, which keeps a person's words apart from ours.
fn describe(message: &Message) -> Option<String> {
    type Details = fn(&Value) -> Option<String>;
    // The order matters, because a venue also has a `location` field.
    let kinds: [(_, _, Details); _] = [
        (&message.venue, "venue", |venue| {
            Some(format!("{}, {}, at {}", venue.get("title")?, venue.get("address")?, place(&venue["location"])?))
        }),
        (&message.location, "location", place),
        (&message.contact, "contact", contact),
        (&message.poll, "poll", |poll| list(poll.get("question")?, &poll["options"])),
        (&message.checklist, "checklist", |checklist| list(checklist.get("title")?, &checklist["tasks"])),
        (&message.dice, "dice", |dice| Some(format!("{} showing {}", dice["emoji"].as_str()?, dice.get("value")?))),
        (&message.story, "story", |story| {
            Some(format!("by {}", story["chat"].get("title").or(story["chat"].get("first_name"))?))
        }),
        (&message.game, "game", title),
        (&message.invoice, "invoice", title),
        (&message.giveaway, "giveaway", |_| None),
        (&message.paid_media, "paid media", |_| None),
    ];
    kinds.into_iter().find_map(|(field, name, details)| Some(named(name, field.as_ref()?.as_ref().and_then(details))))
}

fn named(name: &str, details: Option<String>) -> String {
    details.map_or_else(|| name.into(), |details| format!("{name} {details}"))
}

fn place(location: &Value) -> Option<String> {
    let live = if location.get("live_period").is_some() { " (live)" } else { "" };
    Some(format!("{}, {}{live}", location["latitude"].as_f64()?, location["longitude"].as_f64()?))
}

fn contact(contact: &Value) -> Option<String> {
    let names: Vec<_> = ["first_name", "last_name"].iter().filter_map(|name| contact[name].as_str()).collect();
    Some(format!("{}, {}", Value::from(names.join(" ")), contact.get("phone_number")?))
}

fn list(heading: &Value, items: &Value) -> Option<String> {
    let items: Vec<_> = items.as_array()?.iter().filter_map(|item| item.get("text")).map(Value::to_string).collect();
    Some(format!("{heading}: {}", items.join(", ")))
}

fn title(thing: &Value) -> Option<String> {
    thing.get("title").map(Value::to_string)
}
