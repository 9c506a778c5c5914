//! The file of a sign-in to an MCP server.

use std::fs;

use crate::{
    harness::Bot,
    released::{
        release::{Release, SITE},
        sign_in::{FILE, origin_of, path_in},
    },
    tools::mcp_sign_in::signed_in,
};

pub async fn record(release: &Release) {
    let (bot, server) = signed_in(Bot::builder()).await;
    fs::write(release.0.join(FILE), bot.read(&path_in(&bot)).replace(&origin_of(&server), SITE)).unwrap();
}
