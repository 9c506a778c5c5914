//! A running browser: calls, and the events that arrive between them.
//!
//! Events are read only during an action. Until then a dialog or a new tab simply waits.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use pinchbot_base::text::clip;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{
    launch::{Launch, Process},
    pipe::{Answer, Message, Pipe},
    snapshot::Refs,
};
use crate::web::MAX_SHOWN_URL_LENGTH;

const MAX_TABS: usize = 4;
const MAX_NOTES: usize = 4;
/// How long a page gets to react, and to show what it loads late.
const REACTION_TIME: Duration = Duration::from_millis(500);

/// A running browser with its tabs.
pub(super) struct Session {
    pub process: Process,
    pipe: Pipe,
    /// The last tab is the current one.
    pub tabs: Vec<Tab>,
    pub refs: Refs,
    /// Notes for the model about events that a snapshot does not show.
    pub notes: Vec<String>,
    pub load_timeout: Duration,
    is_lost: bool,
}

/// An open tab.
pub(super) struct Tab {
    session: String,
    /// The tab's target id, which is also the id of its main frame.
    target: String,
    is_loading: bool,
}

impl Session {
    pub async fn start(launch: &Launch, load_timeout: Duration) -> Result<Self> {
        let (process, pipe) = launch.start().await?;
        let tabs = Vec::new();
        let notes = Vec::new();
        let mut session = Self { process, pipe, tabs, refs: Refs::default(), notes, load_timeout, is_lost: false };
        if session.set_up().await.is_err() {
            bail!("the browser did not start: {}", session.process.startup_error().await);
        }
        session.process.discard_stderr();
        Ok(session)
    }

    async fn set_up(&mut self) -> Result<()> {
        self.call(None, "Browser.setDownloadBehavior", json!({"behavior": "deny", "eventsEnabled": true})).await?;
        // A new tab is held until its dialogs can be answered.
        let attach =
            json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": [{"type": "page"}]});
        self.call(None, "Target.setAutoAttach", attach).await?;
        while self.tabs.is_empty() {
            self.next().await?;
        }
        self.page("Page.getFrameTree", json!({})).await.map(drop)
    }

    pub fn is_lost(&self) -> bool {
        self.is_lost
    }

    /// Reads what happened since the last action. Fails if there is no longer a tab to use.
    pub async fn catch_up(&mut self) -> Result<()> {
        self.call(None, "Browser.getVersion", json!({})).await?;
        self.tab().map(drop)
    }

    pub async fn close(mut self) {
        _ = timeout(REACTION_TIME, self.pipe.send(None, "Browser.close", json!({}))).await;
        self.process.wait().await;
    }

    pub async fn close_tab(&mut self) -> Result<()> {
        let tab = self.tabs.pop().context("there is no tab")?;
        self.call(None, "Target.closeTarget", json!({"targetId": tab.target})).await?;
        self.page("Page.bringToFront", json!({})).await.map(drop)
    }

    /// Sends a command to the current tab.
    pub async fn page(&mut self, method: &str, params: Value) -> Result<Answer> {
        let tab = self.tab()?.session.clone();
        self.call(Some(&tab), method, params).await
    }

    /// Waits for the page to load. A tab answers nothing while it waits for a server, so loading is stopped at the
    /// timeout.
    pub async fn wait_until_loaded(&mut self) -> Result<()> {
        let settled = timeout(self.load_timeout, async {
            loop {
                self.listen_for(REACTION_TIME).await?;
                // A busy page reports that it has begun to load another only when it answers this call.
                _ = self.page("Page.getFrameTree", json!({})).await;
                if !self.tab()?.is_loading {
                    return Ok(());
                }
                while self.tab()?.is_loading {
                    self.next().await?;
                }
            }
        });
        match settled.await {
            Ok(outcome) => outcome,
            Err(_) => {
                self.note("the page did not finish loading".into());
                self.stop_loading().await
            }
        }
    }

    pub async fn stop_loading(&mut self) -> Result<()> {
        self.page("Page.stopLoading", json!({})).await.map(drop)
    }

