//! What the bot costs by merely running.

use std::time::{Duration, Instant};

use tokio::time::sleep;

use crate::{
    harness::{Bot, Platform},
    measure, scene,
};

/// From the process's start until Telegram has its first poll.
pub async fn restart() -> String {
    let mut bot = scene::bot().start().await;
    let mut times = Vec::new();
    for _ in 0..measure::SAMPLES {
        bot.kill();
        // A dead bot's last poll may still be on its way.
        sleep(Duration::from_millis(20)).await;
        let polls = bot.telegram.polls();
        let start = Instant::now();
        bot.spawn();
        bot.telegram.wait_for_polls(polls + 1).await;
        times.push(start.elapsed());
    }
    measure::percentiles(times)
}

pub async fn memory() -> String {
    measure::memory(after_turns().await.pid())
}

pub async fn idle() -> String {
    watch(&after_turns().await).await
}

/// What a bot that is left alone uses.
pub async fn watch(bot: &Bot) -> String {
    /// Spare threads end after ten seconds, and take their CPU time with them.
    const SETTLING: Duration = Duration::from_secs(11);
    const WATCH: Duration = Duration::from_secs(20);
    bot.model.take_requests();
    sleep(SETTLING).await;
    let before = measure::cpu_time(bot.pid());
    sleep(WATCH).await;
    let share = (measure::cpu_time(bot.pid()) - before).div_duration_f64(WATCH);
    format!("{:.3}% of a core over {WATCH:?}; {} model requests", share * 100.0, bot.model.requests().len())
}

async fn after_turns() -> Bot {
    let bot = scene::bot().on(Platform::ALL).start().await;
    for platform in Platform::ALL {
        bot.turn(bot.owner(platform), "hello").await;
    }
    bot
}
