//! OpenClaw's command jobs.

use serde_json::{Value, json};

use crate::{
    harness::{Bot, Platform::Telegram, fresh_group, merge},
    importing_state::{OpenClaw, Release},
    sandbox::has_sandbox,
    support::*,
};

fn job(name: &str, changes: Value) -> Value {
    let mut job = json!({"id": name, "name": name, "schedule": {"kind": "cron", "expr": "0 8 1 1 *"},
                         "payload": {"kind": "command", "argv": ["sh", "-lc", "echo hello"]}});
    merge(&mut job, changes);
    job
}

async fn imported(openclaw: &mut OpenClaw, jobs: &[Value]) -> String {
    openclaw.jobs(jobs).await;
    openclaw.import(&[]).await.success()
}

#[tokio::test]
async fn a_command_job_runs_at_its_time_in_the_copied_workspace_and_sends_its_first_output() {
    if !has_sandbox().await {
        return;
    }
    let mut openclaw = OpenClaw::new(Release::Current, Bot::builder()).await;
    openclaw.write("workspace/my tools/tank.sh", r#"echo "$PLACE $1 $(cat)""#);
    let folder = openclaw.folder.canonicalize().unwrap().join("workspace/my tools");
    let payload =
        json!({"argv": ["sh", "tank.sh", "it's $at"], "cwd": folder, "env": {"PLACE": "Shed:"}, "input": "15"});
    let report = imported(&mut openclaw, &[job("tank", json!({"payload": payload}))]).await;
    assert_has(&report, &["Jobs: 1", "job tank", "it is now a watch"]);

    let bot = &mut openclaw.bot;
    bot.start().await;
    assert_has(&bot.cli(&["cron", "list", "1"]).await.success(), &["Not checked yet"]);
    bot.cli(&["cron", "run", "1"]).await.success();
    bot.wait_for_text(bot.owner(Telegram), "Shed: it's $at 15").await;
    assert!(bot.model.requests().is_empty());
}

#[tokio::test]
async fn a_command_job_that_cannot_come_over_as_it_was_says_why() {
    let mut openclaw = OpenClaw::new(Release::Current, Bot::builder().open()).await;
    let to_a_group = json!({"mode": "announce", "channel": "telegram", "to": fresh_group().to_string()});
    let jobs = [
        job("silent", json!({"delivery": {"mode": "none"}})),
        job("keyed", json!({"payload": {"env": {"API_KEY": "hunter2-hunter2"}}})),
        job("shared", json!({"delivery": to_a_group})),
        job("empty", json!({"payload": {"argv": []}})),
    ];
    let told = imported(&mut openclaw, &jobs).await;
    assert_has(&told, &["Jobs: 3", "API_KEY", "sandbox.passEnv", "a grant of exec", "not a list of words"]);

    let listed = report(&openclaw.bot, "cron").await;
    let named = |name: &str| listed.as_array().unwrap().iter().find(|job| job["name"] == name).unwrap();
    assert_eq!(named("silent")["watch"], "sh -lc 'echo hello' >/dev/null 2>&1");
    assert_eq!(["silent", "keyed", "shared"].map(|name| named(name)["paused"] == true), [false, true, true]);
    assert_lacks(&format!("{told}{listed}"), &["hunter2"]);
}

#[tokio::test]
async fn a_command_that_may_hold_a_secret_is_not_set_where_a_room_could_list_it() {
    let mut openclaw = OpenClaw::new(Release::Current, Bot::builder().open()).await;
    let delivery = json!({"mode": "announce", "channel": "telegram", "to": fresh_group().to_string()});
    let commands = [
        ("header", json!(["sh", "-lc", "./scores -H 'Authorization: Bearer hunter2'"])),
        ("flag", json!(["./scores", "--token", "hunter2"])),
        ("plain", json!(["./scores", "--today"])),
    ];
    let jobs = commands.map(|(name, argv)| job(name, json!({"delivery": delivery, "payload": {"argv": argv}})));
    assert_has(&imported(&mut openclaw, &jobs).await, &["Jobs: 3", "it now reports to you"]);

    for job in report(&openclaw.bot, "cron").await.as_array().unwrap() {
        let has_secret = job["watch"].as_str().unwrap().contains("hunter2");
        assert_eq!((job["chat"] == "main:main", job["paused"] == true), (has_secret, true), "{job}");
    }
}
