//! A hosted MCP server that needs a sign-in, through the binary.

use pinchbot_fakes::{
    mcp::{CLIENT_SECRET, Hosted},
    proxy::Proxy,
};

use super::*;
use crate::harness::eventually;

const HELLO: &str = "Hello from the cloud.";
const COMMAND: &str = "pinchbot mcp login cloud";

fn with(builder: Builder, server: &Hosted) -> Builder {
    builder.config(json!({"mcp": {"servers": {"cloud": server.settings()}}}))
}

pub async fn signed_in(builder: Builder) -> (Bot, Hosted) {
    let server = Hosted::start().await;
    let mut bot = with(builder, &server).build().await;
    bot.mcp_login("cloud").await;
    bot.start().await;
    (bot, server)
}

async fn hello(bot: &Bot) -> String {
    let [result] = bot.results_of(bot.owner(Telegram), [Step::call("cloud__hello", "{}")]).await;
    result
}

#[tokio::test]
async fn the_owner_is_asked_to_sign_in_and_the_running_bot_then_has_the_tools() {
    let server = Hosted::start().await;
    let bot = with(Bot::builder(), &server).start().await;
    assert!(!bot.turn(bot.owner(Telegram), "hello").await.contains("cloud__hello"));
    assert_has(&bot.wait_for_text(bot.owner(Telegram), "needs you to sign in").await, &[COMMAND]);
    bot.mcp_login("cloud").await;
    assert_has(&hello(&bot).await, &[HELLO]);
}

#[tokio::test]
async fn a_browser_on_the_same_machine_finishes_the_sign_in_with_nothing_pasted() {
    let server = Hosted::start().await;
    let bot = with(Bot::builder(), &server).build().await;
    let (mut terminal, redirect) = bot.begin_mcp_login("cloud").await;
    let browser = reqwest::Client::builder().no_proxy().build().unwrap();
    browser.get(redirect.join("/favicon.ico").unwrap()).send().await.unwrap();
    assert_has(&browser.get(redirect).send().await.unwrap().text().await.unwrap(), &["close this page"]);
    terminal.expect("Signed in to cloud").await;
}

#[tokio::test]
async fn a_wrong_paste_is_explained_and_can_be_repeated() {
    let server = Hosted::start().await;
    let bot = with(Bot::builder(), &server).build().await;
    let (mut terminal, redirect) = bot.begin_mcp_login("cloud").await;
    for wrong in ["7314".to_owned(), redirect.as_str().replace("state=", "state=x")] {
        terminal.type_line(&wrong);
        terminal.expect("not the answer to this sign-in").await;
    }
    terminal.type_line(&format!("  {redirect} "));
    terminal.expect("Signed in to cloud").await;
}

#[tokio::test]
async fn a_sign_in_that_cannot_work_says_why() {
    let site = Site::start().await;
    let server = Hosted::start().await;
    let mut elsewhere = server.settings();
    elsewhere["oauth"] = json!({"redirectUrl": "https://home.test/back"});
    let servers = json!({
        "keyed": {"url": site.url("/mcp")},
        "plain": {"url": site.url("/mcp"), "auth": "oauth"},
        "elsewhere": elsewhere,
    });
    let bot = Bot::builder().config(json!({"mcp": {"servers": servers}})).build().await;
    let cases = [
        ("absent", "there are [elsewhere, keyed, plain]"),
        ("keyed", "auth: \"oauth\""),
        ("plain", "it offers no sign-in with OAuth"),
        ("elsewhere", "no address was pasted"),
    ];
    for (name, why) in cases {
        assert_has(&bot.cli(&["mcp", "login", name]).await.failure(), &[why]);
    }
}

#[tokio::test]
async fn the_owner_hears_once_of_each_lapse_even_across_a_restart() {
    let (mut bot, server) = signed_in(Bot::builder()).await;
    let owner = bot.owner(Telegram);
    for lapses in 1..=2 {
        server.revoke_sign_in();
        assert_has(&hello(&bot).await, &["has lapsed", COMMAND]);
        eventually("the notice", async || bot.count(owner, COMMAND) == lapses).await;
        bot.wait_until_at_rest().await;
        bot.restart().await;
        assert_has(&hello(&bot).await, &["has lapsed"]);
        bot.mcp_login("cloud").await;
        assert_has(&hello(&bot).await, &[HELLO]);
        assert_eq!(bot.count(owner, COMMAND), lapses);
    }
}

#[tokio::test]
async fn doctor_says_whether_the_sign_in_holds() {
    let (bot, server) = signed_in(Bot::builder()).await;
    assert_has(&bot.cli(&["doctor"]).await.stdout, &["cloud lists its tools"]);
    server.revoke_sign_in();
    assert_has(&bot.cli(&["doctor"]).await.stdout, &["it has lapsed", COMMAND]);
}

#[tokio::test]
async fn a_logout_reaches_the_running_bot() {
    let (bot, _server) = signed_in(Bot::builder()).await;
    assert_has(&hello(&bot).await, &[HELLO]);
    assert_has(&bot.cli(&["mcp", "logout", "cloud"]).await.success(), &["Signed out of cloud"]);
    assert_has(&hello(&bot).await, &["it needs a sign-in"]);
}

#[tokio::test]
async fn a_renewed_token_is_in_its_own_file_and_nowhere_else() {
    let (bot, server) = signed_in(Bot::builder().env("PINCHBOT_LOG", "trace")).await;
    server.revoke_access_token();
    let [echoed] = bot.results_of(bot.owner(Telegram), [Step::call("cloud__token", "{}")]).await;
    assert!(echoed.ends_with("[secret]"), "{echoed}");
    for token in server.state.read(|it| [it.access_token.clone().unwrap(), it.refresh_token.clone().unwrap()]) {
        assert_eq!(bot.files_holding(&token), [bot.path("mcp/cloud.sign-in.json")]);
        assert_lacks(&bot.log(), &[&token]);
    }
}

#[tokio::test]
async fn no_tool_or_command_reads_the_sign_in() {
    let (bot, _server) = signed_in(trusting()).await;
    let file = bot.path("mcp/cloud.sign-in.json");
    assert_has(&bot.read("mcp/cloud.sign-in.json"), &["access_token", CLIENT_SECRET]);
    let [read] = bot.results_of(bot.owner(Telegram), [Step::call("read", json!({"path": file}))]).await;
    assert_lacks(&read, &["access_token"]);
    if has_sandbox().await {
        let [printed] = bot.results_of(bot.owner(Telegram), [exec(&format!("cat {}", file.display()))]).await;
        assert_has(&printed, &["cat: "]);
        assert_lacks(&printed, &["access_token"]);
    }
}

#[tokio::test]
async fn the_sign_in_its_renewal_and_the_calls_all_go_through_the_proxy() {
    let proxy = Proxy::start().await;
    let (bot, server) = signed_in(Bot::builder().config(json!({"proxy": proxy.url("socks5h")}))).await;
    server.revoke_access_token();
    assert_has(&hello(&bot).await, &[HELLO]);
    let requests = ["/register", "grant_type=authorization_code", "grant_type=refresh_token", "tools/call"];
    assert_eq!(requests.map(|text| proxy.carried(text)), [1; 4]);
}
