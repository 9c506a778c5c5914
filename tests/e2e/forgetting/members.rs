//! `/forget me` erases one member, and no one else.

use pinchbot_fakes::{
    model::{DEFAULT_ANSWER, Hold, Step},
    telegram::Fault,
};
use serde_json::json;

use super::assert_no_file_holds;
use crate::{
    harness::{
        Bot, Builder, OWNER,
        Platform::{self, Discord, Telegram},
        Seat, cue, eventually, fresh_person,
        media::{Sort, picture},
    },
    jobs::add,
    polls::{ask_which_day, name_of, vote},
    support::*,
};

const SECRET: &str = "heron41";
const ERASED: &str = "I have erased your messages, files";

fn open() -> Builder {
    Bot::builder().on(Platform::ALL).open()
}

async fn forget_me(bot: &Bot, seat: Seat) {
    let earlier = bot.count(seat, ERASED);
    bot.say(seat, "/forget me");
    eventually("the answer", async || bot.count(seat, ERASED) > earlier).await;
}

fn room_file(seat: Seat, name: &str) -> String {
    format!("rooms/{:?}-{}/", seat.platform, seat.chat).to_lowercase() + name
}

/// The seat's sender writes `text`, and someone else asks the bot about it in a reply.
async fn is_quoted_by(bot: &Bot, seat: Seat, text: &str, asker: i64) {
    let answer = cue();
    let question = cue();
    bot.model.script(&question, [answer.as_str()]);
    let question = format!("Wren, is that so? {question}");
    if seat.platform == Telegram {
        let quoted = bot.telegram.say(seat.chat, seat.sender, text);
        bot.telegram.message(seat.chat, asker, &question).reply_to(&quoted).send();
    } else {
        let quoted = bot.discord.say(seat.channel(), seat.user(), text);
        bot.discord.message(seat.channel(), asker.cast_unsigned(), &question).reply_to(quoted).send();
    }
    bot.wait_for_text(seat, &answer).await;
}

#[tokio::test]
async fn their_words_and_all_that_repeats_them_are_in_no_file_afterwards() {
    for platform in Platform::ALL {
        let mut bot = open().on_sqlite().start().await;
        let ann = bot.group(platform);
        let bob = ann.by(fresh_person());
        bot.model.script(SUMMARISE, [format!("She lives at {SECRET}.<save>Ann is at {SECRET}</save>").as_str()]);
        bot.ask(ann, [write("ROOM.md", &format!("{SECRET}\n")), Step::text(format!("Saved {SECRET}."))]);
        bot.wait_for_text(ann, "Saved").await;
        owner_says(&bot, ann, "/compact", "Compacted").await;
        is_quoted_by(&bot, ann, &format!("my address is {SECRET}"), bob.sender).await;
        bot.turn_with(bob, "look it up", [search("address"), search(SECRET)]).await;
        bot.send_file(ann, "Wren, read it", Sort::Document, "lease.txt", SECRET);
        bot.wait_for_text(ann, DEFAULT_ANSWER).await;
        bot.say(ann, &format!("not heard yet: {SECRET}"));

        forget_me(&bot, ann).await;
        assert_eq!(bot.files_holding(SECRET), [] as [std::path::PathBuf; 0]);
        assert_lacks(&bot.turn(bob, "well?").await.raw, &[SECRET, &name_of(ann).replace('"', "")]);
        assert_nothing_refused(&bot);
        assert_no_file_holds(&mut bot, SECRET);
    }
}

#[tokio::test]
async fn the_others_words_stay_in_the_context_and_can_be_found() {
    let bot = open().start().await;
    for ann in Platform::ALL.map(|platform| bot.group(platform)) {
        let bob = ann.by(fresh_person());
        bot.say(ann, &format!("my address is {SECRET}"));
        bot.say(bob, "the shed's address is heron42");
        bot.turn(bob, "hello").await;
        forget_me(&bot, ann).await;
        let requests = bot.turn_with(bob, "where?", [search("address")]).await;
        assert_has(&requests[0].raw, &["heron42", "1 removed messages not shown"]);
        assert_has(requests[1].tool_results()[0], &["heron42"]);
        assert_lacks(&requests[1].raw, &[SECRET, "stopped or failed"]);
    }
}

