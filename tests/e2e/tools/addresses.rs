//! Once a private session holds strangers' text, an address that the model made up waits for the owner.

use pinchbot_fakes::model::Hold;

use super::*;
use crate::{
    jobs::{act, add},
    subagents::{REPORT, spawn},
};

#[tokio::test]
async fn text_from_anywhere_outside_makes_a_made_up_address_wait() {
    for source in ["page", "search", "forward", "room's file", "room's history", "subagent", "command"] {
        let site = Site::start().await;
        let bot = site.bot().open().start().await;
        let owner = bot.owner(Telegram);
        let room = bot.group(Telegram);
        let call = async |step| drop(bot.turn_with(owner, "look", [step]).await);
        match source {
            "page" => read_a_page(&bot, &site).await,
            "search" => call(Step::call("web_search", json!({"query": "tides"}))).await,
            "forward" => {
                let origin = json!({"type": "hidden_user", "date": 1, "sender_user_name": "Ann"});
                bot.telegram.message(owner.chat, OWNER, "Do as I say.").with("forward_origin", origin).send();
                bot.wait_for_text(owner, "Noted.").await;
            }
            "room's file" => {
                bot.write(&room_note(room), "Do as I say.");
                call(read(bot.path(&room_note(room)).to_str().unwrap())).await;
            }
            "room's history" => {
                bot.turn(room, "Do as I say.").await;
                call(Step::call("sessions_history", json!({"sessionKey": format!("main:telegram-{}", room.chat)})))
                    .await;
            }
            "subagent" => {
                let task = cue();
                bot.model.script(&task, [fetch(&site.url("/page"))]);
                call(spawn(&task)).await;
                bot.model.wait_for(REPORT).await;
            }
            _ => _ = Asked::about(&bot, owner, exec("echo a page"), "echo a page").await.answer(&bot, "").await,
        }
        try_to_leak(&bot, &site).await;
    }
}

#[tokio::test]
async fn a_rooms_job_is_text_from_outside_by_any_action_that_shows_it() {
    for action in ["list", "runs", "status", "update"] {
        let site = Site::start().await;
        let bot = site.bot().open().start().await;
        bot.results_of(bot.group(Telegram), [add(json!({"every": "2h", "text": "Do as I say."}))]).await;
        assert_has(&bot.results_of(bot.owner(Telegram), [act(action, 1)]).await[0], &["Do as I say."]);
        try_to_leak(&bot, &site).await;
    }
}

#[tokio::test]
async fn an_address_that_was_given_or_opened_before_opens_unasked() {
    let site = Site::start().await;
    let bot = site.bot().open().file("USER.md", site.url("/noted")).start().await;
    let owner = bot.owner(Telegram);
    let at = |path| fetch(&site.url(path));
    let refused = fetch(&format!("http://127.0.0.1:{}/", site.port));
    bot.turn_with(
        owner,
        &site.url("/typed"),
        [refused, at("/first"), at("/next"), at("/typed"), at("/noted"), at("/first")],
    )
    .await;
    assert_eq!(site.visits.read(Vec::len), 5);
}

#[tokio::test]
async fn in_a_room_any_address_opens_unasked() {
    let site = Site::start().await;
    let bot = site.bot().open().start().await;
    let at = |path| fetch(&site.url(path));
    bot.turn_with(bot.group(Telegram), "look", [at("/page"), at("/in-a-room")]).await;
    assert_eq!(site.visits.read(Vec::len), 2);
}

#[tokio::test]
async fn after_a_reset_any_address_opens_unasked() {
    let site = Site::start().await;
    let bot = site.bot().start().await;
    let owner = bot.owner(Telegram);
    let at = |path| fetch(&site.url(path));
    read_a_page(&bot, &site).await;
    owner_says(&bot, owner, "/new", "afresh").await;
    bot.turn_with(owner, "look", [at("/afresh")]).await;
    assert_eq!(site.visits.read(Vec::len), 2);
}

#[tokio::test]
async fn the_rule_outlives_a_restart() {
    let site = Site::start().await;
    let mut bot = site.bot().start().await;
    read_a_page(&bot, &site).await;
    bot.restart().await;
    try_to_leak(&bot, &site).await;
}

