mod limits;
mod using;

use std::{
    env, fs,
    io::{self, Write},
    os::unix::fs::PermissionsExt,
};

use futures::FutureExt;
use pinchbot_fakes::TEST_TIMEOUT;
use serde_json::json;
use tempfile::TempDir;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::*;
use crate::web::tests::{Site, from, html, network};

/// Each takes a core and half a gigabyte.
static BROWSERS: Semaphore = Semaphore::const_new(2);

struct World {
    browser: Browser,
    folder: TempDir,
    _turn: SemaphorePermit<'static>,
}

impl World {
    async fn new() -> Option<Self> {
        let turn = BROWSERS.acquire().await.unwrap();
        let folder = tempfile::tempdir().unwrap();
        let browser = Browser::new(&BrowserConfig::default(), folder.path().join("profile"), network()).unwrap();
        let Some(mut browser) = browser else {
            assert!(!env::var("PINCHBOT_TEST_ALL").is_ok_and(|all| all == "1"), "Chromium is not installed");
            // `eprintln!` would be captured.
            let test = std::thread::current().name().unwrap_or_default().to_owned();
            writeln!(io::stderr(), "left out, since Chromium is not installed: {test}").unwrap();
            return None;
        };
        browser.timeouts = Timeouts { loading: TEST_TIMEOUT, action: 2 * TEST_TIMEOUT, idle: 10 * TEST_TIMEOUT };
        Some(Self { browser, folder, _turn: turn })
    }

    async fn act(&self, arguments: Value) -> String {
        text(&self.browser, arguments).await
    }

    async fn open(&self, url: String) -> String {
        self.act(json!({"action": "open", "url": url})).await
    }

    async fn click(&self, page: &str, label: &str) -> String {
        self.act(json!({"action": "click", "ref": element(page, label)})).await
    }

    /// The first snapshot that has this text.
    async fn until(&self, text: &str) -> String {
        let start = Instant::now();
        loop {
            let page = self.act(json!({"action": "snapshot"})).await;
            if page.contains(text) {
                return page;
            }
            assert!(start.elapsed() < TEST_TIMEOUT, "no {text:?} in {page}");
            sleep(Duration::from_millis(50)).await;
        }
    }

    async fn with_session<T>(&self, change: impl FnOnce(&mut Session) -> T) -> T {
        change(&mut self.browser.running.lock().await.as_mut().unwrap().0)
    }
}

async fn text(browser: &Browser, arguments: Value) -> String {
    match browser.run(&from(arguments), 32_000).boxed().await {
        Ok(PageView::Text(text)) => text,
        Ok(PageView::Picture(bytes)) => format!("{:?}", image::guess_format(&bytes).unwrap()),
        Err(why) => format!("error: {why:#}"),
    }
}

fn element<'a>(page: &'a str, label: &str) -> &'a str {
    let after = page.split_once(&format!("\"{label}\" [")).unwrap_or_else(|| panic!("no {label} in {page}")).1;
    after.split_once(']').unwrap().0
}

fn script(path: PathBuf, body: &str) -> PathBuf {
    fs::write(&path, format!("#!/bin/sh\n{body}\n")).unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o700)).unwrap();
    path
}

#[test]
fn only_opening_names_an_address() {
    let url = |arguments| from::<Arguments>(arguments).url().map(String::from);
    assert_eq!(url(json!({"action": "open", "url": "a.test"})).unwrap(), "https://a.test/");
    assert_eq!(url(json!({"action": "navigate", "targetUrl": "http://a.test"})).unwrap(), "http://a.test/");
    assert_eq!(url(json!({"action": "click", "ref": 3, "url": "a.test"})), None);
}

#[test]
fn a_wrong_path_is_an_error_unless_the_browser_is_off() {
    let program = |config| from::<BrowserConfig>(config).program().map_err(|why| why.to_string());
    assert_eq!(program(json!({"executablePath": "/bin/sh"})), Ok(Some("/bin/sh".into())));
    assert_eq!(program(json!({"executablePath": "/"})), Err("browser.executablePath: / is not a program".into()));
    assert_eq!(program(json!({"executablePath": "/", "enabled": false})), Ok(None));
}

#[tokio::test]
async fn wrong_arguments_start_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let program = script(folder.path().join("browser"), r#"echo "no screen in [$CARGO_MANIFEST_DIR] $HOME" >&2"#);
    let profile = folder.path().join("a profile");
    let browser = Browser::new(&from(json!({"executablePath": program})), profile.clone(), network()).unwrap().unwrap();
    let cases = [
        (json!({"action": "open"}), "error: open needs a url"),
        (json!({"action": "open", "url": "file:///notes"}), "error: only http and https URLs can be opened"),
        (json!({"action": "open", "url": "chrome://version"}), "error: only http and https URLs can be opened"),
        (json!({"action": "click"}), "error: this needs the ref of an element in the snapshot, such as e3"),
        (json!({"action": "type", "ref": "e1"}), "error: type needs a text"),
        (json!({"action": "snapshot"}), "error: no page is open; use open"),
        (json!({"action": "close"}), "Closed."),
    ];
    for (arguments, expected) in cases {
        assert_eq!(text(&browser, arguments).await, expected);
    }
    assert!(!profile.exists());
}

#[tokio::test]
async fn a_failed_start_says_why() {
    let folder = tempfile::tempdir().unwrap();
    let program = script(folder.path().join("browser"), r#"echo "no screen in [$CARGO_MANIFEST_DIR] $HOME" >&2"#);
    let profile = folder.path().join("a profile");
    let browser = Browser::new(&from(json!({"executablePath": program})), profile.clone(), network()).unwrap().unwrap();
    let outcome = text(&browser, json!({"action": "open", "url": "localhost"})).await;
    assert_eq!(outcome, format!("error: the browser did not start: no screen in [] {}", profile.display()));
}
