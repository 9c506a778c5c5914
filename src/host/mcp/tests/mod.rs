mod http;
mod reference;
mod shapes;
mod sign_in;
mod stdio;

use std::{fs, time::Duration};

use pinchbot_fakes::{TEST_TIMEOUT, mcp::approve};
use serde_json::json;
use tempfile::TempDir;
use tokio::time::{sleep, timeout};

use super::*;

/// No test opens it.
const REDIRECT: &str = "http://127.0.0.1:9/callback";

/// A home folder that outlasts the clients that use it.
struct Site(TempDir);

impl Site {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn client(&self, servers: Value) -> Mcp {
        self.client_at(servers, patient())
    }

    fn client_at(&self, servers: Value, timing: Timing) -> Mcp {
        client_in(self.0.path(), servers, timing)
    }

    fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn lines(&self, name: &str) -> Vec<String> {
        fs::read_to_string(self.file(name)).unwrap_or_default().lines().map(str::to_owned).collect()
    }
}

fn client_in(home: &std::path::Path, servers: Value, timing: Timing) -> Mcp {
    let config = serde_json::from_value(json!({"servers": servers})).unwrap();
    let http = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).build().unwrap();
    Mcp::with_timing(&config, &Home::at(home), home.join("mcp"), http, timing)
}

/// No deadline passes on a slow machine, and no pause ends but the first.
fn patient() -> Timing {
    let restart_delays = [0, 3600, 3600, 3600, 3600].map(Duration::from_secs);
    Timing { first_list: TEST_TIMEOUT, restart_delays, between_lists: Duration::ZERO, ..Timing::default() }
}

async fn names(mcp: &Mcp) -> Vec<String> {
    mcp.tools().await.iter().map(|tool| tool.name.clone()).collect()
}

/// The result, or the error after `error: `.
async fn told(mcp: &Mcp, name: &str, arguments: Value) -> String {
    mcp.call(name, arguments).await.map_or_else(|error| format!("error: {error:#}"), |result| result.text)
}

async fn until(what: &str, mut has_happened: impl AsyncFnMut() -> bool) {
    let waiting = async {
        while !has_happened().await {
            sleep(Duration::from_millis(20)).await;
        }
    };
    timeout(TEST_TIMEOUT, waiting).await.unwrap_or_else(|_| panic!("gave up waiting for {what}"));
}

/// Signs in as the owner would, with a browser that is asked nothing.
async fn log_in(mcp: &Mcp, server: &str) {
    let login = mcp.begin_login(server, &REDIRECT.parse().unwrap()).await.unwrap();
    let redirect = approve(login.address.as_str()).await;
    assert!(login.is_answered_by(&redirect), "{redirect}");
    login.finish(&redirect).await.unwrap();
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{text:?} lacks one of {parts:?}");
}

fn search(tools: &[McpTool], query: &str) -> String {
    crate::tool_search::search(&tools.iter().map(McpTool::findable).collect::<Vec<_>>(), query)
}
