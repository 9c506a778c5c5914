//! Reading a large record in order with `sessions_history`.

use std::time::Duration;

use serde_json::{Value, json};

use crate::{
    harness::{Bot, Seat},
    measure, scene,
};

/// The room's messages must span 300 days, and have authors called `Member`.
pub async fn figures(bot: &Bot, room: Seat) -> String {
    let middle = bot.count_rows("SELECT max(id) / 2 FROM record").await;
    let hit = format!("SELECT min(id) FROM record WHERE chat = 'main:telegram-{}' AND id > {middle}", room.chat);
    let calls = [
        ("the latest 20", json!({}), "earlier messages not shown"),
        ("around a hit", json!({"around": bot.count_rows(&hit).await}), "\"Member "),
        ("a full page", json!({"until": "150d", "limit": 1000}), "\"Member "),
        ("one author", json!({"author": "member 7"}), "\"Member 7\""),
        ("an author who never wrote", json!({"author": "nobody"}), "messages"),
    ];
    let mut figures = Vec::new();
    for (name, arguments, expected) in calls {
        // No CPU time is given, since the threads of earlier searches end meanwhile and take theirs along.
        let mut times = Vec::new();
        for _ in 0..measure::SAMPLES {
            times.push(read(bot, room, &arguments, expected).await);
        }
        figures.push(format!("Reading, {name}: {}", measure::percentiles(times)));
    }
    figures.join("<br>")
}

async fn read(bot: &Bot, room: Seat, arguments: &Value, expected: &str) -> Duration {
    let (time, result) = scene::timed_call(bot, room, "sessions_history", arguments).await;
    assert!(result.contains(expected), "{result}");
    time
}
