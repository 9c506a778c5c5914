//! The question about web search.

use anyhow::{Context, Result};
use pinchbot_base::home::Home;
use secrecy::{ExposeSecret, SecretString};

use super::{ask, draft::Draft};
use crate::cli::{progress::with_progress, style::Status};

const SEARXNG: &str = "searxng";

/// A search service that takes a key.
pub struct Service {
    pub id: &'static str,
    title: &'static str,
    pub variable: &'static str,
    key_source: &'static str,
}

pub const SERVICES: [Service; 2] = [
    Service {
        id: "brave",
        title: "Brave",
        variable: "BRAVE_API_KEY",
        key_source: "https://api-dashboard.search.brave.com",
    },
    Service { id: "tavily", title: "Tavily", variable: "TAVILY_API_KEY", key_source: "https://app.tavily.com" },
];

pub async fn ask(home: &Home) -> Result<()> {
    ask::heading("Web search");
    ask::hint("Without it, the assistant can read a page that you name, but cannot look anything up.");
    let current = Draft::open(home)?.startup().ok().and_then(|startup| Some(startup.kit.searcher?.title()));
    let mut menu = vec![current.map_or("Not now".to_owned(), |name| format!("Keep {name}"))];
    menu.extend(SERVICES.iter().map(|service| service.title.to_owned()));
    menu.push("SearXNG (on your own server)".into());
    while let Some(index) = ask::choice("Which search service?", &menu, 0)?.checked_sub(1) {
        let mut draft = Draft::open(home)?;
        let outcome = match SERVICES.get(index) {
            Some(service) => {
                ask::hint(&format!("Get a key at {}", service.key_source));
                let Some(key) = ask::secret("key", "goes back")? else { continue };
                use_service(service, &key, &mut draft).await
            }
            None => match ask::line("Its address? (Enter goes back)", None)?.as_str() {
                "" => continue,
                address => use_searxng(address, &mut draft).await,
            },
        };
        match outcome {
            Ok(()) => return draft.save(),
            Err(error) => Status::Failed.print(&format!("{error:#}. Nothing was saved.")),
        }
    }
    Ok(())
}

pub async fn use_service(service: &Service, key: &SecretString, draft: &mut Draft) -> Result<()> {
    choose(service.id, draft)?;
    let mut trial = draft.copy()?;
    trial.set(&setting("apiKey"), key.expose_secret())?;
    check(&trial).await?;
    draft.set_secret(service.variable, key, &[setting("apiKey").into()])
}

pub async fn use_searxng(address: &str, draft: &mut Draft) -> Result<()> {
    choose(SEARXNG, draft)?;
    let address = if address.contains("://") { address.to_owned() } else { format!("http://{address}") };
    draft.set(&setting("baseUrl"), address)?;
    check(draft).await
}

fn setting(name: &str) -> [&str; 4] {
    ["tools", "web", "search", name]
}

/// Another service's key and address are removed, so that neither service gets what was meant for the other.
fn choose(id: &str, draft: &mut Draft) -> Result<()> {
    if draft.written(&setting("provider")) != id {
        draft.unset_if_present(&setting("apiKey"))?;
        draft.unset_if_present(&setting("baseUrl"))?;
    }
    draft.unset_if_present(&setting("enabled"))?;
    draft.set(&setting("provider"), id)
}

async fn check(draft: &Draft) -> Result<()> {
    let searcher = draft.startup()?.kit.searcher.context("web search is off")?;
    let name = searcher.title();
    with_progress(&format!("Trying {name}"), searcher.probe()).await.context(name)?;
    Status::Ok.print(&format!("{name} answers."));
    Ok(())
}
