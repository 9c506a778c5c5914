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
use pinchbot_store::{Line, LineContent};
use regex::{Captures, Regex};
use serde::Deserialize;

use super::{PageContext, PageResult, chat::MessageRef};
use crate::console::layout::{Page, empty, heading};

/// Scripts are forbidden altogether, because no policy can stop a script from using WebRTC.
const POLICY: &str = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; \
    form-action 'none'; base-uri 'none'; frame-ancestors 'self'";
const START: &str = "<!doctype html><style>body{font:16px/1.5 system-ui,sans-serif;margin:24px}</style>";

/// The query of the Canvas page.
#[derive(Deserialize)]
pub struct Params {
    message: Option<MessageId>,
}

pub async fn show(cx: PageContext, Query(Params { message }): Query<Params>) -> PageResult {
    let lines = cx.app.store.read().canvases(&cx.session()).await?;
    let titled =
        |line: Line| if let LineContent::Canvas(title) = line.said { Some((line.message, title)) } else { None };
    let all: Vec<_> = lines.into_iter().filter_map(titled).collect();
    let current = all.iter().find(|(id, _)| Some(id) == message.as_ref()).or(all.first());
    let language = cx.language;
    let content = html! {
        (heading(&language.page_canvas(), &language.canvas_about()))
        #easel .live {
            @if all.len() as i64 >= MAX_CANVAS_PAGES {
                p.notice.wary { (language.canvas_has_no_space(MAX_CANVAS_PAGES)) }
            }
            @if let Some((shown, title)) = current {
                .tabs {
                    @for (id, title) in &all {
                        a href=(cx.link(Page::Canvas, &[("message", id.as_str())])) aria-current=(id == shown) {
                            (title)
                        }
                    }
                }
                iframe.card sandbox="" title=(title) src=(cx.url("frame", &[("message", shown.as_str())])) {}
                form.actions.quiet method="post" action=(cx.link(Page::Canvas, &[])) {
                    input type="hidden" name="message" value=(shown.as_str());
                    details { summary { (language.canvas_remove()) } button.failed { (language.confirm_removal()) } }
                }
            } @else {
                (empty(Page::Canvas, &language.canvas_is_empty()))
            }
        }
    };
    cx.show(Page::Canvas, content).await
}

pub async fn remove(cx: PageContext, Form(target): Form<MessageRef>) -> PageResult {
    let mut tx = cx.app.store.begin().await?;
    tx.remove_canvas(&cx.session(), &target.message).await?;
    tx.commit().await?;
    cx.redirect_to(Page::Canvas, &[])
}

pub async fn frame(cx: PageContext, Query(target): Query<MessageRef>) -> PageResult {
    let found = cx.app.store.read().line(&cx.session(), &target.message).await?;
    let page = found.and_then(|(_, page)| page).with_context(|| cx.language.no_longer_kept())?;
    Ok(([(header::CONTENT_SECURITY_POLICY, POLICY)], Html(format!("{START}{}", without_external_tags(&page))))
        .into_response())
}

/// A browser may look up or connect to a host that these elements name, whatever the policy says, and a host's name can
/// carry a secret. HTML has no second spelling for a tag's name, so renaming them in the text misses none.
fn without_external_tags(page: &str) -> Cow<'_, str> {
    static TAGS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"(?i-u)(</?)(link|meta|base|area|embed|frame|a|form|iframe|fencedframe|object|svg)([\t\n\f\r />]|$)",
        )
        .expect("the pattern is valid")
    });
    let mut open_drawings = 0_usize;
    TAGS.replace_all(page, |it: &Captures| {
        let (_, [opening, name, after]) = it.extract();
        let renamed = match name.to_ascii_lowercase().as_str() {
            "svg" => {
                open_drawings = if opening == "<" { open_drawings + 1 } else { open_drawings.saturating_sub(1) };
                name
            }
            // An HTML element would end the drawing. A browser reads this as a comment, and keeps what the link held.
            "a" if open_drawings > 0 => return format!("<!a{after}"),
            // `basefont` has no end tag, shows nothing and may stand in the head.
            "link" | "meta" | "base" | "area" | "embed" | "frame" => "basefont",
            _ => "span",
        };
        [opening, renamed, after].concat()
    })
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
            (
                "<svg><a href=//a.test><text>x</text></a></svg><a>",
                "<svg><!a href=//a.test><text>x</text><!a></svg><span>",
            ),
            ("<svg><a title='><link '>", "<svg><!a title='><basefont '>"),
            ("<p title='<a '><link ", "<p title='<span '><basefont "),
            ("<article><abbr>a link</abbr><linearGradient/>", "<article><abbr>a link</abbr><linearGradient/>"),
        ];
        for (page, expected) in cases {
            assert_eq!(without_external_tags(page), expected);
        }
    }
}
