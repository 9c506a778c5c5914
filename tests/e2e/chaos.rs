//! Messages on both platforms, while processes are killed and everything around them fails.
//!
//! The seed fixes what happens when. How that falls on the bot's work differs from run to run.

mod jams;
mod mind;
mod plan;
mod verdict;

use std::{env, time::Instant};

use mind::{TALLY, TALLY_END};
use pinchbot_fakes::{TEST_TIMEOUT, discord, telegram};
use plan::{Event, Trouble};
use rustix::process::Signal;
use serde_json::json;
use sqlx::AnyConnection;
use tokio::time::{Duration, sleep, sleep_until};
use verdict::{Chat, Record};

use crate::harness::{
    Bot, MODEL, Node,
    Platform::{self, Discord, Telegram},
    Postgres,
};

/// How many messages, and how many a second.
type Size = (usize, usize);

const SHORT: Size = (500, 30);

/// Half of that rate is all that Telegram lets a bot send.
fn long() -> Size {
    (setting("CHAOS_MESSAGES", 10_000), setting("CHAOS_RATE", 60))
}

fn setting(name: &str, usual: usize) -> usize {
    env::var(name).map_or(usual, |number| number.parse().expect("a number"))
}

#[tokio::test]
async fn nothing_is_lost_on_sqlite() {
    run(None, SHORT).await;
}

#[tokio::test]
async fn nothing_is_lost_on_three_nodes() {
    let Some(server) = Postgres::start().await else { return };
    run(Some(server), SHORT).await;
}

#[tokio::test]
#[ignore = "takes three minutes"]
async fn long_on_sqlite() {
    run(None, long()).await;
}

#[tokio::test]
#[ignore = "takes three minutes"]
async fn long_on_three_nodes() {
    run(Some(Postgres::start().await.expect("PostgreSQL is installed")), long()).await;
}

struct Scene {
    /// This field is dropped first, so that the nodes are dead before their home and their database are gone.
    nodes: Vec<Node>,
    bot: Bot,
    server: Option<Postgres>,
    /// Holds SQLite's write lock, which is the nearest that SQLite comes to being down.
    intruder: Option<AnyConnection>,
    frozen: Option<usize>,
    is_database_down: bool,
    /// The chats whose rows are to be damaged, as soon as they have some and the database is up.
    to_damage: Vec<usize>,
    chats: Vec<Chat>,
    record: Record,
}

async fn run(server: Option<Postgres>, (messages, rate): Size) {
    let seed = setting("CHAOS_SEED", 1) as u64;
    let began = Instant::now();
    let mut scene = Scene::set(server, messages, seed).await;
    let start = tokio::time::Instant::now();
    for (time, event) in plan::draw(seed, messages, rate as f64, scene.chats.len(), scene.nodes.len()) {
        sleep_until(start + time).await;
        scene.play(event).await;
    }
    scene.settle().await;
    let figures = verdict::judge(&scene.bot, &scene.chats, &scene.nodes, &scene.record);
    assert_eq!(jams::judge_reports(&scene.bot).await, scene.record.damaged as i64);
    println!("seed {seed}, {} node(s), {:.0?}: {figures}", scene.nodes.len(), began.elapsed());
}

impl Scene {
    async fn set(server: Option<Postgres>, messages: usize, seed: u64) -> Self {
        let unlimited = 1_000_000_000;
        let builder = Bot::builder().on(Platform::ALL).open().config(json!({
            "models": {"providers": {"fake": {"timeoutSeconds": 2, "models": [{"id": MODEL, "contextWindow": 1_000_000}]}}},
            "limits": {
                "guestTurnsPerMinute": unlimited, "waitingMessages": messages,
                "dailyTokens": {"guest": unlimited, "group": unlimited, "rooms": unlimited},
            },
        }));
        let bot = builder.env("DATABASE_URL", &server.as_ref().map(Postgres::url).unwrap_or_default()).build().await;
        bot.model.answer_with(mind::with_seed(seed));
        jams::fail_all_uploads(&bot);

        // Half of the messages go to each platform. Telegram has enough chats that no chat meets its rate limit.
        let seats = (0..messages.min(2000) / 10).map(|number| match number % 10 {
            0..4 => bot.guest(Telegram),
            4 => bot.group(Telegram),
            5 if number < 50 => bot.guest(Discord),
            _ => bot.group(Discord),
        });
        let chats: Vec<_> = seats.map(Chat::new).collect();
        chats.iter().for_each(|chat| bot.write(&format!("{}/{TALLY}", chat.folder()), TALLY_END));

        let nodes = vec![bot.spawn_node()];
        nodes[0].wait_for_log("Discord: connected").await;
        let mut scene = Self {
            nodes,
            bot,
            server,
            intruder: None,
            frozen: None,
            is_database_down: false,
            to_damage: Vec::new(),
            chats,
            record: Record::default(),
        };
        // Discord tells a new session nothing of a direct chat that it has never seen.
        for chat in scene.chats.iter().filter(|chat| chat.seat.platform == Discord && !chat.seat.is_group) {
            scene.bot.answer_to(chat.seat, "hello").await;
        }
        if scene.server.is_some() {
            scene.nodes.extend([scene.bot.add_node().await, scene.bot.add_node().await]);
        }
        scene
    }

