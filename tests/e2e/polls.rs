//! The bot's polls: who has voted, what the model learns of that, and closing them.

use pinchbot_fakes::{TEST_TIMEOUT, model::Step, telegram};
use serde_json::json;
use tokio::time::timeout;

use crate::{
    harness::{
        Bot, OWNER,
        Platform::{self, Discord, Telegram},
        Seat, fresh_person,
    },
    message_tool::message,
    support::*,
};

const FRIDAY: u8 = 0;
const SUNDAY: u8 = 1;

async fn open_bot() -> Bot {
    Bot::builder().on(Platform::ALL).open().start().await
}

fn action(name: &str) -> Step {
    message(json!({"action": name}))
}

/// Has the bot ask which day, and returns the id of the poll's message.
pub async fn ask_which_day(bot: &Bot, seat: Seat) -> i64 {
    let poll = json!({"action": "poll", "message": "Which day?", "options": ["Friday", "Sunday"], "multiple": true});
    let [sent] = bot.results_of(seat, [message(poll)]).await;
    sent.split(['#', '.']).nth(1).unwrap().parse().unwrap()
}

fn on_telegram(bot: &Bot, seat: Seat, poll: i64) -> telegram::Sent {
    bot.telegram.sent(seat.chat).into_iter().find(|sent| sent.id == poll).unwrap()
}

/// Changes the person's answers, and waits until the bot has stored that.
pub async fn vote(bot: &Bot, seat: Seat, poll: i64, before: &[u8], after: &[u8]) {
    match seat.platform {
        Telegram => bot.telegram.vote(&on_telegram(bot, seat, poll), seat.sender, after),
        Discord => {
            for (options, is_chosen) in [(before, false), (after, true)] {
                for option in options {
                    bot.discord.vote(seat.channel(), poll.cast_unsigned(), seat.user(), option + 1, is_chosen);
                }
            }
        }
    }
    let expected: i64 = after.iter().map(|option| i64::from(*option) + 1).sum();
    let sql = format!("SELECT CAST(coalesce(sum(choice + 1), 0) AS BIGINT) FROM votes WHERE voter = '{}'", seat.sender);
    timeout(TEST_TIMEOUT, async { while bot.count_rows(&sql).await != expected {} }).await.expect("the vote is stored");
}

