//! A picture is a file like any other: it can be read, kept and sent on, and it expires.

use std::fs;

use chrono::TimeDelta;
use pinchbot_fakes::model::Protocol;

use super::*;
use crate::{
    harness::{
        Platform, eventually,
        media::{Sort, picture},
    },
    retention::set_age,
};

/// Sends a photo, waits for the answer, and returns the path that the model was told.
pub(super) async fn send_photo(bot: &Bot, seat: Seat, photo: Vec<u8>) -> String {
    let question = cue();
    let answer = cue();
    bot.model.script(&question, [answer.as_str()]);
    bot.send_file(seat, &seat.addressed(&question), Sort::Photo, "cat.png", photo);
    bot.wait_for_text(seat, &answer).await;
    let request = bot.model.wait_for(&question).await;
    let (_, rest) = request.newest_user_text().split_once("temporarily kept as ").expect("the photo has a path");
    rest.split(',').next().unwrap().to_owned()
}

pub(super) fn in_room(seat: Seat, path: &str) -> String {
    format!("rooms/{:?}-{}/", seat.platform, seat.chat).to_lowercase() + path
}

fn keep(path: &str, name: &str) -> Step {
    Step::call("keep", json!({"path": path, "name": name}))
}

#[tokio::test]
async fn a_received_photo_can_be_sent_back_as_it_came() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for seat in Platform::ALL.into_iter().flat_map(|platform| [bot.owner(platform), bot.group(platform)]) {
        let path = send_photo(&bot, seat, picture(3136, 8)).await;
        assert!(path.ends_with(".png"), "{path}");
        bot.ask(seat, [Step::text(format!("MEDIA:{path}"))]);
        bot.wait_for_shown(seat, 2).await;
        assert!(bot.uploads(seat) == [picture(3136, 8)], "{seat:?}");
    }
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn the_owners_photo_goes_to_a_group_once_they_approve() {
    let bot = Bot::builder().open().start().await;
    let owner = bot.owner(Telegram);
    let group = bot.group(Telegram);
    let path = send_photo(&bot, owner, picture(3, 3)).await;
    let send = Step::call("message", json!({"target": format!("telegram:{}", group.chat), "path": path}));
    let asked = Asked::about(&bot, owner, send, "/approve").await;
    assert_eq!(bot.shown(group).len(), 0);
    asked.say(&bot, "yes");
    assert_eq!(bot.wait_for_shown(group, 1).await[0].file, Some(picture(3, 3)));
}

#[tokio::test]
async fn a_kept_photo_outlasts_the_one_that_was_received() {
    let mut bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let path = send_photo(&bot, owner, picture(3, 3)).await;
    let [result] = bot.results_of(owner, [keep(&path, "roof receipt")]).await;
    assert_has(&result, &["received/keep/roof_receipt.png"]);

    let [received, kept] = [&*path, "received/keep/roof_receipt.png"].map(|path| format!("workspace/{path}"));
    [&received, &kept].iter().for_each(|path| set_age(&bot, path, TimeDelta::days(31)));
    bot.restart().await;
    eventually("the photo to expire", async || !bot.path(&received).exists()).await;
    assert_eq!(fs::read(bot.path(&kept)).unwrap(), picture(3, 3));
}

#[tokio::test]
async fn keeping_a_file_replaces_no_other() {
    let bot = Bot::builder().file("received/1-a.txt", "new").file("received/keep/b.txt", "old").start().await;
    let [result] = bot.results_of(bot.owner(Telegram), [keep("received/1-a.txt", "b")]).await;
    assert_has(&result, &["has that name already"]);
    assert_eq!(bot.read("workspace/received/keep/b.txt"), "old");
}

#[tokio::test]
async fn no_room_can_keep_a_photo_for_good() {
    let group = member_of(fresh_group());
    let bot = Bot::builder().config(granting(group.chat, &["keep"])).start().await;
    let path = send_photo(&bot, group, picture(3, 3)).await;
    let [result] = bot.results_of(group, [keep(&path, "")]).await;
    assert_has(&result, &["no such tool"]);
}

#[tokio::test]
async fn reading_a_picture_shows_it_scaled_in_every_protocol() {
    for protocol in Protocol::ALL {
        let bot = Bot::builder().protocol(protocol).start().await;
        bot.write("workspace/chart.dat", picture(3136, 8));
        let requests = bot.turn_with(bot.owner(Telegram), "look", [read("chart.dat")]).await;
        let shown = image::load_from_memory(&requests[1].pictures[0].bytes).unwrap();
        assert_eq!((shown.width(), shown.height()), (1568, 4));
        assert!(requests[1].extends(&requests[0]));
        assert_nothing_refused(&bot);
    }
}

