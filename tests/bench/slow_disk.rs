//! Whether a wait for the disk holds up work that needs no disk. `strace` delays every sync, so it must be installed.

use std::time::{Duration, Instant};

use pinchbot_fakes::model::Step;
use serde_json::json;
use tokio::time::sleep;

use crate::{
    harness::{Bot, Platform::Telegram, Seat, cue},
    measure, scene,
};

const SYNC_TIME: Duration = Duration::from_millis(500);
/// How long the Telegram adapter waits before it renews the typing sign.
const TYPING_RENEWAL: Duration = Duration::from_secs(4);
/// Their turns begin one sync apart, so a sign is due in about every sync.
const TYPING_CHATS: usize = 8;
const TIME_FOR_EACH: Duration = Duration::from_secs(9);
const FLOOD: usize = 500;

pub async fn probes_and_typing() -> String {
    let mut bot = scene::bot().open().on_sqlite().env("PINCHBOT_HEALTH", "127.0.0.1:0").build().await;
    // This makes the database, which takes many syncs.
    bot.cli(&["cron"]).await.success();
    // With -D the tracer is not the parent, so the bot keeps the process id by which it is ended.
    let delay = format!("-e trace=fsync,fdatasync -e inject=fsync,fdatasync:delay_enter={}", SYNC_TIME.as_micros());
    bot.start_after(&format!("exec strace -D -f --seccomp-bpf -o /dev/null {delay} \"$0\"")).await;

    let mut typing = Vec::new();
    for _ in 0..TYPING_CHATS {
        let guest = bot.guest(Telegram);
        bot.model.wait_for(&bot.ask(guest, [Step::stall()])).await;
        typing.push(guest);
    }
    let owner = bot.owner(Telegram);
    let group = bot.group(Telegram);
    let turn = async || drop(bot.turn(owner, "hello").await);
    let flood = async || {
        (0..FLOOD).for_each(|_| _ = bot.say(group, &scene::prose(80)));
        bot.telegram.wait_until_confirmed().await;
    };
    let write = async || {
        let content = cue();
        bot.turn_with(owner, "note it", [Step::call("write", json!({"path": "notes.md", "content": content}))]).await;
        assert_eq!(bot.read("workspace/notes.md"), content);
    };
    let results = [
        format!("Turns: {}", during(&bot, &typing, turn).await),
        format!("A flood: {}", during(&bot, &typing, flood).await),
        format!("The owner's `write`: {}", during(&bot, &typing, write).await),
    ];
    results.join("<br>")
}

/// Repeats the work, and gives the slowest probe and the latest typing sign meanwhile.
async fn during(bot: &Bot, typing: &[Seat], work: impl AsyncFn()) -> String {
    let start = Instant::now();
    let working = async {
        while start.elapsed() < TIME_FOR_EACH {
            let began = Instant::now();
            work().await;
            assert!(began.elapsed() > SYNC_TIME, "the syncs are not slow");
        }
    };
    let mut probes = Vec::new();
    tokio::select! {
        () = working => {}
        () = keep_probing(bot, &mut probes) => {}
    }
    let [median, slowest] = [50, 100].map(|percent| measure::milliseconds(measure::percentile(&mut probes, percent)));
    let lateness = typing.iter().map(|seat| worst_lateness(bot, *seat, start)).max().unwrap();
    format!("/healthz p50 {median}, at worst {slowest}; typing at worst {} late", measure::milliseconds(lateness))
}

async fn keep_probing(bot: &Bot, times: &mut Vec<Duration>) {
    let address = bot.wait_for_log("metrics are at").await;
    let url = format!("{}/healthz", address.rsplit(' ').next().unwrap());
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    loop {
        let start = Instant::now();
        client.get(&url).send().await.unwrap().error_for_status().unwrap();
        times.push(start.elapsed());
        sleep(Duration::from_millis(20)).await;
    }
}

fn worst_lateness(bot: &Bot, seat: Seat, since: Instant) -> Duration {
    let calls = bot.telegram.calls("sendChatAction");
    let times: Vec<_> = calls.iter().filter(|call| call.chat() == Some(seat.chat)).map(|call| call.at).collect();
    let gaps = times.windows(2).filter(|pair| pair[1] > since).map(|pair| pair[1] - pair[0]);
    gaps.max().expect("the sign was renewed").saturating_sub(TYPING_RENEWAL)
}
