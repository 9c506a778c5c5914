//! An import sends to no provider what stayed with the owner in OpenClaw. An import connects to nothing, and the bots
//! that are started here have only the fakes' addresses.

use std::{fs, os::unix::fs::PermissionsExt};

use pinchbot_fakes::model::{FakeModel, Protocol, SPEECH_START};
use serde_json::{Value, json};

use crate::{
    harness::{Bot, Builder, OWNER, Platform::Telegram, media::Sort},
    importing_state::{Release::*, *},
    support::*,
};

const KEYS: &str =
    "OPENAI_API_KEY=sk-0123456789abcdef\nGROQ_API_KEY=gsk-0123456789abcdef\nBRAVE_API_KEY=0123456789abcdef";
const OWN_SERVER: &str = "http://127.0.0.1:9/v1";
/// OpenClaw knows its address, and Pinchbot does not.
const OWN_MODEL: &str = "vllm/small";

/// What the report has under "Check before you start".
async fn checks(openclaw: &OpenClaw) -> String {
    json_of(&openclaw.import(&["--json"]).await.success())["check"].to_string()
}

async fn with_keys(builder: Builder, theirs: Value) -> OpenClaw {
    let mut openclaw = OpenClaw::new(February, builder).await;
    openclaw.write(".env", KEYS);
    openclaw.configure(theirs);
    openclaw
}

/// Each case has OpenClaw's settings, a pointer into ours, what stands there, and what the owner is asked to check.
async fn check(cases: Vec<(Value, &str, Value, &str)>) {
    for (theirs, pointer, ours, told) in cases {
        let openclaw = with_keys(Bot::builder(), theirs.clone()).await;
        assert_has(&checks(&openclaw).await, &[told]);
        assert_eq!(openclaw.settings().pointer(pointer).unwrap_or(&Value::Null), &ours, "{theirs}");
    }
}

fn media(block: Value) -> Value {
    json!({"tools": {"media": block}})
}

fn defaults(block: Value) -> Value {
    json!({"agents": {"defaults": block}})
}

fn whisper() -> Value {
    json!({"type": "cli", "command": "whisper", "args": ["{{MediaPath}}"]})
}

#[tokio::test]
async fn transcription_that_cannot_stay_local_is_switched_off() {
    let deny_groups = json!({"rules": [{"action": "deny", "match": {"chatType": "group"}}]});
    let settings = [
        media(json!({"audio": {"models": [{"command": "ears", "args": ["{{Prompt}}"]}, {"provider": "openai"}]}})),
        media(json!({"audio": {"models": [{"provider": "vllm", "model": "ears"}, {"provider": "groq"}]}})),
        media(json!({"audio": {"baseUrl": "${NOT_SET}"}})),
        media(json!({"audio": {"scope": deny_groups}})),
        media(json!({"audio": {"enabled": "false"}})),
        json!({"audio": {"transcription": {"command": ["whisper"]}}}),
    ];
    check(settings.map(|it| (it, "/tools/media/audio/enabled", json!(false), "audio.enabled: false")).into()).await;
}

#[tokio::test]
async fn a_provider_still_transcribes_only_if_it_came_before_the_owners_command() {
    let groq = json!({"provider": "groq"});
    let listed = |models: Value| media(json!({"audio": {"models": models}}));
    let preferred = media(json!({"audio": {"models": [groq, whisper()], "preferredModel": "cli:whisper"}}));
    let older = json!({"audio": {"transcription": {"command": ["whisper", "{input}"]}}});
    let place = "/tools/media/audio/models";
    check(vec![
        (listed(json!([groq, whisper()])), place, json!([groq, whisper()]), "the program whisper"),
        (listed(json!([whisper(), groq])), place, json!([whisper()]), "transcription by groq"),
        (preferred, place, json!([whisper()]), "transcription by groq"),
        (older, place, json!([whisper()]), "the program whisper"),
    ])
    .await;
}

