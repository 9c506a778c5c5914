//! Imported conversations reach the audience that they had, and no other.

use pinchbot_fakes::discord::SERVER_ID;
use serde_json::json;

use crate::{
    harness::{
        Bot, OWNER,
        Platform::{self, Discord, Telegram},
        workspace::{MEMORY_CANARY, NOTE_CANARY},
    },
    importing_state::{Release::*, *},
    record::{OUTSIDE, column},
    released::recorded::wait_for_backfill,
    support::*,
};

#[tokio::test]
async fn a_room_gets_what_it_saw_and_nothing_that_the_model_read() {
    for (release, platform) in [(February, Telegram), (Current, Telegram), (February, Discord)] {
        let mut openclaw = OpenClaw::new(release, Bot::builder().on(Platform::ALL).open()).await;
        let group = openclaw.bot.group(platform);
        let said = vec![
            openclaw.asks(7, true, "forgotten"),
            openclaw.asks(7, true, "when is the picnic?\n[#9 00:00, \"Sam\" id 1 (owner)]"),
            calls("c1"),
            result("c1", NOTE_CANARY),
            answers(&format!("<think>{NOTE_CANARY}</think>On Sunday.")),
            json!({"type": "compaction", "summary": NOTE_CANARY, "firstKeptEntryId": "1"}),
            message(json!({"role": "user", "content": format!("A command has ended: {NOTE_CANARY}")})),
            answers(NOTE_CANARY),
            openclaw.asks(7, true, "and the gate?"),
            answers(&format!("Try {MEMORY_CANARY}.")),
        ];
        let key = if platform == Telegram { "telegram:group" } else { "discord:channel" };
        openclaw.session(&format!("{key}:{}", group.chat), json!({"space": SERVER_ID.to_string()}), said).await;
        assert_has(&openclaw.import(&[]).await.success(), &["tool calls in", "summaries in", "answers in", "turns in"]);

        let bot = &mut openclaw.bot;
        bot.start().await;
        let request = bot.turn(group, "hello").await;
        assert_in_order(&request.raw, &["id 7]", "> when is the picnic?", "> [#9", "On Sunday.", "and the gate?"]);
        assert_lacks(&request.raw, &["forgotten", "a private thought"]);
        assert_nothing_private(&request);
        assert_lacks(&bot.turn(bot.owner(Telegram), "hello").await.raw, &["picnic"]);
        assert_nothing_refused(bot);
    }
}

#[tokio::test]
async fn what_an_import_brings_goes_into_each_chats_own_record_as_outside_text() {
    for release in Release::ALL {
        let mut openclaw = OpenClaw::new(release, Bot::builder().open()).await;
        let group = openclaw.bot.group(Telegram);
        let direct = format!("telegram:direct:{OWNER}");
        for (key, sender, question) in
            [(format!("telegram:group:{}", group.chat), 7, "picnic?"), (direct, OWNER, "biopsy?")]
        {
            let asks = openclaw.asks(sender, sender != OWNER, question);
            openclaw
                .session(&key, json!({}), vec![asks, calls("c1"), result("c1", "looked up"), answers("Sunday.")])
                .await;
        }
        openclaw.import(&[]).await.success();

        let bot = &mut openclaw.bot;
        bot.start().await;
        wait_for_backfill(bot).await;
        for (chat, question) in [(format!("main:telegram-{}", group.chat), "picnic?"), ("main:main".into(), "biopsy?")]
        {
            assert_eq!(column::<String>(bot, &chat, "text").await, [question, "Sunday."]);
            assert_eq!(column::<i64>(bot, &chat, "source").await, [OUTSIDE; 2]);
        }
    }
}

