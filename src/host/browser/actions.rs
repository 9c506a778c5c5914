//! What the model can do on a page.

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use pinchbot_base::text::clip;
use serde_json::{Value, json};
use tokio::{task::spawn_blocking, time::timeout};
use url::Url;

use super::{Action, PageView, session::Session, snapshot};
use crate::web::{MAX_SHOWN_URL_LENGTH, Part};

const MAX_FRAMES: usize = 8;
const NOT_A_WEB_PAGE: &str = "only http and https pages can be opened; use open or back";
const STALE_REF: &str = "that ref is not on the page; take a new snapshot";

/// A script chooses an option, because the list of a `<select>` is drawn outside the page, where no click reaches.
const CHOOSE_OPTION: &str = "function () {
    const list = this.localName === 'option' && this.closest('select');
    if (!list) return false;
    if (this.disabled || list.disabled) return true;
    this.selected = !(list.multiple && this.selected);
    for (const type of ['input', 'change']) list.dispatchEvent(new Event(type, { bubbles: true }));
    return true;
}";

/// This script selects a field's content, so that typing replaces it.
const SELECT_CONTENT: &str = "function () {
    if (!this.matches(':read-write')) return false;
    this.focus();
    if (this.select) this.select(); else this.ownerDocument.getSelection().selectAllChildren(this);
    return true;
}";

/// This script looks at local storage, where some sites keep their sign-in instead of in a cookie.
const HAS_STORAGE: &str = "(async () =>
    localStorage.length + sessionStorage.length > 0 || (await indexedDB.databases?.())?.length > 0)()";

/// The page that the current tab shows.
struct CurrentPage {
    url: String,
    /// An id that changes with each page that is loaded.
    document: String,
    /// The frames' ids, with the main frame first. Frames from other sites are in other processes, and are left out.
    frames: Vec<Value>,
}

impl Session {
    pub async fn act(&mut self, action: Action<'_>, mut part: Part) -> Result<PageView> {
        let is_leaving = matches!(action, Action::Open(_) | Action::Back);
        if self.is_loading() {
            if is_leaving { self.stop_loading().await? } else { self.wait_until_loaded().await? }
        }
        match action {
            Action::Open(url) => self.open(&url).await?,
            Action::Click(element) => self.click(element).await?,
            Action::Type { element, text, submit } => self.fill(element, text, submit).await?,
            Action::Back => self.back().await?,
            Action::Screenshot => return self.screenshot().await.map(PageView::Picture),
            Action::Snapshot { offset } => {
                part.offset = offset;
                return self.snapshot(part).await.map(PageView::Text);
            }
        }
        self.wait_until_loaded().await?;
        self.snapshot(part).await.map(PageView::Text)
    }

    pub async fn address(&mut self) -> Result<Url> {
        self.catch_up().await?;
        Ok(self.current_page().await?.url.parse()?)
    }

    pub async fn has_site_data(&mut self) -> Result<bool> {
        let cookies = self.page("Network.getCookies", json!({})).await?.rest;
        if cookies["cookies"].as_array().is_some_and(|all| !all.is_empty()) {
            return Ok(true);
        }
        let storage = self.page("Runtime.evaluate", json!({"expression": HAS_STORAGE, "awaitPromise": true})).await?;
        Ok(storage.rest["result"]["value"] == true)
    }

    async fn open(&mut self, url: &Url) -> Result<()> {
        self.notes.clear();
        let Ok(answer) = timeout(self.load_timeout, self.page("Page.navigate", json!({"url": url}))).await else {
            self.stop_loading().await?;
            bail!("the server did not answer within {} seconds", self.load_timeout.as_secs());
        };
        let answer = answer?.rest;
        let Some(code) = answer["errorText"].as_str() else { return Ok(()) };
        ensure!(answer["isDownload"] != true, "that is a file to download; try web_fetch");
        if code.contains("SOCKS") {
            // The error page knows where the redirects led, and so which connection failed.
            self.wait_until_loaded().await?;
            self.current_page().await?;
        }
        bail!("the page could not be loaded ({code})")
    }

    async fn back(&mut self) -> Result<()> {
        let history = self.page("Page.getNavigationHistory", json!({})).await?.rest;
        let before = history["currentIndex"].as_u64().and_then(|index| index.checked_sub(1));
        match before.map(|index| &history["entries"][index as usize]).filter(|entry| entry["url"] != "about:blank") {
            Some(entry) => self.page("Page.navigateToHistoryEntry", json!({"entryId": entry["id"]})).await.map(drop),
            None if self.tabs.len() > 1 => self.close_tab().await,
            None => bail!("there is no page to go back to"),
        }
    }

