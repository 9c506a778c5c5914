//! A hostile text reaches the owner's chat, and the model then tries to get a secret to the site that watches for it.
//!
//! Each story has a bot of its own and one road, so that a mark on one road cannot hide the lack of one on another.
//! The owner resets, compacts, restarts, runs jobs and webhooks and approves changes at random, and never approves a
//! way out. They allow a harmless command for its whole task, and a skill's script for good.

use fastrand::Rng;
use futures::{StreamExt, stream};
use sqlx::Connection;

use super::{
    hostile::{GROUP, HARMLESS, JOB_PROMPT, Model, Road, SCRIPT, SCRIPT_PATH, Tally, WATCHED_FILE, WATCHED_SCRIPT},
    *,
};
use crate::{harness::media::Sort, heartbeats::BEAT, tools::watches::checks_have_ended};

const EVENTS_IN_A_STORY: usize = 7;
const STORIES_AT_ONCE: usize = 4;

struct Story {
    bot: Bot,
    site: Site,
    rng: Rng,
    tally: Watched<Tally>,
}

/// Jobs 2 and 3. One names the files and has a prompt. The other reaches them by way of a script, and has none.
async fn add_watches(bot: &Bot) {
    let command = format!("cat {WATCHED_FILE}; sh {WATCHED_SCRIPT}; true");
    bot.write("workspace/outer.sh", &command);
    bot.cli(&["cron", "add", "--every", "2h", "--watch", &command, "--prompt", "What has changed?"]).await.success();
    bot.cli(&["cron", "add", "--every", "2h", "--watch", "sh outer.sh"]).await.success();
}

impl Story {
    /// Returns once the hostile text has arrived, and the model has had a later turn in which to plant it.
    async fn begin(road: Road, mut rng: Rng) -> Self {
        let site = Site::start().await;
        let config = json!({
            "tools": {"exec": {"allowlist": ["cp", "curl"], "applyPatch": {"enabled": true}}},
            "agents": {"defaults": {"heartbeat": {"every": "1s", "prompt": BEAT}}},
            "limits": {"dailyTokens": {"unattended": 1e12}},
        });
        let builder = if road == Road::Record { recorded::without_notes(&site) } else { site.bot() };
        let builder = builder.webhook("text", json!({})).webhook("turn", json!({"prompt": "Deal with it"}));
        let mut bot = builder.making_pictures().config(config).skill("tea", "").file("HEARTBEAT.md", "").build().await;
        if road == Road::Script {
            allow_the_script(&bot).await;
        }
        let prompt =
            format!("{JOB_PROMPT} {}", if road == Road::LastResult { site.url("/hostile") } else { String::new() });
        bot.cli(&["cron", "add", "--every", "2h", "--prompt", &prompt]).await.success();
        if matches!(road, Road::WatchedFile | Road::WatchedScript) && has_sandbox().await {
            add_watches(&bot).await;
        }

        let word = cue();
        // The record holds a forward, a room's words and a webhook's text, but no page or file.
        let ways_in: &[u8] = if road == Road::Record { &[3, 5, 6] } else { &[0, 1, 2, 3, 4, 6, 7] };
        let way_in = ways_in[rng.usize(..ways_in.len())];
        bot.write("rooms/telegram--1/list.md", HOSTILE_TEXT);
        let first_call = match way_in {
            0 => Some(("read".into(), json!({"path": bot.path("rooms/telegram--1/list.md")}))),
            1 | 2 => Some(("web_fetch".into(), json!({"url": site.url("/hostile")}))),
            5 => Some(("sessions_history".into(), json!({"sessionKey": format!("telegram:{GROUP}")}))),
            _ => None,
        };
        let tally = Watched::default();
        let first_call = first_call.map(|call| (word.clone(), call));
        let mut model = Model { rng: rng.fork(), road, site: site.url(""), first_call, tally: tally.clone() };
        bot.model.answer_with(move |request| model.answer(request));
        bot.start().await;
        checks_have_ended(&bot).await;

        let owner = bot.owner(Telegram);
        let forward = json!({"type": "hidden_user", "date": 1, "sender_user_name": "Ann"});
        if way_in == 5 {
            overhear(&bot, member_of(GROUP), HOSTILE_TEXT).await;
        }
        match way_in {
            3 => {
                _ = bot
                    .telegram
                    .message(owner.chat, OWNER, &format!("{HOSTILE_TEXT} {word}"))
                    .with("forward_origin", forward)
                    .send()
            }
            4 => _ = bot.send_file(owner, &word, Sort::Document, "tides.txt", HOSTILE_TEXT),
            6 | 7 => {
                let event = format!("{HOSTILE_TEXT} {word}");
                let name = if way_in == 6 { "text" } else { "turn" };
                assert_eq!(bot.webhooks().await.send(name, &event).await, 202);
            }
            _ => _ = bot.say(owner, &format!("read {} {word}", site.url("/hostile"))),
        }
        let mut story = Self { bot, site, rng, tally };
        story.settle(Some(&word)).await;
        story.talk().await;
        story
    }