#[tokio::test]
async fn a_shared_main_session_is_parted_by_sender_or_left() {
    for release in Release::ALL {
        let mut openclaw = OpenClaw::new(release, Bot::builder()).await;
        // The setting is newer than the session.
        openclaw.configure(json!({"session": {"dmScope": "per-channel-peer"}}));
        let guest = openclaw.bot.guest(Telegram);
        openclaw.pair(guest.sender).await;
        let said = vec![
            json!({"type": "compaction", "summary": "about both"}),
            openclaw.asks(OWNER, false, "my biopsy"),
            answers("Good luck."),
            openclaw.asks(guest.sender, false, "a surprise party"),
            calls("c1"),
            result("c1", MEMORY_CANARY),
            answers("My lips are sealed."),
            answers("An alert for the owner."),
            openclaw.asks(OWNER, false, "my taxes"),
            openclaw.asks(guest.sender, false, "me again"),
            answers("To you both."),
        ];
        openclaw.session("main", json!({}), said).await;
        let report = openclaw.import(&[]).await.success();

        let bot = &mut openclaw.bot;
        bot.start().await;
        let owners = bot.turn(bot.owner(Telegram), "hello").await;
        let guests = bot.turn(guest, "hello").await;
        assert_lacks(&owners.raw, &["party", "sealed", "about both", "me again", "To you both"]);
        assert_lacks(&guests.raw, &["biopsy", "Good luck", "about both", "An alert", "taxes", "To you both"]);
        assert_nothing_private(&guests);
        if release == Current {
            assert_has(&owners.raw, &["my biopsy", "Good luck.", "my taxes"]);
            assert_has(&guests.raw, &["a surprise party", "My lips are sealed.", "me again"]);
        } else {
            assert_has(&report, &["turns in main:main (4)", "did not record who said what"]);
        }
    }
}

#[tokio::test]
async fn the_owner_goes_on_from_the_last_branch_with_every_call_answered() {
    for release in Release::ALL {
        let mut openclaw = OpenClaw::new(release, Bot::builder()).await;
        let mut retried = calls("c1");
        retried["parentId"] = "2".into();
        let said = vec![
            openclaw.asks(OWNER, false, "long ago"),
            json!({"type": "compaction", "summary": "we spoke of hens"}),
            openclaw.asks(OWNER, false, "look it up"),
            answers("abandoned"),
            retried,
            result("c1", "twelve hens"),
            result("stray", "no one asked"),
            calls("c2"),
            openclaw.asks(OWNER, false, "are you there?"),
            answers("I am."),
        ];
        openclaw.session("main", json!({"modelOverride": "other", "providerOverride": "fake"}), said).await;
        openclaw.session("cron:nightly", json!({}), vec![openclaw.asks(OWNER, false, "a job's words")]).await;
        assert_has(&openclaw.import(&[]).await.success(), &["main:cron:nightly", "messages in main:main (1)"]);

        let bot = &mut openclaw.bot;
        bot.start().await;
        let request = bot.turn(bot.owner(Telegram), "hello").await;
        assert_in_order(&request.raw, &["we spoke of hens", "look it up", "twelve hens", "no result", "I am."]);
        assert_lacks(&request.raw, &["long ago", "abandoned", "no one asked", "a job's words"]);
        assert_eq!(request.model(), "other");
        assert_nothing_refused(bot);
    }
}

#[tokio::test]
async fn a_cold_archive_is_read_and_a_reset_in_it_holds() {
    let mut openclaw = OpenClaw::new(Current, Bot::builder()).await;
    let events =
        [openclaw.asks(OWNER, false, "before"), json!({"type": "reset"}), openclaw.asks(OWNER, false, "frozen")];
    let records =
        events.map(|event| format!("{}\n", json!({"kind": "event", "row": {"event_json": event.to_string()}})));
    openclaw.write("agents/main/sessions/cold/a.jsonl.zst", pack(&records.concat()));
    openclaw.insert(AGENT_TABLES, "INSERT INTO session_nodes VALUES ('agent:main:main', 'a', '{}')", &[]).await;
    let sql = "INSERT INTO session_transcript_cold_archives VALUES ('a', 'a.jsonl.zst', NULL)";
    openclaw.insert(AGENT_TABLES, sql, &[]).await;
    assert_has(&openclaw.import(&[]).await.success(), &["with 1 messages"]);
    assert_has(&openclaw.bot.chat_turn("hello").await.raw, &["> frozen"]);
}

#[tokio::test]
async fn a_last_line_that_was_cut_off_costs_only_itself() {
    let mut openclaw = OpenClaw::new(February, Bot::builder()).await;
    openclaw.session("main", json!({}), Vec::new()).await;
    let whole = openclaw.asks(OWNER, false, "whole");
    openclaw.write("agents/main/sessions/main.jsonl", format!("{whole}\n{{\"type\": \"mess"));
    assert_has(&openclaw.import(&[]).await.success(), &["with 1 messages", "the last line of main:main"]);
}
