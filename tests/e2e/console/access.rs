//! Who gets in.

use std::net::TcpListener;

use reqwest::Method;

use super::*;
use crate::{
    harness::{Platform::Telegram, database::postgres_server},
    support::*,
};

fn token_of(console: &Console) -> String {
    console.link.query().unwrap().trim_start_matches("token=").to_owned()
}

#[tokio::test]
async fn the_console_is_off_by_default() {
    let bot = Bot::builder().start().await;
    assert_has(&bot.cli(&["console"]).await.failure(), &["is off", "console: { enabled: true }", "pinchbot.json"]);
    assert!(!bot.turn(bot.owner(Telegram), "hello").await.tool_names().contains(&"canvas"));
    assert_lacks(&bot.log(), &["console"]);
}

#[tokio::test]
async fn a_console_whose_port_was_taken_tells_the_owner_and_opens_with_the_next_config() {
    let mut bot = Bot::builder().start().await;
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    bot.configure(json!({"console": {"enabled": true, "listen": taken.local_addr().unwrap()}}));
    bot.wait_for_text(bot.owner(Telegram), "the console cannot listen").await;
    drop(taken);
    bot.configure(json!({"agents": {"defaults": {"userTimezone": "Asia/Tokyo"}}}));
    let console = bot.console().await;
    console.until("health", "Asia/Tokyo").await;
    assert_lacks(&bot.log(), &[&token_of(&console)]);
}

#[tokio::test]
async fn the_console_follows_a_changed_config() {
    // With port 0 the console would move to another port at the change.
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut bot = Bot::builder().config(json!({"console": {"enabled": true, "listen": address}})).start().await;
    let console = bot.console().await;
    bot.configure(json!({"agents": {"defaults": {"userTimezone": "Europe/Oslo"}}}));
    console.until("health", "Europe/Oslo").await;
    assert_lacks(&bot.log(), &[&token_of(&console)]);
}

async fn assert_turned_away(console: &Console, address: &str, cookie: &str) {
    let request = console.client.get(console.link.join(address).unwrap()).header("cookie", cookie);
    let response = request.send().await.unwrap();
    assert_eq!(response.status(), 401, "{address}");
    assert_lacks(&response.text().await.unwrap(), &["Wren", console.link.path()]);
}

#[tokio::test]
async fn every_page_needs_both_the_secret_path_and_the_token() {
    let (_bot, console) = start().await;
    let token = token_of(&console);
    for page in
        Console::PAGES.into_iter().chain(["avatar", "frame?message=1", "file?message=1", "picture?path=a", "nowhere"])
    {
        assert_turned_away(&console, page, "").await;
        assert_turned_away(&console, page, "pinchbot=").await;
        assert_turned_away(&console, &format!("/other/{page}"), &console.cookie).await;
    }
    assert_turned_away(&console, &format!("/?token={token}"), "").await;
    assert_turned_away(&console, "?token=WRONG", "").await;
}

#[tokio::test]
async fn no_page_can_give_the_link_away() {
    let (_bot, console) = start().await;
    let door = console.link.path();
    let token = token_of(&console);
    for page in Console::PAGES {
        let response = console.get(page).await;
        assert_eq!(response.status(), 200, "{page}");
        assert!(response.headers()["content-security-policy"].to_str().unwrap().starts_with("default-src 'none'"));
        assert_lacks(&response.text().await.unwrap(), &[&token, door]);
    }
}

#[tokio::test]
async fn a_new_token_shuts_out_the_old_one() {
    let (bot, console) = start().await;
    console.page("chat").await;
    bot.cli(&["console", "--new-token"]).await.success();
    assert_eq!(console.get("chat").await.status(), 401);
    bot.console().await.page("chat").await;
}

#[tokio::test]
async fn another_sites_name_or_form_is_turned_away() {
    let (bot, console) = start().await;
    let renamed = console.request(Method::GET, "chat").header("host", "other.test");
    let post = || console.request(Method::POST, "chat").form(&[("form", "1"), ("text", "from elsewhere")]);
    for request in [renamed, post(), post().header("origin", "http://other.test"), post().header("origin", "null")] {
        assert_eq!(request.send().await.unwrap().status(), 403);
    }
    assert_lacks(&bot.turn(bot.owner(Telegram), "hello").await.raw, &["from elsewhere"]);
}

#[tokio::test]
async fn the_assistant_gets_neither_in_nor_the_link() {
    let bot =
        Bot::builder().with_console().config(json!({"tools": {"web": {"allowHosts": ["127.0.0.1"]}}})).start().await;
    let console = bot.console().await;
    let owner = bot.owner(Telegram);
    bot.write("workspace/link.md", console.link.as_str());
    let root = console.link.join("/").unwrap();
    let [fetched, noted] =
        bot.results_of(owner, [Step::call("web_fetch", json!({"url": root})), read("link.md")]).await;
    assert_has(&fetched, &["401"]);
    assert_has(&noted, &["/[secret]/?token=[secret]"]);
}

#[tokio::test]
async fn every_node_serves_the_same_console() {
    let Some(_) = postgres_server() else { return };
    let (mut first, on_first) = start().await;
    let mut second = Bot::builder().with_console().env("DATABASE_URL", first.database_url().unwrap()).build().await;
    second.spawn();
    let on_second = second.console().await;
    assert_eq!(on_first.cookie, on_second.cookie);
    on_second.until("health", ">connected<").await;
    on_second.say("asked of the second").await;
    assert_has(&on_first.until("chat", "Noted.").await, &["asked of the second"]);

    first.kill();
    second.model.otherwise("Still here.");
    on_second.say("and now?").await;
    assert_eq!(on_second.until("chat", "Still here.").await.matches("Noted.").count(), 1);
}
