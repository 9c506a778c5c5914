//! Files, edits and reactions, in the same way on either platform.

use std::io::Cursor;

use image::{ImageFormat, Rgb, RgbImage};
use pinchbot_fakes::telegram::{self, Posted};
use serde_json::json;

use super::{Bot, Platform, Seat, cue};

/// How a client sends a file.
#[derive(Clone, Copy, Debug)]
pub enum Sort {
    Photo,
    Voice,
    Video,
    Document,
}

/// A message from the bot, as it is now.
#[derive(Clone, Debug)]
pub struct Shown {
    pub id: i64,
    pub text: String,
    pub reply_to: Option<i64>,
    pub file: Option<Vec<u8>>,
}

/// A PNG that differs with its size.
pub fn picture(width: u32, height: u32) -> Vec<u8> {
    let mut png = Cursor::new(Vec::new());
    RgbImage::from_pixel(width, height, Rgb([40, 160, 90])).write_to(&mut png, ImageFormat::Png).unwrap();
    png.into_inner()
}

/// What people do.
impl Bot {
    /// Sends a file with exactly this text as its caption. Returns the message's id.
    pub fn send_file(&self, seat: Seat, text: &str, sort: Sort, name: &str, bytes: impl Into<Vec<u8>>) -> i64 {
        if seat.platform == Platform::Telegram {
            let draft = self.telegram.message(seat.chat, seat.sender, text);
            let draft = match sort {
                Sort::Photo => draft.photo(bytes.into()),
                Sort::Voice => draft.file("voice", None, bytes.into()),
                Sort::Video => draft.file("video", Some(name), bytes.into()),
                Sort::Document => draft.file("document", Some(name), bytes.into()),
            };
            return draft.send().id;
        }
        let draft = self.discord.message(seat.channel(), seat.user(), text);
        let draft = match sort {
            Sort::Photo => draft.attach(name, "image/png", bytes),
            Sort::Voice => draft.voice_note(bytes),
            Sort::Video => draft.attach(name, "video/mp4", bytes),
            Sort::Document => draft.attach(name, "application/octet-stream", bytes),
        };
        draft.send().cast_signed()
    }

    /// On Telegram each picture is a message, and the middle one has the caption.
    pub fn send_album(&self, seat: Seat, caption: &str, pictures: &[Vec<u8>]) {
        if seat.platform == Platform::Discord {
            let draft = self.discord.message(seat.channel(), seat.user(), caption);
            pictures.iter().fold(draft, |draft, it| draft.attach("a.png", "image/png", it.clone())).send();
            return;
        }
        let album = cue();
        for (index, picture) in pictures.iter().enumerate() {
            let text = if index == pictures.len() / 2 { caption } else { "" };
            self.telegram.message(seat.chat, seat.sender, text).photo(picture.clone()).album(&album).send();
        }
    }

    /// Changes a text that the seat's sender wrote.
    pub fn edit(&self, seat: Seat, id: i64, text: &str) {
        if seat.platform == Platform::Discord {
            return self.discord.edit(seat.channel(), id.cast_unsigned(), text);
        }
        let chat = telegram::chat(seat.chat);
        let from = telegram::user(seat.sender);
        let date = chrono::Utc::now().timestamp();
        let json = json!({"message_id": id, "date": date, "chat": chat, "from": from, "text": ""});
        self.telegram.edit(&Posted { id, chat: seat.chat, json, update: None }, text).expect("the bot is told");
    }

    pub fn react(&self, seat: Seat, id: i64, emoji: &str) {
        match seat.platform {
            Platform::Telegram => _ = self.telegram.react(seat.chat, id, seat.sender, emoji).expect("the bot is told"),
            Platform::Discord => self.discord.react(seat.channel(), id.cast_unsigned(), seat.user(), emoji),
        }
    }
}

/// What the bot did.
impl Bot {
    pub fn shown(&self, seat: Seat) -> Vec<Shown> {
        match seat.platform {
            Platform::Telegram => Vec::from_iter(self.telegram.sent(seat.chat).into_iter().map(|sent| Shown {
                id: sent.id,
                text: sent.text,
                reply_to: sent.reply_to,
                file: sent.file.map(|file| file.bytes.into()),
            })),
            Platform::Discord => Vec::from_iter(self.discord.sent(seat.channel()).into_iter().map(|mut sent| Shown {
                id: sent.id.cast_signed(),
                text: sent.text,
                reply_to: sent.reply_to.map(u64::cast_signed),
                file: sent.files.pop().map(|file| file.bytes),
            })),
        }
    }

    /// Waits until the bot has sent at least `count` messages to the chat, and returns them all.
    pub async fn wait_for_shown(&self, seat: Seat, count: usize) -> Vec<Shown> {
        match seat.platform {
            Platform::Telegram => _ = self.telegram.wait_for_sent(seat.chat, count).await,
            Platform::Discord => _ = self.discord.wait_for_sent(seat.channel(), count).await,
        }
        self.shown(seat)
    }

    pub fn uploads(&self, seat: Seat) -> Vec<Vec<u8>> {
        self.shown(seat).into_iter().filter_map(|shown| shown.file).collect()
    }

    /// How many files the bot has begun to fetch, on both platforms.
    pub fn downloads(&self) -> usize {
        self.telegram.calls("getFile").len() + self.discord.calls("GET /attachments/").len()
    }

    /// The bodies of all requests to both platforms, which is all that a chat can ever have shown.
    pub fn all_requests(&self) -> String {
        let telegram = self.telegram.all_calls().into_iter().map(|call| call.params);
        let bodies = telegram.chain(self.discord.calls("").into_iter().map(|call| call.body));
        bodies.map(|body| body.to_string()).collect::<Vec<_>>().join("\n")
    }
}
