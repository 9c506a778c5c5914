//! An import lets in no one, and lets run nothing, that OpenClaw did not.

use serde_json::{Value, json};

use crate::{
    harness::{Bot, OWNER, Platform::Telegram, fresh_group},
    importing_state::{Release::*, *},
    support::*,
};

/// Each case has OpenClaw's settings, a pointer into ours, and what stands there. The report must name `told`.
async fn check(release: Release, cases: Vec<(Value, &str, Value, &str)>) {
    for (theirs, pointer, ours, told) in cases {
        let mut openclaw = OpenClaw::new(release, Bot::builder()).await;
        openclaw.configure(theirs.clone());
        assert_has(&openclaw.import(&[]).await.success(), &[told]);
        assert_eq!(openclaw.settings().pointer(pointer).unwrap_or(&Value::Null), &ours, "{theirs}");
    }
}

fn telegram(block: Value) -> Value {
    json!({"channels": {"telegram": block}})
}

#[tokio::test]
async fn a_limit_that_pinchbot_lacks_closes_what_it_guarded() {
    let group = |rule| telegram(json!({"groups": {"-5": rule}}));
    let by_name =
        json!({"channels": {"discord": {"guilds": {"1": {"channels": {"*": {}, "staff": {"allow": false}}}}}}});
    let contained = json!({"agents": {"defaults": {"sandbox": {"mode": "all", "workspaceAccess": "rw"}}}});
    let server = json!({"mcp": {"servers": {"a": {"command": "true", "allowedTools": ["x"]}}}});
    let binding = json!({"bindings": [{"agentId": "main", "match": {"channel": "telegram", "teamId": "1"}}]});
    let sending = |channel| {
        let rule = json!({"action": "deny", "match": {"channel": channel, "chatType": "group"}});
        json!({"session": {"sendPolicy": {"rules": [rule]}}})
    };
    let tools = |block| json!({"tools": block});
    check(
        Current,
        vec![
            (
                group(json!({"toolsBySender": {"*": {"deny": ["write"]}}})),
                "/channels/telegram/groups/-5/tools/deny",
                json!(["write"]),
                "toolsBySender",
            ),
            (group(json!({"adminsOnly": true})), "/channels/telegram/groups/-5/enabled", json!(false), "adminsOnly"),
            (group(json!({"ingest": true})), "/channels/telegram/groups/-5", json!({}), "ingest"),
            (
                telegram(json!({"direct": {"7": {"enabled": false}}})),
                "/channels/telegram/dmPolicy",
                json!("disabled"),
                "telegram.direct",
            ),
            (telegram(json!({"allowFrom": ["@sam"]})), "/channels/telegram/allowFrom", json!(["@sam"]), "@sam"),
            (sending("discord"), "/channels/discord/groupPolicy", json!("disabled"), "sendPolicy"),
            (sending("discord"), "/channels/telegram/groupPolicy", Value::Null, "sendPolicy"),
            (by_name, "/channels/discord/guilds/1/channels/*/enabled", json!(false), "staff"),
            (
                json!({"session": {"sendPolicy": {"default": "deny"}}}),
                "/channels/telegram/groupPolicy",
                json!("disabled"),
                "sendPolicy",
            ),
            (
                tools(json!({"exec": {"host": "node", "mode": "full"}})),
                "/tools/exec/security",
                json!("deny"),
                "tools.exec.host",
            ),
            (
                tools(json!({"subagents": {"tools": {"deny": ["exec"]}}})),
                "/tools/deny",
                json!(["sessions_spawn"]),
                "tools.subagents",
            ),
            (tools(json!({"deny": ["group:odd", "exec"]})), "/tools/deny", json!(["exec"]), "group:odd"),
            (tools(json!({"profile": "odd"})), "/tools/deny", json!(["*"]), "tools.profile"),
            (
                contained,
                "/agents/list/0/tools/deny",
                json!(["browser", "cron", "web_fetch", "web_search"]),
                "container",
            ),
            (server, "/mcp/servers/a/enabled", json!(false), "allowedTools"),
            (binding, "/bindings", json!([]), "teamId"),
            (
                json!({"commands": {"ownerAllowFrom": ["telegram:5"]}}),
                "/commands/ownerAllowFrom",
                json!([format!("telegram:{OWNER}")]),
                "telegram:5",
            ),
        ],
    )
    .await;
}

#[tokio::test]
async fn newer_spellings_keep_their_meaning() {
    let defaults = |block| json!({"agents": {"defaults": block}});
    let models =
        defaults(json!({"models": {"fake/a": {}, "fake/b": {}}, "modelPolicy": {"allow": ["fake/b", "fake/c"]}}));
    let exec = json!({"tools": {"exec": {"mode": "allowlist", "timeoutSeconds": 5}}});
    let patterns = json!({"messages": {"groupChat": {"mentionPatterns": ["(", "wren"]}}});
    check(
        Current,
        vec![
            (exec, "/tools/exec", json!({"security": "allowlist", "ask": "off", "timeoutSec": 5}), ""),
            (models, "/agents/defaults/models", json!({"fake/b": {}, "fake/c": {}}), "fake/a"),
            (
                json!({"memory": {"search": {"enabled": false}}}),
                "/agents/defaults/memorySearch/enabled",
                json!(false),
                "",
            ),
            (
                json!({"tts": {"auto": "always", "provider": "elevenlabs"}}),
                "/messages/tts",
                Value::Null,
                "messages.tts",
            ),
            (patterns, "/messages/groupChat/mentionPatterns", json!(["wren"]), "mentionPatterns.0"),
            (json!({"channels": {"slack": {"botToken": "x"}}}), "/channels/slack", Value::Null, "channels.slack"),
            (json!({}), "/messages/queue/mode", json!("steer"), "steer"),
        ],
    )
    .await;
}

