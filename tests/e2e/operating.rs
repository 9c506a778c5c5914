//! What all commands share. `pinchbot status`, `sessions` and `send` each have a module.

mod send;
mod sessions;
mod status;

use pinchbot_fakes::{
    model::{Hold, KEY, Step},
    telegram::{Fault, HANDLE},
};
use serde_json::{Value, json};

use crate::{
    harness::{
        Bot, Builder, MODEL, OWNER,
        Platform::{self, Discord, Telegram},
        media::picture,
        workspace::skill,
    },
    support::*,
};

#[tokio::test]
async fn an_owner_by_claim_is_found_too() {
    let bot = Bot::builder().config(json!({"commands": null})).start().await;
    let owner = bot.guest(Telegram);
    bot.answer_to(owner, bot.wait_for_log("/start ").await.trim()).await;
    assert_eq!(report(&bot, "send Hello").await["to"], format!("telegram:user:{}", owner.sender));
    assert_eq!(report(&bot, "status").await["accounts"][0]["owners"], json!([owner.sender.to_string()]));
}

async fn with_a_past(builder: Builder) -> (Bot, String) {
    let bot = builder.skill("trains", "").start().await;
    bot.turn_with(bot.owner(Telegram), "note it", [write("list.md", "eggs\n")]).await;
    let code = code_in(&bot.answer_to(bot.guest(Telegram), "hello").await, 8);
    assert_eq!(report(&bot, "cron add --every 1d --text Bins").await["id"], 1);
    (bot, code)
}

#[tokio::test]
async fn each_command_has_json_for_scripts() {
    let (bot, code) = with_a_past(Bot::builder()).await;
    bot.write("more/maps/SKILL.md", skill("maps", ""));
    let cases: [(&str, &str, Value); 14] = [
        ("cron", "/0/text", "Bins".into()),
        ("cron update 1 --enabled false", "/paused", true.into()),
        ("cron list 1", "/runs", json!([])),
        ("cron remove 1", "/removed", 1.into()),
        ("pairing", "/0/code", code.clone().into()),
        (&format!("pairing approve {code}"), "/allowed", true.into()),
        ("workspace", "/0/path", "list.md".into()),
        ("workspace undo", "/undone", true.into()),
        ("workspace log 1", "/undone", true.into()),
        ("skills", "/0/name", "trains".into()),
        ("skills check trains", "/0/state", "ready".into()),
        ("skills install home/more", "/0/name", "maps".into()),
        ("usage", "/cause/chat/calls", 2.into()),
        ("status", "/accounts/0/owners/0", OWNER.to_string().into()),
    ];
    for (command, pointer, expected) in cases {
        assert_eq!(report(&bot, command).await.pointer(pointer), Some(&expected), "{command}");
    }
}

#[tokio::test]
async fn colour_shows_where_it_is_wanted_and_never_in_json_or_a_plain_pipe() {
    for is_forced in [true, false] {
        let (bot, _) = with_a_past(Bot::builder().env("CLICOLOR_FORCE", if is_forced { "1" } else { "0" })).await;
        for command in ["cron", "pairing", "workspace", "skills", "usage", "prompt", "why", "status", "sessions"] {
            assert_eq!(bot.cli(&[command]).await.success().contains("\u{1b}["), is_forced, "{command}");
            assert_lacks(&report(&bot, command).await.to_string(), &["\\u001b"]);
        }
    }
}

#[tokio::test]
async fn a_line_that_a_turn_logs_names_its_session_and_its_message() {
    for format in ["text", "json"] {
        let bot = Bot::builder().env("PINCHBOT_LOG_FORMAT", format).start().await;
        bot.model.script("hello", [refused()]);
        let id = bot.say(bot.owner(Telegram), "hello");
        assert_has(&bot.wait_for_log("HTTP 400").await, &["main:main", &format!("\"{id}\"")]);
    }
}
