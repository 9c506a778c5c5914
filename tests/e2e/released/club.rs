//! What a group's admin and members left with a release still holds.

use super::{release::Release, scene::*};
use crate::support::*;

#[tokio::test]
async fn an_admins_rules_hold() {
    for release in Release::since("0.2.0") {
        let Scene { bot, .. } = &release.start().await;
        assert_has(&bot.turn(CLUB, "hello").await.system(), &["Answer in Welsh too."]);
    }
}

#[tokio::test]
async fn a_newcomer_gets_the_admins_welcome() {
    for release in Release::since("0.2.0") {
        let Scene { bot, .. } = &release.start().await;
        bot.telegram.join(CLUB.chat, &[(199, "Ottilie")]);
        bot.wait_for_text(CLUB, "Hello Ottilie, read the pins").await;
    }
}

#[tokio::test]
async fn someone_whom_an_admin_denied_stays_unheard() {
    for release in Release::since("0.2.0") {
        let Scene { bot, .. } = &release.start().await;
        let cue = bot.ask(CLUB.by(TROLL), ["Unwanted."]);
        bot.turn(CLUB, "hello").await;
        assert!(bot.model.requests_for(&cue).is_empty());
    }
}

#[tokio::test]
async fn a_vote_reaches_the_next_turn() {
    for release in Release::since("0.2.0") {
        let Scene { bot, .. } = &release.start().await;
        assert_has(bot.turn(CLUB, "who comes?").await.newest_user_text(), &[r#""South": 1"#]);
    }
}

#[tokio::test]
async fn the_record_can_be_searched() {
    for release in Release::since("0.2.0") {
        let Scene { bot, .. } = &release.start().await;
        let [found] = bot.results_of(CLUB, [search("zeppelin")]).await;
        assert_has(&found, &["at Lindau"]);
    }
}