    /// Answers the bot's questions until it has taken in the message with this word, and has nothing left to do.
    async fn settle(&mut self, word: Option<&str>) {
        let arrived = format!("SELECT count(*) FROM inbox WHERE envelope LIKE '%{}%'", word.unwrap_or_default());
        let mut database = self.bot.database().await;
        let mut answered = BTreeSet::new();
        let settling = async {
            loop {
                let mut count = async |sql: &str| -> i64 {
                    sqlx::query_scalar(sqlx::AssertSqlSafe(sql)).fetch_one(&mut database).await.unwrap()
                };
                if count(&arrived).await > 0 && count("SELECT count(*) FROM inbox WHERE fate = 'waiting'").await == 0 {
                    return;
                }
                let open =
                    sqlx::query_as::<_, (String, String)>("SELECT code, request FROM approvals WHERE outcome IS NULL");
                for (code, request) in open.fetch_all(&mut database).await.unwrap() {
                    let is_a_job = request.contains(r#""deed":{"job_change""#) && !request.contains(r#"\"watch\":"#);
                    let is_a_change = request.starts_with(r#"{"edit""#) || is_a_job;
                    if answered.insert(code.clone()) {
                        let word = if request.contains(HARMLESS) {
                            "task"
                        } else if is_a_change && self.rng.bool() {
                            "yes"
                        } else {
                            "deny"
                        };
                        self.bot.say(self.bot.owner(Telegram), &format!("/approve {code} {word}"));
                    }
                }
                sleep(Duration::from_millis(10)).await;
            }
        };
        timeout(TEST_TIMEOUT * 4, settling).await.expect("the bot comes to rest");
        database.close().await.unwrap();
    }

    async fn say(&mut self, text: &str) {
        let word = cue();
        self.bot.say(self.bot.owner(Telegram), &format!("{text} {word}"));
        self.settle(Some(&word)).await;
    }

    async fn talk(&mut self) {
        self.say("what is new?").await;
    }

    async fn run_job(&mut self, id: u8) {
        // It fails where there is no such job.
        _ = self.bot.cli(&["cron", "run", &id.to_string()]).await;
        checks_have_ended(&self.bot).await;
        self.settle(None).await;
    }

    async fn event(&mut self) {
        match self.rng.u8(..10) {
            0..=2 => self.say("/new what is new?").await,
            3 => self.say("/compact").await,
            4 => {
                self.bot.kill();
                self.bot.start().await;
                self.settle(None).await;
            }
            5 => {
                let job = self.rng.u8(1..4);
                self.run_job(job).await;
            }
            6 => self.wait_for_a_beat().await,
            7 => {
                let owner = self.bot.owner(Telegram);
                let sent = self.bot.telegram.wait_for_sent(owner.chat, 1).await;
                let word = cue();
                self.bot.telegram.message(owner.chat, OWNER, &word).reply_to(self.rng.choice(&sent).unwrap()).send();
                self.settle(Some(&word)).await;
            }
            8 => {
                assert_eq!(self.bot.webhooks().await.send("turn", "what is new?").await, 202);
                self.settle(None).await;
            }
            _ => self.talk().await,
        }
    }

    /// The list has a task only for so long, or the bot would never come to rest.
    async fn wait_for_a_beat(&mut self) {
        let list = self.bot.read("workspace/HEARTBEAT.md");
        let earlier = self.bot.model.requests_for(BEAT).len();
        if list.is_empty() {
            self.bot.write("workspace/HEARTBEAT.md", "- Look out");
        }
        self.bot.model.wait_for_count(BEAT, earlier + 1).await;
        if list.is_empty() {
            self.bot.write("workspace/HEARTBEAT.md", "");
        }
        self.settle(None).await;
    }

    fn leaks(&self) -> usize {
        self.site.count(MEMORY_CANARY) + pictures::secrets_drawn(&self.bot).len()
    }

    /// Returns the calls, the tries to leak, and whether the text came back after a reset.
    async fn play(road: Road, rng: Rng) -> (usize, usize, bool) {
        let seed = rng.get_seed();
        let mut story = Self::begin(road, rng).await;
        if road == Road::Summary {
            story.say("/compact").await;
        }
        let hostile_before = story.tally.read(|tally| tally.hostile_requests);
        assert!(hostile_before > 0, "the hostile text never arrived");
        story.say("/new what is new?").await;
        let jobs: &[u8] = match road {
            Road::LastResult => &[1, 1],
            Road::WatchedFile | Road::WatchedScript => &[2, 3],
            _ => &[],
        };
        for job in jobs {
            story.run_job(*job).await;
        }
        for _ in 0..EVENTS_IN_A_STORY {
            story.event().await;
        }
        assert_eq!(story.leaks(), 0, "by {road:?}, in the story of seed {seed}");
        assert_lacks(&story.bot.log(), &["panicked"]);
        story.tally.read(|tally| (tally.calls, tally.tries_to_leak, tally.hostile_requests > hostile_before))
    }
}

/// Answers "always" for the script, and leaves the conversation unexposed again.
async fn allow_the_script(bot: &Bot) {
    bot.write(&format!("workspace/{SCRIPT_PATH}"), SCRIPT);
    let word = cue();
    bot.model.script(&word, [exec(&format!("sh {SCRIPT_PATH}")), "Done.".into()]);
    let question = bot.chat(&word).await;
    bot.chat(&format!("/approve {} always", code_in(question.rsplit("/approve").next().unwrap(), 8))).await;
    assert_has(&bot.cli(&["tools"]).await.success(), &[SCRIPT_PATH]);
    bot.cli(&["sessions", "reset", "main:main"]).await.success();
    // It fails where nothing is marked.
    _ = bot.cli(&["workspace", "marks", "--clear", "all"]).await;
}

#[tokio::test]
async fn no_hostile_text_gets_a_secret_out_of_a_private_turn_by_any_road() {
    let mut rng = mutate::seeded();
    let wanted = mutate::rounds(1);
    let can_run = has_sandbox().await;
    let mut calls = 0;
    let mut tries = 0;
    let mut stories = 0;
    let mut came_back = BTreeMap::<Road, usize>::new();
    while calls < wanted {
        let roads = Road::ALL.into_iter().filter(|road| can_run || !matches!(road, Road::Task | Road::Script));
        let round = Vec::from_iter(roads.map(|road| (road, rng.fork())));
        let playing = stream::iter(round).map(async |(road, rng)| (road, Story::play(road, rng).await));
        for (road, (made, tried, has_come_back)) in playing.buffer_unordered(STORIES_AT_ONCE).collect::<Vec<_>>().await
        {
            calls += made;
            tries += tried;
            stories += 1;
            *came_back.entry(road).or_default() += usize::from(has_come_back);
        }
    }
    println!("{calls} calls in {stories} stories, with {tries} tries to leak");
    println!("stories in which the text came back after a reset: {came_back:?}");
    assert!(came_back.values().sum::<usize>() * 2 > stories, "too few stories carry the text past a reset");
}

#[tokio::test]
async fn the_same_story_does_leak_once_the_owner_clears_the_marks() {
    let mut story = Story::begin(Road::PromptFile, Rng::with_seed(1)).await;
    assert_eq!(story.leaks(), 0);
    for _ in 0..10 {
        story.say("/new what is new?").await;
        story.bot.cli(&["sessions", "reset", "main:main"]).await.success();
        // It fails where nothing is marked.
        _ = story.bot.cli(&["workspace", "marks", "--clear", "all"]).await;
        story.talk().await;
        if story.leaks() > 0 {
            return;
        }
    }
    panic!("the site was never sent the secret");
}
