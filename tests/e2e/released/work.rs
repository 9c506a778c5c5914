//! The turns, jobs and parts that a release left undone are finished.

use chrono::TimeDelta;
use pinchbot_fakes::model::{DEFAULT_ANSWER, Protocol};

use super::{
    release::{DEFAULT_DOWNTIME, Release},
    scene::*,
};
use crate::{
    harness::{media::picture, workspace::GREETING},
    sandbox::has_sandbox,
    support::*,
};

#[tokio::test]
async fn every_waiting_message_is_answered_whether_a_persons_or_internal() {
    for release in Release::all() {
        let Scene { bot, .. } = &mut release.install(DEFAULT_DOWNTIME).await;
        let last_stored = bot.count_rows("SELECT max(id) FROM inbox").await;
        let unanswered =
            format!("SELECT count(*) FROM inbox WHERE id <= {last_stored} AND fate NOT IN ('answered', 'command')");
        let waiting = bot.count_rows("SELECT count(*) FROM inbox WHERE fate = 'waiting'").await;
        let expected = bot.count_rows(&unanswered).await - waiting;
        bot.start().await;
        answer_approval(bot, "in riddles", "deny").await;
        bot.wait_until_at_rest().await;
        assert_eq!(bot.count_rows(&unanswered).await, expected);

        let heard = [
            (QUEUE, "First in the queue."),
            (QUEUE, "Steps for brew"),
            (QUEUE, "A fresh start."),
            (PARKED_GUEST, "Is the ferry running?"),
            (TRIED_TWICE, "Are you still there?"),
            (MID_ANSWER, "When does it leave?"),
            (RELAYED_TO, "The fence is mended."),
            (WITH_JOBS, "Weigh the marrow."),
            (WITH_SUBAGENTS, "Count the geese."),
            (WITH_SUBAGENTS, "Seven swans."),
            (WITH_COMMAND, "may or may not have run"),
            (WITH_BACKGROUND_COMMAND, "sleep 2"),
            (OWNERS_CHAT, "Check the pump."),
            (OWNERS_CHAT, "Do your rounds."),
        ];
        for (seat, words) in heard {
            assert!(!bot.model.requests_for(words).is_empty(), "the model did not hear {words:?}");
            assert!(bot.count(seat, DEFAULT_ANSWER) > 0, "{words:?} got no answer");
        }
        assert_eq!(bot.model.wait_for("What is this?").await.pictures.len(), 1);
        assert_eq!(bot.model.wait_for("Just this once.").await.protocol, Protocol::Responses);
        assert_has(bot.model.wait_for(SUMMARISE).await.newest_user_text(), &["the queue"]);
        assert_eq!(bot.count(QUEUE, GREETING), 1);
    }
}

#[tokio::test]
async fn a_turn_goes_on_from_its_last_step_and_repeats_nothing() {
    for release in Release::all() {
        let Scene { bot, .. } = &release.start().await;
        assert_has(&bot.wait_for_text(MID_TURN, DEFAULT_ANSWER).await, &["harbour.mp4"]);
        bot.turn(MID_TURN, "thanks").await;
        let requests = bot.model.requests_for("Plan the trip.");
        assert_eq!((requests.len(), bot.texts(MID_TURN).len()), (1, 2));
        assert_has(requests[0].tool_results().last().unwrap(), &["Sent as"]);
    }
}

#[tokio::test]
async fn each_job_fires_when_it_is_due_unless_it_is_paused_or_done() {
    for release in Release::all() {
        let Scene { bot, .. } = &mut release.install(TimeDelta::days(2)).await;
        bot.model.script("Look at the barometer", ["It is falling."]);
        bot.model.script("Read the almanac", ["Sow peas."]);
        bot.start().await;
        for text in ["feed the cat", "water the beans", "Fetch the post", "It is falling.", "Sow peas."] {
            bot.wait_for_text(OWNERS_CHAT, text).await;
        }
        bot.wait_for_text(WITH_JOBS, "Bins out.").await;
        assert_eq!(bot.model.wait_for("Look at the barometer").await.protocol, Protocol::Responses);
        assert_eq!((bot.count(OWNERS_CHAT, "mow the lawn"), bot.model.requests_for("Count the hens").len()), (0, 0));
    }
}

