//! Many messages at once.

use std::time::{Duration, Instant};

use pinchbot_fakes::model::{Hold, Step};
use serde_json::json;

use crate::{
    harness::{Platform::Telegram, cue},
    measure, scene,
};

const GROUPS: usize = 100;

/// Until Telegram is told that the last message is on disk. The fakes share this thread, so none of the messages is
/// served before all are queued, and making them is not timed.
pub async fn chatter(messages: usize) -> String {
    let bot = scene::bot().open().start().await;
    let groups: Vec<_> = (0..GROUPS).map(|_| bot.group(Telegram)).collect();
    let remark = scene::prose(80);
    let last_remark = cue();
    for &group in groups.iter().cycle().take(messages - 1) {
        bot.say(group, &remark);
    }
    bot.say(groups[0], &last_remark);

    let start = Instant::now();
    let cpu_before = measure::cpu_time(bot.pid());
    bot.telegram.wait_until_confirmed().await;
    let time = start.elapsed();
    let cpu = measure::cpu_time(bot.pid()) - cpu_before;

    assert!(bot.turn(groups[0], "what was that").await.contains(&last_remark), "the chatter was not kept");
    let each = |total: Duration| total.as_secs_f64() * 1e6 / messages as f64;
    format!("{:.0} µs each; CPU {:.0} µs", each(time), each(cpu))
}

/// Each is a guest in a chat of their own, with a socket: `ulimit -n` must be well above their number.
pub async fn waiting_turns(turns: usize) -> String {
    let bot = scene::bot().open().defaults(json!({"maxConcurrent": turns})).start().await;
    bot.model.otherwise(Step::text("At last.").held(&Hold::new()));
    for _ in 0..turns {
        bot.say(bot.guest(Telegram), "hello");
    }
    bot.model.wait_for_count("", turns).await;
    measure::memory(bot.pid())
}
