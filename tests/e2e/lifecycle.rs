use crate::harness::{Bot, Platform};

#[tokio::test]
async fn the_owner_is_answered_on_both_platforms() {
    let mut bot = Bot::builder().on(Platform::ALL).start().await;
    for platform in Platform::ALL {
        bot.turn(bot.owner(platform), "hello").await;
    }
    bot.restart().await;
    for platform in Platform::ALL {
        bot.turn(bot.owner(platform), "hello").await;
    }
}
