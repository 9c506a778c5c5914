//! A clock that was ahead and has been put right. Moving the stored times forward amounts to the same.

use chrono::Utc;

use crate::harness::{Bot, Platform::Telegram, eventually};

const EIGHT_HOURS: i64 = 8 * 3_600_000;

#[tokio::test]
async fn a_job_goes_on_at_its_own_pace() {
    let mut bot = Bot::builder().build().await;
    bot.cli(&["cron", "add", "--every", "1s", "--text", "Stretch"]).await.success();
    bot.run_sql(&format!("UPDATE jobs SET next_at = next_at + {EIGHT_HOURS}, changed_at = changed_at + {EIGHT_HOURS}"))
        .await;
    bot.start().await;
    bot.wait_for_shown(bot.owner(Telegram), 2).await;
}

#[tokio::test]
async fn an_approval_lasts_no_longer_than_usual() {
    let mut bot = Bot::builder().start().await;
    bot.answer_to(bot.guest(Telegram), "let me in").await;
    bot.run_sql(&format!("UPDATE approvals SET expires_at = expires_at + {EIGHT_HOURS}")).await;
    bot.restart().await;
    let within_two_hours = Utc::now().timestamp_millis() + EIGHT_HOURS / 4;
    let sql = format!("SELECT count(*) FROM approvals WHERE expires_at < {within_two_hours}");
    eventually("the approval to be shortened", async || bot.count_rows(&sql).await == 1).await;
}