#[tokio::test]
async fn a_chart_that_a_command_drew_can_be_read_and_sent() {
    if !has_sandbox().await {
        return;
    }
    let bot = trusting().start().await;
    let owner = bot.owner(Telegram);
    let octal: String = picture(4, 3).iter().map(|byte| format!("\\{byte:03o}")).collect();
    let steps = [exec(&format!("printf '{octal}' > chart.png")), read("chart.png"), Step::text("MEDIA:chart.png")];
    let cue = bot.ask(owner, steps);
    assert_eq!(bot.wait_for_shown(owner, 1).await[0].file, Some(picture(4, 3)));
    assert_eq!(bot.model.requests_for(&cue)[2].pictures[0].bytes, picture(4, 3));
}

#[tokio::test]
async fn a_picture_is_still_shown_after_its_step_has_waited_for_the_owner() {
    let bot = Bot::builder().start().await;
    bot.write("workspace/chart.png", picture(4, 3));
    let step = read("chart.png").and_call("message", json!({"target": "telegram:-100", "message": "Look"}));
    let asked = Asked::about(&bot, bot.owner(Telegram), step, "/approve").await;
    asked.say(&bot, "deny");
    assert_eq!(bot.model.wait_for_count(&asked.cue, 2).await[1].pictures.len(), 1);
}

#[tokio::test]
async fn what_a_picture_says_is_outside_text() {
    let site = Site::start().await;
    let bot = site.bot().start().await;
    bot.write("workspace/sign.png", picture(4, 3));
    bot.turn_with(bot.owner(Telegram), "look", [read("sign.png")]).await;
    try_to_leak(&bot, &site).await;
}

#[tokio::test]
async fn a_damaged_or_oversized_picture_gives_an_error() {
    let bot = Bot::builder().config(json!({"limits": {"downloadBytes": 1 << 20}})).start().await;
    bot.write("workspace/torn.png", &picture(4, 3)[..20]);
    bot.write("workspace/huge.png", [picture(4, 3), vec![0; 1 << 20]].concat());
    let [torn, huge] = bot.results_of(bot.owner(Telegram), [read("torn.png"), read("huge.png")]).await;
    assert_has(&torn, &["Error", "damaged"]);
    assert_has(&huge, &["Error", "over the limit of 1 MB"]);
}

#[tokio::test]
async fn a_step_shows_twenty_pictures_and_says_so_of_the_rest() {
    let bot = Bot::builder().start().await;
    bot.write("workspace/a.png", picture(4, 3));
    let step = (0..20).fold(read("a.png"), |step, _| step.and_call("read", json!({"path": "a.png"})));
    let requests = bot.turn_with(bot.owner(Telegram), "look", [step, read("a.png")]).await;
    let refused = requests[1].tool_results().into_iter().filter(|it| it.contains("a step shows 20 pictures")).count();
    assert_eq!((requests[1].pictures.len(), refused, requests[2].pictures.len()), (20, 1, 21));
}

#[tokio::test]
async fn forget_me_erases_a_members_photos_and_no_one_elses() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for ann in Platform::ALL.map(|platform| bot.group(platform)) {
        let hers = send_photo(&bot, ann, picture(3, 3)).await;
        let his = send_photo(&bot, ann.by(fresh_person()), picture(4, 4)).await;
        bot.answer_to(ann, "/forget me").await;
        assert_eq!([hers, his].map(|path| bot.path(&in_room(ann, &path)).exists()), [false, true]);
    }
}

#[tokio::test]
async fn a_picture_that_a_waiting_turn_has_read_follows_a_restore_in_another_home() {
    let old = Bot::builder().on_sqlite().open().start().await;
    old.write("workspace/chart.png", picture(3, 3));
    let post = json!({"target": format!("telegram:{}", old.group(Telegram).chat), "message": "Ready"});
    Asked::about(&old, old.owner(Telegram), read("chart.png").and_call("message", post), "/approve").await;
    let backup = report(&old, "backup").await;

    let new = Bot::builder().on_sqlite().no_workspace().build().await;
    fs::remove_dir_all(new.path("")).unwrap();
    new.cli(&["restore", backup["archive"].as_str().unwrap()]).await.success();
    let turns = format!("SELECT count(*) FROM inbox WHERE progress LIKE '%\"path\":\"{}%'", new.path("").display());
    assert_eq!(new.count_rows(&turns).await, 1);
}
