//! What the guards on outside text add to a turn.

use axum::{Router, response::Html, routing::get};
use pinchbot_fakes::model::{DEFAULT_ANSWER, Step};
use serde_json::json;
use tokio::net::TcpListener;

use crate::{
    harness::{self, Bot, Platform::Telegram, media::Sort},
    scene,
};

/// Each note is a file of its own, and gets a mark.
pub async fn write(files: usize) -> String {
    let bot = exposed_bot_with(files).await;
    let result =
        turns_with(&bot, |cue| Step::call("write", json!({"path": format!("{cue}.md"), "content": "A note."}))).await;
    assert!(bot.count_rows("SELECT count(*) FROM outside_marks").await > 0, "nothing was marked");
    result
}

/// After each command the workspace is searched for what has changed.
pub async fn command(files: usize) -> String {
    if !harness::machine_allows_a_sandbox() {
        return "No sandbox here".into();
    }
    let bot = exposed_bot_with(files).await;
    let result = turns_with(&bot, |cue| Step::call("exec", json!({"command": format!("echo {cue} > made")}))).await;
    assert_eq!(bot.cli(&["workspace", "marks"]).await.success().trim(), "made");
    result
}

/// The page's links are compared with every address that the model has written in the session.
pub async fn fetch(tokens: usize) -> String {
    const TOKENS_IN_AN_ANSWER: usize = 500;
    let links: String = (0..100).map(|number| format!("<p><a href='/{number}'>Page {number}</a></p>")).collect();
    let socket = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/", socket.local_addr().unwrap());
    let site = tokio::spawn(axum::serve(socket, Router::new().route("/", get(Html(links)))).into_future());

    let mut bot = scene::bot().config(json!({"tools": {"web": {"allowHosts": ["127.0.0.1"]}}})).build().await;
    bot.model.otherwise(Step::text(scene::prose(TOKENS_IN_AN_ANSWER * 4)));
    bot.chat(&format!("Keep an eye on {url}\n").repeat(tokens / TOKENS_IN_AN_ANSWER)).await;
    bot.model.otherwise(DEFAULT_ANSWER);
    bot.start().await;
    let result = turns_with(&bot, |_| Step::call("web_fetch", json!({"url": url}))).await;
    assert!(bot.turn(bot.owner(Telegram), "and now").await.contains("Page 99"), "the page was not read");
    site.abort();
    result
}

/// Its workspace has this many more files, its commands need no yes, and it has read a document.
async fn exposed_bot_with(files: usize) -> Bot {
    let bot = scene::bot().config(json!({"tools": {"exec": {"security": "full", "ask": "off"}}})).start().await;
    for number in 0..files {
        bot.write(&format!("workspace/project/{}/{number}.txt", number / 100), "text");
    }
    let owner = bot.owner(Telegram);
    bot.send_file(owner, "Read this", Sort::Document, "letter.txt", "Dear neighbour");
    bot.wait_for_text(owner, DEFAULT_ANSWER).await;
    bot
}

async fn turns_with(bot: &Bot, call: impl Fn(&str) -> Step) -> String {
    let script = |question: &str, answer: &str| bot.model.script(question, [call(question), answer.into()]);
    scene::scripted_turns(bot, Telegram, script).await
}
