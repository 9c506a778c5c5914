//! What stops an import.

use super::*;

#[tokio::test]
async fn a_script_is_told_that_the_owner_is_missing() {
    let openclaw = lived_in(February).await;
    let refusal = openclaw.bot.cli(&["import", "openclaw"]).await.failure();
    assert_has(&refusal, &["--owner is missing", "telegram:4242 (paired)"]);
    assert!(!openclaw.bot.path("").exists());
}

#[tokio::test]
async fn an_owner_that_is_no_user_id_is_refused() {
    let openclaw = lived_in(February).await;
    for id in ["@sam", "telegram:*", "123", "irc:123", "telegram:-100123"] {
        assert_has(&openclaw.bot.cli(&["import", "openclaw", "--owner", id]).await.failure(), &[id, "user id"]);
    }
    assert!(!openclaw.bot.path("").exists());
}

#[tokio::test]
async fn a_damaged_folder_is_named_and_nothing_is_written() {
    let transcript = format!("agents/main/sessions/telegram_direct_{OWNER}.jsonl");
    let cases = [
        (February, "openclaw.json", "{\n  agents: {", "openclaw.json:2"),
        (February, "openclaw.json", "", "holds no settings"),
        (February, "openclaw.json", "{$include: 'openclaw.json'}", "circle"),
        (February, "openclaw.json", "{$include: '..'}", "leads out"),
        (February, "openclaw.json", "{agents: {list: [{id: '../up'}]}}", "../up"),
        (February, "openclaw.json", "{channels: {telegram: {dmPolicy: 'shut'}}}", "channels.telegram.dmPolicy"),
        (February, "cron/jobs.json", "{\"jobs\": [", "jobs.json:1"),
        (February, "credentials/telegram-allowFrom.json", "7", "telegram-allowFrom.json is damaged"),
        (February, INDEX, "{,", "sessions.json:1"),
        (February, &transcript, "{}\nnonsense\n{}\n", "is damaged: line 2"),
        (
            February,
            STATE_TABLES,
            "not a database, though long enough to be taken for one",
            "openclaw.sqlite is damaged",
        ),
    ];
    for (release, file, content, cause) in cases {
        let openclaw = lived_in(release).await;
        openclaw.write(file, content);
        assert_has(&openclaw.import(&[]).await.failure(), &[cause, "Nothing was changed"]);
        assert!(!openclaw.bot.path("").exists(), "{file}");
        if file == transcript {
            assert_has(&openclaw.import(&["--no-transcripts"]).await.success(), &["sessions of main (1)"]);
        }
    }
}

#[tokio::test]
async fn a_home_with_things_of_its_own_is_left_as_it_is() {
    let cases = [
        ("pinchbot.json", "{}", "pinchbot.json"),
        ("workspace/MEMORY.md", "Mine.", "workspace/MEMORY.md"),
        (".env", "SHED_CODE=other", "SHED_CODE in .env"),
    ];
    for (file, content, named) in cases {
        let openclaw = lived_in(February).await;
        openclaw.write(".env", "SHED_CODE=7314");
        openclaw.bot.write(file, content);
        let before = snapshot(&openclaw.bot.path(""));
        assert_has(&openclaw.import(&[]).await.failure(), &["would be overwritten", named]);
        assert!(snapshot(&openclaw.bot.path("")) == before, "{file}");
    }
}

#[tokio::test]
async fn a_home_whose_bot_runs_or_has_the_same_conversation_is_refused() {
    let mut openclaw = lived_in(February).await;
    openclaw.import(&["--no-transcripts"]).await.success();
    openclaw.bot.start().await;
    openclaw.bot.turn(openclaw.bot.owner(Telegram), "hello").await;
    assert_has(&openclaw.import(&[]).await.failure(), &["Pinchbot is running"]);
    openclaw.bot.stop().await;
    assert_has(&openclaw.import(&[]).await.failure(), &["the conversation main:main"]);
}

#[tokio::test]
async fn a_home_that_leads_into_the_source_is_refused() {
    let openclaw = lived_in(February).await;
    openclaw.bot.write(".env", "");
    symlink(openclaw.folder.join("workspace"), openclaw.bot.path("workspace")).unwrap();
    assert_has(&openclaw.import(&[]).await.failure(), &["is only read"]);
}

#[tokio::test]
async fn a_model_that_has_only_a_sign_in_waits_for_a_key() {
    let mut openclaw = OpenClaw::new(February, Bot::builder().defaults(json!({"model": "anthropic/claude"}))).await;
    openclaw.profiles(json!({"anthropic:a": {"type": "oauth", "provider": "anthropic", "access": "a"}})).await;
    assert_has(&openclaw.import(&[]).await.failure(), &["would not start", "ANTHROPIC_API_KEY", "sign-in"]);
    openclaw.bot.write(".env", "ANTHROPIC_API_KEY=typed-in\n");
    openclaw.import(&[]).await.success();
    assert_has(&openclaw.bot.read(".env"), &["typed-in", TOKEN]);
}