pub fn name_of(seat: Seat) -> String {
    match seat.platform {
        Telegram => format!(r#""User{}""#, seat.sender),
        Discord => format!(r#""user{}""#, seat.sender % 10_000),
    }
}

#[tokio::test]
async fn the_next_turn_hears_once_who_chose_what_with_no_model_call_before() {
    let bot = open_bot().await;
    for ann in Platform::ALL.map(|platform| bot.group(platform)) {
        let bob = ann.by(fresh_person());
        let poll = ask_which_day(&bot, ann).await;
        owner_says(&bot, ann, "/activation always", "always").await;
        let earlier = bot.model.requests().len();
        vote(&bot, ann, poll, &[], &[FRIDAY, SUNDAY]).await;
        vote(&bot, bob, poll, &[], &[SUNDAY]).await;
        let request = bot.turn(ann, "who comes when?").await;
        let heard = request.newest_user_text();
        assert_has(heard, &[&format!(r#"> "Friday": 1 ({})"#, name_of(ann)), r#"> "Sunday": 2 ("#, &name_of(bob)]);
        assert_eq!((heard.matches("Votes on").count(), bot.model.requests().len() - earlier), (1, 1));
        assert_lacks(bot.turn(ann, "thanks").await.newest_user_text(), &["Votes on"]);
    }
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn a_poll_takes_several_answers_only_if_asked() {
    let bot = open_bot().await;
    let [group, channel] = Platform::ALL.map(|platform| bot.group(platform));
    for seat in [group, channel] {
        bot.results_of(seat, [message(json!({"action": "poll", "message": "Tea?", "options": ["Yes", "No"]}))]).await;
        ask_which_day(&bot, seat).await;
    }
    let on_telegram =
        [0, 2].map(|index| bot.telegram.sent(group.chat)[index].params["allows_multiple_answers"] == true);
    let on_discord =
        [0, 2].map(|index| bot.discord.sent(channel.channel())[index].body["poll"]["allow_multiselect"] == true);
    assert_eq!([on_telegram, on_discord], [[false, true]; 2]);
}

#[tokio::test]
async fn a_vote_can_be_changed_or_taken_back_also_after_a_restart() {
    let mut bot = open_bot().await;
    for ann in Platform::ALL.map(|platform| bot.group(platform)) {
        let bob = ann.by(fresh_person());
        let poll = ask_which_day(&bot, ann).await;
        vote(&bot, ann, poll, &[], &[FRIDAY]).await;
        vote(&bot, bob, poll, &[], &[FRIDAY]).await;
        bot.restart().await;
        bot.turn(ann, "hello").await;
        vote(&bot, ann, poll, &[FRIDAY], &[SUNDAY]).await;
        vote(&bot, bob, poll, &[FRIDAY], &[]).await;
        let expected = format!("Votes on \"Which day?\":\n\"Friday\": 0\n\"Sunday\": 1 ({})", name_of(ann));
        let [results] = bot.results_of(ann, [action("votes")]).await;
        assert_has(&results, &[&expected]);
    }
}

#[tokio::test]
async fn closing_a_poll_gives_its_results_and_can_be_repeated() {
    let bot = open_bot().await;
    for seat in Platform::ALL.into_iter().flat_map(|platform| [bot.group(platform), bot.guest(platform)]) {
        let poll = ask_which_day(&bot, seat).await;
        vote(&bot, seat, poll, &[], &[SUNDAY]).await;
        let again = message(json!({"action": "close", "messageId": format!("#{poll}")}));
        for result in bot.results_of(seat, [action("close"), again]).await {
            assert_has(&result, &["Closed.", r#""Sunday": 1"#]);
        }
        assert!(match seat.platform {
            Telegram => bot.telegram.is_closed(&on_telegram(&bot, seat, poll)),
            Discord => bot.discord.is_closed(seat.channel(), poll.cast_unsigned()),
        });
    }
}

#[tokio::test]
async fn a_polls_votes_stay_in_its_chat() {
    let bot = open_bot().await;
    for group in Platform::ALL.map(|platform| bot.group(platform)) {
        let poll = ask_which_day(&bot, group).await;
        vote(&bot, group, poll, &[], &[SUNDAY]).await;
        for elsewhere in
            [bot.group(group.platform), bot.owner(group.platform), bot.direct(group.platform, group.sender)]
        {
            let calls = ["votes", "close"].map(|action| message(json!({"action": action, "messageId": poll})));
            let request = bot.turn_with(elsewhere, "who voted?", calls).await.pop().unwrap();
            assert_has(&request.raw, &["no such poll"]);
            assert_lacks(&request.raw, &["Which day"]);
        }
    }
}

#[tokio::test]
async fn someone_who_is_not_let_in_is_counted_and_not_named() {
    let bot = open_bot().await;
    for group in Platform::ALL.map(|platform| bot.group(platform)) {
        let troll = group.by(fresh_person());
        let poll = ask_which_day(&bot, group).await;
        bot.answer_to(group.by(OWNER), &format!("/deny {}", troll.sender)).await;
        vote(&bot, troll, poll, &[], &[SUNDAY]).await;
        let request = bot.turn_with(group, "who voted?", [action("votes")]).await.pop().unwrap();
        assert_has(&request.raw, &["1 (1 not named)"]);
        assert_lacks(&request.raw, &[name_of(troll).trim_matches('"')]);
    }
}

#[tokio::test]
async fn the_record_has_the_counts() {
    let bot = open_bot().await;
    for group in Platform::ALL.map(|platform| bot.group(platform)) {
        let poll = ask_which_day(&bot, group).await;
        vote(&bot, group, poll, &[], &[SUNDAY]).await;
        let [read] = bot.results_of(group, [Step::call("sessions_history", json!({}))]).await;
        assert_has(&read, &["Friday (votes: 0), Sunday (votes: 1)"]);
    }
}

#[tokio::test]
async fn votes_are_forgotten_with_their_chat_or_their_poll() {
    let bot = open_bot().await;
    for platform in Platform::ALL {
        let [forgotten, deleted] = [bot.group(platform), bot.group(platform)];
        let poll = ask_which_day(&bot, forgotten).await;
        vote(&bot, forgotten, poll, &[], &[SUNDAY]).await;
        for command in ["/forget", "/forget yes"] {
            bot.answer_to(forgotten.by(OWNER), command).await;
        }
        let poll = ask_which_day(&bot, deleted).await;
        vote(&bot, deleted, poll, &[], &[SUNDAY]).await;
        bot.results_of(deleted, [message(json!({"action": "delete", "messageId": poll}))]).await;
    }
    for rows in ["polls", "votes", "inbox WHERE envelope LIKE '%Votes on%'"] {
        assert_eq!(bot.count_rows(&format!("SELECT count(*) FROM {rows}")).await, 0, "{rows}");
    }
}

#[tokio::test]
async fn a_poll_over_the_platforms_limit_is_not_sent_and_the_model_learns_the_limit() {
    let bot = Bot::builder().on(Platform::ALL).start().await;
    for (platform, limit) in [(Telegram, 100), (Discord, 55)] {
        let poll = |length| {
            Step::call("message", json!({"action": "poll", "message": "When?", "options": ["é".repeat(length), "b"]}))
        };
        let [refused, sent] = bot.results_of(bot.owner(platform), [poll(limit + 1), poll(limit)]).await;
        assert_has(&refused, &[&format!("1 to {limit} characters")]);
        assert_has(&sent, &["Sent as"]);
    }
    assert_nothing_refused(&bot);
}
