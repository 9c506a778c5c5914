//! What only a real browser can show. Chromium is driven over its DevTools pipe, and can look up no name.

use std::{
    env,
    process::Stdio,
    time::{Duration, Instant},
};

use axum::http::HeaderMap;
use pinchbot_fakes::{TEST_TIMEOUT, Watched};
use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use serde_json::Value;
use tempfile::TempDir;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::TcpListener,
    process::{Child, ChildStdout, Command},
    time::{sleep, timeout},
};

use super::*;
use crate::{harness::Platform::Telegram, support::*};

const FLAGS: [&str; 8] = [
    "--headless",
    "--remote-debugging-pipe",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--no-first-run",
];

struct Browser {
    child: Child,
    answers: BufReader<ChildStdout>,
    tab: Option<Value>,
    last_id: u64,
    /// What pages have thrown, and what the browser has refused them.
    complaints: Vec<String>,
    /// How often a page has asked before it was left. The answer is always to leave.
    warnings: usize,
    _profile: TempDir,
}

impl Browser {
    async fn open(console: &Console) -> Option<Self> {
        let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        let names = ["chromium", "chromium-browser", "google-chrome"];
        let found = names.iter().flat_map(|name| folders.iter().map(move |it| it.join(name))).find(|it| it.is_file());
        let Some(program) = found else {
            crate::harness::leave_out("Chromium is not installed");
            return None;
        };
        let profile = tempfile::tempdir().unwrap();
        let mut command = Command::new("sh");
        command.args(["-c", r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#]).arg(program).args(FLAGS);
        command.arg(format!("--user-data-dir={}", profile.path().display())).env("HOME", profile.path());
        command.args(geteuid().is_root().then_some("--no-sandbox")).process_group(0);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(child.stdout.take().unwrap());
        let mut browser =
            Self { child, answers, tab: None, last_id: 0, complaints: Vec::new(), warnings: 0, _profile: profile };
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"})).await;
        let attached =
            browser.call("Target.attachToTarget", json!({"targetId": target["targetId"], "flatten": true})).await;
        browser.tab = Some(attached["sessionId"].clone());
        for domain in ["Log.enable", "Page.enable", "Runtime.enable"] {
            browser.call(domain, json!({})).await;
        }
        browser.call("Page.navigate", json!({"url": console.link})).await;
        browser.until("document.querySelector('.composer')").await;
        Some(browser)
    }

    async fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        let mut command = json!({"id": self.last_id, "method": method, "params": params});
        self.tab.iter().for_each(|tab| command["sessionId"] = tab.clone());
        self.child.stdin.as_mut().unwrap().write_all(format!("{command}\0").as_bytes()).await.unwrap();
        self.last_id
    }

    async fn call(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params).await;
        loop {
            let mut bytes = Vec::new();
            timeout(2 * TEST_TIMEOUT, self.answers.read_until(0, &mut bytes)).await.unwrap().unwrap();
            let mut message: Value = serde_json::from_slice(bytes.strip_suffix(&[0]).expect("it is running")).unwrap();
            if message["id"] == id {
                return message["result"].take();
            } else if message["method"] == "Page.javascriptDialogOpening" {
                self.warnings += 1;
                self.send("Page.handleJavaScriptDialog", json!({"accept": true})).await;
            } else if message["method"] == "Runtime.exceptionThrown" || message["params"]["entry"]["level"] == "error" {
                self.complaints.push(message["params"].to_string());
            }
        }
    }

    async fn run(&mut self, script: &str) -> Value {
        self.call("Runtime.evaluate", json!({"expression": script, "returnByValue": true})).await["result"]["value"]
            .take()
    }

    async fn until(&mut self, condition: &str) {
        let start = Instant::now();
        while self.run(&format!("document.readyState == 'complete' && !!({condition})")).await != true {
            assert!(start.elapsed() < TEST_TIMEOUT, "never {condition}: {}", self.run("document.body.innerText").await);
            sleep(Duration::from_millis(50)).await;
        }
    }

    async fn until_text(&mut self, text: &str) {
        self.until(&format!("document.body.innerText.includes({})", json!(text))).await;
    }

    async fn go_to(&mut self, page: &str) {
        self.run(&format!("document.querySelector('nav [href={page}]').click()")).await;
        self.until(&format!("document.querySelector('main.{page}')")).await;
    }

    async fn type_in(&mut self, text: &str) {
        self.run("document.querySelector('textarea').focus()").await;
        self.call("Input.insertText", json!({"text": text})).await;
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let leader = self.child.id().and_then(|id| Pid::from_raw(id.cast_signed()));
        leader.into_iter().for_each(|leader| _ = kill_process_group(leader, Signal::KILL));
    }
}