    async fn play(&mut self, event: Event) {
        let now = Instant::now();
        match event {
            Event::Say { chat, number } => {
                if mind::has_file(number) {
                    jams::add_file(&self.bot, &mut self.chats[chat], number);
                    self.record.uploads += 1;
                }
                let Chat { seat, said, .. } = &mut self.chats[chat];
                self.bot.say(*seat, &seat.addressed(&mind::word(number)));
                said.push(number);
            }
            Event::SayPoison { chat } => {
                jams::say_poison(&self.bot, &mut self.chats[chat]);
                self.record.poisons += 1;
            }
            Event::Damage { chat } => self.to_damage.push(chat),
            Event::Kill(node) => {
                let node = if self.frozen == Some(node) { (node + 1) % self.nodes.len() } else { node };
                self.nodes[node].respawn(&self.bot);
                self.record.kills.push(now);
            }
            Event::Trouble(chat, trouble) => self.make(chat, trouble),
            Event::DatabaseDown => {
                self.record.outages.push(now);
                self.is_database_down = true;
                match &mut self.server {
                    Some(server) => server.crash(),
                    None => {
                        let intruder = self.intruder.insert(self.bot.database().await);
                        // The bot may keep the lock to itself for longer than this waits.
                        _ = sqlx::query("BEGIN IMMEDIATE").execute(intruder).await;
                    }
                }
            }
            Event::DatabaseUp => {
                self.server.iter_mut().for_each(Postgres::resume);
                self.intruder = None;
                self.is_database_down = false;
            }
            Event::Freeze => {
                let node = self.nodes.iter().position(|node| node.is_on_duty("Telegram")).unwrap_or_default();
                self.nodes[*self.frozen.insert(node)].signal(Signal::STOP);
                self.record.freezes.push(now);
            }
            Event::Thaw => {
                self.nodes[self.frozen.take().unwrap()].signal(Signal::CONT);
                self.record.thaws.push(now);
            }
        }
        self.supervise();
        if matches!(event, Event::Damage { .. } | Event::Kill(_)) {
            self.damage_rows().await;
        }
    }

    async fn damage_rows(&mut self) {
        // A server that has been started again takes a moment to accept connections.
        if self.to_damage.is_empty() || self.is_database_down || self.bot.try_database().await.is_err() {
            return;
        }
        for chat in std::mem::take(&mut self.to_damage) {
            if jams::damage(&self.bot, &mut self.chats[chat]).await {
                self.record.damaged += 1;
            } else {
                self.to_damage.push(chat);
            }
        }
    }

    fn make(&mut self, chat: usize, trouble: Trouble) {
        let seat = self.chats[chat].seat;
        let Bot { telegram, discord, .. } = &self.bot;
        let on_telegram = |fault| telegram.fail_next("sendMessage", Some(seat.chat), fault);
        let on_discord = |fault| discord.fail_next(&format!("POST /channels/{}/messages", seat.chat), fault);
        self.record.troubles += 1;
        match (seat.platform, trouble) {
            (Telegram, Trouble::RateLimit) => on_telegram(telegram::Fault::RateLimit(1)),
            (Telegram, Trouble::ServerError) => on_telegram(telegram::Fault::Refuse(502, "Bad Gateway")),
            (Telegram, Trouble::LostResponse) => on_telegram(telegram::Fault::LoseResponse),
            (Telegram, Trouble::DroppedSocket) => telegram.fail_next("getUpdates", None, telegram::Fault::LoseResponse),
            (Telegram, Trouble::Rare) => telegram.fail_next("getUpdates", None, telegram::Fault::RateLimit(1)),
            (Discord, Trouble::RateLimit) => {
                on_discord(discord::Fault::RateLimit {
                    retry_after: Duration::from_millis(300),
                    global: chat.is_multiple_of(4),
                });
            }
            (Discord, Trouble::ServerError) => on_discord(discord::Fault::Error { status: 503, code: 0 }),
            (Discord, Trouble::LostResponse) => on_discord(discord::Fault::LostResponse),
            (Discord, Trouble::DroppedSocket) => discord.drop_socket(None),
            (Discord, Trouble::Rare) => discord.invalidate_session(),
        }
    }

    /// Restarts the nodes that have ended, as systemd would. A node does not start while its database is down.
    fn supervise(&mut self) {
        self.bot.model.take_requests();
        for node in self.nodes.iter_mut().filter(|node| node.has_ended()) {
            assert!(self.server.is_some(), "the bot ended by itself");
            node.respawn(&self.bot);
        }
    }

    /// Waits for as long as answers keep coming.
    async fn settle(&mut self) {
        let mut fewest = usize::MAX;
        let mut since = Instant::now();
        while fewest > 0 && since.elapsed() < TEST_TIMEOUT {
            sleep(Duration::from_millis(250)).await;
            self.supervise();
            self.damage_rows().await;
            let owed = |chat: &Chat| chat.unanswered(&self.bot).len() + chat.missing_notices(&self.bot);
            let unanswered = self.chats.iter().map(owed).sum();
            if unanswered < fewest {
                fewest = unanswered;
                since = Instant::now();
            }
        }
        if fewest == 0 {
            self.bot.wait_until_at_rest().await;
        }
    }
}
