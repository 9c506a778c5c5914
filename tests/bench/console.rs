//! Each of the console's pages, in a long-used install whose console chat is full.

use std::time::Instant;

use serde_json::json;

use crate::{harness::console::Console, long_used, measure, scene};

const TURNS_IN_THE_CHAT: usize = 100;

pub async fn pages(messages: usize) -> String {
    let mut bot = long_used::install(messages).await;
    assert!(bot.stop().await.success());
    bot.configure(json!({"console": {"enabled": true, "listen": "127.0.0.1:0"}}));
    bot.start().await;
    let console = bot.console().await;
    for turn in 0..TURNS_IN_THE_CHAT {
        bot.model.otherwise(format!("{} Answer {turn}.", scene::prose(400)).as_str());
        console.say(&scene::prose(80)).await;
        console.until("chat", &format!("Answer {turn}.")).await;
    }
    let mut results = Vec::new();
    for page in Console::PAGES {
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
