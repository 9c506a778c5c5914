//! Each limit at its default: just within it, just past it and at ten times, with the bot's memory capped.

use std::{fs::File, time::SystemTime};

use chrono::{TimeDelta, Utc};
use pinchbot_fakes::model::{DEFAULT_ANSWER, Hold, Step};
use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};
use serde_json::{Value, json};
use sqlx::AssertSqlSafe;

use crate::{
    harness::{
        Bot, Builder, MODEL, OWNER,
        Platform::{self, Discord, Telegram},
        eventually,
        media::Sort,
    },
    jobs::add,
    support::*,
};

const MIB: usize = 1 << 20;
/// Less than ten times any limit on a file, so the bot cannot take one in whole and then refuse it.
const MEMORY: usize = 128 * MIB;

/// Each size, with whether it is within the limit.
fn around(limit: usize) -> [(usize, bool); 3] {
    [(limit, true), (limit + 1, false), (limit * 10, false)]
}

fn cap(bot: &Bot, bytes: usize) {
    let limit = Rlimit { current: Some(bytes as u64), ..getrlimit(Resource::Data) };
    prlimit(Pid::from_raw(bot.pid().cast_signed()), Resource::Data, limit).unwrap();
}

/// Starts the bot with its memory capped, and with a context window so large that only the limits cut anything.
async fn capped(builder: Builder) -> Bot {
    let model = json!({"id": MODEL, "contextWindow": 1_000_000, "cost": {"input": 1, "output": 1}});
    let builder = builder.config(json!({"models": {"providers": {"fake": {"models": [model]}}}}));
    let bot = builder.open().defaults(json!({"userTimezone": far_zone().0})).start().await;
    cap(&bot, MEMORY);
    bot
}

/// Makes every message a turn of its own.
fn one_by_one() -> Builder {
    Bot::builder().config(json!({"messages": {"queue": {"mode": "followup"}}}))
}

/// Makes a sparse file of zeros, which takes no room on the disk.
fn hollow(bot: &Bot, path: &str, bytes: usize) -> File {
    bot.write(path, "");
    let file = File::options().write(true).open(bot.path(path)).unwrap();
    file.set_len(bytes as u64).unwrap();
    file
}

fn lines(bytes: usize) -> String {
    let mut text = format!("{}\n", "-".repeat(1023)).repeat(bytes / 1024 + 1);
    text.truncate(bytes - 3);
    text + "end"
}

