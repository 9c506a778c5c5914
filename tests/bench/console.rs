//! Each of the console's pages, in a long-used install whose console chat is full.

use std::time::Instant;

use crate::{harness::console::Console, long_used, measure, scene};

const TURNS_IN_THE_CHAT: usize = 100;

pub async fn pages(messages: usize) -> String {
    let bot = long_used::install(scene::bot().with_console(), messages).await;
    let past_prompt = format!("prompt?turn={}", long_used::latest_turn(&bot).await.1);
    let console = bot.console().await;
    for turn in 0..TURNS_IN_THE_CHAT {
        bot.model.otherwise(format!("{} Answer {turn}.", scene::prose(400)).as_str());
        console.say(&scene::prose(80)).await;
        console.until("chat", &format!("Answer {turn}.")).await;
    }
    let mut results = Vec::new();
    for page in Console::PAGES.into_iter().chain([&*past_prompt, "usage?days=90", "workspace?path=SOUL.md", "avatar"]) {
        let mut times = Vec::new();
        for _ in 0..measure::SAMPLES {
            let start = Instant::now();
            console.page(page).await;
            times.push(start.elapsed());
        }
        results.push(format!("{page} {}", measure::percentiles(times)));
    }
    results.join("; ")
}
