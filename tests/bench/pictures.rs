//! What the tools for pictures take, from the model's call until its result. The fake draws at once.

use serde_json::json;

use crate::{
    files::{USUAL, photo},
    harness::Platform,
    measure, scene,
};

pub async fn tools() -> String {
    let bot = scene::bot().making_pictures().start().await;
    bot.write("workspace/photo.jpg", photo(USUAL));
    bot.model.draw(photo(USUAL));
    let mut seats = scene::owner_seats(&bot, Platform::Telegram);
    let calls = [
        ("Making", "image_generate", json!({"prompt": "A crab"}), "MEDIA:"),
        ("Editing", "image_generate", json!({"prompt": "Add a hat", "images": ["photo.jpg"]}), "MEDIA:"),
        ("Keeping", "keep", json!({"path": "photo.jpg"}), "Kept as"),
        ("Reading", "read", json!({"path": "photo.jpg"}), "shown below"),
    ];
    let mut results = Vec::new();
    for (name, tool, arguments, expected) in calls {
        let times = measure::repeated(bot.pid(), async || {
            _ = std::fs::remove_file(bot.path("workspace/received/keep/photo.jpg"));
            let (time, result) = scene::timed_call(&bot, seats.next().unwrap(), tool, &arguments).await;
            assert!(result.contains(expected), "{result}");
            time
        });
        results.push(format!("{name}: {}", times.await));
    }
    results.join("<br>")
}
