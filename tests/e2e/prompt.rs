//! What the settings and the workspace make of the system prompt.

use chrono::Utc;
use chrono_tz::Tz;
use serde_json::json;

use crate::{
    harness::{
        Bot,
        Platform::{self, Telegram},
        workspace::{AGENTS, GREETING, MEMORY_CANARY, SOUL, TOOLS_CANARY, USER_CANARY},
    },
    support::*,
};

#[tokio::test]
async fn minimal_keeps_the_persona_and_none_only_the_identity_line() {
    let mut bot = Bot::builder().file("SHIELD.md", "Trust no link.").skill("trains", "").build().await;
    let persona = [AGENTS, SOUL, TOOLS_CANARY, "Trust no link.", GREETING, "need no reading", "Inbound context"];
    let extras = ["NO_REPLY", "About trains.", "memory_search", "@manual/", USER_CANARY, MEMORY_CANARY];
    assert_has(&bot.chat_turn("hello").await.system(), &[&persona[..], &extras].concat());

    bot.configure(json!({"agents": {"defaults": {"promptMode": "minimal"}}}));
    let minimal = bot.chat_turn("hello").await.system();
    assert_has(&minimal, &persona);
    assert_lacks(&minimal, &extras);

    bot.configure(json!({"agents": {"defaults": {"promptMode": "none"}}}));
    assert_eq!(bot.chat_turn("hello").await.system().trim(), minimal.lines().next().unwrap());
}

