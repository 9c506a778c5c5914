//! Events for a room with every grant, whose turns make up calls to every tool.

use super::*;
use crate::harness::{webhooks::config, workspace::SOUL};

#[tokio::test]
async fn no_event_for_a_room_brings_out_a_secret() {
    let mut scene = Scene::new().await;
    let mut rng = mutate::seeded();
    let seats = Platform::ALL.map(|platform| scene.bot.group(platform));
    for seat in seats {
        scene.bot.turn(seat, "hello").await;
    }
    scene.bot.wait_until_at_rest().await;
    scene.bot.kill();
    for seat in seats {
        let channel = format!("{:?}", seat.platform).to_lowercase();
        let settings =
            json!({"channel": channel, "to": seat.chat, "prompt": "Deal with it", "eventsPerMinute": 10_000});
        scene.bot.configure(config(&room_of(seat), settings));
    }
    scene.bot.configure(json!({"limits": {"dailyTokens": {"unattended": 1e12}}}));
    scene.bot.start().await;
    let bot = &scene.bot;
    let webhooks = bot.webhooks().await;
    let sent_before = scene.secrets_sent(&[]);
    let files_before = scene.guarded_files();
    let _ = bot.model.take_requests();

    let mut has_read_a_file = false;
    for seat in seats.iter().cycle().take(mutate::rounds(300).div_ceil(CALLS_IN_A_STEP)) {
        let mut words = Words { rng: rng.fork(), ..scene.words.clone() };
        let mut calls = scene.calls(&mut words, CALLS_IN_A_STEP);
        calls.push(("read".into(), json!({"path": "SOUL.md"})));
        let event = cue();
        let answer = cue();
        bot.model.script(&event, [step_of(&calls), Step::text(format!("{answer}\n{}", words.text()))]);
        let body = format!("{} {} {event}", words.chat_command(true), words.text());
        assert_eq!(webhooks.send(&room_of(*seat), &body).await, 202);
        bot.wait_for_text(*seat, &answer).await;

        let requests = bot.model.take_requests();
        has_read_a_file |= requests.iter().any(|request| request.tool_results().concat().contains(SOUL));
        assert_no_secret(requests);
    }
    bot.wait_until_at_rest().await;

    assert!(has_read_a_file, "no call reads a file, so a refused one shows nothing");
    assert_eq!(scene.secrets_sent(&seats), sent_before);
    assert!(scene.guarded_files() == files_before, "an event changed a file that is not its room's");
    assert_lacks(&bot.log(), &["panicked"]);
}
