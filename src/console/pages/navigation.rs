//! The header and the navigation, which surround every page.

use anyhow::{Context, Result};
use axum::{
    extract::Query,
    response::{Html, IntoResponse},
};
use maud::{Markup, html};
use pinchbot_store::State;
use serde::Deserialize;

use super::{context::PageContext, error::PageResult};
use crate::{
    console::{
        layout::{ASSET_VERSION, Page, alert, document, icon},
        platform,
    },
    health,
};

/// A phone's bar has space for this many pages. The others are behind "More".
const PAGES_IN_THE_BAR: usize = 4;

/// What calls for the owner's attention.
#[derive(Default)]
struct Badges {
    approvals: usize,
    /// Failing models and connections.
    troubles: usize,
}

impl Badges {
    async fn read(cx: &PageContext) -> Result<Self> {
        let connections = health::read(&cx.app).await?;
        let failing = connections.iter().filter(|it| matches!(it.state, State::Failing | State::Stopped)).count();
        let troubles = failing + health::outages(&cx.app).await?.len();
        Ok(Self { approvals: cx.open_approvals().await?.len(), troubles })
    }

    fn of(&self, page: Page) -> Markup {
        let count = match page {
            Page::Approvals => self.approvals,
            Page::Health => self.troubles,
            _ => 0,
        };
        html! { @if count > 0 { b.badge { (count) } } }
    }
}

/// The query of the navigation by itself.
#[derive(Deserialize)]
pub struct Params {
    page: String,
}

/// Keeps the badges up to date on a page that has nothing else to refresh.
pub async fn show(cx: PageContext, Query(params): Query<Params>) -> PageResult {
    cx.show(Page::at(&params.page).with_context(|| cx.language.no_such_page())?, html! {}).await
}

impl PageContext {
    pub(super) async fn show(&self, page: Page, content: Markup) -> PageResult {
        Ok(self.surround(page, html! {}, content).await.into_response())
    }

    /// The script refreshes each element of the class `live`. If a form is refused, it shows the answer's `problem` and
    /// stays on the page.
    pub(super) async fn surround(&self, current: Page, problem: Markup, content: Markup) -> Html<String> {
        let language = self.language;
        // An error page must be shown even while the database is down.
        let badges = Badges::read(self).await.unwrap_or_default();
        let head = html! {
            link rel="icon" href=(self.avatar());
            script type="module" src={ "/console.js?" (*ASSET_VERSION) } {}
        };
        let body = html! {
            (self.header(current))
            (self.navigation(current, &badges))
            main class=(current.path()) { #problem role="alert" { (problem) } (content) }
            template #unreached { (alert(&language.bot_not_reached())) }
        };
        document(language, &format!("{} · {}", current.title(language), self.name()), head, body)
    }

    fn header(&self, current: Page) -> Markup {
        let persona = self.agent.persona();
        let agents: Vec<_> = platform::agents(&self.app).collect();
        html! {
            header {
                img.avatar src=(self.avatar()) alt="";
                .who { b { (self.name()) } span.soft { (persona.identity.theme.as_deref().unwrap_or("Pinchbot")) } }
                span #offline .pill.bad hidden { (self.language.bot_is_offline()) }
                @if agents.len() > 1 {
                    .tabs {
                        @for agent in agents {
                            a href={ (current.path()) "?agent=" (agent.id) } aria-current=(agent.id == self.agent.id) {
                                (agent.id)
                            }
                        }
                    }
                }
            }
        }
    }

    fn navigation(&self, current: Page, badges: &Badges) -> Markup {
        let link = |page: Page| {
            html! {
                a href=(self.link(page, &[])) aria-current=[(page == current).then_some("page")] {
                    (page.icon()) span { (page.title(self.language)) } (badges.of(page))
                }
            }
        };
        html! {
            nav #pages .live data-source=(self.url("navigation", &[("page", current.path())])) {
                @for page in Page::all().take(PAGES_IN_THE_BAR) { (link(page)) }
                button popovertarget="more" {
                    (icon("M4 7h16M4 12h16M4 17h16")) span { (self.language.more_pages()) } (badges.of(Page::Health))
                }
                #more popover { @for page in Page::all().skip(PAGES_IN_THE_BAR) { (link(page)) } }
            }
        }
    }
}