#[tokio::test]
async fn a_whisper_program_that_openclaw_found_by_itself_counts() {
    let programs = tempfile::tempdir().unwrap();
    let whisper = programs.path().join("whisper-cli");
    fs::write(&whisper, "").unwrap();
    fs::set_permissions(&whisper, fs::Permissions::from_mode(0o755)).unwrap();
    let openclaw = with_keys(Bot::builder().env("PATH", programs.path().to_str().unwrap()), json!({})).await;
    assert_has(&checks(&openclaw).await, &["whisper-cli"]);
    assert_eq!(openclaw.settings()["tools"]["media"]["audio"]["enabled"], false);
}

#[tokio::test]
async fn a_voice_note_goes_to_the_server_that_got_it_before() {
    let own = FakeModel::start().await;
    let hosted = FakeModel::start().await;
    let mut openclaw = OpenClaw::new(February, Bot::builder()).await;
    let block = |fake: &FakeModel| fake.provider(Protocol::Chat);
    openclaw.configure(json!({"models": {"providers": {"openai": block(&hosted)}}}));
    openclaw.configure(media(json!({"audio": {"baseUrl": block(&own)["baseUrl"]}})));
    assert_has(&checks(&openclaw).await, &["its own address"]);

    let bot = &mut openclaw.bot;
    bot.start().await;
    bot.send_file(bot.owner(Telegram), "", Sort::Voice, "", SPEECH_START);
    bot.wait_for_shown(bot.owner(Telegram), 1).await;
    assert_eq!((own.recordings().len(), hosted.recordings().len()), (1, 0));
}

#[tokio::test]
async fn pictures_that_stayed_local_reach_no_hosted_image_model() {
    let with = |block: Value| json!({"tools": {"media": {"image": block}}, "agents": {"defaults": {"imageModel": "openai/eyes"}}});
    let own = json!({"models": [{"provider": "ollama", "model": "llava"}]});
    let mut unstated = with(own.clone());
    unstated["models"] = json!({"providers": {"groq": {"models": [{"id": "blind"}]}}});
    let place = "/agents/defaults/imageModel";
    check(vec![
        (with(own), place, json!("ollama/llava"), "pictures"),
        (with(json!({"models": [{"type": "cli", "command": "llava"}]})), place, Value::Null, "imageModel"),
        (with(json!({"baseUrl": OWN_SERVER})), place, Value::Null, "imageModel"),
        (with(json!({"enabled": false})), place, Value::Null, "imageModel"),
        (unstated, "/models/providers/groq/models/0/input", json!(["text"]), "pictures"),
    ])
    .await;
}

