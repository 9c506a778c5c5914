//! The imported bot behaves as it did, or the report says how it does not.

use pinchbot_fakes::{
    model::{DOWN_MODEL, FakeModel, Protocol, Step},
    telegram::TOKEN,
};
use serde_json::{Value, json};

use crate::{
    harness::{
        Bot, Builder, OWNER,
        Platform::{self, Telegram},
        cue, eventually,
        media::Sort,
    },
    importing_state::{Release::*, *},
    speech::programs::PRINT_WAV,
    support::*,
};

async fn with(builder: Builder, theirs: Value) -> OpenClaw {
    let mut openclaw = OpenClaw::new(Current, builder).await;
    openclaw.configure(theirs);
    openclaw
}

/// Imports, starts the bot, and returns it with the report.
async fn move_in(mut openclaw: OpenClaw) -> (Bot, Value) {
    let report = json_of(&openclaw.import(&["--json"]).await.success());
    openclaw.bot.start().await;
    (openclaw.bot, report)
}

fn job(payload: Value) -> Value {
    json!({"id": "a", "name": "diary", "schedule": {"kind": "cron", "expr": "0 8 1 1 *"}, "payload": payload})
}

#[tokio::test]
async fn limits_on_sandboxed_sessions_hold_in_rooms_and_not_for_the_owner() {
    let lists = json!({"allow": ["group:messaging", "group:fs"], "deny": ["write"]});
    let theirs =
        json!({"agents": {"defaults": {"sandbox": {"mode": "non-main"}}}, "tools": {"sandbox": {"tools": lists}}});
    let (bot, _) = move_in(with(Bot::builder().on(Platform::ALL).open(), theirs).await).await;
    for room in Platform::ALL.into_iter().flat_map(|platform| [bot.group(platform), bot.guest(platform)]) {
        let request = bot.turn(room, "hello").await;
        let tools = request.tool_names();
        let has = |name: &str| tools.contains(&name);
        assert!(has("read") && !has("write") && !has("memory_search"), "{tools:?}");
    }
    assert_has(
        &bot.turn(bot.owner(Telegram), "hello").await.tool_names().join(" "),
        &["write", "memory_search", "exec"],
    );
}

#[tokio::test]
async fn a_limit_on_the_containers_browser_leaves_the_owner_theirs() {
    let sandbox = json!({"mode": "non-main", "browser": {"allowHostControl": false}});
    let own_list = json!({"main": {"tools": {"sandbox": {"tools": {"deny": ["cron"]}}}}});
    let openclaw =
        with(Bot::builder(), json!({"agents": {"defaults": {"sandbox": sandbox}, "entries": own_list}})).await;
    openclaw.import(&[]).await.success();
    let settings = openclaw.settings();
    assert_ne!(settings["browser"]["enabled"], false);
    assert_eq!(settings["tools"]["sandbox"]["tools"]["deny"], json!(["browser"]));
    assert_eq!(settings["agents"]["list"][0]["tools"]["sandbox"]["tools"]["deny"], json!(["cron", "browser"]));
}

#[tokio::test]
async fn limits_on_other_senders_hold_in_rooms_and_not_for_the_owner() {
    for owner in [format!("id:{OWNER}"), format!("channel:telegram:{OWNER}")] {
        let by_sender = json!({"*": {"deny": ["write"]}, owner: {"deny": ["memory_search"]}});
        let theirs = json!({"tools": {"toolsBySender": by_sender}});
        let (bot, _) = move_in(with(Bot::builder().on(Platform::ALL).open(), theirs).await).await;
        for room in Platform::ALL.into_iter().flat_map(|platform| [bot.group(platform), bot.guest(platform)]) {
            assert!(!bot.turn(room, "hello").await.tool_names().contains(&"write"));
        }
        let request = bot.turn(bot.owner(Telegram), "hello").await;
        let tools = request.tool_names();
        assert!(tools.contains(&"write") && !tools.contains(&"memory_search"), "{tools:?}");
    }
}

#[tokio::test]
async fn a_limit_on_every_sender_holds_for_the_owner_too() {
    let theirs = json!({"tools": {"toolsBySender": {"*": {"deny": ["write"]}}}});
    let (bot, _) = move_in(with(Bot::builder(), theirs).await).await;
    assert!(!bot.turn(bot.owner(Telegram), "hello").await.tool_names().contains(&"write"));
}

