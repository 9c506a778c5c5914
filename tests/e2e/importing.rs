//! `pinchbot import openclaw`: what comes over.

mod behaviour;
mod commands;
mod refusals;

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
};

use pinchbot_fakes::{model::KEY, telegram::TOKEN};
use serde_json::{Value, json};

use crate::{
    harness::{
        Bot, OWNER,
        Platform::Telegram,
        workspace::{AGENTS, MEMORY_CANARY, TOOLS_CANARY, skill},
    },
    importing_state::{Release::*, *},
    support::*,
};

/// An OpenClaw folder with a workspace, skills, a pairing, a job and a conversation.
async fn lived_in(release: Release) -> OpenClaw {
    let mut openclaw = OpenClaw::new(release, Bot::builder().skill("tea", "").file("BOOTSTRAP.md", "Who am I?")).await;
    let workspace = "/Users/someone-else/.openclaw/workspace";
    openclaw.configure(json!({"agents": {"defaults": {"workspace": workspace}}, "gateway": {"port": 18789}}));
    openclaw.write("skills/bread/SKILL.md", skill("bread", ""));
    openclaw.pair(4242).await;
    let job = json!({"id": "a", "name": "beans", "schedule": {"kind": "cron", "expr": "0 8 1 1 *", "tz": "Asia/Tokyo"},
                     "payload": {"kind": "agentTurn", "message": "Sow the beans"}});
    openclaw.jobs(&[job]).await;
    let said = vec![openclaw.asks(OWNER, false, "the ferry is at nine"), answers("Noted.")];
    openclaw.session(&format!("telegram:direct:{OWNER}"), json!({}), said).await;
    openclaw
}

#[tokio::test]
async fn the_report_names_what_came_over_and_what_did_not() {
    for release in Release::ALL {
        let report = lived_in(release).await.import(&[]).await.success();
        assert_has(&report, &["Skills: 2.", "gateway", "BOOTSTRAP.md", "workspace/SOUL.md"]);
    }
}

async fn imported(release: Release) -> OpenClaw {
    let openclaw = lived_in(release).await;
    openclaw.import(&[]).await.success();
    openclaw
}

