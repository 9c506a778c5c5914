//! Parts that never go out, platforms that are down, and answers with too many parts.

use pinchbot_fakes::{discord, telegram::Fault};
use serde_json::json;

use crate::{
    harness::{
        Bot,
        Platform::{self, Telegram},
        eventually,
    },
    support::*,
};

/// This is not a 5xx, because teloxide waits for ten seconds after one.
const TIMEOUT: Fault = Fault::Refuse(408, "Request Timeout");
const NOT_SENT: &str = "couldn't send";

#[tokio::test]
async fn a_file_that_never_uploads_costs_one_notice_and_later_answers_go_out() {
    let bot = Bot::builder().on(Platform::ALL).file("report.txt", "three beds dug").start().await;
    bot.telegram.fail_always("sendDocument", None, TIMEOUT);
    bot.discord.fail_always(discord::UPLOAD, discord::Fault::Error { status: 504, code: 0 });
    let owners = Platform::ALL.map(|platform| bot.owner(platform));
    for owner in owners {
        bot.ask(owner, ["Here.\nMEDIA:report.txt"]);
        bot.wait_for_text(owner, "Here.").await;
    }
    for owner in owners {
        bot.turn(owner, "hello?").await;
        let texts = bot.texts(owner);
        assert_eq!(texts.len(), 3, "{texts:?}");
        assert_has(&texts[1], &[NOT_SENT, "report.txt"]);
    }
}

#[tokio::test]
async fn the_tries_at_a_file_add_up_across_restarts() {
    let mut bot = Bot::builder().file("report.txt", "three beds dug").start().await;
    let owner = bot.owner(Telegram);
    bot.telegram.fail_always("sendDocument", None, TIMEOUT);
    bot.ask(owner, ["MEDIA:report.txt"]);
    for tries in 1..=5 {
        bot.telegram.wait_for_calls("sendDocument", tries).await;
        bot.restart().await;
    }
    bot.turn(owner, "hello?").await;
    assert_eq!((bot.telegram.calls("sendDocument").len(), bot.count(owner, NOT_SENT)), (6, 1));
}

#[tokio::test]
async fn a_text_that_always_fails_is_given_up_once_the_notice_has_gone_out() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    (0..5).for_each(|_| bot.telegram.fail_next("sendMessage", None, TIMEOUT));
    bot.telegram.pass_next("sendMessage");
    bot.telegram.fail_next("sendMessage", None, TIMEOUT);
    bot.ask(owner, ["Never seen."]);
    bot.wait_for_text(owner, NOT_SENT).await;
    bot.turn(owner, "hello?").await;
    assert_eq!(bot.count(owner, "Never seen."), 0);
}

/// Restarts stand in for the waits between tries.
#[tokio::test]
async fn an_outage_of_the_platform_or_of_all_its_sending_is_waited_out() {
    for failing in [&["sendDocument", "sendMessage", "sendChatAction"][..], &["sendDocument", "sendMessage"]] {
        let mut bot = Bot::builder().file("report.txt", "three beds dug").start().await;
        let owner = bot.owner(Telegram);
        failing.iter().for_each(|method| bot.telegram.fail_always(method, None, TIMEOUT));
        bot.ask(owner, ["MEDIA:report.txt"]);
        for tries in 1..=10 {
            bot.telegram.wait_for_calls("sendDocument", tries).await;
            bot.restart().await;
        }
        assert!(bot.stop().await.success());
        bot.telegram.heal();
        bot.start().await;
        eventually("the file", async || bot.uploads(owner) == [b"three beds dug"]).await;
        assert_eq!(bot.count(owner, NOT_SENT), 0);
    }
}

#[tokio::test]
async fn an_answer_with_too_many_parts_is_cut_and_says_so() {
    let bot = Bot::builder().config(json!({"limits": {"partsPerAnswer": 3}})).open().start().await;
    for (parts, last) in [(3, "aaa"), (4, "last 2 parts were not sent")] {
        let guest = bot.guest(Telegram);
        bot.ask(guest, [&*vec!["a".repeat(4000); parts].join("\n\n")]);
        bot.wait_for_shown(guest, 3).await;
        bot.wait_until_at_rest().await;
        let texts = bot.texts(guest);
        assert_eq!(texts.len(), 3);
        assert_has(&texts[2], &[last]);
    }
}

#[tokio::test]
async fn a_question_for_the_owner_is_never_cut() {
    let bot = Bot::builder().config(json!({"limits": {"partsPerAnswer": 2}})).open().start().await;
    let owner = bot.owner(Telegram);
    bot.ask(owner, [write("SOUL.md", &format!("{}The last line.", "Speak in riddles.\n".repeat(500)))]);
    bot.wait_for_text(owner, "The last line.").await;
    assert!(bot.texts(owner).len() > 2);
}