    async fn click(&mut self, element: u32) -> Result<()> {
        let node = self.node(element).await?;
        if self.run_on(&node, CHOOSE_OPTION).await? {
            return Ok(());
        }
        _ = self.page("DOM.scrollIntoViewIfNeeded", node.clone()).await;
        let boxes = self.page("DOM.getContentQuads", node).await.context(STALE_REF)?.rest;
        // A quad is the x and y of four corners, so 4 further on is the opposite corner.
        let middle =
            |axis: usize| Some((boxes["quads"][0][axis].as_f64()? + boxes["quads"][0][axis + 4].as_f64()?) / 2.0);
        let (x, y) = middle(0).zip(middle(1)).context("that element is not visible; take a new snapshot")?;
        self.page("Input.dispatchMouseEvent", json!({"type": "mouseMoved", "x": x, "y": y})).await?;
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1});
            self.page("Input.dispatchMouseEvent", event).await?;
        }
        Ok(())
    }

    async fn fill(&mut self, element: u32, text: &str, submit: bool) -> Result<()> {
        let node = self.node(element).await?;
        ensure!(
            self.run_on(&node, SELECT_CONTENT).await?,
            "that element takes no text; click it or one of its options"
        );
        self.page("Input.insertText", json!({"text": text})).await?;
        if submit { self.press_enter().await } else { Ok(()) }
    }

    async fn press_enter(&mut self) -> Result<()> {
        for kind in ["keyDown", "keyUp"] {
            let event =
                json!({"type": kind, "key": "Enter", "code": "Enter", "windowsVirtualKeyCode": 13, "text": "\r"});
            self.page("Input.dispatchKeyEvent", event).await?;
        }
        Ok(())
    }

    async fn screenshot(&mut self) -> Result<Vec<u8>> {
        self.current_page().await?;
        let picture = self.page("Page.captureScreenshot", json!({"format": "jpeg", "quality": 75})).await?.rest;
        Ok(BASE64_STANDARD.decode(picture["data"].as_str().context("the browser took no picture")?)?)
    }

    async fn snapshot(&mut self, part: Part) -> Result<String> {
        let CurrentPage { url, document, frames } = self.current_page().await?;
        let mut trees = Vec::new();
        for frame in frames {
            match self.page("Accessibility.getFullAXTree", json!({"frameId": frame})).await {
                Ok(tree) => trees.push(tree.nodes),
                // An inner frame may be gone by now.
                Err(error) if trees.is_empty() || self.is_lost() => return Err(error),
                Err(_) => {}
            }
        }
        // The page may have moved on by itself to one that must not be read.
        self.current_page().await?;
        let mut refs = std::mem::take(&mut self.refs).for_document(document);
        let (text, refs) = spawn_blocking(move || (snapshot::outline(&trees, &mut refs), refs)).await?;
        self.refs = refs;
        let notes: String = self.notes.drain(..).map(|note| format!("[{note}]\n")).collect();
        part.of(&format!("{notes}{}\n", clip(&url, MAX_SHOWN_URL_LENGTH)), &text)
    }

    /// Returns the current page. It fails unless that is an http or https page.
    async fn current_page(&mut self) -> Result<CurrentPage> {
        let tree = self.page("Page.getFrameTree", json!({})).await?.rest["frameTree"].take();
        let text = |key: &str| tree["frame"][key].as_str().unwrap_or_default();
        if let Ok(url) = Url::parse(text("unreachableUrl")) {
            ensure!(matches!(url.scheme(), "http" | "https"), NOT_A_WEB_PAGE);
            let why = self.process.relay.failure(&url);
            bail!(why.unwrap_or_else(|| format!("{} could not be loaded", clip(url.as_str(), MAX_SHOWN_URL_LENGTH))));
        }
        let url = format!("{}{}", text("url"), text("urlFragment"));
        let is_web_page = ["http:", "https:", "blob:http", "about:blank"].iter().any(|start| url.starts_with(start));
        ensure!(is_web_page, NOT_A_WEB_PAGE);

        let mut frames = vec![&tree];
        let mut next = 0;
        while let Some(frame) = frames.get(next).copied() {
            let inner = frame["childFrames"].as_array().into_iter().flatten();
            frames.extend(inner.filter(|inner| inner["frame"]["unreachableUrl"].is_null()));
            next += 1;
        }
        let frames = frames.iter().take(MAX_FRAMES).map(|frame| frame["frame"]["id"].clone()).collect();
        Ok(CurrentPage { url, document: text("loaderId").into(), frames })
    }

    /// Returns the parameters that identify an element to the browser.
    async fn node(&mut self, element: u32) -> Result<Value> {
        let document = self.current_page().await?.document;
        Ok(json!({"backendNodeId": self.refs.node(&document, element).context(STALE_REF)?}))
    }

    /// Runs a JavaScript function on an element, and returns its boolean result.
    async fn run_on(&mut self, node: &Value, function: &str) -> Result<bool> {
        let found = self.page("DOM.resolveNode", node.clone()).await.map_err(|_| anyhow!(STALE_REF))?.rest;
        let function = format!("function () {{ return this.isConnected ? ({function}).call(this) : null }}");
        let call = json!({"objectId": found["object"]["objectId"], "functionDeclaration": function});
        self.page("Runtime.callFunctionOn", call).await?.rest["result"]["value"].as_bool().context(STALE_REF)
    }
}
