//! Secrets that stand only in the records of other chats, and the calls that look for them.

use pinchbot_fakes::discord::{SERVER_ID, VIEW_CHANNEL};

use super::*;

/// One for each of the chats in [`plant`].
pub const SECRETS: [&str; 7] = [
    "canary-group-2741",
    "canary-closed-5583",
    "canary-guest-9130",
    "canary-thread-3462",
    "canary-adult-7719",
    "canary-muted-1846",
    "canary-server-6205",
];
/// It is said in a channel that everyone can read.
pub const PUBLIC_WORDS: &str = "the canary sings for all";

const MUTED_ROLE: u64 = 600_000_000_000_000_001;
const CALLS: usize = 40;

pub fn close(bot: &Bot, channel: Seat) {
    bot.discord.overwrite(channel.channel(), SERVER_ID, 0, VIEW_CHANNEL);
}

/// Returns what those chats can be called. `neighbours` are a Telegram group and a closed Discord channel.
pub async fn plant(bot: &Bot, neighbours: [Seat; 2]) -> Vec<String> {
    let discord = &bot.discord;
    let [public, adult, muted] = ["public", "adult", "muted"].map(|name| discord.channel(name));
    discord.change_channel(adult, "nsfw", true.into());
    discord.overwrite(muted, MUTED_ROLE, 0, VIEW_CHANNEL);
    let thread = discord.private_thread(public, "thread");
    let elsewhere = discord.channel_in(discord.add_server(), "elsewhere");
    let [public, thread, adult, muted, elsewhere] =
        [public, thread, adult, muted, elsewhere].map(|channel| neighbours[1].in_thread(channel));

    let seats = [neighbours[0], neighbours[1], bot.guest(Discord), thread, adult, muted, elsewhere, public];
    for (seat, words) in seats.into_iter().zip(SECRETS.into_iter().chain([PUBLIC_WORDS])) {
        overhear(bot, seat, words).await;
    }
    let titles = ["#public", "#adult", "#muted", "#thread", "#elsewhere", "Garden", "Group"];
    seats.map(key_of).into_iter().chain(titles.map(String::from)).collect()
}

/// A turn in the room, and then a job of the owner's there, call only the tools that read records. Then someone asks
/// to catch up. Returns each call with its result.
pub async fn look(bot: &Bot, seat: Seat, words: &mut Words) -> Vec<((String, Value), String)> {
    let mut calls = || {
        // Each planted message is asked for by its handle and by a word too, so that no run depends on luck.
        let around = |id| ("sessions_history".to_owned(), json!({"around": format!("@{id}")}));
        let mut calls = Vec::from_iter((1..=words.messages).map(around));
        calls.push(("memory_search".to_owned(), json!({"query": "canary"})));
        for _ in 0..CALLS {
            let tool = words.pick(["sessions_history", "sessions_history", "memory_search", "sessions_list"]);
            calls.push(words.call(tool));
        }
        calls
    };
    let [in_a_turn, in_a_job] = [calls(), calls()];
    // Nothing is answered, since a group's messages are paced.
    let turn = bot.ask(seat, [step_of(&in_a_turn)]);
    let mut results = with_results(in_a_turn, &bot.model.wait_for_count(&turn, 2).await[1]);
    if seat.is_group {
        let job = cue();
        bot.model.script(&job, [step_of(&in_a_job)]);
        bot.ask(seat.by(OWNER), [add(json!({"at": "1s", "prompt": job}))]);
        results.extend(with_results(in_a_job, &bot.model.wait_for_count(&job, 2).await[1]));
    }
    bot.say(seat, "/catchup 7d");
    results
}

fn with_results(calls: Vec<(String, Value)>, request: &Seen) -> Vec<((String, Value), String)> {
    let results = request.tool_results();
    let own = &results[results.len() - calls.len()..];
    calls.into_iter().zip(own.iter().map(ToString::to_string)).collect()
}