#[tokio::test]
async fn the_cap_on_memory_is_real() {
    let bot = Bot::builder().file("large.md", lines(16 * MIB)).start().await;
    bot.turn(bot.owner(Telegram), "hello").await;
    let status = std::fs::read_to_string(format!("/proc/{}/status", bot.pid())).unwrap();
    let kibibytes: usize = status.split_once("VmData:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap();
    cap(&bot, kibibytes * 1024 + 10 * MIB);
    let [result] = bot.results_of(bot.owner(Telegram), [read("large.md")]).await;
    assert_has(&result, &["out of memory"]);
}

#[tokio::test]
async fn tool_output_and_room_memory_lose_their_middle() {
    let bot = capped(Bot::builder()).await;
    for ((bytes, fits), (characters, _)) in around(32 * 1024).into_iter().zip(around(4000)) {
        let room = bot.group(Telegram);
        let notes = "語".repeat(characters);
        bot.write(&room_note(room), &notes);
        bot.write(&room_note(room).replace("ROOM", "long"), lines(bytes));
        let request = bot.turn_with(room, "look", [read("long.md")]).await.pop().unwrap();
        let result = request.tool_results()[0];
        let heard = request.newest_user_text();
        assert_eq!([result.contains("left out"), heard.contains("left out")], [!fits; 2], "{bytes}");
        assert!(result.contains("end") && (32_000..=32 * 1024).contains(&result.len()));
        assert!((3900..=4000).contains(&heard.matches('語').count()));
    }
}

#[tokio::test]
async fn a_turn_has_forty_model_calls() {
    let bot = capped(Bot::builder()).await;
    for (calls, fits) in around(40) {
        let room = bot.group(Telegram).by(OWNER);
        let cue = bot.ask(room, (1..calls).map(|number| read(&format!("{number}.md"))).chain(["Finished.".into()]));
        bot.wait_for_text(room, if fits { "Finished." } else { "40 steps" }).await;
        assert_eq!(bot.model.requests_for(&cue).len(), 40);
    }
}

#[tokio::test]
async fn a_guest_has_twenty_turns_in_a_minute() {
    // The last case lowers the limit, since two hundred turns might not fit in a minute on a slow machine.
    for (setting, turns) in [(None, 20), (None, 21), (Some(3), 30)] {
        let bot = capped(one_by_one().config(json!({"limits": {"guestTurnsPerMinute": setting}}))).await;
        let guest = bot.group(Telegram);
        let max = setting.unwrap_or(20);
        bot.model.otherwise("NO_REPLY");
        (0..turns).for_each(|_| _ = bot.say(guest, &guest.addressed("again")));
        bot.telegram.wait_until_confirmed().await;
        bot.wait_until_at_rest().await;
        assert_eq!((bot.model.requests().len(), bot.count(guest, "in a minute")), (max, usize::from(turns > max)));
    }
}

#[tokio::test]
async fn a_hundred_messages_can_wait() {
    let bot = capped(Bot::builder()).await;
    for (messages, fits) in around(100) {
        let guest = bot.guest(Telegram);
        let hold = Hold::new();
        bot.model.wait_for(&bot.ask(guest, [Step::text("First.").held(&hold)])).await;
        (2..=messages).for_each(|number| _ = bot.say(guest, &format!("number {number}.")));
        bot.telegram.wait_until_confirmed().await;
        hold.release();
        bot.wait_for_text(guest, DEFAULT_ANSWER).await;
        assert_eq!(bot.count(guest, "100 messages are waiting"), usize::from(!fits));
        assert_eq!(bot.model.take_requests().pop().unwrap().newest_user_text().matches("number ").count(), 99);
    }
}

#[tokio::test]
async fn a_file_of_sixteen_mebibytes_is_read_and_cannot_grow() {
    let bot = capped(Bot::builder()).await;
    for (bytes, fits) in around(16 * MIB) {
        let room = bot.group(Telegram);
        let path = room_note(room).replace("ROOM", "large");
        if fits {
            bot.write(&path, lines(bytes))
        } else {
            drop(hollow(&bot, &path, bytes))
        }
        let steps = [read("large.md"), edit("large.md", "end", "END"), edit("large.md", "END", "ENDS")];
        let results = bot.results_of(room, steps).await;
        let refused = results.each_ref().map(|result| result.contains("over the limit"));
        assert_eq!(refused, [!fits, !fits, true], "{bytes}: {:?}", &results[1..]);
        assert_eq!(bot.path(&path).metadata().unwrap().len(), bytes as u64);
    }
}

#[tokio::test]
async fn twenty_five_mebibytes_are_downloaded() {
    let bot = capped(Bot::builder().on([Discord])).await;
    for (bytes, fits) in around(25 * MIB) {
        let guest = bot.guest(Discord);
        bot.send_file(guest, "look", Sort::Document, "large.bin", vec![0; bytes]);
        let answer = bot.wait_for_text(guest, DEFAULT_ANSWER).await;
        assert_eq!((answer.contains("over the limit of 25 MB"), bot.downloads()), (!fits, 1), "{answer}");
    }
}

#[tokio::test]
async fn fifty_mebibytes_are_uploaded() {
    let bot = capped(Bot::builder()).await;
    let owner = bot.owner(Telegram);
    for (bytes, fits) in around(50 * MIB) {
        hollow(&bot, "workspace/large.bin", bytes);
        let [result] = bot.results_of(owner, [Step::call("message", json!({"media": "large.bin"}))]).await;
        assert_eq!(result.contains("limit of 50 MB"), !fits, "{result}");
    }
    assert_eq!(Vec::from_iter(bot.uploads(owner).iter().map(Vec::len)), [50 * MIB]);
}

#[tokio::test]
async fn a_room_keeps_a_hundred_mebibytes_of_files() {
    let bot = capped(Bot::builder()).await;
    for (bytes, fits) in around(100 * MIB) {
        let room = bot.group(Telegram);
        let [oldest, newer] = ["a", "b"].map(|name| room_note(room).replace("ROOM.md", &format!("received/{name}")));
        hollow(&bot, &oldest, bytes - 90 * MIB - 4).set_modified(SystemTime::UNIX_EPOCH).unwrap();
        hollow(&bot, &newer, 90 * MIB);
        bot.send_file(room, &room.addressed("look"), Sort::Document, "new.txt", "milk");
        bot.wait_for_text(room, DEFAULT_ANSWER).await;
        assert_eq!([oldest, newer].map(|path| bot.path(&path).exists()), [fits, true], "{bytes}");
    }
}

#[tokio::test]
async fn another_bot_gets_four_rounds() {
    let bot = capped(one_by_one().on(Platform::ALL).channels(json!({"allowBots": true}))).await;
    for (rounds, _) in around(4) {
        let room = bot.group(Discord);
        (0..rounds).for_each(|_| _ = bot.discord.message(room.channel(), 9, &room.addressed("again")).bot().send());
        bot.turn(room, "enough").await;
        assert_eq!(bot.count(room, DEFAULT_ANSWER), 4);
    }
}

#[tokio::test]
async fn a_room_has_twenty_jobs() {
    let bot = capped(Bot::builder().config(json!({"limits": {"toolCallsPerStep": 200}}))).await;
    for (jobs, _) in around(20) {
        let job = |number| json!({"action": "add", "every": "2h", "text": format!("Water bed {number}")});
        let step = (0..jobs).fold(Step::empty(), |step, number| step.and_call("cron", job(number)));
        let request = bot.turn_with(bot.group(Telegram), "remind us", [step]).await.pop().unwrap();
        assert_eq!(request.tool_results().iter().filter(|it| it.contains("its 20 jobs")).count(), jobs - 20);
    }
}

#[tokio::test]
async fn a_guests_job_repeats_five_minutes_apart() {
    let bot = capped(Bot::builder()).await;
    for (seconds, fits) in [(300, true), (299, false), (30, false)] {
        let often = add(json!({"every": format!("{seconds}s"), "text": "Stretch"}));
        let [result] = bot.results_of(bot.group(Telegram), [often]).await;
        assert_eq!(result.starts_with("Error"), !fits, "{result}");
    }
}

/// Sets what each budget whose name starts with `budget` has used, and empties the rest.
async fn fill(bot: &Bot, budget: &str, column: &str, amount: usize) {
    let empty = "UPDATE purses SET tokens = 0, cost = 0";
    bot.run_sql(&format!("{empty}; UPDATE purses SET {column} = {amount} WHERE purse LIKE '{budget}%'")).await;
}

#[tokio::test]
async fn each_daily_budget_ends_at_its_figure() {
    let bot = capped(Bot::builder().config(json!({"limits": {"dailyDollars": {"guest": 50}}}))).await;
    let budgets = [
        ("guest", "tokens", 200_000),
        ("group", "tokens", 1_000_000),
        ("rooms", "tokens", 3_000_000),
        ("guest", "cost", 50),
    ];
    for (budget, column, cap) in budgets {
        for (used, fits) in around(cap - 1) {
            let room = bot.group(Telegram);
            fill(&bot, budget, column, 0).await;
            bot.turn(room, "hello").await;
            fill(&bot, budget, column, used).await;
            let answer = bot.answer_to(room, &room.addressed("more")).await;
            assert_has(&answer, &[if fits { DEFAULT_ANSWER } else { "budget" }]);
        }
    }
}

#[tokio::test]
async fn the_owner_has_no_daily_budget() {
    let bot = capped(Bot::builder().config(json!({"limits": {"dailyDollars": {"guest": 50}}}))).await;
    bot.turn(bot.group(Telegram), "hello").await;
    bot.turn(bot.group(Telegram).by(OWNER), "hello").await;
    fill(&bot, "", "tokens", 30_000_000).await;
    bot.turn(bot.group(Telegram).by(OWNER), "more").await;
}

#[tokio::test]
async fn a_turn_is_parked_for_an_hour() {
    let mut bot = capped(Bot::builder()).await;
    let cases = [(55, true), (61, false), (600, false)].map(|(minutes, fits)| (bot.guest(Telegram), minutes, fits));
    let cues = cases.map(|(guest, ..)| bot.ask(guest, [rate_limited(), rate_limited()]));
    for (guest, ..) in cases {
        bot.wait_for_text(guest, PARKED).await;
    }
    assert!(bot.stop().await.success());
    for (guest, minutes, _) in cases {
        let its = format!("WHERE chat = '{}'", guest.chat);
        let query = sqlx::query_scalar::<_, String>(AssertSqlSafe(format!("SELECT progress FROM inbox {its}")));
        let mut progress: Value = query.fetch_one(&mut bot.database().await).await.unwrap().parse().unwrap();
        progress["parked_since"] = json!(Utc::now() - TimeDelta::minutes(minutes));
        progress["hold"] = json!({"retry_at": Utc::now()});
        bot.run_sql(&format!("UPDATE inbox SET progress = '{progress}' {its}")).await;
    }
    bot.start().await;
    cap(&bot, MEMORY);
    for (guest, ..) in &cases[1..] {
        bot.wait_for_text(*guest, "Sorry").await;
    }
    bot.model.wait_for_count(&cues[0], 2).await;
    assert!(bot.stop().await.success());
    for (guest, _, fits) in cases {
        let sql = format!("SELECT count(*) FROM inbox WHERE chat = '{}' AND fate = 'waiting'", guest.chat);
        assert_eq!(bot.count_rows(&sql).await, i64::from(fits));
    }
}

#[tokio::test]
async fn chatter_is_kept_for_thirty_days() {
    let mut bot = capped(Bot::builder()).await;
    let room = bot.group(Telegram);
    let ages = [300 * 24, 30 * 24 + 1, 30 * 24 - 1];
    let ids = ages.map(|hours| bot.say(room, &format!("said {hours} hours ago")));
    bot.telegram.wait_until_confirmed().await;
    for (id, hours) in ids.into_iter().zip(ages) {
        let then = (Utc::now() - TimeDelta::hours(hours)).timestamp_millis();
        bot.run_sql(&format!("UPDATE inbox SET received_at = {then} WHERE message = '{id}'")).await;
    }
    bot.restart().await;
    cap(&bot, MEMORY);
    eventually("old chatter to go", async || bot.count_rows("SELECT count(*) FROM inbox").await == 1).await;
    assert_has(bot.turn(room, "what was said?").await.newest_user_text(), &["said 719 hours ago"]);
}

#[tokio::test]
async fn a_flood_of_chatter_pushes_out_only_its_own_oldest_messages() {
    let bot = capped(Bot::builder()).await;
    let loud = bot.group(Telegram);
    let calm = bot.group(Telegram);
    bot.say(calm, "a calm word");
    bot.turn(loud, "hello").await;
    let stored = |status| format!("SELECT count(*) FROM inbox WHERE chat = '{}' AND fate = '{status}'", loud.chat);
    // Chatter is trimmed now and then, not at each message.
    for (more, kept) in [(1000, 1000..=1000), (1, 1000..=1001), (9000, 1000..=2500)] {
        (0..more).for_each(|number| _ = bot.say(loud, &format!("number {number}.")));
        bot.telegram.wait_until_confirmed().await;
        assert!(kept.contains(&bot.count_rows(&stored("not addressed")).await));
    }
    assert_eq!(bot.count_rows(&stored("answered")).await, 1);
    assert_has(&bot.turn(loud, "well?").await.raw, &["number 8950.", "number 8999."]);
    assert_has(&bot.turn(calm, "well?").await.raw, &["a calm word"]);
}
