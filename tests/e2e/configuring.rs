//! `pinchbot config`, and settings as people type them.

use std::{fs, os::unix::fs::PermissionsExt};

use futures::future::join_all;
use pinchbot_fakes::{model::KEY, telegram};
use serde_json::json;

use crate::{
    harness::{Bot, Output, Platform::Telegram},
    support::*,
};

async fn with_config(text: &str) -> Bot {
    let bot = Bot::builder().build().await;
    bot.write("pinchbot.json", text);
    bot
}

async fn set(bot: &Bot, key: &str, value: &str) -> Output {
    bot.cli(&["config", "set", key, value]).await
}

#[tokio::test]
async fn a_change_keeps_comments_the_byte_order_mark_and_references() {
    let text =
        "\u{feff}// mine\r\n{\r\n  identity: { name: '${NAME}' }, // who\r\n  limits: { botRounds: 2 },\r\n}\r\n";
    let bot = with_config(text).await;
    bot.write(".env", "NAME=Wren");
    set(&bot, "limits.botRounds", "3").await.success();
    assert_eq!(bot.read("pinchbot.json"), text.replace('2', "3"));
    set(&bot, "messages.ackReaction", "🔥").await.success();
    bot.cli(&["config", "unset", "messages"]).await.success();
    assert_eq!(bot.read("pinchbot.json"), text.replace('2', "3"));
    assert_eq!(fs::metadata(bot.path("pinchbot.json")).unwrap().permissions().mode() & 0o777, 0o600);
}

#[tokio::test]
async fn a_value_is_json5_where_that_fits_and_text_where_not() {
    let bot = Bot::builder().build().await;
    fs::remove_dir_all(bot.path("")).unwrap();
    let cases = [
        ("limits.botRounds", "7", json!(7)),
        ("agents.defaults.timeFormat", "24", json!("24")),
        ("messages.responsePrefix", "[Bot]", json!("[Bot]")),
        ("messages.ackReaction", "", json!("")),
        ("identity.name", "Infinity", json!("Infinity")),
        ("commands.ownerAllowFrom[0]", "discord:700000000000001001", json!("discord:700000000000001001")),
        ("channels.telegram.groups.-100123", "{requireMention:false}", json!({"requireMention": false})),
        ("agents.defaults.heartbeat.to", "-100123", json!(-100123)),
        ("$schema", "schema.json", json!("schema.json")),
    ];
    for (key, typed, value) in cases {
        set(&bot, key, typed).await.success();
        assert_eq!(report(&bot, &format!("config get {key}")).await, value);
    }
    bot.cli_with_input(&["config", "set", "identity.vibe", "-"], "dry\n").await.success();
    assert_eq!(bot.cli(&["config", "get", "identity.vibe"]).await.success(), "dry\n");
}

#[tokio::test]
async fn get_masks_secrets() {
    let bot = Bot::builder().build().await;
    for key in [&[][..], &["channels"], &["channels.telegram.botToken"], &["models.providers.fake.apiKey"]] {
        let shown = bot.cli(&[&["config", "get"], key].concat()).await.success();
        assert_has(&shown, &["[secret]"]);
        assert_lacks(&shown, &[telegram::TOKEN, KEY]);
    }
}

#[tokio::test]
async fn get_knows_the_defaults() {
    let bot = Bot::builder().build().await;
    assert_eq!(report(&bot, "config get limits.modelCallsPerTurn").await, 40);
    assert_eq!(report(&bot, "config get limits.dailyTokens.guest").await, 200_000);
    assert_eq!(report(&bot, "config get channels.discord.dmPolicy").await, "pairing");
    assert_has(&bot.cli(&["config", "get", "limits.none"]).await.failure(), &["limits.none is not set"]);
}