/// A browser with a phone's screen. `None` if there is no browser to test with.
async fn phone(console: &Console) -> Option<Browser> {
    let mut browser = Browser::open(console).await?;
    let screen = json!({"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": false});
    browser.call("Emulation.setDeviceMetricsOverride", screen).await;
    Some(browser)
}

#[tokio::test]
async fn the_token_is_in_neither_the_address_nor_a_cookie_that_a_script_can_read() {
    let (_bot, console) = start().await;
    let Some(mut browser) = Browser::open(&console).await else { return };
    assert_eq!(browser.run("location.search + document.cookie").await, "");
}

#[tokio::test]
async fn an_answer_appears_without_touching_what_is_being_typed() {
    let (bot, console) = start().await;
    let Some(mut browser) = phone(&console).await else { return };
    let hold = pinchbot_fakes::model::Hold::new();
    bot.model.script("good morning", [Step::text(format!("Morning. {MARKUP}")).held(&hold)]);
    browser.type_in("good morning").await;
    browser.call("Input.dispatchKeyEvent", json!({"type": "keyDown", "key": "Enter"})).await;
    browser.until_text("Wren is thinking").await;
    browser.type_in("half a thought").await;
    hold.release();
    browser.until_text(MARKUP).await;
    assert_eq!(browser.run(TYPED).await, "half a thought");
    assert_eq!(browser.complaints, [""; 0]);
}

#[tokio::test]
async fn a_request_that_comes_while_its_page_is_open_can_be_allowed() {
    let (bot, console) = start().await;
    let Some(mut browser) = phone(&console).await else { return };
    browser.go_to("approvals").await;
    let guest = bot.guest(Telegram);
    bot.say(guest, "hello?");
    browser.until_text("wants to talk").await;
    browser.run("document.querySelector('[value=yes]').click()").await;
    browser.until_text("Allowed:").await;
    bot.turn(guest, "thanks").await;
    assert_eq!(browser.complaints, [""; 0]);
}

#[tokio::test]
async fn the_editor_saves_line_breaks_as_they_were_typed() {
    let (bot, console) = start().await;
    let Some(mut browser) = phone(&console).await else { return };
    browser.run("location = 'workspace?path=new.md'").await;
    browser.until("document.querySelector('.editor')").await;
    browser.type_in("\nfirst\nsecond").await;
    browser.run("document.querySelector('.editor button').click()").await;
    browser.until_text("Saved.").await;
    assert_eq!(bot.read("workspace/new.md"), "\nfirst\nsecond");
    assert_eq!(browser.complaints, [""; 0]);
}

#[tokio::test]
async fn every_page_fits_a_phone() {
    let (bot, console) = start().await;
    let Some(mut browser) = phone(&console).await else { return };
    // A long word, an answered request and a room give the pages something to show.
    bot.model.script("good morning", [Step::text(format!("Morning. {MARKUP} {}", "wide".repeat(60)))]);
    browser.type_in("good morning").await;
    browser.run("document.querySelector('.composer').requestSubmit()").await;
    browser.until_text(MARKUP).await;
    let guest = bot.guest(Telegram);
    bot.say(guest, "hello?");
    bot.press(bot.owner(Telegram), "wants to talk", "Allow").await;
    bot.wait_for_text(guest, "You're in").await;
    bot.turn(guest, "thanks").await;

    for page in Console::PAGES {
        browser.go_to(page).await;
        let fits =
            "[...document.querySelectorAll('html, main, .scroller')].every(it => it.scrollWidth <= it.clientWidth)";
        assert_eq!(browser.run(fits).await, true, "{page} is too wide");
    }
    assert_eq!(browser.complaints, [""; 0]);
}