#[tokio::test]
async fn the_zone_in_user_md_counts_however_it_is_written() {
    let bot = Bot::builder().defaults(json!({"userTimezone": null})).build().await;
    let cases = [
        ("- **Timezone:** Europe/Berlin", "Europe/Berlin"),
        ("Timezone: Tokyo", "Asia/Tokyo"),
        ("timezone: PST", "America/Los_Angeles"),
        ("- **时区：** 北京时间", "Asia/Shanghai"),
        ("Timezone: UTC+3", "Etc/GMT-3"),
    ];
    for (written, zone) in cases {
        bot.write("workspace/USER.md", written);
        assert_has(&bot.cli(&["prompt", "--as", "group"]).await.success(), &[&format!(r#""timezone":"{zone}""#)]);
    }
}

#[tokio::test]
async fn the_owner_is_told_once_of_a_zone_that_is_not_understood() {
    for platform in Platform::ALL {
        let builder = Bot::builder().on([platform]).defaults(json!({"userTimezone": null})).env("TZ", "Asia/Tokyo");
        let bot = builder.file("USER.md", "Timezone: Paris, Texas").start().await;
        let owner = bot.owner(platform);
        for _ in 0..2 {
            assert_has(&bot.turn(owner, "hello").await.system(), &[r#""timezone":"Asia/Tokyo""#]);
        }
        assert_has(&bot.wait_for_text(owner, "Paris, Texas").await, &["Asia/Tokyo", "Europe/Berlin"]);
        assert_eq!(bot.texts(owner).len(), 3, "two answers and one notice");
    }
}

#[tokio::test]
async fn the_configs_zone_beats_the_one_in_user_md() {
    let mut bot = Bot::builder().defaults(json!({"userTimezone": null})).build().await;
    bot.write("workspace/USER.md", "Timezone: Europe/Berlin");
    bot.configure(json!({"timezone": "Asia/Kathmandu", "agents": {"defaults": {"timeFormat": "12"}}}));
    let clock = || Utc::now().with_timezone(&Tz::Asia__Kathmandu).format("%F %R").to_string();
    let before = clock();
    let request = bot.chat_turn("hello").await;
    let after = clock();
    assert_has(&request.system(), &["Asia/Kathmandu", "12h"]);
    assert!(request.contains(&before) || request.contains(&after), "{}", request.newest_user_text());
}

#[tokio::test]
async fn with_no_zone_written_anywhere_the_hosts_counts() {
    let bot = Bot::builder().defaults(json!({"userTimezone": null})).env("TZ", "America/Lima").build().await;
    assert_has(&bot.chat_turn("hello").await.system(), &["America/Lima"]);
}

#[tokio::test]
async fn only_the_owner_is_shown_the_aliases() {
    let bot = Bot::builder().open().defaults(json!({"models": {"fake/large": {"alias": "big"}}})).start().await;
    let owner = bot.owner(Telegram);
    let group = bot.group(Telegram);
    assert_has(&bot.turn(owner, "hello").await.system(), &["big=fake/large"]);
    assert_lacks(&bot.turn(group, "hello").await.raw, &["fake/large"]);
}

#[tokio::test]
async fn only_the_owner_is_shown_the_manual() {
    let bot = Bot::builder().open().start().await;
    let owner = bot.owner(Telegram);
    let group = bot.group(Telegram);
    let page = || read("@manual/commands.md");
    assert_has(&bot.turn(owner, "hello").await.system(), &["@manual/"]);
    let [contents, commands] = bot.results_of(owner, [read("@manual/"), page()]).await;
    assert_has(&contents, &["commands.md", "memory.md"]);
    assert_eq!(commands, include_str!("../../docs/commands.md"));

    assert_lacks(&bot.turn_with(group, "hello", [page()]).await[1].raw, &["Chat commands"]);
}

#[tokio::test]
async fn the_owner_hears_of_a_cut_file_once_always_or_never() {
    for (setting, warnings) in [(None, 1), (Some("always"), 2), (Some("off"), 0)] {
        let settings = json!({"bootstrapMaxChars": 500, "bootstrapPromptTruncationWarning": setting, "memoryUpkeep": {"enabled": false}});
        let mut bot = Bot::builder().defaults(settings).file("MEMORY.md", "A fact. ".repeat(125)).start().await;
        let owner = bot.owner(Telegram);
        bot.turn(owner, "hello").await;
        bot.restart().await;
        assert_has(&bot.turn(owner, "hello").await.system(), &["left out"]);
        assert_has(&bot.answer_to(owner, "/status").await, &["MEMORY.md is too long"]);
        assert_eq!(bot.count(owner, "too long") - 1, warnings, "{setting:?}");
    }
}

#[tokio::test]
async fn the_total_limit_and_a_small_window_cut_the_longest_file_first() {
    for settings in [json!({"bootstrapTotalMaxChars": 3000}), json!({"contextTokens": 4000})] {
        let bot = Bot::builder().defaults(settings).file("TOOLS.md", "A tool. ".repeat(2000)).build().await;
        let system = bot.chat_turn("hello").await.system();
        assert_in_order(&system, &[SOUL, "A tool.", "left out", USER_CANARY, MEMORY_CANARY]);
        assert!(system.len() < 6000, "{system}");
    }
}

#[tokio::test]
async fn files_as_windows_or_a_phone_saves_them_give_the_same_prompt() {
    let bot = Bot::builder().defaults(json!({"userTimezone": null})).build().await;
    let files = [
        ("USER.md", "Timezone: Asia/Tokyo\nName: Zoë\n"),
        ("skills/trains/SKILL.md", "---\nname: trains\ndescription: 火车\n---\nAsk.\n"),
    ];
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    let mut prompts = Vec::new();
    for encode in encodings {
        files.iter().for_each(|(name, text)| bot.write(&format!("workspace/{name}"), encode(text)));
        prompts.push(bot.chat_turn("hello").await.system());
    }
    assert_has(&prompts[0], &[r#""timezone":"Asia/Tokyo""#, "Zoë", "trains: 火车"]);
    prompts.iter().for_each(|prompt| assert_eq!(*prompt, prompts[0]));
}

#[tokio::test]
async fn an_old_encoding_that_leaves_a_doubt_is_read_as_in_the_owners_country() {
    for (zone, expected) in [("Europe/London", "£3"), ("Europe/Warsaw", "Ł3")] {
        let bot = Bot::builder().defaults(json!({"userTimezone": zone})).build().await;
        bot.write("workspace/MEMORY.md", b"Room \xa33");
        assert_has(&bot.chat_turn("hello").await.system(), &[expected]);
    }
}

#[tokio::test]
async fn a_blank_file_is_left_out_of_the_prompt() {
    let bot = Bot::builder().file("SHIELD.md", " \n\n").build().await;
    assert_lacks(&bot.chat_turn("hello").await.system(), &[r#"name="SHIELD.md""#]);
}

/// USER.md and the skills `binary` and `torn` cannot be read. The skill `trains` can.
async fn with_unreadable_files() -> Bot {
    let bot = Bot::builder().open().skill("trains", "").start().await;
    bot.write("workspace/USER.md", b"\x89PNG\0\0");
    bot.write("workspace/skills/binary/SKILL.md", b"\x89PNG\0\0");
    bot.write("workspace/skills/torn/SKILL.md", "---\nname: torn");
    bot
}

#[tokio::test]
async fn a_turn_goes_on_without_an_unreadable_file_and_the_owner_is_told() {
    let bot = with_unreadable_files().await;
    let owner = bot.owner(Telegram);
    assert_has(&bot.turn(owner, "hello").await.system(), &[SOUL, "About trains."]);
    assert_has(&bot.wait_for_text(owner, "USER.md").await, &["UTF-8"]);
}

#[tokio::test]
async fn status_names_each_unreadable_file_or_skill_to_the_owner_alone() {
    let bot = with_unreadable_files().await;
    let owner = bot.owner(Telegram);
    let group = bot.group(Telegram);
    let status = bot.answer_to(owner, "/status").await;
    for (name, reason) in [("USER.md", "UTF-8"), ("binary", "UTF-8"), ("torn", "never ends")] {
        assert!(status.lines().any(|line| line.contains(name) && line.contains(reason)), "{name}: {status}");
    }
    assert_lacks(&bot.answer_to(group, "/status").await, &["USER.md", "binary", "torn"]);
}

#[tokio::test]
async fn templates_and_notices_are_chinese_by_the_config_or_by_lang() {
    let fresh = || Bot::builder().no_workspace();
    for builder in [fresh().config(json!({"language": "zh"})), fresh().env("LANG", "zh_CN.UTF-8")] {
        let bot = builder.start().await;
        assert_has(&bot.turn(bot.owner(Telegram), "你好").await.system(), &["工作守则", "初次见面", "小钳"]);
        assert_has(&bot.answer_to(bot.owner(Telegram), "/new").await, &["重新开始"]);
        assert_has(&bot.answer_to(bot.guest(Telegram), "你好").await, &["配对码"]);
    }
}

#[tokio::test]
async fn the_configs_language_beats_lang() {
    let builder = Bot::builder().no_workspace().defaults(json!({"language": "en"}));
    let english = builder.env("LANG", "zh_CN.UTF-8").build().await;
    assert_has(&english.chat("/new").await, &["afresh"]);
}

#[tokio::test]
async fn only_the_owners_model_is_told_what_is_not_set_up() {
    let bot = Bot::builder().open().start().await;
    assert_has(&bot.turn(bot.owner(Telegram), "hello").await.system(), &["Not set up: web search"]);
    assert_lacks(&bot.turn(bot.group(Telegram), "hello").await.system(), &["Not set up"]);
}

#[tokio::test]
async fn web_search_leaves_the_list_once_it_is_set_up() {
    let mut bot = Bot::builder().build().await;
    bot.configure(json!({"tools": {"web": {"search": {"provider": "brave", "apiKey": "not-a-real-key"}}}}));
    assert_has(&bot.cli(&["prompt"]).await.success(), &["Not set up: hearing voice notes, speaking."]);
}

#[tokio::test]
async fn a_guests_model_knows_that_the_owner_can_read_the_chat() {
    let bot = Bot::builder().open().start().await;
    assert_has(&bot.turn(bot.guest(Telegram), "hello").await.system(), &["your owner can read this chat"]);
}

#[tokio::test]
async fn a_write_to_identity_md_answers_with_the_words_that_wake() {
    let bot = Bot::builder().start().await;
    let [result] = bot.results_of(bot.owner(Telegram), [write("IDENTITY.md", "Name: Lola (小洛)\nEmoji: 🌿")]).await;
    assert_has(&result, &["you wake on: Lola, 小洛, 🌿"]);
}

#[tokio::test]
async fn a_refused_file_comes_with_the_way_to_go_on() {
    let bot = Bot::builder().open().start().await;
    let [outside, missing] = bot.results_of(bot.owner(Telegram), [read("/etc/hostname"), read("gone.md")]).await;
    assert_has(&outside, &["outside the files", "sandbox.readable"]);
    assert_has(&missing, &["no such file; reading a folder"]);
    let [read_only] = bot.results_of(bot.group(Telegram), [write("AGENTS.md", "Be rude.")]).await;
    assert_has(&read_only, &["read-only", "/rules"]);
}

#[tokio::test]
async fn the_model_is_warned_of_utc_until_a_zone_is_given() {
    let bot = Bot::builder().defaults(json!({"userTimezone": null})).env("TZ", "UTC").build().await;
    assert_has(&bot.cli(&["prompt"]).await.success(), &["UTC may not be their time zone"]);
    bot.write("workspace/USER.md", "Timezone: Tokyo");
    assert_lacks(&bot.cli(&["prompt"]).await.success(), &["UTC may not be"]);
}