#[tokio::test]
async fn old_defaults_keep_their_meaning() {
    let big = json!({"channels": {"discord": {"allowFrom": [900_000_000_000_000_001_u64]}}});
    check(
        February,
        vec![
            (json!({}), "/session/reset/mode", json!("daily"), "daily"),
            (json!({}), "/agents/defaults/heartbeat/target", json!("none"), "heartbeat.target"),
            (json!({"tools": {"profile": "coding"}}), "/tools/deny", json!(["group:web"]), "coding"),
            (big, "/channels/discord/allowFrom/0", json!(900_000_000_000_000_001_u64), ""),
        ],
    )
    .await;
}

#[tokio::test]
async fn the_stricter_of_the_config_and_the_approvals_holds() {
    let mut openclaw = OpenClaw::new(February, Bot::builder()).await;
    openclaw.configure(json!({"tools": {"exec": {"security": "full", "ask": "always"}}}));
    let programs = json!([{"pattern": "/bin/sh"}, {"pattern": "/bin/ls"}, {"pattern": "/bin/rm", "argPattern": "^x$"}]);
    let approvals =
        json!({"defaults": {"security": "allowlist", "ask": "off"}, "agents": {"*": {"allowlist": programs}}});
    openclaw.write("exec-approvals.json", approvals.to_string());
    assert_has(&openclaw.import(&[]).await.success(), &["/bin/rm", "sh runs other programs"]);
    let exec = json!({"security": "allowlist", "allowlist": ["/bin/ls"]});
    assert_eq!(openclaw.settings()["agents"]["list"][0]["tools"]["exec"], exec);
}

#[tokio::test]
async fn a_pairing_opens_no_group_and_a_group_without_senders_stays_closed() {
    let mut openclaw = OpenClaw::new(February, Bot::builder()).await;
    let group = openclaw.bot.group(Telegram);
    openclaw.configure(telegram(json!({"groups": {group.chat.to_string(): {}}})));
    openclaw.pair(group.sender).await;
    openclaw.import(&[]).await.success();

    let bot = &mut openclaw.bot;
    bot.start().await;
    bot.ask(group, ["Let in."]);
    bot.turn(group.by(OWNER), "hello").await;
    assert_eq!(bot.model.requests().len(), 1);
    bot.turn(bot.direct(Telegram, group.sender), "hello").await;
}

#[tokio::test]
async fn a_pairing_that_the_policy_ignored_is_left() {
    let mut listed = OpenClaw::new(February, Bot::builder().config(telegram(json!({"dmPolicy": "allowlist"})))).await;
    listed.pair(4242).await;
    assert_has(&listed.import(&[]).await.success(), &["Pairings: 0", "telegram:4242"]);
}

#[tokio::test]
async fn a_pairing_file_that_was_already_migrated_is_left() {
    let mut migrated = OpenClaw::new(Current, Bot::builder()).await;
    migrated.pair(4242).await;
    migrated.write("credentials/telegram-allowFrom.json", r#"{"allowFrom": ["17", "18"]}"#);
    assert_has(&migrated.import(&[]).await.success(), &["Pairings: 1"]);
}

#[tokio::test]
async fn a_job_keeps_its_time_and_its_chat_or_says_why_not() {
    for release in Release::ALL {
        let mut openclaw = OpenClaw::new(release, Bot::builder().open().env("TZ", "Europe/Oslo")).await;
        let group = fresh_group();
        let job = |name: &str, changes: Value| {
            let mut job = json!({"id": name, "name": name, "schedule": {"kind": "at", "at": "2090-01-01T09:00:00"},
                                 "payload": {"kind": "agentTurn", "message": format!("do {name}")}});
            crate::harness::merge(&mut job, changes);
            job
        };
        let weekly = json!({"kind": "every", "at": null, "everyMs": 604_800_000, "anchorMs": 3_786_912_000_000_i64});
        let jobs = [
            job("riddle", json!({"delivery": {"mode": "announce", "channel": "telegram", "to": group.to_string()}})),
            job("weekly", json!({"schedule": weekly})),
            job("resting", json!({"enabled": false})),
            job("limited", json!({"payload": {"toolsAllow": ["read"]}})),
            job(
                "guests",
                json!({"sessionKey": "agent:main:telegram:group:-9", "delivery": {"to": format!("tg:{OWNER}")}}),
            ),
            job("spent", json!({"schedule": {"at": "2020-01-01T09:00:00Z"}})),
            job("script", json!({"payload": {"kind": "script"}})),
            job("elsewhere", json!({"delivery": {"channel": "slack", "to": "123"}})),
            job("hook", json!({"delivery": {"mode": "webhook"}})),
        ];
        openclaw.jobs(&jobs).await;
        let report = openclaw.import(&[]).await.success();
        assert_has(&report, &["Jobs: 5", "job spent", "job script", "job elsewhere", "job hook", "job limited"]);

        let bot = &mut openclaw.bot;
        let expected = [
            format!(r#""riddle", once, next Sun 2090-01-01 10:00 Europe/Oslo, in telegram-{group}"#),
            r#""weekly", every 7d at 01:00, next Sun 2090-01-01 01:00"#.into(),
        ];
        let list = bot.cli(&["cron"]).await.success();
        assert_has(&list, &[&expected[0], &expected[1]]);
        assert_has(&list, &[r#""resting", once, paused"#, r#""limited", once, paused"#, r#""guests", once, paused"#]);
        bot.model.script("do riddle", ["What has keys?"]);
        bot.start().await;
        bot.cli(&["cron", "run", "1"]).await.success();
        bot.telegram.wait_for_text(group, "What has keys?").await;
        assert_nothing_private(&bot.model.requests_for("do riddle")[0]);
    }
}
