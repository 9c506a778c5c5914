//! `browser`: the user's Chromium, started on first use, with a profile of its own and the web's address rules.

mod actions;
mod config;
mod launch;
mod pipe;
mod session;
mod snapshot;
#[cfg(test)]
mod tests;

use std::{
    path::PathBuf,
    sync::{Arc, Weak},
    time::Duration,
};

use anyhow::{Context, Result, bail};
use pinchbot_base::address::parse_url;
use serde::Deserialize;
use serde_json::Value;
use tokio::{
    sync::Mutex,
    time::{Instant, sleep, timeout},
};
use url::Url;

use self::{launch::Launch, session::Session};
use crate::web::{Network, Part};

pub use self::config::BrowserConfig;

/// The arguments of the `browser` tool.
#[derive(Deserialize)]
pub struct Arguments {
    action: Verb,
    #[serde(alias = "targetUrl")]
    url: Option<String>,
    #[serde(default, rename = "ref")]
    element: Value,
    text: Option<String>,
    submit: Option<bool>,
    offset: Option<usize>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Verb {
    #[serde(alias = "navigate")]
    Open,
    Snapshot,
    Click,
    Type,
    Screenshot,
    Back,
    #[serde(alias = "stop")]
    Close,
}

enum Action<'a> {
    Open(Url),
    Snapshot { offset: usize },
    Click(u32),
    Type { element: u32, text: &'a str, submit: bool },
    Screenshot,
    Back,
}

/// What an action in the browser shows the model.
pub enum PageView {
    Text(String),
    /// What fits in the window, as a JPEG.
    Picture(Vec<u8>),
}

impl Arguments {
    /// The address that the model is opening. Clicking and typing name none.
    pub fn url(&self) -> Option<Url> {
        match self.action() {
            Ok(Some(Action::Open(url))) => Some(url),
            _ => None,
        }
    }

    /// The text that the model is putting into the page.
    pub fn typed(&self) -> Option<&str> {
        if let Ok(Some(Action::Type { text, .. })) = self.action() { Some(text) } else { None }
    }

    /// Whether it does something to the open page that the page's site can observe.
    pub fn interacts(&self) -> bool {
        matches!(self.action, Verb::Click | Verb::Type | Verb::Back)
    }

    pub fn goes_back(&self) -> bool {
        matches!(self.action, Verb::Back)
    }

    /// Returns `None` if the call is to close the browser.
    fn action(&self) -> Result<Option<Action<'_>>> {
        let element = || {
            let number = self.element.to_string().trim_matches(['"', '[', ']', 'e']).parse();
            number.ok().context("this needs the ref of an element in the snapshot, such as e3")
        };
        Ok(Some(match self.action {
            Verb::Open => Action::Open(parse_url(self.url.as_deref().context("open needs a url")?)?),
            Verb::Snapshot => Action::Snapshot { offset: self.offset.unwrap_or(0) },
            Verb::Click => Action::Click(element()?),
            Verb::Type => Action::Type {
                element: element()?,
                text: self.text.as_deref().context("type needs a text")?,
                submit: self.submit.unwrap_or(false),
            },
            Verb::Screenshot => Action::Screenshot,
            Verb::Back => Action::Back,
            Verb::Close => return Ok(None),
        }))
    }
}

#[derive(Clone, Copy)]
struct Timeouts {
    /// After this time a page is read as far as it has loaded.
    loading: Duration,
    /// After this time the browser counts as stuck.
    action: Duration,
    idle: Duration,
}

/// One profile and one set of tabs. Whoever may use it sees what the others opened.
pub struct Browser {
    launch: Launch,
    timeouts: Timeouts,
    running: Arc<Slot>,
}

/// The session, and when it was last used.
type Slot = Mutex<Option<(Session, Instant)>>;

impl Browser {
    /// Returns `None` if the tool is switched off or no browser is installed. It does not start the browser.
    pub fn new(config: &BrowserConfig, profile: PathBuf, network: Arc<Network>) -> Result<Option<Self>> {
        let seconds = Duration::from_secs;
        Ok(config.program()?.map(|program| Self {
            launch: Launch { program, profile, is_headless: config.headless, network },
            timeouts: Timeouts { loading: seconds(20), action: seconds(60), idle: seconds(600) },
            running: Arc::default(),
        }))
    }

    /// Runs one action. A text result fits in `max_bytes`. Dropping the future ends the browser.
    pub async fn run(&self, arguments: &Arguments, max_bytes: usize) -> Result<PageView> {
        let Some(action) = arguments.action()? else {
            self.close().await;
            return Ok(PageView::Text("Closed.".into()));
        };
        let mut slot = self.running.lock().await;
        let running = slot.take().map(|(session, _)| session);
        let acting = async {
            let mut session = self.ready(running, &action).await?;
            let part = Part { offset: 0, max_characters: usize::MAX, max_bytes };
            let outcome = session.act(action, part).await;
            if !session.is_lost() {
                *slot = Some((session, Instant::now()));
                tokio::spawn(close_when_idle(Arc::downgrade(&self.running), self.timeouts.idle));
            }
            outcome
        };
        timeout(self.timeouts.action, acting).await.ok().context("the page is stuck, so the browser was closed")?
    }

    /// The address of the page in use.
    pub async fn page(&self) -> Option<Url> {
        let mut slot = self.running.lock().await;
        timeout(self.timeouts.action, slot.as_mut()?.0.address()).await.ok()?.ok()
    }

    /// Whether the site of the page in use has stored anything here. No browser can tell which cookie is a sign-in.
    pub async fn may_be_signed_in(&self) -> bool {
        let mut slot = self.running.lock().await;
        let Some((session, _)) = slot.as_mut() else { return false };
        !matches!(timeout(self.timeouts.action, session.has_site_data()).await, Ok(Ok(false)))
    }

    /// Closes the browser, and lets it save its cookies first.
    pub async fn close(&self) {
        let mut slot = self.running.lock().await;
        if let Some((session, _)) = slot.take() {
            session.close().await;
        }
    }

    async fn ready(&self, running: Option<Session>, action: &Action<'_>) -> Result<Session> {
        if let Some(mut session) = running
            && session.catch_up().await.is_ok()
        {
            return Ok(session);
        }
        let Action::Open(_) = action else { bail!("no page is open; use open") };
        Session::start(&self.launch, self.timeouts.loading).await
    }
}

async fn close_when_idle(slot: Weak<Slot>, idle: Duration) {
    sleep(idle).await;
    let Some(slot) = slot.upgrade() else { return };
    let mut slot = slot.lock().await;
    if let Some((session, _)) = slot.take_if(|(_, used)| used.elapsed() >= idle) {
        session.close().await;
    }
}
