//! A signed-in visitor to the web console.

use std::time::{Duration, Instant};

use pinchbot_fakes::TEST_TIMEOUT;
use reqwest::{Client, Method, RequestBuilder, Response, redirect::Policy};
use serde_json::json;
use url::Url;

use super::{Bot, Builder};

pub struct Console {
    /// The link that `pinchbot console` prints, with the port that the bot got.
    pub link: Url,
    pub cookie: String,
    pub client: Client,
}

impl Builder {
    /// Turns the console on, on any free port.
    pub fn with_console(self) -> Self {
        self.config(json!({"console": {"enabled": true, "listen": "127.0.0.1:0"}}))
    }
}

impl Bot {
    pub async fn console(&self) -> Console {
        let port = self.wait_for_log("link to the console").await.rsplit(':').next().unwrap().parse().unwrap();
        let mut link = Url::parse(self.cli(&["console"]).await.success().trim()).unwrap();
        link.set_port(Some(port)).unwrap();
        let client = Client::builder().no_proxy().redirect(Policy::none()).pool_max_idle_per_host(0).build().unwrap();
        let entry = client.get(link.clone()).send().await.unwrap();
        let cookie = entry.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap().to_owned();
        Console { link, cookie, client }
    }
}

impl Console {
    pub const PAGES: [&str; 12] = [
        "chat",
        "activity",
        "rooms",
        "approvals",
        "record",
        "marks",
        "canvas",
        "workspace",
        "prompt",
        "jobs",
        "usage",
        "health",
    ];

    pub fn request(&self, method: Method, page: &str) -> RequestBuilder {
        self.client.request(method, self.link.join(page).unwrap()).header("cookie", &self.cookie)
    }

    pub async fn get(&self, page: &str) -> Response {
        self.request(Method::GET, page).send().await.unwrap()
    }

    /// Returns the text of a page, and fails the test unless its status is 200.
    pub async fn page(&self, page: &str) -> String {
        let response = self.get(page).await;
        let status = response.status();
        let text = response.text().await.unwrap();
        assert_eq!(status, 200, "{page}: {text}");
        text
    }

    /// Fetches the page until it contains `text`, and returns it. The bot may restart meanwhile.
    pub async fn until(&self, page: &str, text: &str) -> String {
        let start = Instant::now();
        loop {
            let shown = async { self.request(Method::GET, page).send().await?.text().await }.await;
            match shown {
                Ok(shown) if shown.contains(text) => return shown,
                other => assert!(start.elapsed() < TEST_TIMEOUT, "no {text:?} in {other:?}"),
            }
            tokio::time::sleep(Duration::from_millis(30)).await;
        }
    }

    pub async fn post(&self, page: &str, form: &[(&str, &str)]) -> Response {
        let origin = self.link.origin().ascii_serialization();
        self.request(Method::POST, page).header("origin", origin).form(form).send().await.unwrap()
    }

    /// Posts a form that must be taken, and returns the page that it leads to.
    pub async fn submit(&self, page: &str, form: &[(&str, &str)]) -> String {
        let response = self.post(page, form).await;
        assert_eq!(response.status(), 303, "{}", response.text().await.unwrap());
        self.page(response.headers()["location"].to_str().unwrap()).await
    }

    pub async fn say(&self, text: &str) -> String {
        self.submit("chat", &[("form", &fastrand::u64(..).to_string()), ("text", text)]).await
    }
}
