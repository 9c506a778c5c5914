//! A release's sign-in to an MCP server still works.

use pinchbot_fakes::{mcp::Hosted, model::Step};
use regex::Regex;

use super::{
    release::{Release, SITE, files_under},
    scene::OWNERS_CHAT,
};
use crate::{harness::Bot, support::*, tools::mcp_sign_in::signed_in};

/// Its name among a release's fixtures.
pub const FILE: &str = "sign-in.json";

/// Where the bot keeps its one sign-in.
pub fn path_in(bot: &Bot) -> String {
    let mut paths = files_under(&bot.path("")).into_iter().map(|path| path.display().to_string());
    paths.find(|path| path.ends_with(FILE)).unwrap()
}

pub fn origin_of(server: &Hosted) -> String {
    server.settings()["url"].as_str().unwrap().trim_end_matches("/mcp").to_owned()
}

#[tokio::test]
async fn a_stored_sign_in_is_renewed_and_used() {
    let token = Regex::new("refresh-[0-9a-f]{32}").unwrap();
    for release in Release::since("0.2.0") {
        // The server knows only the tokens that it has given out, so the stored file gets the new refresh token.
        let (mut bot, server) = signed_in(Bot::builder()).await;
        assert!(bot.stop().await.success());
        let path = path_in(&bot);
        let known = token.find(&bot.read(&path)).unwrap().as_str().to_owned();
        bot.write(&path, token.replace(&release.read(FILE), known).replace(SITE, &origin_of(&server)));

        bot.start().await;
        let [result] = bot.results_of(OWNERS_CHAT, [Step::call("cloud__hello", "{}")]).await;
        assert_has(&result, &["Hello from the cloud."]);
    }
}