#[tokio::test]
async fn neither_a_canvas_nor_an_answer_reaches_another_server_and_that_gets_no_cookie() {
    let (bot, console) = start().await;
    let Some(mut browser) = Browser::open(&console).await else { return };
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let connections = Watched::new(0);
    let other = format!("http://{}/", listener.local_addr().unwrap());
    let counter = connections.clone();
    let listener = axum::serve::ListenerExt::tap_io(listener, move |_| counter.change(|count| *count += 1));
    let echo = async |headers: HeaderMap| format!("sent {headers:?}");
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(echo)).into_future());

    let page = format!(
        "<meta http-equiv=refresh content='0;{other}'><link rel=preconnect href={other}><link rel=stylesheet href={other}>\
         <style>@import url({other}); body {{ background: url({other}) }}</style><img src={other}>\
         <iframe src={other}></iframe><object data={other}></object><script>fetch('{other}')</script>\
         <a href={other} style='position:fixed;inset:0'>Plan</a>"
    );
    bot.model.script("draw", [canvas("Plan", &page), Step::text(format!("Drawn. ![a]({other}) <img src={other}>"))]);
    console.say("draw").await;
    browser.until_text("Drawn.").await;
    browser.go_to("canvas").await;
    for kind in ["mouseMoved", "mousePressed", "mouseReleased"] {
        let click = json!({"type": kind, "x": 450, "y": 300, "button": "left", "clickCount": 1});
        browser.call("Input.dispatchMouseEvent", click).await;
    }
    assert_eq!(browser.run("document.querySelector('iframe').contentDocument === null").await, true);
    browser.run("location = document.querySelector('iframe').src").await;
    browser.until("origin == 'null' && document.body.innerText.includes('Plan')").await;
    assert_eq!(connections.read(|count| *count), 0);

    browser.call("Page.navigate", json!({"url": other})).await;
    browser.until_text("user-agent").await;
    assert_lacks(browser.run("document.body.innerText").await.as_str().unwrap(), &["cookie"]);
}

const TYPED: &str = "document.querySelector('textarea').value";

#[tokio::test]
async fn a_typed_message_outlasts_leaving_the_page() {
    let (_bot, console) = start().await;
    let Some(mut browser) = Browser::open(&console).await else { return };
    browser.type_in("half a thought").await;
    browser.go_to("jobs").await;
    browser.go_to("chat").await;
    assert_eq!(browser.run(TYPED).await, "half a thought");
}

#[tokio::test]
async fn a_message_to_a_bot_that_is_away_can_be_sent_when_it_is_back() {
    // With port 0 the console would come back on another port.
    let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut bot = Bot::builder().config(json!({"console": {"enabled": true, "listen": address}})).start().await;
    let Some(mut browser) = Browser::open(&bot.console().await).await else { return };
    browser.type_in("half a thought").await;
    bot.kill();
    browser.run("document.querySelector('.composer').requestSubmit()").await;
    browser.until_text("The bot does not answer").await;
    assert_eq!(browser.run(TYPED).await, "half a thought");
    bot.start().await;
    browser.run("document.querySelector('.composer').requestSubmit()").await;
    browser.until_text("Noted.").await;
    assert_eq!(browser.run(&format!("{TYPED} + localStorage.length")).await, "0");
    assert_eq!(bot.model.requests_for("half a thought").len(), 1);
}

#[tokio::test]
async fn after_a_clash_the_editor_warns_on_leaving_and_keeps_the_text() {
    let (bot, console) = start().await;
    let Some(mut browser) = Browser::open(&console).await else { return };
    browser.run("location = 'workspace?path=new.md'").await;
    browser.until("document.querySelector('.editor')").await;
    browser.type_in("mine").await;
    bot.write("workspace/new.md", "theirs");
    browser.run("document.querySelector('.editor').requestSubmit()").await;
    browser.until_text("This file has changed").await;
    browser.go_to("jobs").await;
    assert_eq!(browser.warnings, 1);

    browser.run("location = 'workspace?path=new.md'").await;
    browser.until_text("left unsaved").await;
    assert_eq!(browser.run(TYPED).await, "mine");
    browser.run("document.querySelector('.editor').requestSubmit()").await;
    browser.until_text("Saved.").await;
    assert_eq!(bot.read("workspace/new.md"), "mine");
}

#[tokio::test]
async fn a_chosen_file_is_sent_with_the_message() {
    let (bot, console) = start().await;
    let Some(mut browser) = Browser::open(&console).await else { return };
    bot.write("plan.txt", "Sow the leeks in March.");
    let picker = browser.call("Runtime.evaluate", json!({"expression": "document.querySelector('[type=file]')"})).await;
    let files = json!({"objectId": picker["result"]["objectId"], "files": [bot.path("plan.txt")]});
    browser.call("DOM.setFileInputFiles", files).await;
    browser.until_text("plan.txt").await;
    browser.type_in("read this").await;
    browser.run("document.querySelector('.composer').requestSubmit()").await;
    browser.until_text("Noted.").await;
    assert_has(&bot.model.requests_for("read this")[0].raw, &["plan.txt", "Sow the leeks in March."]);
}

#[tokio::test]
async fn a_job_comes_and_goes_while_its_page_is_open() {
    let (bot, console) = start().await;
    let Some(mut browser) = Browser::open(&console).await else { return };
    browser.go_to("jobs").await;
    bot.cli(&["cron", "add", "--at", "1h", "--text", "Take the bread out"]).await.success();
    browser.until_text("Take the bread out").await;
    bot.cli(&["cron", "update", "1", "--at", "2s"]).await.success();
    browser.until_text("There are no jobs").await;
}