#[tokio::test]
async fn speech_that_cannot_stay_as_it_was_is_off() {
    let local = json!({"tts": {"auto": "always", "providers": {"tts-local-cli": {"command": "sh -c {{Text}}"}}}});
    let other = json!({"tts": {"auto": "always", "provider": "elevenlabs"}});
    let quiet_agent = json!({"tts": {"auto": "always"}, "agents": {"entries": {"main": {"tts": {"auto": "off"}}}}});
    check([local, other].map(|it| (it, "/messages/tts", Value::Null, "messages.tts")).into()).await;
    check(vec![(quiet_agent, "/messages/tts/auto", json!("off"), "messages.tts.auto")]).await;

    let openclaw = with_keys(Bot::builder(), json!({"tts": {"auto": "always"}})).await;
    openclaw.write("settings/tts.json", r#"{"tts": {"auto": "off"}}"#);
    assert_has(&checks(&openclaw).await, &["messages.tts.auto"]);
}

#[tokio::test]
async fn a_local_address_is_found_outside_the_config_too() {
    let openclaw = with_keys(Bot::builder(), json!({"tts": {"auto": "always"}})).await;
    openclaw.write(".env", format!("{KEYS}\nOPENAI_TTS_BASE_URL={OWN_SERVER}\nANTHROPIC_BASE_URL={OWN_SERVER}"));
    openclaw
        .write("agents/main/agent/models.json", json!({"providers": {"groq": {"baseUrl": OWN_SERVER}}}).to_string());
    openclaw.import(&[]).await.success();
    for block in ["/messages/tts/openai", "/models/providers/anthropic", "/models/providers/groq"] {
        assert_eq!(openclaw.settings().pointer(block).unwrap()["baseUrl"], OWN_SERVER, "{block}");
    }
}

#[tokio::test]
async fn notes_that_were_not_embedded_by_a_provider_are_searched_by_keyword() {
    let with = |mut theirs: Value| {
        crate::harness::merge(&mut theirs, defaults(json!({"memorySearch": {"provider": "openai"}})));
        theirs
    };
    let agent = |search: Value| json!({"agents": {"list": [{"id": "main"}, {"id": "diary", "memorySearch": search}]}});
    let settings = [
        agent(json!({"provider": "local"})),
        agent(json!({"enabled": false})),
        json!({"memory": {"backend": "qmd"}}),
        json!({"plugins": {"slots": {"memory": "none"}}}),
        defaults(json!({"memorySearch": {"remote": {"baseUrl": "${NOT_SET}"}}})),
    ];
    let place = "/agents/defaults/memorySearch/provider";
    check(settings.map(|it| (with(it), place, json!("none"), "memorySearch.provider")).into()).await;
    check(vec![(with(json!({})), place, json!("openai"), "")]).await;
}

#[tokio::test]
async fn web_search_keeps_its_engine_or_is_off() {
    let search = |provider| json!({"tools": {"web": {"search": {"provider": provider}}}});
    let mut own = search("searxng");
    own["plugins"] = json!({"entries": {"searxng": {"config": {"webSearch": {"baseUrl": OWN_SERVER}}}}});
    let no_plugin = json!({"plugins": {"entries": {"brave": {"enabled": false}}}});
    let off = |theirs| (theirs, "/tools/web/search/enabled", json!(false), "search.enabled: false");
    check(vec![
        (own, "/tools/web/search", json!({"provider": "searxng", "baseUrl": OWN_SERVER}), ""),
        off(search("searxng")),
        off(search("ollama")),
        off(no_plugin),
    ])
    .await;
}

#[tokio::test]
async fn a_search_service_gets_its_own_key_and_no_others() {
    let plugin = |key: &str| json!({"config": {"webSearch": {"apiKey": key}}});
    let plugins = json!({"entries": {"brave": plugin("key-of-brave-0123"), "tavily": plugin("key-of-tavily-0123")}});
    let theirs = json!({"plugins": plugins, "tools": {"web": {"search": {"provider": "tavily"}}}});
    let openclaw = with_keys(Bot::builder(), theirs).await;
    openclaw.import(&[]).await.success();
    assert_eq!(openclaw.settings()["tools"]["web"]["search"]["apiKey"], "${TOOLS_WEB_SEARCH_API_KEY}");
    assert_has(&openclaw.bot.read(".env"), &["TOOLS_WEB_SEARCH_API_KEY='key-of-tavily-0123'"]);
}

#[tokio::test]
async fn no_hosted_model_takes_over_from_a_local_one() {
    let second = |block: Value| {
        let mut agent = json!({"id": "diary"});
        crate::harness::merge(&mut agent, block);
        json!({"agents": {"list": [{"id": "main"}, agent]}})
    };
    let beat = json!({"heartbeat": {"model": OWN_MODEL}});
    let mut inherited = second(json!({"heartbeat": {"every": "1h"}}));
    inherited["agents"]["defaults"] = beat.clone();
    let helper = json!({"subagents": {"model": OWN_MODEL}});
    let room = json!({"channels": {"modelByChannel": {"telegram": {"-5": OWN_MODEL}}}});
    let fallbacks = defaults(json!({"model": {"fallbacks": ["groq/first", OWN_MODEL, "openai/last"]}}));
    let told = "your own model";
    check(vec![
        (second(json!({"model": OWN_MODEL})), "/agents/list/1/model", json!("preview"), told),
        (room, "/channels/modelByChannel/telegram/-5", json!("preview"), told),
        (defaults(beat), "/agents/defaults/heartbeat/every", json!("0m"), told),
        (inherited, "/agents/list/1/heartbeat/every", json!("0m"), told),
        (defaults(json!({"heartbeat": {"every": "never"}})), "/agents/defaults/heartbeat/every", json!("0m"), "every"),
        (defaults(helper.clone()), "/tools/deny", json!(["sessions_spawn"]), told),
        (second(helper), "/agents/list/1/tools/deny", json!(["sessions_spawn"]), told),
        (fallbacks, "/agents/defaults/model/fallbacks", json!(["groq/first"]), "openai/last"),
        (
            defaults(json!({"compaction": {"model": OWN_MODEL}})),
            "/agents/defaults/compaction/model",
            Value::Null,
            "compaction",
        ),
    ])
    .await;
}

#[tokio::test]
async fn a_local_server_under_a_services_name_is_never_dropped() {
    let cases = [
        (json!({"baseUrl": "${NOT_SET}"}), "NOT_SET"),
        (json!({"models": [{"id": "small", "baseUrl": OWN_SERVER}]}), "a provider of its own"),
    ];
    for (block, cause) in cases {
        let openclaw = with_keys(Bot::builder(), json!({"models": {"providers": {"openai": block}}})).await;
        assert_has(&openclaw.import(&[]).await.failure(), &[cause]);
    }
}

#[tokio::test]
async fn a_job_on_a_local_model_is_paused() {
    let mut openclaw = OpenClaw::new(February, Bot::builder()).await;
    let job = json!({"id": "a", "name": "diary", "schedule": {"kind": "cron", "expr": "0 8 1 1 *"},
                     "payload": {"kind": "agentTurn", "message": "Sum up my diary", "model": OWN_MODEL}});
    openclaw.jobs(&[job]).await;
    assert_has(&checks(&openclaw).await, &["job diary"]);
    assert_has(&openclaw.bot.cli(&["cron"]).await.success(), &["paused"]);
}

#[tokio::test]
async fn a_conversation_on_a_local_model_reaches_no_other() {
    let mut openclaw = OpenClaw::new(February, Bot::builder()).await;
    let said = vec![openclaw.asks(OWNER, false, "between us"), answers("Noted.")];
    let choice = json!({"providerOverride": "vllm", "modelOverride": "small"});
    openclaw.session(&format!("telegram:direct:{OWNER}"), choice, said).await;
    assert_has(&checks(&openclaw).await, &["/model"]);

    let bot = &mut openclaw.bot;
    bot.start().await;
    bot.say(bot.owner(Telegram), "hello");
    bot.wait_for_text(bot.owner(Telegram), "not a real model").await;
    assert_eq!(bot.model.requests().len(), 0);
}

#[tokio::test]
async fn a_server_of_the_owners_gets_the_voice_notes_though_its_entry_does_not_say_that_it_hears() {
    let entry = json!({"provider": "openai", "model": "whisper-1", "baseUrl": OWN_SERVER});
    let theirs = media(json!({"models": [entry]}));
    check(vec![(theirs, "/tools/media/audio/models/0/baseUrl", OWN_SERVER.into(), "its own address")]).await;
}

#[tokio::test]
async fn the_models_that_make_pictures_are_kept_up_to_the_first_that_cannot_be_used() {
    let place = "/agents/defaults/imageGenerationModel";
    let older = |choice: Value| defaults(json!({"imageGenerationModel": choice}));
    let newer = |choice: Value| defaults(json!({"mediaModels": {"image": choice}}));
    let only = |model: &str| json!({"primary": model, "fallbacks": []});
    let with_others = json!({"primary": "openai/a", "fallbacks": ["fal/flux", "openai/b"], "timeoutMs": 1000});
    check(vec![
        (
            older("openai/gpt-image-2".into()),
            place,
            only("openai/gpt-image-2"),
            "last day for this model is 2027-02-10",
        ),
        (newer(json!({"primary": "openai-codex/a"})), place, only("openai/a"), "alsoAllow"),
        (newer(with_others), place, only("openai/a"), "fal/flux, openai/b"),
        (older(json!({"primary": "comfy/workflow", "fallbacks": ["openai/a"]})), place, Value::Null, "comfy/workflow"),
        (older("google/a".into()), place, Value::Null, "needs a key"),
    ])
    .await;
}
