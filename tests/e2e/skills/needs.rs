//! Skills that need a program, a variable, a setting or another system.

use super::*;

/// Each skill with what it needs, and the words by which `skills check` names that.
const LACKING: [(&str, &str, &str); 4] = [
    ("maps", "requires: { bins: ['atlas'] }", "atlas"),
    ("post", "requires: { env: ['POST_KEY'] }", "POST_KEY"),
    ("radio", "requires: { config: ['skills.entries.radio.config.band'] }", "config.band"),
    ("paint", "os: ['win32']", "win32"),
];

/// Beside the skills that lack something, `trains` and `eager` are ready and `idle` is switched off.
async fn with_lacking_skills() -> Bot {
    let builder = LACKING.iter().fold(Bot::builder(), |bot, (name, needs, _)| bot.skill(name, &requiring(needs)));
    builder
        .skill("trains", &requiring("requires: { env: ['RAIL_KEY'] }, primaryEnv: 'RAIL_KEY'"))
        .skill("eager", &requiring("always: true, requires: { bins: ['atlas'] }"))
        .skill("idle", "")
        .config(json!({"skills": {"entries": {"idle": {"enabled": false}, "trains": {"apiKey": "rail-key-123456"}}}}))
        .build()
        .await
}

#[tokio::test]
async fn a_skill_that_lacks_something_or_is_off_is_not_offered() {
    let bot = with_lacking_skills().await;
    let prompt = bot.cli(&["prompt"]).await.success();
    assert_has(&prompt, &["About trains.", "About eager."]);
    assert_lacks(&prompt, &["About idle.", "rail-key"]);
    for (name, ..) in LACKING {
        assert_lacks(&prompt, &[&format!("About {name}.")]);
    }
}

#[tokio::test]
async fn the_list_gives_each_skills_state() {
    let bot = with_lacking_skills().await;
    let list = bot.cli(&["skills", "list"]).await.success();
    let state_of = |name| list.lines().find(|line| line.contains(name)).unwrap().split("  ").next().unwrap();
    assert_eq!(["trains", "idle", "maps"].map(state_of), ["ready", "off", "not eligible"]);
}

#[tokio::test]
async fn check_says_what_a_skill_lacks() {
    let bot = with_lacking_skills().await;
    for (name, _, reason) in LACKING {
        let check = bot.cli(&["skills", "check", name]).await;
        assert_has(&check.stdout, &[reason]);
        check.failure();
    }
    assert_has(&bot.cli(&["skills", "check"]).await.failure(), &["4 of 6"]);
}

#[tokio::test]
async fn the_config_can_give_a_skill_what_it_lacks() {
    let mut bot = with_lacking_skills().await;
    bot.write(".env", "POST_KEY=stamp");
    let entries = json!({"radio": {"config": {"band": "FM"}}, "post": {"env": {"POST_KEY": "${POST_KEY}"}}});
    bot.configure(json!({"skills": {"entries": entries}}));
    for name in ["post", "radio"] {
        assert_has(&bot.cli(&["skills", "check", name]).await.success(), &["is ready"]);
    }
}