#[tokio::test]
async fn a_job_is_shown_what_it_last_sent() {
    for release in Release::since("0.2.0") {
        let Scene { bot, .. } = &mut release.install(TimeDelta::days(2)).await;
        bot.start().await;
        assert_has(bot.model.wait_for("Read the rain gauge").await.newest_user_text(), &["Three millimetres."]);
    }
}

#[tokio::test]
async fn a_watch_reports_a_change_from_the_stored_output() {
    if !has_sandbox().await {
        return;
    }
    for release in Release::since("0.2.0") {
        let Scene { bot, .. } = &mut release.install(TimeDelta::days(2)).await;
        bot.write("workspace/level.txt", "tank at 15");
        bot.start().await;
        bot.wait_for_text(OWNERS_CHAT, "tank at 15").await;
    }
}

#[tokio::test]
async fn a_webhooks_event_gets_its_turn() {
    for release in Release::since("0.2.0") {
        let Scene { bot, .. } = &mut release.install(DEFAULT_DOWNTIME).await;
        bot.model.script("The build is red", ["The tests broke."]);
        bot.start().await;
        bot.wait_for_text(OWNERS_CHAT, "The tests broke.").await;
        assert_has(&bot.model.wait_for("The build is red").await.raw, &["Tell me if it matters."]);
    }
}

#[tokio::test]
async fn parts_of_each_kind_are_delivered_in_order() {
    for release in Release::all() {
        let Scene { bot, .. } = &release.start().await;
        let sent = bot.telegram.wait_for_sent(UNREACHABLE.chat, 9).await;
        let files: Vec<_> = sent.iter().filter_map(|it| it.file.as_ref()).collect();
        let kinds: Vec<_> = files.iter().map(|file| file.kind.as_str()).collect();
        assert_eq!(kinds, ["voice", "photo", "video", "audio", "document"]);
        assert_eq!(files[1].bytes, picture(3, 3));
        assert_eq!((sent[0].text.as_str(), sent[0].buttons[0].label.as_str()), ("This one?", "Sing"));
        assert_eq!(sent[2].poll_options, ["Monday", "Friday"]);
        assert_eq!(bot.count(UNREACHABLE, "Choir at eight."), 1);

        // The preview and the menu command that these belong to are gone, so they arrive as plain messages.
        bot.wait_for_text(UNREACHABLE_CHANNEL, GREETING).await;
        assert_eq!(bot.texts(UNREACHABLE_CHANNEL)[0], "The bus is at ten.");
    }
}

#[tokio::test]
async fn discord_is_read_on_from_the_stored_cursor() {
    for release in Release::all() {
        let Scene { bot, .. } = &mut release.install(DEFAULT_DOWNTIME).await;
        bot.ask(GENERAL.by(MEMBER), ["Caught up."]);
        bot.start().await;
        bot.wait_for_text(GENERAL, "Caught up.").await;
    }
}

#[tokio::test]
async fn old_received_files_outlast_the_upgrade_and_old_pictures_do_not() {
    let mut scene = Release::named("0.1.0").install(TimeDelta::days(40)).await;
    let document = "workspace/received/1-plan.txt";
    let picture = "agents/main/pictures/main/old";
    for path in [document, picture] {
        scene.bot.write(path, "from last year");
        crate::retention::set_age(&scene.bot, path, TimeDelta::days(400));
    }
    scene.bot.start().await;
    crate::harness::eventually("the picture to go", async || !scene.bot.path(picture).exists()).await;
    assert!(scene.bot.path(document).exists());
}
