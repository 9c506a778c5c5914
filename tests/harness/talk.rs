//! Talking to the bot in the same way on either platform. What only one platform has is on its fake.

use std::sync::{
    Arc,
    atomic::{AtomicI64, Ordering::Relaxed},
};

use pinchbot_fakes::{
    discord,
    model::{Seen, Step},
    telegram,
};

use super::Bot;

/// The owner's id on both platforms.
pub const OWNER: i64 = 7_000_001;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    Telegram,
    Discord,
}

impl Platform {
    pub const ALL: [Self; 2] = [Self::Telegram, Self::Discord];
}

/// One person in one chat.
#[derive(Clone, Copy, Debug)]
pub struct Seat {
    pub platform: Platform,
    pub chat: i64,
    pub sender: i64,
    pub is_group: bool,
}

impl Seat {
    pub fn by(self, sender: i64) -> Self {
        Self { sender, ..self }
    }

    /// The same person in a Discord thread.
    pub fn in_thread(self, thread: u64) -> Self {
        Self { chat: thread.cast_signed(), ..self }
    }

    /// The chat, as Discord's fake takes it.
    pub fn channel(self) -> u64 {
        self.chat.cast_unsigned()
    }

    /// The sender, as Discord's fake takes them.
    pub fn user(self) -> u64 {
        self.sender.cast_unsigned()
    }

    /// Puts a native mention before the text, where one is needed to wake the bot.
    pub fn addressed(self, text: &str) -> String {
        match self.platform {
            _ if !self.is_group => text.to_owned(),
            Platform::Telegram => format!("@{} {text}", telegram::HANDLE),
            Platform::Discord => format!("<@{}> {text}", discord::BOT_ID),
        }
    }
}

pub fn fresh_person() -> i64 {
    static NEXT: AtomicI64 = AtomicI64::new(8_000_000);
    NEXT.fetch_add(1, Relaxed)
}

/// A Telegram group's id.
pub fn fresh_group() -> i64 {
    -1_001_000_000_000 - fresh_person()
}

/// A word that stands nowhere else, to key a script or to follow a text on its way.
pub fn cue() -> String {
    format!("cue{}", fresh_person())
}

/// Places.
impl Bot {
    pub fn owner(&self, platform: Platform) -> Seat {
        self.direct(platform, OWNER)
    }

    /// Someone new, in their direct chat.
    pub fn guest(&self, platform: Platform) -> Seat {
        self.direct(platform, fresh_person())
    }

    pub fn direct(&self, platform: Platform, sender: i64) -> Seat {
        let chat = match platform {
            Platform::Telegram => sender,
            Platform::Discord => self.discord.dm(sender.cast_unsigned()).cast_signed(),
        };
        Seat { platform, chat, sender, is_group: false }
    }

    /// Someone new, in a new group or server channel.
    pub fn group(&self, platform: Platform) -> Seat {
        let chat = match platform {
            Platform::Telegram => fresh_group(),
            Platform::Discord => self.discord.channel("general").cast_signed(),
        };
        Seat { platform, chat, sender: fresh_person(), is_group: true }
    }
}

/// Talk.
impl Bot {
    /// Posts exactly this text, and returns the message's id.
    pub fn say(&self, seat: Seat, text: &str) -> i64 {
        match seat.platform {
            Platform::Telegram => self.telegram.say(seat.chat, seat.sender, text).id,
            Platform::Discord => self.discord.say(seat.channel(), seat.user(), text).cast_signed(),
        }
    }

    /// Addresses the bot with a new cue, whose script is `steps`, and returns the cue without waiting.
    pub fn ask(&self, seat: Seat, steps: impl IntoIterator<Item = impl Into<Step>>) -> String {
        let cue = cue();
        self.model.script(&cue, steps);
        self.say(seat, &seat.addressed(&cue));
        cue
    }

    /// Addresses the bot and waits for the answer. Returns the model request.
    ///
    /// A chat's messages are judged and answered in order, so this also proves that earlier ones got all they will get.
    pub async fn turn(&self, seat: Seat, text: &str) -> Arc<Seen> {
        self.turn_with(seat, text, []).await.pop().unwrap()
    }

    /// A turn in which the model takes these steps before it answers. Returns all its requests.
    pub async fn turn_with(&self, seat: Seat, text: &str, steps: impl IntoIterator<Item = Step>) -> Vec<Arc<Seen>> {
        let cue = cue();
        let answer = format!("Done {}", fresh_person());
        self.model.script(&cue, steps.into_iter().chain([Step::text(&answer)]));
        self.say(seat, &seat.addressed(&format!("{text} {cue}")));
        self.wait_for_text(seat, &answer).await;
        self.model.requests_for(&cue)
    }

    /// Posts exactly this text, and returns the bot's next message there. No other may be on its way.
    pub async fn answer_to(&self, seat: Seat, text: &str) -> String {
        let earlier = self.texts(seat).len();
        self.say(seat, text);
        self.wait_for_shown(seat, earlier + 1).await.swap_remove(earlier).text
    }

    /// A turn in which the model makes these calls, one after another. Returns their results.
    pub async fn results_of<const N: usize>(&self, seat: Seat, calls: [Step; N]) -> [String; N] {
        let request = self.turn_with(seat, "go on", calls).await.pop().unwrap();
        request.tool_results().last_chunk::<N>().expect("each call has a result").map(str::to_owned)
    }

    /// Returns what `pinchbot chat` shows for these lines. It is the owner's session, without a platform's rate limit.
    pub async fn chat(&self, lines: &str) -> String {
        self.cli_with_input(&["chat"], lines).await.success()
    }

    /// The last request that one more line in `pinchbot chat` leads to.
    pub async fn chat_turn(&self, text: &str) -> Arc<Seen> {
        let cue = cue();
        self.chat(&format!("{text} {cue}")).await;
        self.model.requests_for(&cue).pop().expect("the model was asked")
    }

    /// All that the bot has said in the chat.
    pub fn texts(&self, seat: Seat) -> Vec<String> {
        match seat.platform {
            Platform::Telegram => self.telegram.texts(seat.chat),
            Platform::Discord => self.discord.texts(seat.channel()),
        }
    }

    /// How many of the bot's messages in the chat contain `text`.
    pub fn count(&self, seat: Seat, text: &str) -> usize {
        self.texts(seat).iter().filter(|sent| sent.contains(text)).count()
    }

    /// Waits for a message from the bot that contains `text`, and returns all of its text.
    pub async fn wait_for_text(&self, seat: Seat, text: &str) -> String {
        match seat.platform {
            Platform::Telegram => self.telegram.wait_for_text(seat.chat, text).await.text,
            Platform::Discord => self.discord.wait_for_text(seat.channel(), text).await.text,
        }
    }

    /// Waits for a message from the bot that contains `text`, and presses its button.
    pub async fn press(&self, seat: Seat, text: &str, label: &str) {
        match seat.platform {
            Platform::Telegram => {
                self.telegram.press(&self.telegram.wait_for_text(seat.chat, text).await, seat.sender, label);
            }
            Platform::Discord => {
                let sent = self.discord.wait_for_text(seat.channel(), text).await;
                let (_, data) = sent.buttons.iter().find(|(shown, _)| shown == label).expect("it has that button");
                self.discord.press(seat.channel(), sent.id, seat.user(), data);
            }
        }
    }
}
