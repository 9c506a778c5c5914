//! The header and the navigation, which surround every page.

use axum::response::{Html, IntoResponse};
use maud::{Markup, html};

use super::{context::PageContext, error::PageResult};
use crate::console::{
    layout::{ASSET_VERSION, PAGES, Page, document},
    platform,
};

/// Puts the header and the navigation around a page's content. The script refreshes each element of the class `live`.
fn surround(cx: &PageContext, current: Page, waiting: usize, content: Markup) -> Html<String> {
    let (_, _, title, _) = PAGES[current as usize];
    let persona = cx.agent.persona();
    let avatar = cx.avatar();
    let agents: Vec<_> = platform::agents(&cx.app).collect();
    let head = html! {
        link rel="icon" href=(avatar);
        script src={ "/console.js?" (*ASSET_VERSION) } defer {}
    };
    let body = html! {
        header {
            img.avatar src=(avatar) alt="";
            .who { b { (cx.name()) } span.soft { (persona.identity.theme.as_deref().unwrap_or("Pinchbot")) } }
            span #offline .pill.bad hidden { "offline" }
            @if agents.len() > 1 {
                .tabs {
                    @for agent in agents {
                        a href={ (current.path()) "?agent=" (agent.id) } aria-current=(agent.id == cx.agent.id) {
                            (agent.id)
                        }
                    }
                }
            }
        }
        nav #pages .live {
            @for (page, _, title, _) in PAGES {
                a href=(cx.link(page, &[])) title=(title) aria-current=[(page == current).then_some("page")] {
                    (page.icon()) span { (title) }
                    @if page == Page::Approvals && waiting > 0 { b.badge { (waiting) } }
                }
            }
        }
        main class=(current.path()) { (content) }
    };
    document(&format!("{title} · {}", cx.name()), head, body)
}

impl PageContext {
    pub(super) async fn show(&self, page: Page, content: Markup) -> PageResult {
        let waiting = self.open_approvals().await?.len();
        Ok(surround(self, page, waiting, content).into_response())
    }
}
