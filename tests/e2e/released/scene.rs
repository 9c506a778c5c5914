//! The chats and services around a released install. They are the same when it is recorded and when it is opened.

use std::{env, fs, io, os::unix::fs::PermissionsExt};

use axum::{Router, response::Html, routing::get};
use pinchbot_fakes::model::Protocol;
use serde_json::Value;
use sqlx::Connection;
use tempfile::TempDir;
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

use crate::{
    harness::{Bot, OWNER, Platform, Seat, eventually, media::picture},
    support::far_zone,
};

pub const PAGE_TEXT: &str = "High tide is at noon";
/// Someone who is not the owner, in a group.
pub const MEMBER: i64 = 190;
/// An admin of [`CLUB`], and someone whom that admin has denied.
pub const ADMIN: i64 = 195;
pub const TROLL: i64 = 196;

/// Each has a history from its protocol.
pub const TALKERS: [(Protocol, Seat); 3] =
    [(Protocol::Chat, direct(101)), (Protocol::Responses, direct(102)), (Protocol::Messages, direct(103))];
pub const SUMMARISED: Seat = direct(104);
pub const WITH_SETTINGS: Seat = direct(105);
pub const OVER_BUDGET: Seat = direct(106);
pub const UNLUCKY: Seat = direct(107);
pub const PARKED_GUEST: Seat = direct(108);
pub const MID_TURN: Seat = direct(109);
/// Its turn has lived through one crash already.
pub const TRIED_TWICE: Seat = direct(110);
/// Its model's key was refused.
pub const LOCKED_OUT: Seat = direct(111);
pub const PAIRED: Seat = direct(120);
pub const DENIED: Seat = direct(121);
pub const STRANGER: Seat = direct(122);

pub const CHATTY: Seat = group(-201);
pub const QUEUE: Seat = group(-202);
pub const WITH_COMMAND: Seat = group(-203);
pub const WITH_BACKGROUND_COMMAND: Seat = group(-204);
pub const WITH_SUBAGENTS: Seat = group(-205);
pub const WITH_JOBS: Seat = group(-206);
pub const RELAYED_TO: Seat = group(-207);
/// Its parts wait in the outbox.
pub const UNREACHABLE: Seat = group(-208);
pub const BEFORE_MOVE: Seat = group(-209);
/// It is allowed under its old id, and answers everything.
pub const MOVED: Seat = group(-210);
pub const DENIED_GROUP: Seat = group(-211);
pub const UNKNOWN_GROUP: Seat = group(-212);
pub const CLUB: Seat = group(-213);

pub const GENERAL: Seat = channel(700_000_000_000_000_001);
pub const THREADED: Seat = channel(700_000_000_000_000_002);
pub const MID_ANSWER: Seat = channel(700_000_000_000_000_003);
/// Its parts wait in the outbox.
pub const UNREACHABLE_CHANNEL: Seat = channel(700_000_000_000_000_004);

pub const OWNERS_CHAT: Seat = direct(OWNER);

const fn direct(person: i64) -> Seat {
    Seat { platform: Platform::Telegram, chat: person, sender: person, is_group: false }
}

const fn group(chat: i64) -> Seat {
    Seat { platform: Platform::Telegram, chat, sender: OWNER, is_group: true }
}

const fn channel(chat: i64) -> Seat {
    Seat { platform: Platform::Discord, chat, sender: OWNER, is_group: true }
}

/// A bot that has not started, with an empty home folder. Its config takes every address from a variable.
pub struct Scene {
    pub bot: Bot,
    /// The origin of a web site on loopback.
    pub site: String,
    /// A picture that Telegram keeps under the same id each time.
    pub photo: Value,
    _site_task: AbortOnDropHandle<io::Result<()>>,
    _programs: TempDir,
}

impl Scene {
    pub async fn around(mut bot: Bot) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let site = format!("http://localhost:{}", listener.local_addr().unwrap().port());
        let page = Html(format!("<p>{PAGE_TEXT}</p><form><input name=q aria-label=Port></form>"));
        let links = String::from_iter((0..10).map(|number| format!("<a href=/link/{number}>{number}</a> ")));
        let links = get(async move || ([("set-cookie", "session=1")], Html(links)));
        let serving = axum::serve(listener, Router::new().route("/links", links).fallback(async move || page));

        let programs = tempfile::tempdir().unwrap();
        let ssh = programs.path().join("ssh");
        fs::write(&ssh, "#!/bin/sh\nprintf '<%s>' \"$@\"\n").unwrap();
        fs::set_permissions(&ssh, fs::Permissions::from_mode(0o755)).unwrap();

        let variables = [
            ("TELEGRAM_ROOT", bot.telegram.url().to_owned()),
            ("DISCORD_ROOT", bot.discord.url().to_owned()),
            ("MODEL_ROOT", bot.model.url.clone()),
            ("PATH", format!("{}:{}", programs.path().display(), env::var("PATH").unwrap_or_default())),
            ("HEARTBEAT", "0m".to_owned()),
            // The day must not end during a test, since budgets start again then.
            ("ZONE", far_zone().0.to_owned()),
        ];
        for (name, value) in variables {
            bot.set_env(name, &value);
        }
        for seat in [GENERAL, THREADED, MID_ANSWER, UNREACHABLE_CHANNEL] {
            bot.discord.channel_with_id(seat.channel(), "garden");
        }
        let photo = bot.telegram.store_file(picture(6, 6));
        let site_task = AbortOnDropHandle::new(tokio::spawn(serving.into_future()));
        Self { bot, site, photo, _site_task: site_task, _programs: programs }
    }
}

/// Waits until the table has a row that meets the condition.
pub async fn wait_for_row(bot: &Bot, table: &str, condition: &str) {
    let sql = format!("SELECT count(*) FROM {table} WHERE {condition}");
    eventually(&sql, async || bot.count_rows(&sql).await > 0).await;
}

/// Returns the code of the one open approval whose stored request holds these words.
pub async fn approval_code(bot: &Bot, words: &str) -> String {
    let condition = format!("outcome IS NULL AND request LIKE '%{words}%'");
    wait_for_row(bot, "approvals", &condition).await;
    let mut database = bot.database().await;
    let sql = sqlx::AssertSqlSafe(format!("SELECT code FROM approvals WHERE {condition}"));
    let mut codes: Vec<String> = sqlx::query_scalar(sql).fetch_all(&mut database).await.unwrap();
    database.close().await.unwrap();
    assert_eq!(codes.len(), 1, "{words}");
    codes.remove(0)
}

/// The owner answers that approval with `word`, and it is closed.
pub async fn answer_approval(bot: &Bot, words: &str, word: &str) {
    let code = approval_code(bot, words).await;
    bot.say(OWNERS_CHAT, &format!("/approve {code} {word}"));
    wait_for_row(bot, "approvals", &format!("code = '{code}' AND outcome IS NOT NULL")).await;
}
