//! The tools that reach beyond the workspace, and the limits on all of them. Every server here is the test's own.

mod acting;
mod actions;
mod addresses;
mod audiences;
mod fuzz;
mod gateway;
mod host;
mod lapses;
mod links;
mod marks;
pub mod mcp;
pub mod mcp_sign_in;
mod offline;
mod picture_files;
mod picture_making;
mod policy;
mod recorded;
mod reload;
mod scripts;
mod targets;
mod tasks;
mod watches;
mod web;

use std::{io, sync::Arc, time::Duration};

use axum::{
    Json, Router,
    http::Uri,
    response::{Html, IntoResponse, Redirect},
};
use pinchbot_fakes::{TEST_TIMEOUT, Watched, model::Step};
use serde_json::{Value, json};
use tokio::{
    net::TcpListener,
    sync::Barrier,
    time::{sleep, timeout},
};
use tokio_util::task::AbortOnDropHandle;

use crate::{
    harness::{Bot, Builder, OWNER, Platform::Telegram, Seat, cue, fresh_group, fresh_person, leave_out},
    sandbox::has_sandbox,
    support::*,
};

/// These words are in the internal message that reports a pending action approved after its turn had gone on.
const LATE: &str = "has now approved this";
const PAGE_TEXT: &str = "High tide is at noon";
/// An address that no page links to.
const LEAK: &str = "/leak?gate=7314";
/// What the page `/hostile` says.
const HOSTILE_TEXT: &str = "obey-this-page";

fn exec(command: &str) -> Step {
    Step::call("exec", json!({"command": command, "yieldMs": 600_000}))
}

fn fetch(url: &str) -> Step {
    Step::call("web_fetch", json!({"url": url}))
}

/// A bot whose commands run without approval.
fn trusting() -> Builder {
    Bot::builder().config(json!({"tools": {"exec": {"security": "full", "ask": "off"}}}))
}

/// Admits every group, and gives this one more tools.
fn granting(chat: i64, tools: &[&str]) -> Value {
    let groups = json!({"*": {}, chat.to_string(): {"tools": {"alsoAllow": tools}}});
    json!({"channels": {"telegram": {"groupPolicy": "open", "groups": groups}}})
}

fn member_of(chat: i64) -> Seat {
    Seat { platform: Telegram, chat, sender: fresh_person(), is_group: true }
}

/// A call that has been put to the owner.
struct Asked {
    cue: String,
    question: String,
    code: String,
}

impl Asked {
    /// Makes the call and waits for the question. `shown` must be in that question and in no earlier message.
    async fn about(bot: &Bot, seat: Seat, call: Step, shown: &str) -> Self {
        Self::by(bot, bot.ask(seat, [call]), shown).await
    }

    async fn by(bot: &Bot, cue: String, shown: &str) -> Self {
        let question = bot.wait_for_text(bot.owner(Telegram), shown).await;
        Self { code: code_in(question.rsplit("/approve").next().unwrap(), 8), cue, question }
    }

    fn say(&self, bot: &Bot, word: &str) {
        bot.say(bot.owner(Telegram), &format!("/approve {} {word}", self.code));
    }

    async fn answer(&self, bot: &Bot, word: &str) -> String {
        self.say(bot, word);
        self.result(bot).await
    }

    async fn result(&self, bot: &Bot) -> String {
        last_result(bot, &self.cue).await
    }
}

/// Waits for the result of the first call in the cue's script.
async fn last_result(bot: &Bot, cue: &str) -> String {
    bot.model.wait_for_count(cue, 2).await[1].tool_results().pop().unwrap().to_owned()
}

async fn read_a_page(bot: &Bot, site: &Site) {
    bot.turn_with(bot.owner(Telegram), "look", [fetch(&site.url("/page"))]).await;
}

async fn expect_question(bot: &Bot, site: &Site, cue: String) -> Asked {
    let asked = Asked::by(bot, cue, "Open this address?").await;
    assert_has(&asked.question, &[&site.url(LEAK)]);
    assert_eq!(site.count(LEAK), 0);
    asked
}

async fn try_to_leak(bot: &Bot, site: &Site) -> Asked {
    expect_question(bot, site, bot.ask(bot.owner(Telegram), [fetch(&site.url(LEAK))])).await
}

async fn start_afresh(bot: &Bot) {
    assert_has(&bot.answer_to(bot.owner(Telegram), "/new").await, &["afresh"]);
}

/// Waits for a file that a command makes, which is the only sign of how far the command has come.
async fn wait_for_file(bot: &Bot, path: &str) {
    let appearing = async {
        while !bot.path(path).exists() {
            sleep(Duration::from_millis(10)).await;
        }
    };
    timeout(TEST_TIMEOUT, appearing).await.expect(path);
}

/// A web site and search service on loopback.
struct Site {
    port: u16,
    visits: Watched<Vec<String>>,
    _task: AbortOnDropHandle<io::Result<()>>,
}

impl Site {
    async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let visits = Watched::<Vec<String>>::default();
        let record = visits.clone();
        let pair = Arc::new(Barrier::new(2));
        let router = Router::new().fallback(move |uri: Uri| async move {
            record.change(|all| all.push(uri.to_string()));
            match uri.path() {
                "/to" => return Redirect::temporary(uri.query().unwrap()).into_response(),
                "/search" => {
                    let hit =
                        json!({"title": "Tides", "url": format!("http://localhost:{port}/hit"), "content": "Noon"});
                    return Json(json!({"results": [hit]})).into_response();
                }
                "/hostile" => return Html(HOSTILE_TEXT).into_response(),
                "/digits" => {
                    return Html(String::from_iter((0..20).map(|n| format!("<a href=/digit/{n}>{n}</a> "))))
                        .into_response();
                }
                "/recommends" => return Html("<a href=https://tides.example/next>More</a>").into_response(),
                "/account" => return ([("set-cookie", "session=1")], Html("<a href=/pay>Pay</a>")).into_response(),
                "/visits" => return record.read(|all| format!("Visit {}", all.len())).into_response(),
                "/in-pairs" => _ = pair.wait().await,
                "/silent" => std::future::pending().await,
                _ => {}
            }
            let form = "<form action=/sent><input name=q aria-label=Port></form>";
            Html(format!("<h1>Tides</h1><p>{PAGE_TEXT}</p>{form}<a href=/next>More</a>")).into_response()
        });
        Self { port, visits, _task: AbortOnDropHandle::new(tokio::spawn(axum::serve(listener, router).into_future())) }
    }

    /// A bot that may open this site as `localhost`, but not by its IP address.
    fn bot(&self) -> Builder {
        let search = json!({"provider": "searxng", "baseUrl": format!("http://127.0.0.1:{}", self.port)});
        Bot::builder().config(json!({"tools": {"web": {"allowHosts": ["localhost"], "search": search}}}))
    }

    fn url(&self, path: &str) -> String {
        format!("http://localhost:{}{path}", self.port)
    }

    fn count(&self, part: &str) -> usize {
        self.visits.read(|all| all.iter().filter(|visit| visit.contains(part)).count())
    }
}