#[tokio::test]
async fn a_bot_that_lurked_speaks_unasked_only_through_the_message_tool() {
    let open = json!({"*": {"requireMention": false}});
    for group_chat in [json!({"unmentionedInbound": "room_event"}), json!({"visibleReplies": "message_tool"})] {
        let channels = json!({"telegram": {"groups": open}, "discord": {"guilds": open}});
        let theirs = json!({"messages": {"groupChat": group_chat}, "channels": channels});
        let (bot, report) = move_in(with(Bot::builder().on(Platform::ALL).open(), theirs).await).await;
        assert_has(&report["check"].to_string(), &["only through the message tool"]);
        let groups = Platform::ALL.map(|platform| bot.group(platform));
        for group in groups {
            let cue = cue();
            let sending = Step::call("message", json!({"action": "send", "message": "Frost tonight."}));
            bot.model.script(&cue, [sending, Step::text("Nothing more to add.")]);
            bot.say(group, &cue);
        }
        for group in groups {
            bot.wait_for_text(group, "Frost tonight.").await;
        }
        let looks_have_ended = async || bot.model.requests().len() == 2 * groups.len();
        eventually("the looks to end", looks_have_ended).await;
        for group in groups {
            bot.turn(group, "hello").await;
            assert_eq!(bot.count(group, "Nothing more to add."), 0);
        }
    }
}

#[tokio::test]
async fn a_variable_of_openclaws_is_kept_only_if_the_imported_config_needs_it() {
    let theirs = json!({
        "channels": {"telegram": {"botToken": "${OPENCLAW_BOT_TOKEN}"}},
        "gateway": {"auth": {"token": "${OPENCLAW_GATEWAY_TOKEN}"}},
    });
    let openclaw = with(Bot::builder(), theirs).await;
    openclaw.write(".env", format!("OPENCLAW_BOT_TOKEN={TOKEN}\nOPENCLAW_GATEWAY_TOKEN=0123456789abcdef"));
    let (bot, _) = move_in(openclaw).await;
    bot.turn(bot.owner(Telegram), "hello").await;
    assert_lacks(&bot.read(".env"), &["GATEWAY"]);
}

#[tokio::test]
async fn local_speech_commands_carry_over() {
    let ears = json!({"type": "cli", "command": "ears", "args": ["{{AttachmentPath}}"], "capabilities": ["audio"]});
    let tts = json!({"auto": "inbound", "providers": {"cli": {"command": "mouth", "args": ["{{Text}}"]}}});
    let mut openclaw = with(Bot::builder(), json!({"tools": {"media": {"models": [ears]}}, "tts": tts})).await;
    openclaw.bot.add_program("ears", "echo sow the leeks");
    openclaw.bot.add_program("mouth", PRINT_WAV);
    let (bot, _) = move_in(openclaw).await;
    bot.model.script("sow the leeks", ["Sown."]);
    bot.send_file(bot.owner(Telegram), "", Sort::Voice, "", "OggS");
    let shown = bot.wait_for_shown(bot.owner(Telegram), 2).await;
    assert_eq!((&*shown[0].text, shown[1].file.is_some()), ("Sown.", true));
}

#[tokio::test]
async fn a_models_params_reach_its_requests() {
    let params = json!({"temperature": 0.25, "chat_template_kwargs": {"brief": true}, "cacheRetention": "long"});
    let theirs = json!({"agents": {"defaults": {"models": {"fake/scripted": {"params": params}}}}});
    let (bot, report) = move_in(with(Bot::builder(), theirs).await).await;
    let body = &bot.turn(bot.owner(Telegram), "hello").await.body;
    assert_eq!((&body["temperature"], &body["chat_template_kwargs"]), (&json!(0.25), &json!({"brief": true})));
    assert_has(&report["left"].to_string(), &["cacheRetention"]);
}

#[tokio::test]
async fn a_main_model_of_a_preset_needs_no_block() {
    for provider in ["xai", "mistral", "minimax", "lmstudio"] {
        let model = format!("{provider}/some-model");
        let openclaw = with(Bot::builder(), json!({"agents": {"defaults": {"model": {"primary": model}}}})).await;
        openclaw.write(".env", format!("{}_API_KEY=0123456789abcdef", provider.to_uppercase()));
        openclaw.import(&[]).await.success();
        assert_eq!(openclaw.settings()["agents"]["defaults"]["model"]["primary"], model);
    }
}

#[tokio::test]
async fn an_agent_has_only_the_skills_that_its_list_names() {
    let builder = Bot::builder().skill("tea", "").skill("bread", "");
    let (bot, _) = move_in(with(builder, json!({"agents": {"defaults": {"skills": ["tea"]}}})).await).await;
    let request = bot.turn(bot.owner(Telegram), "hello").await;
    assert_has(&request.raw, &["About tea."]);
    assert_lacks(&request.raw, &["About bread."]);
}