#[tokio::test]
async fn secrets_end_up_only_in_a_private_env_file() {
    for release in Release::ALL {
        let bot = &imported(release).await.bot;
        for secret in [TOKEN, KEY] {
            assert_eq!(bot.files_holding(secret), [bot.path(".env")]);
        }
        assert_eq!(fs::metadata(bot.path(".env")).unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[tokio::test]
async fn the_imported_bot_starts_as_it_was() {
    for release in Release::ALL {
        let bot = &mut imported(release).await.bot;
        assert_has(&bot.cli(&["cron"]).await.success(), &["beans", "01-01 08:00 Asia/Tokyo", "Sow the beans"]);
        bot.start().await;
        let request = bot.turn(bot.owner(Telegram), "hello").await;
        assert_has(&request.raw, &[MEMORY_CANARY, "About tea.", "About bread.", "the ferry is at nine", "Noted."]);
        assert_lacks(&request.raw, &["Who am I?", "untrusted metadata"]);
        assert_nothing_private(&*bot.turn(bot.direct(Telegram, 4242), "hello").await);
        assert_lacks(&bot.log(), &["unknown key", "no such setting"]);
        assert_nothing_refused(bot);
    }
}

#[tokio::test]
async fn neither_the_import_nor_the_imported_bot_touches_the_source() {
    for release in Release::ALL {
        let mut openclaw = lived_in(release).await;
        let before = snapshot(&openclaw.folder);
        openclaw.import(&[]).await.success();
        openclaw.bot.start().await;
        for seat in [openclaw.bot.owner(Telegram), openclaw.bot.direct(Telegram, 4242)] {
            openclaw.bot.turn(seat, "hello").await;
        }
        assert!(snapshot(&openclaw.folder) == before, "{release:?}");
    }
}

#[tokio::test]
async fn a_dry_run_tells_what_the_import_does() {
    for release in Release::ALL {
        let openclaw = lived_in(release).await;
        let report = async |flags| serde_json::from_str::<Value>(&openclaw.import(flags).await.success()).unwrap();
        let mut foretold = report(&["--json", "--dry-run"][..]).await;
        assert!(!openclaw.bot.path("").exists());
        foretold["dryRun"] = false.into();
        assert_eq!(report(&["--json"]).await, foretold);
        let counts = ["pairings", "jobs", "chats", "messages"].map(|name| foretold["imported"][name].as_u64().unwrap());
        assert_eq!(counts, [1, 1, 1, 2]);
    }
}

#[tokio::test]
async fn a_second_import_adds_nothing() {
    for release in Release::ALL {
        let openclaw = imported(release).await;
        let keys = openclaw.bot.read(".env");
        openclaw.bot.cli(&["cron", "remove", "1"]).await.success();
        let report = json_of(&openclaw.import(&["--json"]).await.success());
        assert!(report["imported"].as_object().unwrap().values().all(|count| count == 0));
        assert_eq!(openclaw.bot.read(".env"), keys);
        assert_has(&openclaw.bot.cli(&["cron"]).await.success(), &["no jobs"]);
    }
}

#[tokio::test]
async fn keys_are_found_wherever_they_were_kept_and_references_stay_references() {
    for release in Release::ALL {
        let mut openclaw = OpenClaw::new(release, Bot::builder().env("FROM_SHELL", "shell-value-0123456789")).await;
        openclaw.write(".env", "SAVED_KEY=saved value $1 # note\nDATABASE_URL=postgres://another/program\n");
        openclaw.write("vault.json", r#"{"keys": {"one": "vault-value-0123456789"}}"#);
        openclaw
            .write("parts/skills.json5", "{entries: {bare: {apiKey: 'SAVED_KEY'}, text: {apiKey: 'text-0123456789'}}}");
        let refer = |source, id| json!({"apiKey": {"source": source, "provider": source, "id": id}});
        openclaw.configure(json!({
            "secrets": {"providers": {"file": {"path": "vault.json"}, "exec": {"command": "/bin/false"}}},
            "skills": {"$include": "parts/skills.json5", "entries": {
                "shell": refer("env", "FROM_SHELL"), "vault": refer("file", "/keys/one"), "run": refer("exec", "x")}},
            "agents": {"defaults": {"model": {"fallbacks": ["anthropic/claude", "groq/fast"]}}},
        }));
        let profiles = json!({
            "groq:a": {"type": "api_key", "provider": "groq", "key": "groq-value-0123456789"},
            "anthropic:a": {"type": "oauth", "provider": "anthropic", "refresh": "refresh-value-0123456789"},
        });
        openclaw.profiles(profiles).await;

        let report = openclaw.import(&[]).await.success();
        assert_has(&report, &["variable FROM_SHELL", "SKILLS_ENTRIES_RUN_API_KEY", "anthropic:a", "DATABASE_URL"]);
        assert_lacks(&(report + &openclaw.bot.read("pinchbot.json")), &["0123456789"]);
        let settings = openclaw.settings();
        let saved = openclaw.bot.read(".env");
        assert_eq!(settings["skills"]["entries"]["shell"]["apiKey"], "${FROM_SHELL}");
        assert_eq!(settings["skills"]["entries"]["bare"]["apiKey"], "${SAVED_KEY}");
        assert_eq!(settings["agents"]["defaults"]["model"]["fallbacks"], json!(["groq/fast"]));
        assert_has(&saved, &["SAVED_KEY='saved value $1'", "GROQ_API_KEY='groq-value", "vault-value", "text-0123"]);
        assert_lacks(&saved, &["shell-value", "refresh-value", "postgres"]);
    }
}

#[tokio::test]
async fn every_variable_that_only_the_shell_has_is_named() {
    let mut openclaw = OpenClaw::new(February, Bot::builder().env("FIRST_HALF", "a").env("SECOND_HALF", "b")).await;
    openclaw.configure(json!({"messages": {"responsePrefix": "${FIRST_HALF}${SECOND_HALF} $${ONLY_TEXT}"}}));
    let report = openclaw.import(&[]).await.success();
    assert_has(&report, &["variable FIRST_HALF", "variable SECOND_HALF"]);
    assert_lacks(&report, &["ONLY_TEXT"]);
}

#[tokio::test]
async fn tool_notes_that_a_newer_release_moved_are_back_in_their_file_and_out_of_groups() {
    let mut openclaw = OpenClaw::new(Current, Bot::builder().open()).await;
    let notes = format!("# Notes\n\n## Printers\n\n{TOOLS_CANARY}\n");
    let merged =
        format!("{AGENTS}\n\n## Tools\n\n### Local notes (migrated from TOOLS.md)\n\n{notes}\n## Manners\n\nBow.\n");
    openclaw.write("workspace/AGENTS.md", merged);
    openclaw.write("backups/tools-md-migration/main-1.md", &notes);
    fs::remove_file(openclaw.folder.join("workspace/TOOLS.md")).unwrap();

    assert_has(&openclaw.import(&[]).await.success(), &["back in TOOLS.md", "Manners"]);
    let bot = &mut openclaw.bot;
    assert_eq!(bot.read("workspace/TOOLS.md"), notes);
    bot.start().await;
    let request = bot.turn(bot.group(Telegram), "hello").await;
    assert_nothing_private(&request);
    assert_has(&request.system(), &[AGENTS, "Bow."]);
}

#[tokio::test]
async fn a_heartbeat_list_that_a_newer_release_moved_is_back_in_its_file() {
    let mut openclaw = OpenClaw::new(Current, Bot::builder().open()).await;
    openclaw.jobs(&[json!({"id": "beat", "declarationKey": "heartbeat:main", "payload": {"kind": "heartbeat"}})]).await;
    openclaw.insert(STATE_TABLES, "INSERT INTO cron_job_scratch VALUES ('', 'beat', '- Check the hens')", &[]).await;
    assert_has(&openclaw.import(&[]).await.success(), &["Jobs: 0"]);
    assert_eq!(openclaw.bot.read("workspace/HEARTBEAT.md"), "- Check the hens");
}

/// Two agents share `workspace-club`, which holds a script and two links. Returns the import's report too.
async fn imported_with_a_club() -> (OpenClaw, String) {
    let mut openclaw = OpenClaw::new(Current, Bot::builder()).await;
    openclaw.write("workspace-club/SOUL.md", "Loud.");
    openclaw.write("workspace-club/run.sh", "true");
    let club = openclaw.folder.join("workspace-club");
    fs::set_permissions(club.join("run.sh"), fs::Permissions::from_mode(0o755)).unwrap();
    symlink(club.join("SOUL.md"), club.join("alias.md")).unwrap();
    symlink("../openclaw.json", club.join("settings")).unwrap();
    openclaw.configure(json!({"agents": {"entries": {"club": {}, "main": {}, "twin": {"workspace": club}}}}));
    let report = openclaw.import(&[]).await.success();
    (openclaw, report)
}

#[tokio::test]
async fn each_agent_keeps_its_workspace() {
    let (openclaw, _) = imported_with_a_club().await;
    let agents = json!([{"id": "main"}, {"id": "club"}, {"id": "twin", "workspace": "workspace-club"}]);
    assert_eq!(openclaw.settings()["agents"]["list"], agents);
    let path = |name: &str| openclaw.bot.path(&format!("workspace-club/{name}"));
    assert_eq!(fs::metadata(path("run.sh")).unwrap().permissions().mode() & 0o777, 0o700);
}

#[tokio::test]
async fn no_link_leads_back_to_the_source() {
    let (openclaw, report) = imported_with_a_club().await;
    assert_has(&report, &["workspace-club/settings"]);
    let path = |name: &str| openclaw.bot.path(&format!("workspace-club/{name}"));
    assert_eq!(path("alias.md").canonicalize().unwrap(), path("SOUL.md").canonicalize().unwrap());
    assert!(!path("settings").exists());
}

#[tokio::test]
async fn the_manuals_commands_work() {
    let mut openclaw = lived_in(Current).await;
    openclaw.configure(json!({"agents": {"defaults": {"workspace": null}}}));
    let commands = include_str!("../../docs/openclaw.md").lines().filter_map(|line| line.strip_prefix("pinchbot "));
    let commands: Vec<Vec<_>> =
        commands.map(|line| line.split('#').next().unwrap().split_whitespace().collect()).collect();
    assert_eq!(commands.len(), 3);
    for words in commands {
        openclaw.bot.cli(&words).await.success();
    }
}
