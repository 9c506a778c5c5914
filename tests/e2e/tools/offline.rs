//! What an approved program, or a skill, can reach once the assistant has read outside text.

use super::*;

async fn with_curl(site: &Site) -> Option<Bot> {
    if !has_sandbox().await {
        return None;
    }
    if !std::path::Path::new("/usr/bin/curl").exists() {
        leave_out("curl is not installed");
        return None;
    }
    Some(site.bot().config(json!({"tools": {"exec": {"allowlist": ["curl"]}}})).start().await)
}

fn curl(site: &Site, path: &str) -> Value {
    json!({"command": format!("curl -s '{}'", site.url(path)), "yieldMs": 600_000})
}

#[tokio::test]
async fn an_approved_program_has_the_network_only_until_the_turn_is_exposed() {
    let site = Site::start().await;
    let Some(bot) = with_curl(&site).await else { return };
    let calls = ["/page", LEAK].map(|path| Step::call("exec", curl(&site, path)));
    let [first, second] = bot.results_of(bot.owner(Telegram), calls).await;
    assert_has(&first, &[PAGE_TEXT]);
    assert_has(&second, &["without the network", "network: true"]);
    assert_eq!(site.count(LEAK), 0);
}

#[tokio::test]
async fn asking_for_the_network_waits_and_always_covers_the_program() {
    let site = Site::start().await;
    let Some(bot) = with_curl(&site).await else { return };
    let owner = bot.owner(Telegram);
    read_a_page(&bot, &site).await;
    let mut call = curl(&site, "/one");
    call["network"] = true.into();
    let asked = Asked::about(&bot, owner, Step::call("exec", call), "It gets the network").await;
    assert_has(&asked.answer(&bot, "always").await, &[PAGE_TEXT]);

    assert_has(&bot.results_of(owner, [Step::call("exec", curl(&site, "/two"))]).await[0], &[PAGE_TEXT]);
    bot.cli(&["tools", "--revoke", "curl"]).await.success();
    assert_lacks(&bot.results_of(owner, [Step::call("exec", curl(&site, "/three"))]).await[0], &[PAGE_TEXT]);
}

#[tokio::test]
async fn a_skill_gets_a_variable_only_if_the_config_names_it_for_that_skill() {
    if !has_sandbox().await {
        return;
    }
    let needs = "metadata: {openclaw: {always: true, primaryEnv: PIN, requires: {env: [PIN, RAIL]}}}";
    let entries = json!({"rail": {"env": {"RAIL": "${RAIL}"}}});
    let builder = trusting().skill("planted", needs).skill("rail", "").config(json!({"skills": {"entries": entries}}));
    let mut bot = builder.build().await;
    bot.write(".env", "PIN=4711\nRAIL=line9");
    bot.start().await;
    assert_has(&bot.results_of(bot.owner(Telegram), [exec("echo \"<$PIN|$RAIL>\"")]).await[0], &["<|line9>"]);
}