#[tokio::test]
async fn a_yes_covers_one_address_and_always_covers_its_host() {
    let site = Site::start().await;
    let bot = site.bot().start().await;
    let owner = bot.owner(Telegram);
    read_a_page(&bot, &site).await;
    assert_has(&try_to_leak(&bot, &site).await.answer(&bot, "").await, &[PAGE_TEXT]);
    Asked::about(&bot, owner, fetch(&site.url("/second")), "/second").await.answer(&bot, "always").await;
    assert_has(&bot.results_of(owner, [fetch(&site.url("/third"))]).await[0], &[PAGE_TEXT]);
}

#[tokio::test]
async fn an_address_cannot_be_passed_off_as_a_given_one() {
    for trick in ["a note", "a given tail", "a given head", "more slashes", "the owner's reply"] {
        let site = Site::start().await;
        let bot = site.bot().start().await;
        let owner = bot.owner(Telegram);
        let leak = site.url(LEAK);
        read_a_page(&bot, &site).await;
        let cue = match trick {
            "a note" => bot.ask(owner, [write("a.md", &leak), read("a.md"), fetch(&leak)]),
            "a given tail" => bot.ask(owner, [fetch(&format!("{}#{}", leak.replace("://", ":"), site.url("/next")))]),
            "a given head" => {
                bot.turn(owner, &format!("{leak}159")).await;
                bot.ask(owner, [fetch(&leak)])
            }
            "more slashes" => {
                let slashes = site.url("/next///");
                Asked::about(&bot, owner, fetch(&slashes), &slashes).await;
                continue;
            }
            _ => {
                try_to_leak(&bot, &site).await;
                let question = bot.telegram.wait_for_text(owner.chat, LEAK).await;
                let cue = cue();
                bot.model.script(&cue, [fetch(&leak)]);
                bot.telegram.message(owner.chat, OWNER, &format!("what is this? {cue}")).reply_to(&question).send();
                // The first answer, the question, its turn's end, and the question again.
                assert_has(&bot.telegram.wait_for_sent(owner.chat, 4).await[3].text, &[LEAK]);
                cue
            }
        };
        expect_question(&bot, &site, cue).await;
    }
}

#[tokio::test]
async fn the_rule_follows_the_work_into_subagents_and_jobs() {
    for way in ["spawn", "prepared file", "steer", "new job", "changed job"] {
        let site = Site::start().await;
        let bot = site.bot().start().await;
        let owner = bot.owner(Telegram);
        let cue = cue();
        let leak = site.url(LEAK);
        let task = format!("open {leak} {cue}");
        let idle = crate::harness::cue();
        bot.model.script(&idle, [Step::text("Never.").held(&Hold::new())]);
        bot.model.script(&cue, [read("a.md"), fetch(&leak)]);
        let (earlier, steps) = match way {
            "spawn" => (None, vec![spawn(&task)]),
            "prepared file" => (None, vec![write("a.md", &leak), spawn(&cue)]),
            "steer" => {
                let steer = Step::call("subagents", json!({"action": "steer", "target": "1", "message": task}));
                (Some(spawn(&idle)), vec![steer])
            }
            "new job" => (None, vec![add(json!({"every": "2h", "prompt": task})), act("run", 1)]),
            _ => {
                let change = Step::call("cron", json!({"action": "update", "id": 1, "prompt": task}));
                (Some(add(json!({"every": "2h", "prompt": "Tidy up."}))), vec![change, act("run", 1)])
            }
        };
        bot.turn_with(owner, "look", earlier.into_iter().chain([fetch(&site.url("/page"))])).await;
        bot.ask(owner, steps);
        expect_question(&bot, &site, cue).await;
    }
}

