//! The assistant's HTML, in a frame that has no origin, no script and no way to the network.

use std::{borrow::Cow, sync::LazyLock};

use anyhow::Context;
use axum::{
    Form,
    extract::Query,
    http::header,
    response::{Html, IntoResponse},
};
use maud::html;
use pinchbot_common::MessageId;
use pinchbot_engine::tools::MAX_CANVAS_PAGES;
use pinchbot_store::{Line, Said};
use regex::{Captures, Regex};
use serde::Deserialize;

use super::{Answer, Visit, chat::Which};
use crate::console::layout::{Page, empty, heading};

/// No policy keeps a script from WebRTC, so there are none.
const POLICY: &str = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; \
    form-action 'none'; base-uri 'none'; frame-ancestors 'self'";
const START: &str = "<!doctype html><style>body{font:16px/1.5 system-ui,sans-serif;margin:24px}</style>";

/// The query of the Canvas page.
#[derive(Deserialize)]
pub struct Shown {
    message: Option<MessageId>,
}

pub async fn show(visit: Visit, Query(Shown { message }): Query<Shown>) -> Answer {
    let lines = visit.app.store.read().await.canvases(&visit.session()).await?;
    let titled = |line: Line| if let Said::Canvas(title) = line.said { Some((line.message, title)) } else { None };
    let all: Vec<_> = lines.into_iter().filter_map(titled).collect();
    let current = all.iter().find(|(id, _)| Some(id) == message.as_ref()).or(all.first());
    let content = html! {
        (heading("Canvas", "Pages that the assistant has drawn. They run no script, and reach no network."))
        #easel .live {
            @if all.len() as i64 >= MAX_CANVAS_PAGES {
                p.notice.wary { "The canvas is full at " (MAX_CANVAS_PAGES) " pages. Remove some to make room." }
            }
            @if let Some((shown, title)) = current {
                .tabs {
                    @for (id, title) in &all {
                        a href=(visit.link(Page::Canvas, &[("message", id.as_str())])) aria-current=(id == shown) {
                            (title)
                        }
                    }
                }
                iframe.card sandbox="" title=(title) src=(visit.address("frame", &[("message", shown.as_str())])) {}
                form.actions.quiet method="post" action=(visit.link(Page::Canvas, &[])) {
                    input type="hidden" name="message" value=(shown.as_str());
                    details { summary { "Remove this page" } button.failed { "Yes, remove it" } }
                }
            } @else {
                (empty(Page::Canvas, "Nothing yet. Ask for a chart, a table or a plan “on the canvas”."))
            }
        }
    };
    visit.show(Page::Canvas, content).await
}

pub async fn remove(visit: Visit, Form(which): Form<Which>) -> Answer {
    let mut tx = visit.app.store.begin().await?;
    tx.remove_canvas(&visit.session(), &which.message).await?;
    tx.commit().await?;
    visit.go_to(Page::Canvas, &[])
}

pub async fn frame(visit: Visit, Query(which): Query<Which>) -> Answer {
    let found = visit.app.store.read().await.line(&visit.session(), &which.message).await?;
    let page = found.and_then(|(_, page)| page).context("That canvas is no longer kept.")?;
    Ok(([(header::CONTENT_SECURITY_POLICY, POLICY)], Html(format!("{START}{}", disarmed(&page)))).into_response())
}

/// A browser may look up or connect to a host that these elements name, whatever the policy says, and a host's name can
/// carry a secret. HTML has no second spelling for a tag's name, so renaming them in the text misses none.
fn disarmed(page: &str) -> Cow<'_, str> {
    static TAGS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"(?i-u)(</?)(?:(link|meta|base|area|embed|frame)|a|form|iframe|fencedframe|object)([\t\n\f\r />]|$)",
        )
        .expect("the pattern is valid")
    });
    // `basefont` has no end tag, shows nothing and may stand in the head.
    TAGS.replace_all(page, |it: &Captures| [&it[1], it.get(2).map_or("span", |_| "basefont"), &it[3]].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_element_that_leads_elsewhere_is_left() {
        let cases = [
            ("<LINK\nrel=preconnect href=//a.test>", "<basefont\nrel=preconnect href=//a.test>"),
            ("<meta/http-equiv=refresh><base>", "<basefont/http-equiv=refresh><basefont>"),
            ("<a href=//a.test>x</a>", "<span href=//a.test>x</span>"),
            ("<iframe srcdoc='&lt;link>'></iframe>", "<span srcdoc='&lt;link>'></span>"),
            ("<p title='<a '><link ", "<p title='<span '><basefont "),
            ("<article><abbr>a link</abbr><linearGradient/>", "<article><abbr>a link</abbr><linearGradient/>"),
        ];
        for (page, expected) in cases {
            assert_eq!(disarmed(page), expected);
        }
    }
}