    pub fn is_loading(&self) -> bool {
        self.tabs.last().is_some_and(|tab| tab.is_loading)
    }

    fn tab(&self) -> Result<&Tab> {
        self.tabs.last().filter(|_| !self.is_lost).context("the page has closed; use open")
    }

    async fn listen_for(&mut self, time: Duration) -> Result<()> {
        let listening = async {
            loop {
                self.next().await?;
            }
        };
        timeout(time, listening).await.unwrap_or(Ok(()))
    }

    async fn call(&mut self, tab: Option<&str>, method: &str, params: Value) -> Result<Answer> {
        let id = self.send(tab, method, params).await?;
        loop {
            match self.next().await? {
                Message { id: answered, error: Some(error), .. } if answered == Some(id) => {
                    bail!("the browser refused: {}", error["message"].as_str().unwrap_or_default())
                }
                Message { id: answered, result, .. } if answered == Some(id) => return Ok(result),
                // A click can close its tab, which then answers nothing.
                _ if tab.is_some_and(|tab| self.tabs.iter().all(|it| it.session != tab)) => {
                    return Ok(Answer::default());
                }
                _ => {}
            }
        }
    }

    async fn send(&mut self, tab: Option<&str>, method: &str, params: Value) -> Result<u64> {
        self.pipe.send(tab, method, params).await.map_err(|_| self.mark_lost("the browser has stopped"))
    }

    async fn next(&mut self) -> Result<Message> {
        let message = self.pipe.receive().await.ok_or_else(|| self.mark_lost("the browser has stopped"))?;
        let message = message.context("the page is too large for the browser tool; try web_fetch")?;
        self.handle(&message).await?;
        Ok(message)
    }

    async fn handle(&mut self, Message { method, params, session_id, .. }: &Message) -> Result<()> {
        let text = |pointer| params.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        match method.as_str() {
            "Target.attachedToTarget" => self.attach_tab(text("/sessionId"), text("/targetInfo/targetId")).await?,
            "Target.detachedFromTarget" => self.tabs.retain(|tab| tab.session != text("/sessionId")),
            "Page.frameStartedLoading" | "Page.frameStoppedLoading" => {
                if let Some(tab) = self.tabs.iter_mut().find(|tab| tab.target == text("/frameId")) {
                    tab.is_loading = method == "Page.frameStartedLoading";
                }
            }
            "Page.javascriptDialogOpening" => {
                let accept = text("/type") != "prompt";
                self.send(Some(session_id), "Page.handleJavaScriptDialog", json!({"accept": accept})).await?;
                let answer = if accept { "accepted" } else { "dismissed" };
                self.note(format!("a dialog was {answer}: {:?}", clip(text("/message"), 200)));
            }
            "Page.fileChooserOpened" => self.note("the page asked for a file, and none can be uploaded".into()),
            "Browser.downloadWillBegin" => {
                self.note(format!("a download was refused: {}", clip(text("/url"), MAX_SHOWN_URL_LENGTH)))
            }
            "Inspector.targetCrashed" => return Err(self.mark_lost("the page crashed")),
            _ => {}
        }
        Ok(())
    }

    async fn attach_tab(&mut self, session: &str, target: &str) -> Result<()> {
        if !self.tabs.is_empty() {
            self.note("a new tab opened; back returns to the one before".into());
        }
        self.tabs.push(Tab { session: session.into(), target: target.into(), is_loading: false });
        self.send(Some(session), "Page.enable", json!({})).await?;
        self.send(Some(session), "Page.setInterceptFileChooserDialog", json!({"enabled": true})).await?;
        self.send(Some(session), "Runtime.runIfWaitingForDebugger", json!({})).await?;
        if self.tabs.len() > MAX_TABS {
            let oldest = self.tabs.remove(0);
            self.send(None, "Target.closeTarget", json!({"targetId": oldest.target})).await?;
        }
        Ok(())
    }

    fn note(&mut self, note: String) {
        if self.notes.len() < MAX_NOTES && !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    fn mark_lost(&mut self, why: &str) -> anyhow::Error {
        self.is_lost = true;
        anyhow!("{why}; use open to start again")
    }
}