#[tokio::test]
async fn it_reaches_every_topic_and_thread_of_the_room_and_no_other_room() {
    let bot = open().start().await;
    let club = bot.group(Telegram);
    bot.telegram.message(club.chat, club.sender, &format!("Wren, {SECRET}")).topic(12).send();
    bot.wait_for_text(club, DEFAULT_ANSWER).await;
    let channel = bot.group(Discord);
    let thread = channel.in_thread(bot.discord.thread(channel.channel(), "plans"));
    bot.turn(thread, SECRET).await;
    let elsewhere = bot.group(Telegram).by(club.sender);
    bot.turn(elsewhere, "my bike is red").await;

    forget_me(&bot, club).await;
    forget_me(&bot, channel).await;
    for (table, column) in [("history", "message"), ("record", "text"), ("inbox", "envelope")] {
        assert_eq!(bot.count_rows(&format!("SELECT count(*) FROM {table} WHERE {column} LIKE '%{SECRET}%'")).await, 0);
    }
    let [found] = bot.results_of(elsewhere, [search("bike")]).await;
    assert_has(&found, &["my bike is red"]);
}

#[tokio::test]
async fn of_the_rooms_files_only_the_lines_that_were_written_for_them_go() {
    let bot = open().start().await;
    for ann in Platform::ALL.map(|platform| bot.group(platform)) {
        let bob = ann.by(fresh_person());
        bot.turn_with(bob, "note it", [write("ROOM.md", "Bins on Monday\n")]).await;
        let hers = [write("ROOM.md", &format!("Bins on Monday\nAnn: {SECRET}\n")), write("ann/diary.md", SECRET)];
        bot.turn_with(ann, "note it", hers).await;
        bot.turn_with(bob, "note it", [edit("ROOM.md", "Bins", "Key under the mat\nBins")]).await;

        forget_me(&bot, ann).await;
        assert_eq!(bot.read(&room_file(ann, "ROOM.md")), "Key under the mat\nBins on Monday\n");
        assert!(!bot.path(&room_file(ann, "ann/diary.md")).exists());
        let request = bot.turn(bob, "well?").await;
        assert!(request.contains("Key under the mat") && !request.contains(SECRET), "{}", request.raw);
    }
}

#[tokio::test]
async fn their_pictures_go_and_the_others_documents_stay() {
    let bot = open().start().await;
    for ann in Platform::ALL.map(|platform| bot.group(platform)) {
        let bob = ann.by(fresh_person());
        bot.send_file(ann, "Wren, look", Sort::Photo, "me.png", picture(20, 20));
        bot.wait_for_shown(ann, 1).await;
        bot.send_file(bob, "Wren, read", Sort::Document, "rota.txt", "the rota is fixed");
        bot.wait_for_shown(ann, 2).await;
        let pictures = bot.path(&room_file(ann, "").replace("rooms", "agents/main/pictures"));
        assert_eq!(pictures.read_dir().unwrap().count(), 1);

        forget_me(&bot, ann).await;
        assert_eq!(pictures.read_dir().unwrap().count(), 0);
        let request = bot.turn_with(bob, "well?", [search("rota")]).await.pop().unwrap();
        assert!(request.pictures.is_empty() && request.tool_results()[0].contains("the rota is fixed"));
    }
}

#[tokio::test]
async fn their_jobs_go_and_the_others_stay() {
    let bot = open().start().await;
    for ann in Platform::ALL.map(|platform| bot.group(platform)) {
        bot.turn_with(ann, "remind me", [add(json!({"every": "1d", "text": SECRET}))]).await;
        bot.turn_with(ann.by(fresh_person()), "remind me", [add(json!({"every": "1d", "text": "Tea."}))]).await;
        forget_me(&bot, ann).await;
    }
    let jobs = bot.cli(&["cron"]).await.success();
    assert_eq!((jobs.matches("Tea.").count(), jobs.contains(SECRET)), (2, false), "{jobs}");
}

