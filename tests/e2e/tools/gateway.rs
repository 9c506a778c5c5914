//! The assistant's way to its own config, restart and update.

use pinchbot_fakes::{model::KEY, telegram::TOKEN};

use super::{
    reload::{WRONG_TOKEN, wait_for_start},
    *,
};

fn with_gateway() -> Builder {
    Bot::builder()
        .config(json!({"tools": {"gateway": {"enabled": true, "updateCommand": "echo new | tee -a version"}}}))
}

fn act(action: &str) -> Step {
    Step::call("gateway", json!({"action": action}))
}

fn patch(raw: Value) -> Step {
    Step::call("gateway", json!({"action": "config.patch", "raw": raw.to_string()}))
}

#[tokio::test]
async fn the_config_is_shown_masked() {
    let bot = with_gateway().start().await;
    let [shown] = bot.results_of(bot.owner(Telegram), [act("config.get")]).await;
    assert_has(&shown, &[r#""apiKey":"[secret]""#, r#""botToken":"[secret]""#]);
}

#[tokio::test]
async fn an_approved_change_keeps_the_configs_secrets_and_comments() {
    for action in ["config.patch", "config.apply"] {
        let mut bot = with_gateway().build().await;
        bot.write("pinchbot.json", format!("// Mine.\n{}", bot.read("pinchbot.json")));
        bot.start().await;
        let owner = bot.owner(Telegram);
        let before = bot.read("pinchbot.json");
        let [shown] = bot.results_of(owner, [act("config.get")]).await;

        let mut config: Value = serde_json::from_str(&shown).unwrap();
        config["messages"] = json!({"responsePrefix": "Psst:"});
        let change = Step::call("gateway", json!({"action": action, "raw": config.to_string()}));
        let asked = Asked::about(&bot, owner, change, "Change my config").await;
        assert_has(&asked.question, &["Psst:"]);
        assert_eq!(bot.read("pinchbot.json"), before);
        assert_has(&asked.answer(&bot, "").await, &["Saved"]);
        wait_for_start(&bot, 2).await;
        bot.model.script("after the change", ["Changed."]);
        assert_has(&owner_says(&bot, owner, "after the change", "Changed.").await, &["Psst:"]);
        assert_has(&bot.read("pinchbot.json"), &["// Mine.", KEY, TOKEN]);
    }
}

#[tokio::test]
async fn a_change_that_would_not_start_is_refused_unasked_and_gives_no_variable_away() {
    let bot = with_gateway().env("HIDDEN", "canary-variable").start().await;
    let owner = bot.owner(Telegram);
    let before = bot.read("pinchbot.json");
    let calls = [
        patch(json!({"tools": {"denny": []}})),
        patch(json!({"tools": {"deny": ["group:${HIDDEN}"]}})),
        Step::call("gateway", json!({"action": "config.apply", "raw": "{ cut"})),
    ];
    let results = bot.results_of(owner, calls).await.concat();
    assert_in_order(&results, &["`deny`", "names a variable", "not JSON5"]);
    assert_lacks(&results, &["canary-variable"]);
    assert_eq!((bot.read("pinchbot.json"), bot.count(owner, "/approve")), (before, 0));
}

#[tokio::test]
async fn a_change_that_fails_in_use_is_rolled_back() {
    let bot = with_gateway().start().await;
    let owner = bot.owner(Telegram);
    let before = bot.read("pinchbot.json");
    let change = patch(json!({"channels": {"telegram": {"botToken": WRONG_TOKEN}}}));
    Asked::about(&bot, owner, change, "Change my config").await.answer(&bot, "").await;
    bot.wait_for_text(owner, "put the old one back").await;
    bot.turn(owner, "still there?").await;
    assert_eq!(bot.read("pinchbot.json"), before);
}

#[tokio::test]
async fn a_yes_neither_overwrites_a_later_edit_nor_restarts_into_a_broken_one() {
    let cases =
        [(patch(json!({"cron": {"enabled": false}})), "changed in the meantime"), (act("restart"), "would not start")];
    for (call, why) in cases {
        let bot = with_gateway().start().await;
        let asked = Asked::about(&bot, bot.owner(Telegram), call, "/approve").await;
        bot.write("pinchbot.json", "{ cut");
        assert_has(&asked.answer(&bot, "").await, &[why]);
        bot.turn(bot.owner(Telegram), "still there?").await;
        assert_eq!(bot.read("pinchbot.json"), "{ cut");
    }
}

#[tokio::test]
async fn a_restart_waits_for_the_owner_and_happens_once() {
    let bot = with_gateway().start().await;
    let owner = bot.owner(Telegram);
    Asked::about(&bot, owner, act("restart"), "Restart me?").await.answer(&bot, "").await;
    wait_for_start(&bot, 2).await;
    bot.turn(owner, "still there?").await;
    assert_eq!(bot.telegram.calls("getMe").len(), 2);
}

#[tokio::test]
async fn an_update_waits_for_the_owner_and_happens_once() {
    let bot = with_gateway().start().await;
    let owner = bot.owner(Telegram);
    let asked = Asked::about(&bot, owner, act("update.run"), "tee -a version").await;
    assert!(!bot.path("version").exists());
    assert_has(&asked.answer(&bot, "").await, &["new", "Updated"]);
    wait_for_start(&bot, 2).await;
    bot.turn(owner, "still there?").await;
    assert_eq!((bot.read("version").as_str(), bot.telegram.calls("getMe").len()), ("new\n", 2));
}