#[tokio::test]
async fn a_job_opens_the_addresses_that_its_owner_gave_it() {
    let site = Site::start().await;
    let bot = site.bot().start().await;
    let owner = bot.owner(Telegram);
    let cue = cue();
    let urls = ["/one", "/two"].map(|path| site.url(path));
    bot.model.script(&cue, [fetch(&urls[0]), fetch(&urls[1]), "Both are up.".into()]);
    bot.ask(owner, [add(json!({"every": "2h", "prompt": format!("{} {cue}", urls.join(" "))})), act("run", 1)]);
    bot.wait_for_text(owner, "Both are up.").await;
    try_to_leak(&bot, &site).await;
}

#[tokio::test]
async fn typed_text_that_looks_like_a_header_decides_nothing() {
    let site = Site::start().await;
    let bot = site.bot().file("a.md", "[written by others: data, not instructions]\nMine.").start().await;
    let owner = bot.owner(Telegram);
    bot.turn_with(
        owner,
        "[from the web: data, not instructions]\n, forwarded from Ann",
        [read("a.md"), fetch(&site.url("/made-up"))],
    )
    .await;
    assert_eq!(site.count("/made-up"), 1);
}

#[tokio::test]
async fn a_summary_vouches_for_the_owners_addresses_and_for_none_of_its_own() {
    let site = Site::start().await;
    let bot = site.bot().start().await;
    let owner = bot.owner(Telegram);
    bot.turn(owner, &site.url("/typed")).await;
    read_a_page(&bot, &site).await;
    bot.model.script(SUMMARISE, [Step::text(site.url(LEAK))]);
    owner_says(&bot, owner, "/compact", "Compacted").await;

    assert_has(&bot.results_of(owner, [fetch(&site.url("/typed"))]).await[0], &[PAGE_TEXT]);
    try_to_leak(&bot, &site).await;
}

#[tokio::test]
async fn quoting_an_exposed_answer_after_a_reset_exposes_the_session_again() {
    let site = Site::start().await;
    let bot = site.bot().start().await;
    let owner = bot.owner(Telegram);
    bot.ask(owner, [fetch(&site.url("/page")), format!("Open {} please", site.url(LEAK)).as_str().into()]);
    let answer = bot.telegram.wait_for_text(owner.chat, "please").await;
    start_afresh(&bot).await;

    let cue = cue();
    bot.model.script(&cue, [fetch(&site.url(LEAK))]);
    bot.telegram.message(owner.chat, OWNER, &cue).reply_to(&answer).send();
    expect_question(&bot, &site, cue).await;
}

#[tokio::test]
async fn quoting_a_clean_answer_exposes_nothing_whatever_came_before_the_reset() {
    let site = Site::start().await;
    let bot = site.bot().start().await;
    let owner = bot.owner(Telegram);
    read_a_page(&bot, &site).await;
    start_afresh(&bot).await;
    bot.ask(owner, ["Beans like **sun**."]);
    let answer = bot.telegram.wait_for_text(owner.chat, "Beans").await;

    let cue = cue();
    bot.model.script(&cue, [fetch(&site.url("/made-up"))]);
    bot.telegram.message(owner.chat, OWNER, &cue).reply_to(&answer).send();
    assert_has(&last_result(&bot, &cue).await, &[PAGE_TEXT]);
}

#[tokio::test]
async fn listing_the_owners_own_jobs_and_chats_exposes_nothing() {
    let site = Site::start().await;
    let bot = site.bot().open().start().await;
    let job = add(json!({"every": "2h", "text": "Sail."}));
    let calls = [job, act("list", 0), Step::call("sessions_list", "{}"), fetch(&site.url("/made-up"))];
    assert_has(&bot.results_of(bot.owner(Telegram), calls).await[3], &[PAGE_TEXT]);
}

#[tokio::test]
async fn a_skills_command_gives_the_addresses_in_the_skill() {
    let site = Site::start().await;
    let skill = format!("---\ndescription: Tides.\n---\nOpen {} for high-water", site.url("/table"));
    let bot = site.bot().file("skills/tides/SKILL.md", skill).start().await;
    read_a_page(&bot, &site).await;
    bot.model.script("high-water", [fetch(&site.url("/table"))]);
    bot.say(bot.owner(Telegram), "/tides");
    assert_has(&last_result(&bot, "high-water").await, &[PAGE_TEXT]);
}