#[tokio::test]
async fn a_job_on_a_local_model_does_not_fall_back_to_another() {
    let own = FakeModel::start().await;
    let providers = json!({"ollama": own.provider(Protocol::Chat)});
    let mut openclaw = with(Bot::builder(), json!({"models": {"providers": providers}})).await;
    let model = format!("ollama/{DOWN_MODEL}");
    openclaw.jobs(&[job(json!({"kind": "agentTurn", "message": "Sum up my diary", "model": model}))]).await;
    let (bot, _) = move_in(openclaw).await;
    bot.cli(&["cron", "run", "1"]).await.success();
    bot.wait_for_log("is unavailable").await;
    eventually("the job to be tried again", async || own.requests().len() > 4).await;
    assert_eq!(bot.model.requests().len(), 0);
}

#[tokio::test]
async fn what_will_not_work_as_it_did_is_named_for_checking() {
    let url = "http://127.0.0.1:9";
    let servers = json!({
        "signed": {"url": format!("{url}/mcp"), "transport": "streamable-http", "auth": "oauth"},
        "old": {"url": format!("{url}/sse")},
        "unsure": {"url": format!("{url}/mcp")},
    });
    let plugins = json!({"slots": {"memory": "lancedb"}, "entries": {"lancedb": {}, "voice-call": {}}});
    let mut openclaw = with(Bot::builder(), json!({"mcp": {"servers": servers}, "plugins": plugins})).await;
    let mut in_chat = job(json!({"kind": "agentTurn", "message": "Follow up"}));
    in_chat["sessionTarget"] = "current".into();
    openclaw.jobs(&[in_chat]).await;

    let report = json_of(&openclaw.import(&["--json"]).await.success());
    let checks = ["pinchbot mcp login signed", "old.enabled: false", "servers.unsure", "lancedb", "job diary"];
    assert_has(&report["check"].to_string(), &checks);
    assert_has(&report["left"].to_string(), &["plugin voice-call", "skills that ship"]);
}

#[tokio::test]
async fn a_server_with_oauth_can_be_signed_in_to_after_the_import() {
    let server = pinchbot_fakes::mcp::Hosted::start().await;
    let mut settings = server.settings();
    settings["oauth"] = json!({"scope": "docs.read", "authProfileId": "docs:mcp"});
    let openclaw = with(Bot::builder(), json!({"mcp": {"servers": {"docs": settings}}})).await;
    assert_has(&openclaw.import(&[]).await.success(), &["pinchbot mcp login docs"]);
    openclaw.bot.mcp_login("docs").await;
    assert_eq!(server.state.read(|it| it.asked["scope"].clone()), "docs.read");
    assert_eq!(openclaw.settings()["mcp"]["servers"]["docs"]["auth"], "oauth", "it is no secret");
}

async fn owners_chat(choices: Value, entries: Vec<Value>) -> Bot {
    let mut openclaw = OpenClaw::new(Current, Bot::builder()).await;
    let said = [vec![openclaw.asks(OWNER, false, "hello")], entries, vec![answers("Done.")]].concat();
    openclaw.session(&format!("telegram:direct:{OWNER}"), choices, said).await;
    move_in(openclaw).await.0
}

#[tokio::test]
async fn a_conversation_keeps_its_usage_footer() {
    let bot = owners_chat(json!({"responseUsage": "full"}), Vec::new()).await;
    bot.ask(bot.owner(Telegram), ["At nine."]);
    assert_has(&bot.wait_for_text(bot.owner(Telegram), "At nine.").await, &["fake/scripted"]);
}

#[tokio::test]
async fn a_note_stands_where_a_photo_was() {
    let about = json!({"senderId": OWNER.to_string(), "media": [{"path": "/a.jpg", "contentType": "image/jpeg"}]});
    let photo = message(json!({"role": "user", "content": "my shed", "__openclaw": about}));
    let bot = owners_chat(json!({}), vec![answers("Hi."), photo]).await;
    assert_in_order(&bot.turn(bot.owner(Telegram), "and?").await.raw, &["my shed", "(a picture)"]);
}

#[tokio::test]
async fn the_history_holds_only_calls_that_would_work_here() {
    let call = |id: &str, name: &str, arguments: Value| {
        let call = json!({"type": "toolCall", "id": id, "name": name, "arguments": arguments});
        [message(json!({"role": "assistant", "content": [call]})), result(id, &format!("result of {id}"))]
    };
    let describe = call("first", "tool_describe", json!({"id": "openclaw:core:web_fetch"}));
    let fetch = call("second", "tool_call", json!({"id": "openclaw:core:web_fetch", "args": {"url": "a.test"}}));
    let bot = owners_chat(json!({}), [describe, fetch].concat()).await;
    let request = bot.turn(bot.owner(Telegram), "and?").await;
    assert_has(&request.raw, &[r#"{\"url\":\"a.test\"}"#, "result of second"]);
    assert_lacks(&request.raw, &["tool_describe", "openclaw:core", "result of first"]);
}