#[tokio::test]
async fn a_change_that_would_not_load_changes_nothing_and_names_the_cause() {
    let bot = Bot::builder().build().await;
    let before = bot.read("pinchbot.json");
    let cases = [
        ("channels.telegram.dmPolicy", "opne", "`open`"),
        ("channels.telegram.alowFrom", "[1]", "`allowFrom`"),
        ("messages.ackReacton", "🔥", "`ackReaction`"),
        ("limits.botRounds", "many", "expected a number"),
        ("commands.ownerAllowFrom", "['telegram:1'", "not valid JSON5"),
        ("agents.defaults.model", "nowhere/model", "nowhere"),
        ("agents.defaults.workspace", ".", "must not hold Pinchbot's home"),
        ("identity.name", "${UNSET}", "UNSET is not set"),
        ("channels.telegram.botToken", "[secret]", "hidden value"),
        ("limits..x", "1", "not a key"),
    ];
    for (key, value, cause) in cases {
        assert_has(&set(&bot, key, value).await.failure(), &["nothing was changed", cause]);
    }
    assert_has(&bot.cli(&["config", "unset", "models"]).await.failure(), &["fake"]);
    assert_eq!(bot.read("pinchbot.json"), before);
}

#[tokio::test]
async fn a_broken_file_is_never_overwritten() {
    let bot = Bot::builder().build().await;
    for broken in [&b"// mine\n{ agents: { defau"[..], b"{ identity: { name: 'Zo\xeb' } }", b"[]"] {
        bot.write("pinchbot.json", broken);
        for command in ["set limits.botRounds 1", "unset agents", "check"] {
            let arguments: Vec<_> = ["config"].into_iter().chain(command.split(' ')).collect();
            assert_has(&bot.cli(&arguments).await.failure(), &["pinchbot.json"]);
        }
        assert_eq!(fs::read(bot.path("pinchbot.json")).unwrap(), broken);
    }
}

#[tokio::test]
async fn a_wrong_value_can_be_mended() {
    let bot = Bot::builder().build().await;
    bot.write("pinchbot.json", "{ limits: { botRounds: 'many' } }");
    set(&bot, "limits.botRounds", "2").await.success();
}

#[tokio::test]
async fn changes_made_at_once_all_stay() {
    let bot = with_config("{}").await;
    let keys: Vec<_> = (0..12).map(|number| format!("skills.entries.s{number}.enabled")).collect();
    for output in join_all(keys.iter().map(|key| set(&bot, key, "false"))).await {
        output.success();
    }
    assert_eq!(report(&bot, "config get skills.entries").await.as_object().unwrap().len(), keys.len());
}

#[tokio::test]
async fn the_running_bot_takes_up_a_change() {
    let bot = Bot::builder().start().await;
    set(&bot, "messages.responsePrefix", "auto").await.success();
    bot.telegram.wait_for_calls("getMe", 2).await;
    bot.ask(bot.owner(Telegram), ["Hello."]);
    assert_eq!(bot.wait_for_text(bot.owner(Telegram), "Hello.").await, "[Wren] Hello.");
}

#[tokio::test]
async fn check_passes_a_file_that_has_only_warnings_or_lacks_a_variable() {
    let bot = with_config("{ mesages: {},\n channels: { discord: { token: '${CLUB_TOKEN}' } } }").await;
    assert_has(&bot.cli(&["config", "check"]).await.success(), &["`messages`", ":2:", "CLUB_TOKEN", "loads"]);
    let findings = report(&bot, "config check").await;
    assert_eq!(["warnings", "missing"].map(|kind| findings[kind].as_array().unwrap().len()), [1, 1]);
}

#[tokio::test]
async fn check_fails_on_an_error_and_names_its_line() {
    let bot = Bot::builder().build().await;
    bot.write("pinchbot.json", "{ limits: {\n dailyTokens: { guest: Infinity } } }");
    let output = bot.cli(&["config", "check", "--json"]).await;
    assert_has(json_of(&output.stdout)["error"].as_str().unwrap(), &["pinchbot.json:2", "Infinity"]);
    output.failure();
}

#[tokio::test]
async fn numbers_and_variables_are_read_however_they_are_typed() {
    let defaults = json!({"bootstrapMaxChars": "${MOST}", "bootstrapTotalMaxChars": 1e5, "skipBootstrap": "true"});
    let builder = Bot::builder().defaults(defaults).config(json!({"identity": {"vibe": "${VIBE}"}}));
    let bot = builder.file("IDENTITY.md", "Name: Wren").file("SOUL.md", "word ".repeat(200)).build().await;
    bot.write(".env", "MOST=500\nexport VIBE = dry and 温暖 # Sam's idea\n");
    assert_has(&bot.cli(&["prompt"]).await.success(), &["Vibe: dry and 温暖.", "[truncated"]);
}