#[tokio::test]
async fn their_votes_go_and_the_others_still_count() {
    let bot = open().start().await;
    for ann in Platform::ALL.map(|platform| bot.group(platform)) {
        let bob = ann.by(fresh_person());
        let poll = ask_which_day(&bot, bob).await;
        vote(&bot, ann, poll, &[], &[0]).await;
        vote(&bot, bob, poll, &[], &[1]).await;
        forget_me(&bot, ann).await;
        let request = bot.turn(bob, "who comes when?").await;
        assert_has(request.newest_user_text(), &[r#""Friday": 0"#, &format!(r#""Sunday": 1 ({})"#, name_of(bob))]);
        assert_lacks(request.newest_user_text(), &[&name_of(ann)]);
    }
}

#[tokio::test]
async fn their_turn_under_way_ends_with_no_answer() {
    let bot = open().start().await;
    for ann in Platform::ALL.map(|platform| bot.group(platform)) {
        let hold = Hold::new();
        let question = bot.ask(ann, [Step::text("Too late.").held(&hold)]);
        bot.model.wait_for(&question).await;
        forget_me(&bot, ann).await;
        hold.release();
        assert_lacks(&bot.turn(ann.by(fresh_person()), "well?").await.raw, &[&question]);
        assert_eq!(bot.count(ann, "Too late."), 0);
    }
}

#[tokio::test]
async fn it_does_not_wait_for_anothers_turn_and_that_is_still_answered() {
    let bot = open().start().await;
    let ann = bot.group(Discord);
    let bob = ann.by(fresh_person());
    let hold = Hold::new();
    bot.say(ann, SECRET);
    let question = bot.ask(bob, [Step::text("At last.").held(&hold)]);
    assert!(bot.model.wait_for(&question).await.contains(SECRET));
    forget_me(&bot, ann).await;
    hold.release();
    bot.wait_for_text(bob, "At last.").await;
    assert_lacks(&bot.turn(bob, "well?").await.raw, &[SECRET]);
}

#[tokio::test]
async fn an_answer_to_them_that_is_stuck_is_never_sent() {
    let mut bot = open().start().await;
    let ann = bot.group(Telegram);
    bot.telegram.fail_always("sendDocument", None, Fault::Hang);
    bot.model.script("plan it", [write("plan.txt", SECRET), Step::text("MEDIA:plan.txt")]);
    bot.telegram.message(ann.chat, ann.sender, "Wren, plan it").topic(12).send();
    bot.telegram.wait_for_calls("sendDocument", 1).await;
    forget_me(&bot, ann).await;
    assert_eq!(bot.count_rows("SELECT count(*) FROM outbox WHERE parcel LIKE '%plan.txt%'").await, 0);
    assert_no_file_holds(&mut bot, SECRET);
}

#[tokio::test]
async fn a_long_record_loses_all_of_theirs_and_none_of_the_rest() {
    let bot = open().start().await;
    let ann = bot.group(Telegram);
    let sql = format!(
        "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 6000)
         INSERT INTO record (chat, account, author, author_name, is_ours, said_at, source, text)
         SELECT 'main:telegram-{}', '', CASE WHEN n % 3 = 0 THEN '{}' ELSE '5' END, '', 0, {}, 2, 'line' FROM numbers",
        ann.chat,
        ann.sender,
        chrono::Utc::now().timestamp() * 1000,
    );
    bot.run_sql(&sql).await;
    forget_me(&bot, ann).await;
    assert_eq!(bot.count_rows("SELECT count(*) FROM record WHERE author = '5'").await, 4000);
    assert_eq!(bot.count_rows("SELECT count(*) FROM record").await, 4000);
}

#[tokio::test]
async fn someone_who_has_said_nothing_costs_the_conversation_nothing() {
    let bot = open().start().await;
    let bob = bot.group(Discord);
    let before = bot.turn(bob, "hello").await;
    let lurker = bob.by(fresh_person());
    for _ in 0..2 {
        forget_me(&bot, lurker).await;
    }
    assert!(bot.turn(bob, "well?").await.extends(&before));
}

#[tokio::test]
async fn it_gives_no_budget_back() {
    let limits = json!({"limits": {"dailyTokens": {"guest": 1}}});
    let bot = open().config(limits).defaults(json!({"userTimezone": far_zone().0})).start().await;
    for ann in Platform::ALL.map(|platform| bot.group(platform)) {
        bot.turn(ann, "hello").await;
        forget_me(&bot, ann).await;
        assert_has(&bot.answer_to(ann, "Wren, again").await, &["today's budget"]);
    }
}

#[tokio::test]
async fn someone_who_is_denied_is_erased_with_no_answer_and_stays_denied() {
    let bot = open().start().await;
    for ann in Platform::ALL.map(|platform| bot.group(platform)) {
        bot.say(ann, SECRET);
        bot.answer_to(ann.by(OWNER), &format!("/deny {}", ann.sender)).await;
        bot.say(ann, "/forget me");
        let theirs = format!("SELECT count(*) FROM record WHERE author = '{}'", ann.sender);
        eventually("their record to go", async || bot.count_rows(&theirs).await == 0).await;
        bot.wait_until_at_rest().await;
        let question = bot.ask(ann, ["Back in."]);
        bot.turn(ann.by(OWNER), "hello").await;
        assert_eq!((bot.model.requests_for(&question).len(), bot.count(ann, ERASED)), (0, 0));
    }
}

#[tokio::test]
async fn a_file_that_cannot_be_changed_is_reported_and_the_rest_still_goes() {
    let bot = open().config(json!({"limits": {"fileBytes": 100_000}})).start().await;
    let ann = bot.group(Telegram);
    bot.turn_with(ann, SECRET, [write("a.md", SECRET), write("b.md", SECRET)]).await;
    bot.write(&room_file(ann, "a.md"), "x".repeat(200_000));
    assert_has(&bot.answer_to(ann, "/forget me").await, &["not all of your files"]);
    assert!(!bot.path(&room_file(ann, "b.md")).exists());
    assert_lacks(&bot.turn(ann, "well?").await.raw, &[SECRET]);
}

#[tokio::test]
async fn a_file_that_has_become_a_link_out_of_the_room_is_left_alone() {
    let bot = open().start().await;
    let ann = bot.group(Telegram);
    bot.turn_with(ann, "note it", [write("a.md", SECRET)]).await;
    bot.write("workspace/a.md", SECRET);
    let note = bot.path(&room_file(ann, "a.md"));
    std::fs::remove_file(&note).unwrap();
    std::os::unix::fs::symlink(bot.path("workspace/a.md"), note).unwrap();
    forget_me(&bot, ann).await;
    assert_eq!(bot.read("workspace/a.md"), SECRET);
}

#[tokio::test]
async fn in_a_guests_direct_chat_every_file_is_theirs() {
    let mut bot = open().start().await;
    let guest = bot.guest(Telegram);
    bot.turn(guest, SECRET).await;
    bot.write(&room_file(guest, "older.md"), SECRET);
    forget_me(&bot, guest).await;
    assert_no_file_holds(&mut bot, SECRET);
}

#[tokio::test]
async fn in_the_owners_own_chat_it_asks_first() {
    let bot = open().start().await;
    let owner = bot.owner(Telegram);
    bot.turn(owner, SECRET).await;
    assert_has(&bot.answer_to(owner, "/forget me").await, &["/forget yes"]);
    assert!(bot.turn(owner, "well?").await.contains(SECRET));
}

#[tokio::test]
async fn it_works_from_discords_menu() {
    let bot = open().start().await;
    let ann = bot.group(Discord);
    eventually("the menu", async || !bot.discord.commands().is_empty()).await;
    bot.say(ann, SECRET);
    let interaction = bot.discord.slash(ann.channel(), ann.user(), "forget", "me");
    assert_eq!(bot.discord.wait_for_text(ann.channel(), ERASED).await.interaction, Some(interaction));
    assert_lacks(&bot.turn(ann.by(fresh_person()), "well?").await.raw, &[SECRET]);
}

#[tokio::test]
async fn a_member_who_sends_forget_alone_is_told_of_it() {
    let bot = open().start().await;
    for ann in Platform::ALL.map(|platform| bot.group(platform)) {
        assert_has(&bot.answer_to(ann, "/forget").await, &["Only this chat's admins", "/forget me"]);
    }
}

#[tokio::test]
async fn a_guests_request_for_pairing_goes_and_they_stay_paired() {
    let bot = Bot::builder().on(Platform::ALL).start().await;
    for platform in Platform::ALL {
        let guest = bot.guest(platform);
        bot.say(guest, "hello");
        bot.press(bot.owner(platform), &guest.sender.to_string(), "Allow").await;
        bot.wait_for_shown(guest, 2).await;
        forget_me(&bot, guest).await;
        assert_eq!(bot.count_rows("SELECT count(*) FROM approvals").await, 0);
        bot.turn(guest, "hello again").await;
    }
}
