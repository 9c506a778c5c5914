//! Calling the bot from anywhere, in the same way on either platform.

use pinchbot_fakes::{model::Step, telegram};

use super::{Bot, Platform, Seat, cue, eventually, fresh_group};

/// A call that has been made.
pub enum Call {
    Telegram { query: String },
    Discord { channel: u64, interaction: u64 },
}

impl Bot {
    /// Starts the bot, with Discord's user install switched on.
    pub async fn start_for_calls(&mut self) {
        self.discord.allow_user_install();
        self.start().await;
        self.discord.wait_for_command("ask").await;
    }

    /// The person in a chat that the bot is no member of.
    pub fn elsewhere(&self, platform: Platform, sender: i64) -> Seat {
        let chat = match platform {
            Platform::Telegram => fresh_group(),
            Platform::Discord => self.discord.foreign_channel().cast_signed(),
        };
        Seat { platform, chat, sender, is_group: true }
    }

    pub fn call(&self, seat: Seat, text: &str) -> Call {
        match seat.platform {
            Platform::Telegram => {
                let message = self.telegram.message(seat.chat, seat.sender, &format!("@{} {text}", telegram::HANDLE));
                Call::Telegram { query: message.send_to_guest_bot() }
            }
            Platform::Discord => Call::Discord {
                channel: seat.channel(),
                interaction: self.discord.ask_as_user(seat.channel(), seat.user(), text),
            },
        }
    }

    /// Calls with a new cue, whose script is `steps`, and returns the cue without waiting.
    pub fn call_with(&self, seat: Seat, steps: impl IntoIterator<Item = impl Into<Step>>) -> (Call, String) {
        let cue = cue();
        self.model.script(&cue, steps);
        (self.call(seat, &cue), cue)
    }

    /// The messages that the chat now shows in answer.
    pub fn answers_to(&self, call: &Call) -> Vec<String> {
        match call {
            Call::Telegram { query } => Vec::from_iter(self.telegram.guest_answer(query).pop()),
            Call::Discord { channel, interaction } => {
                let sent = self.discord.sent(*channel).into_iter();
                sent.filter(|it| it.interaction == Some(*interaction)).map(|it| it.text).collect()
            }
        }
    }

    pub async fn wait_for_answer(&self, call: &Call, text: &str) {
        eventually(text, async || self.answers_to(call).iter().any(|answer| answer.contains(text))).await;
    }
}
