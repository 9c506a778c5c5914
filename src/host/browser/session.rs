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
/// For a page to react, and to show what it loads after loading.
const REACTION: Duration = Duration::from_millis(500);

pub(super) struct Session {
    pub process: Process,
    pipe: Pipe,
    /// The last is the one in use.
    pub tabs: Vec<Tab>,
    pub refs: Refs,
    /// What happened that a snapshot does not show.
    pub notes: Vec<String>,
    pub loading_time: Duration,
    is_lost: bool,
}

pub(super) struct Tab {
    session: String,
    /// Also the id of its main frame.
    target: String,
    is_loading: bool,
}

impl Session {
    pub async fn start(launch: &Launch, loading_time: Duration) -> Result<Self> {
        let (process, pipe) = launch.start().await?;
        let tabs = Vec::new();
        let notes = Vec::new();
        let mut session = Self { process, pipe, tabs, refs: Refs::default(), notes, loading_time, is_lost: false };
        if session.set_up().await.is_err() {
            bail!("the browser did not start: {}", session.process.complaint().await);
        }
        session.process.ignore_complaints();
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
        _ = timeout(REACTION, self.pipe.send(None, "Browser.close", json!({}))).await;
        self.process.wait().await;
    }

    pub async fn close_tab(&mut self) -> Result<()> {
        let tab = self.tabs.pop().context("there is no tab")?;
        self.call(None, "Target.closeTarget", json!({"targetId": tab.target})).await?;
        self.page("Page.bringToFront", json!({})).await.map(drop)
    }

    /// Calls the tab in use.
    pub async fn page(&mut self, method: &str, params: Value) -> Result<Answer> {
        let tab = self.tab()?.session.clone();
        self.call(Some(&tab), method, params).await
    }

    /// A tab answers nothing while it waits for a server, so loading is stopped when its time is up.
    pub async fn settle(&mut self) -> Result<()> {
        let settled = timeout(self.loading_time, async {
            loop {
                self.listen_for(REACTION).await?;
                // A busy page says only now that it has begun to load another.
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
        self.pipe.send(tab, method, params).await.map_err(|_| self.lose("the browser has stopped"))
    }

    async fn next(&mut self) -> Result<Message> {
        let message = self.pipe.receive().await.ok_or_else(|| self.lose("the browser has stopped"))?;
        let message = message.context("the page is too large for the browser tool; try web_fetch")?;
        self.handle(&message).await?;
        Ok(message)
    }

    async fn handle(&mut self, Message { method, params, session_id, .. }: &Message) -> Result<()> {
        let text = |pointer| params.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        match method.as_str() {
            "Target.attachedToTarget" => self.adopt(text("/sessionId"), text("/targetInfo/targetId")).await?,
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
            "Inspector.targetCrashed" => return Err(self.lose("the page crashed")),
            _ => {}
        }
        Ok(())
    }

    async fn adopt(&mut self, session: &str, target: &str) -> Result<()> {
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

    fn lose(&mut self, why: &str) -> anyhow::Error {
        self.is_lost = true;
        anyhow!("{why}; use open to start again")
    }
}
