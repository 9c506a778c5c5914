//! `limits`, with the daily budgets.

use std::{num::NonZeroU16, time::Duration};

use pinchbot_store::Budget;
use serde::Deserialize;

const WATCH_SECONDS: NonZeroU16 = NonZeroU16::new(60).expect("it is not zero");
const RECORD_DAYS: u16 = 365;
const RETENTION_DAYS: u16 = 30;
const GUEST_TOKENS: u32 = 200_000;
const GROUP_TOKENS: u32 = 1_000_000;
const ROOMS_TOKENS: u32 = 3_000_000;
const UNATTENDED_TOKENS: u32 = 5_000_000;

/// The limits on sizes, rates and spending.
#[derive(Clone, Copy, Debug, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Limits {
    /// Of a longer tool result, the middle is left out.
    pub tool_output_bytes: usize,
    /// Then the turn ends and says so.
    pub model_calls_per_turn: u32,
    /// In one step of a turn. Further calls are not run, and the model is told.
    pub tool_calls_per_step: usize,
    /// Of one answer or notice. The rest is not sent, and the last part says so.
    pub parts_per_answer: usize,
    /// For each guest. More are refused, with one notice.
    pub guest_turns_per_minute: usize,
    /// In one session. More are refused, with one notice.
    pub waiting_messages: u32,
    /// A larger workspace file is neither read nor written.
    pub file_bytes: u64,
    /// A larger file is not fetched, and the text beside it is answered.
    pub download_bytes: u64,
    /// A larger file is not sent, and the answer says so.
    pub upload_bytes: u64,
    /// Of files in a room, and as much of pictures in any chat. Past it the oldest are deleted.
    pub received_bytes: u64,
    /// Of received files and pictures in all rooms together, and as much in the owner's chat. Past it the oldest are deleted.
    pub received_total_bytes: u64,
    /// Then other bots get no answer until a person writes.
    pub bot_rounds: u8,
    /// Then a message is deleted from its room's record. The owner's record has no limit.
    #[schemars(extend("default" = RECORD_DAYS))]
    chatter_days: Option<u16>,
    /// Then pictures, received files, revisions and what `why` reports on are deleted. Where only `chatterDays` is set, that holds for these too.
    #[schemars(extend("default" = RETENTION_DAYS))]
    retention_days: Option<u16>,
    /// In one room's record. Past it the oldest are deleted, within the hour.
    pub recorded_messages: u32,
    /// In all rooms' records together. Past it the largest lose their oldest, within the hour.
    pub recorded_total_messages: u32,
    /// Then a turn that no model answers is given up.
    pub parked_minutes: u16,
    /// Of a longer ROOM.md, the middle is left out.
    pub room_memory_chars: usize,
    /// More are refused.
    pub jobs_in_room: u32,
    /// The shortest time after which a guest's job may repeat.
    pub guest_job_minutes: u32,
    /// For each guest, in all rooms together. Further reminders that day are skipped, with one notice.
    pub guest_reminders_per_day: u32,
    /// The shortest time after which a `prompt` job or a watch that the assistant sets may repeat.
    pub prompt_job_minutes: u32,
    /// The seconds after which a watch's command or download is ended, and its check has failed.
    watch_seconds: NonZeroU16,
    /// Past one, turns are refused until tomorrow, with one notice.
    #[schemars(extend("default" = {"guest": GUEST_TOKENS, "group": GROUP_TOKENS, "rooms": ROOMS_TOKENS, "unattended": UNATTENDED_TOKENS}))]
    daily_tokens: Caps,
    /// Like `dailyTokens`, in dollars. Every model then needs a price.
    pub daily_dollars: Caps,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            tool_output_bytes: 32 * 1024,
            model_calls_per_turn: 40,
            tool_calls_per_step: 32,
            parts_per_answer: 50,
            guest_turns_per_minute: 20,
            waiting_messages: 100,
            file_bytes: 16 * 1024 * 1024,
            download_bytes: 25 * 1024 * 1024,
            upload_bytes: 50 * 1024 * 1024,
            received_bytes: 100 * 1024 * 1024,
            received_total_bytes: 1024 * 1024 * 1024,
            bot_rounds: 4,
            chatter_days: None,
            retention_days: None,
            recorded_messages: 200_000,
            recorded_total_messages: 2_000_000,
            parked_minutes: 60,
            room_memory_chars: 4000,
            jobs_in_room: 20,
            guest_job_minutes: 5,
            guest_reminders_per_day: 100,
            prompt_job_minutes: 5,
            watch_seconds: WATCH_SECONDS,
            daily_tokens: Caps::default(),
            daily_dollars: Caps::default(),
        }
    }
}

impl Limits {
    pub fn watch_time(&self) -> Duration {
        Duration::from_secs(self.watch_seconds.get().into())
    }

    /// For how long a room's record keeps a message.
    pub fn record_days(&self) -> u16 {
        self.chatter_days.unwrap_or(RECORD_DAYS).max(1)
    }

    /// For how long all else is kept that expires.
    pub fn retention_days(&self) -> u16 {
        let days = self.retention_days.or(self.chatter_days).unwrap_or(RETENTION_DAYS);
        // A platform may repeat a message for a day, and only its row in the inbox shows that it is a repeat.
        days.max(1)
    }

    /// Returns the daily caps, with the default for each budget that has none. The owner's budget has no default.
    pub fn daily_tokens(&self) -> Caps {
        let Caps { guest, group, rooms, unattended, owner } = self.daily_tokens;
        Caps {
            guest: guest.or(Some(GUEST_TOKENS.into())),
            group: group.or(Some(GROUP_TOKENS.into())),
            rooms: rooms.or(Some(ROOMS_TOKENS.into())),
            unattended: unattended.or(Some(UNATTENDED_TOKENS.into())),
            owner,
        }
    }
}

/// A cap for each kind of budget, in tokens or in dollars.
#[derive(Clone, Copy, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Caps {
    /// For one person other than the owner.
    pub guest: Option<f64>,
    /// For a group, or a whole server.
    pub group: Option<f64>,
    /// For all rooms together.
    pub rooms: Option<f64>,
    /// For the owner's jobs, heartbeats and subagents.
    pub unattended: Option<f64>,
    /// For the owner.
    pub owner: Option<f64>,
}

impl Caps {
    pub fn of(&self, budget: Budget) -> Option<f64> {
        match budget {
            Budget::Guest => self.guest,
            Budget::Group => self.group,
            Budget::Rooms => self.rooms,
            Budget::Unattended => self.unattended,
            Budget::Owner => self.owner,
        }
    }
}
