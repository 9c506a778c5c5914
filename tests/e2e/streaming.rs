//! Previews of an answer that is still being written.

use pinchbot_fakes::model::{Hold, KEY, Step};
use serde_json::json;

use crate::{
    harness::{
        Bot, Builder, OWNER,
        Platform::{self, Discord, Telegram},
        Seat,
    },
    message_tool::message,
    support::*,
};

fn streaming() -> Builder {
    Bot::builder().on(Platform::ALL).open().channels(json!({"streaming": "partial"}))
}

fn groups(bot: &Bot) -> [Seat; 2] {
    Platform::ALL.map(|platform| bot.group(platform))
}

/// It writes `start`, and the rest when the hold is released.
fn halting(start: &str, hold: &Hold, rest: &str) -> Step {
    Step::pieces([start]).and_after(hold, rest)
}

async fn wait_for_deletions(bot: &Bot) {
    bot.telegram.wait_for_calls("deleteMessage", 1).await;
    bot.discord.wait_for_calls("DELETE /channels", 1).await;
}

#[tokio::test]
async fn a_direct_chat_on_telegram_shows_a_draft_and_then_gets_one_message() {
    let bot = streaming().start().await;
    let hold = Hold::new();
    let owner = bot.owner(Telegram);
    bot.ask(owner, [halting("The ferry ", &hold, "leaves at nine.")]);
    bot.telegram.wait_for_calls("sendMessageDraft", 1).await;
    assert_eq!((bot.telegram.drafts(OWNER), bot.texts(owner).len()), (vec!["The ferry".into()], 0));
    hold.release();
    bot.wait_for_text(owner, "at nine").await;
    assert_eq!(bot.texts(owner), ["The ferry leaves at nine."]);
}

#[tokio::test]
async fn elsewhere_one_message_grows_into_the_answer_and_nothing_hidden_flashes_up() {
    let bot = streaming().start().await;
    let (key_start, key_end) = KEY.split_at(KEY.len() - 2);
    let cases = [
        ("<think>covert</think>The oven is off.\n\nNO_RE".to_owned(), "PLY".to_owned()),
        ("The oven is <silent>covert ".into(), "</silent>off.".into()),
        ("The oven is [[audio_as".into(), "_voice]]off.".into()),
        (format!("The oven {key_start}"), format!("{key_end} is off.")),
    ];
    for (start, rest) in cases {
        for group in groups(&bot) {
            let hold = Hold::new();
            bot.ask(group, [halting(&start, &hold, &rest)]);
            let preview = bot.wait_for_shown(group, 1).await[0].id;
            hold.release();
            bot.wait_for_text(group, "off.").await;
            assert_eq!(bot.shown(group).iter().map(|it| it.id).collect::<Vec<_>>(), [preview]);
        }
    }
    assert_lacks(&bot.all_requests(), &["covert", "think>", "silent", "NO_R", "NO\\\\_R", "audio", "sk-fake"]);
    assert_nothing_refused(&bot);
}

fn seats(bot: &Bot) -> [Seat; 3] {
    [bot.owner(Telegram), bot.group(Telegram), bot.group(Discord)]
}

#[tokio::test]
async fn a_silent_token_in_pieces_shows_nothing() {
    let bot = streaming().start().await;
    for seat in seats(&bot) {
        bot.model.wait_for(&bot.ask(seat, [Step::pieces(["NO", "_RE", "PLY"])])).await;
        bot.turn(seat, "anything more?").await;
    }
    assert_lacks(&bot.all_requests(), &["NO\"", "_RE"]);
}

#[tokio::test]
async fn a_word_that_begins_like_the_silent_token_arrives_whole() {
    let bot = streaming().start().await;
    for seat in seats(&bot) {
        bot.ask(seat, [Step::pieces(["NO", "TE: bins go out"])]);
        assert_eq!(bot.wait_for_text(seat, "go out").await, "NOTE: bins go out");
    }
    assert_lacks(&bot.all_requests(), &["NO\"", "_RE"]);
}

#[tokio::test]
async fn nothing_is_previewed_unless_that_is_asked_for() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for seat in [bot.owner(Telegram), bot.group(Discord)] {
        bot.ask(seat, [Step::pieces(["The ferry ", "leaves at nine."])]);
        bot.wait_for_text(seat, "at nine").await;
    }
    assert_eq!(bot.all_requests().matches("The ferry").count(), 2);
}

#[tokio::test]
async fn a_remark_before_a_tool_goes_and_the_answer_stands_below_what_the_tool_sent() {
    let bot = streaming().start().await;
    let seats = groups(&bot);
    for group in seats {
        let hold = Hold::new();
        let remark = halting("Let me ", &hold, "see.").and_call("message", json!({"message": "First."}));
        bot.ask(group, [remark, message(json!({"message": "Second."})), "Third.".into()]);
        bot.wait_for_text(group, "Let me").await;
        hold.release();
        bot.wait_for_text(group, "Third.").await;
    }
    wait_for_deletions(&bot).await;
    assert_eq!(seats.map(|group| bot.texts(group)), [["First.", "Second.", "Third."]; 2]);
}

#[tokio::test]
async fn stop_takes_the_preview_away() {
    let bot = streaming().start().await;
    let seats = groups(&bot);
    for group in seats {
        bot.ask(group, [halting("The ferry ", &Hold::new(), "")]);
        bot.wait_for_text(group, "The ferry").await;
        owner_says(&bot, group, "/stop", "Stopped").await;
    }
    wait_for_deletions(&bot).await;
    assert_eq!(seats.map(|group| bot.count(group, "The ferry")), [0; 2]);
}

#[tokio::test]
async fn a_kill_in_the_middle_of_a_stream_leaves_exactly_the_answer() {
    let mut bot = streaming().start().await;
    let hold = Hold::new();
    let seats = groups(&bot);
    for group in seats {
        let broken_off = halting("The ferry ", &hold, "may leave ").and_after(&Hold::new(), "never.");
        bot.ask(group, [broken_off, "It leaves at nine.".into()]);
        bot.wait_for_text(group, "The ferry").await;
    }
    // An edit shows that the preview's id is on disk.
    hold.release();
    for group in seats {
        bot.wait_for_text(group, "may leave").await;
    }
    bot.kill();
    bot.start().await;
    wait_for_deletions(&bot).await;
    for group in seats {
        bot.wait_for_text(group, "at nine").await;
        assert_eq!(bot.texts(group), ["It leaves at nine."]);
    }
}
