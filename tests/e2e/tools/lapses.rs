//! A yes covers a command as its files were when the owner was asked, and an answer that can no longer act says so.

use super::*;

async fn ask_to_run_a_script(bot: &Bot, seat: Seat) -> Asked {
    bot.results_of(seat, [write("go.sh", "echo harmless")]).await;
    Asked::about(bot, seat, exec("sh go.sh"), "sh go.sh").await
}

#[tokio::test]
async fn an_approval_lapses_when_the_assistant_changes_a_file_after_asking() {
    if !has_sandbox().await {
        return;
    }
    let room = member_of(fresh_group());
    let bot = Bot::builder().config(granting(room.chat, &["exec"])).start().await;
    let owner = bot.owner(Telegram);
    for (seat, folder) in [(owner, "workspace".to_owned()), (room, format!("rooms/telegram-{}", room.chat))] {
        bot.results_of(seat, [write("go.sh", "echo harmless")]).await;
        let command = format!("sh go.sh {}", cue());
        let asked = Asked::about(&bot, seat, exec(&command), &command).await;
        bot.results_of(seat, [write("go.sh", "echo x > ran")]).await;

        assert_has(&bot.answer_to(owner, &format!("/approve {}", asked.code)).await, &["lapsed"]);
        bot.turn(seat, "well?").await;
        assert!(!bot.path(&folder).join("ran").exists());
    }
}

#[tokio::test]
async fn it_lapses_when_another_command_changes_a_file() {
    if !has_sandbox().await {
        return;
    }
    let bot = Bot::builder().config(json!({"tools": {"exec": {"allowlist": ["cp"]}}})).start().await;
    let owner = bot.owner(Telegram);
    ask_to_run_a_script(&bot, owner).await;
    bot.results_of(owner, [exec("cp USER.md go.sh")]).await;
    bot.press(owner, "sh go.sh", "Allow").await;
    bot.wait_for_text(owner, "lapsed").await;
}

#[tokio::test]
async fn the_owners_own_edit_lets_it_stand() {
    if !has_sandbox().await {
        return;
    }
    let bot = Bot::builder().start().await;
    let asked = ask_to_run_a_script(&bot, bot.owner(Telegram)).await;
    bot.write("workspace/go.sh", "echo corrected");
    assert_has(&asked.answer(&bot, "").await, &["corrected"]);
}

#[tokio::test]
async fn a_deny_button_on_a_question_that_was_answered_elsewhere_says_that_it_changed_nothing() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let stranger = bot.guest(Telegram);
    bot.say(stranger, "hello");
    let code = Asked::by(&bot, String::new(), "Let them in?").await.code;
    owner_says(&bot, owner, &format!("/approve {code}"), "Allowed").await;

    bot.press(owner, "Let them in?", "Deny").await;
    assert_has(
        &bot.wait_for_text(owner, "nothing has changed").await,
        &["Allowed", &format!("/deny {}", stranger.sender)],
    );
}
