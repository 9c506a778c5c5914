//! The list of pages, and the pieces of HTML that they share.

use std::sync::LazyLock;

use axum::{
    http::StatusCode,
    response::{Html, IntoResponse, Response},
};
use maud::{DOCTYPE, Markup, html};
use pinchbot_base::text;

pub const STYLE: &str = include_str!("console.css");
pub const SCRIPT: &str = include_str!("console.js");

/// A hash of the stylesheet and the script. It is part of their URLs, so a browser may cache them until they change.
pub static ASSET_VERSION: LazyLock<i64> = LazyLock::new(|| text::fingerprint(&[STYLE, SCRIPT].concat()));

/// A page of the console.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Page {
    Chat,
    Activity,
    Approvals,
    Canvas,
    Workspace,
    Prompt,
    Jobs,
    Usage,
    Health,
}

/// Each page with its path, title and icon outline. The order must match that of [`Page`].
pub const PAGES: [(Page, &str, &str, &str); 9] = [
    (Page::Chat, "chat", "Chat", "M6 5h12a3 3 0 0 1 3 3v6a3 3 0 0 1-3 3h-7l-5 4v-4a3 3 0 0 1-3-3V8a3 3 0 0 1 3-3z"),
    (Page::Activity, "activity", "Activity", "M9 6h11M9 12h11M9 18h7M4.5 6h.01M4.5 12h.01M4.5 18h.01"),
    (Page::Approvals, "approvals", "Approvals", "M12 3l8 3v6c0 4-3 7.5-8 9-5-1.5-8-5-8-9V6zM9 12l2 2 4-4"),
    (Page::Canvas, "canvas", "Canvas", "M4 5h16v14H4zM4 16l5-5 4 4 2-2 5 4M15.5 9h.01"),
    (Page::Workspace, "workspace", "Workspace", "M6 3h8l5 5v13H6zM14 3v5h5M9.5 13h6M9.5 17h4"),
    (Page::Prompt, "prompt", "Prompt", "M12 4l9 4.5-9 4.5-9-4.5zM3 12.5l9 4.5 9-4.5M3 16.5l9 4.5 9-4.5"),
    (Page::Jobs, "jobs", "Jobs", "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7v5l3 2"),
    (Page::Usage, "usage", "Usage", "M5 20v-6M10 20V9M15 20v-8M20 20V4"),
    (Page::Health, "health", "Health", "M3 12h4l3-7 4 14 3-7h4"),
];

impl Page {
    pub fn path(self) -> &'static str {
        let (_, path, ..) = PAGES[self as usize];
        path
    }

    pub fn icon(self) -> Markup {
        let (.., outline) = PAGES[self as usize];
        html! { svg.icon viewBox="0 0 24 24" aria-hidden="true" { path d=(outline) {} } }
    }
}

pub fn document(title: &str, head: Markup, body: Markup) -> Html<String> {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1, interactive-widget=resizes-content";
                title { (title) }
                link rel="stylesheet" href={ "/console.css?" (*ASSET_VERSION) };
                (head)
            }
            body { (body) }
        }
    };
    Html(page.0)
}

pub fn heading(title: &str, about: &str) -> Markup {
    html! { hgroup { h1 { (title) } p.soft { (about) } } }
}

pub fn empty(page: Page, words: &str) -> Markup {
    html! { .empty { (page.icon()) p { (words) } } }
}

/// An error page. It says nothing about the bot, so anyone may be shown it.
pub fn error_page(status: StatusCode, why: &str) -> Response {
    let title = if status == StatusCode::UNAUTHORIZED { "This console is private" } else { "That did not work" };
    (status, document("Pinchbot", html! {}, html! { .refusal { (heading(title, why)) } })).into_response()
}
