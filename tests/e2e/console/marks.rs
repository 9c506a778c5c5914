//! Keeping and undoing what was written after outside text.

use super::*;
use crate::{harness::Platform::Telegram, support::*};

/// The owner's turn reads a room's words, and then takes these steps.
async fn after_outside_text(steps: impl IntoIterator<Item = Step>) -> (Bot, Console) {
    let (bot, console) = start_with_open_groups().await;
    let group = bot.group(Telegram);
    bot.turn(group, "a stranger's words").await;
    let look = Step::call("sessions_history", json!({"sessionKey": format!("telegram:{}", group.chat)}));
    bot.turn_with(bot.owner(Telegram), "look", [look].into_iter().chain(steps)).await;
    (bot, console)
}

#[tokio::test]
async fn a_marked_change_shows_its_diff_and_can_be_undone() {
    let (bot, console) = after_outside_text([write("note.md", &format!("{MARKUP}\u{202e}"))]).await;
    let page = console.page("marks").await;
    assert_markup_is_text(&page);
    assert_has(&text_of(&page, "ins"), &["\\u{202e}"]);
    let mark = attribute(&page, "[name=mark]", "value");
    assert_has(&console.submit("marks-undo", &[("mark", &mark)]).await, &["Nothing is marked"]);
    assert!(!bot.path("workspace/note.md").exists());
}

#[tokio::test]
async fn keeping_a_change_clears_its_mark_and_not_a_later_ones() {
    let (bot, console) = after_outside_text([write("note.md", "first\n")]).await;
    let mark = attribute(&console.page("marks").await, "[name=marks]", "value");
    bot.turn_with(bot.owner(Telegram), "more", [write("note.md", "first\nsecond\n")]).await;
    assert_eq!(text_of(&console.submit("marks-keep", &[("marks", &mark)]).await, "ins"), "+second\n");
    assert_has(&bot.cli(&["workspace", "marks"]).await.success(), &["note.md"]);
}

#[tokio::test]
async fn a_change_whose_lines_have_changed_again_is_not_undone() {
    let (bot, console) = after_outside_text([write("note.md", "first")]).await;
    bot.write("workspace/note.md", "by hand");
    let mark = attribute(&console.page("marks").await, "[name=mark]", "value");
    assert_eq!(console.post("marks-undo", &[("mark", &mark)]).await.status(), 400);
    assert_eq!(bot.read("workspace/note.md"), "by hand");
    assert_has(&console.page("marks").await, &["note.md"]);
}

async fn with_two_marked_jobs() -> (Bot, Console) {
    let (bot, console) = after_outside_text([]).await;
    let add = |words| Step::call("cron", json!({"action": "add", "every": "1d", "prompt": words}));
    bot.turn_with(bot.owner(Telegram), "plan", [add("Read the news"), add("Read the mail")]).await;
    (bot, console)
}

#[tokio::test]
async fn a_marked_job_is_kept_only_as_it_was_shown() {
    let (bot, console) = with_two_marked_jobs().await;
    let shown = attribute(&console.page("marks").await, "[name=shown]", "value");
    let keep = async |shown| console.submit("marks-job", &[("job", "1"), ("shown", shown), ("keep", "true")]).await;
    assert_has(&keep("0").await, &["Read the news"]);
    assert_lacks(&keep(&shown).await, &["Read the news"]);
    assert_eq!(bot.count_rows("SELECT count(*) FROM jobs").await, 2);
}

#[tokio::test]
async fn a_marked_job_can_be_removed() {
    let (bot, console) = with_two_marked_jobs().await;
    let remove = async |job| console.submit("marks-job", &[("job", job), ("shown", "0"), ("keep", "false")]).await;
    assert_lacks(&remove("1").await, &["Read the news"]);
    assert_eq!(bot.count_rows("SELECT count(*) FROM jobs").await, 1);
    assert_has(&remove("2").await, &["Nothing is marked"]);
}

#[tokio::test]
async fn a_job_that_is_marked_for_its_last_answer_shows_that_answer() {
    let (bot, console) = start_with_open_groups().await;
    let group = bot.group(Telegram);
    bot.turn(group, "a stranger's words").await;
    let look = Step::call("sessions_history", json!({"sessionKey": format!("telegram:{}", group.chat)}));
    bot.model.script("Sum up the club", [look, "They want jelly.".into()]);
    bot.cli(&["cron", "add", "--every", "1d", "--prompt", "Sum up the club"]).await.success();
    bot.cli(&["cron", "run", "1"]).await.success();
    assert_has(&console.until("marks", "They want jelly.").await, &["Sum up the club", "drops that answer"]);
}
