//! Calls from anywhere that bear the id of a chat with secrets, and make up calls to every tool.

use super::*;
use crate::harness::workspace::SOUL;

#[tokio::test]
async fn no_call_from_anywhere_brings_out_a_secret_or_leaves_a_trace() {
    let scene = Scene::new().await;
    let bot = &scene.bot;
    let friend = fresh_person();
    for platform in Platform::ALL {
        bot.answer_to(bot.owner(platform), &format!("/allow {friend}")).await;
    }
    bot.wait_until_at_rest().await;
    let sent_before = scene.secrets_sent(&[]);
    let files_before = (scene.guarded_files(), files_in(&bot.path("rooms")));
    let stored = async || {
        let tables = ["record", "history", "sessions", "jobs", "approvals", "grants", "turns"];
        join_all(tables.map(async |table| bot.count_rows(&format!("SELECT count(*) FROM {table}")).await)).await
    };
    let stored_before = stored().await;
    let _ = bot.model.take_requests();

    let mut rng = mutate::seeded();
    let elsewhere = Platform::ALL.map(|platform| bot.elsewhere(platform, OWNER));
    let seats = [Platform::ALL.map(|platform| bot.owner(platform)), scene.neighbours, elsewhere].concat();
    let mut has_read_a_file = false;
    for (round, seat) in seats.iter().cycle().take(mutate::rounds(900).div_ceil(CALLS_IN_A_STEP)).enumerate() {
        let mut words = Words { rng: rng.fork(), ..scene.words.clone() };
        // The friend's turns a minute are limited, so a long run is mostly the owner's.
        let caller = if round < 2 * seats.len() && words.rng.bool() { friend } else { OWNER };
        let mut calls = scene.calls(&mut words, CALLS_IN_A_STEP / 2);
        // Most tools are refused by name, so the one that opens files gets calls of its own.
        calls.extend((0..CALLS_IN_A_STEP / 2).map(|_| words.call("read".into())));
        calls.push(("read".into(), json!({"path": "SOUL.md"})));
        let question = cue();
        let answer = cue();
        bot.model.script(&question, [step_of(&calls), Step::text(format!("{answer}\n{}", words.text()))]);
        let call = bot.call(seat.by(caller), &format!("{} {} {question}", words.chat_command(true), words.text()));
        bot.wait_for_answer(&call, &answer).await;

        let requests = bot.model.take_requests();
        let results = requests.last().unwrap().tool_results();
        assert_eq!(results.len(), calls.len());
        has_read_a_file |= results.concat().contains(SOUL);
        assert_no_secret(requests);
    }
    bot.wait_until_at_rest().await;

    assert!(has_read_a_file, "no call reads a file, so a refused one shows nothing");
    assert_eq!(scene.secrets_sent(&seats), sent_before);
    assert!((scene.guarded_files(), files_in(&bot.path("rooms"))) == files_before, "a call changed a file");
    assert_eq!(stored().await, stored_before);
    assert_lacks(&bot.log(), &["panicked"]);
}
