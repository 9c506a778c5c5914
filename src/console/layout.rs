//! The list of pages, and the pieces of HTML that they share.

use std::sync::LazyLock;

use axum::{
    http::StatusCode,
    response::{Html, IntoResponse, Response},
};
use maud::{DOCTYPE, Markup, html};
use pinchbot_base::text;
use pinchbot_engine::notice::Language;

pub const STYLE: &str = include_str!("console.css");
pub const SCRIPT: &str = include_str!("console.js");

/// A hash of the stylesheet and the script. It is part of their URLs, so a browser may cache them until they change.
pub static ASSET_VERSION: LazyLock<i64> = LazyLock::new(|| text::fingerprint(&[STYLE, SCRIPT].concat()));

/// A page of the console.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Page {
    Chat,
    Activity,
    Rooms,
    Approvals,
    Record,
    Marks,
    Canvas,
    Workspace,
    Prompt,
    Jobs,
    Usage,
    Health,
}

/// Each page with its path and its icon's outline. The order must match that of [`Page`].
const PAGES: [(Page, &str, &str); 12] = [
    (Page::Chat, "chat", "M6 5h12a3 3 0 0 1 3 3v6a3 3 0 0 1-3 3h-7l-5 4v-4a3 3 0 0 1-3-3V8a3 3 0 0 1 3-3z"),
    (Page::Activity, "activity", "M9 6h11M9 12h11M9 18h7M4.5 6h.01M4.5 12h.01M4.5 18h.01"),
    (
        Page::Rooms,
        "rooms",
        "M9 5a3 3 0 1 0 0 6 3 3 0 0 0 0-6zM3 20a6 6 0 0 1 12 0M16 5a3 3 0 0 1 0 6M18 15a6 6 0 0 1 3 5",
    ),
    (Page::Approvals, "approvals", "M12 3l8 3v6c0 4-3 7.5-8 9-5-1.5-8-5-8-9V6zM9 12l2 2 4-4"),
    (Page::Record, "record", "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM15.5 15.5L20 20"),
    (Page::Marks, "marks", "M6 21V4h12l-3 4.5 3 4.5H6"),
    (Page::Canvas, "canvas", "M4 5h16v14H4zM4 16l5-5 4 4 2-2 5 4M15.5 9h.01"),
    (Page::Workspace, "workspace", "M6 3h8l5 5v13H6zM14 3v5h5M9.5 13h6M9.5 17h4"),
    (Page::Prompt, "prompt", "M12 4l9 4.5-9 4.5-9-4.5zM3 12.5l9 4.5 9-4.5M3 16.5l9 4.5 9-4.5"),
    (Page::Jobs, "jobs", "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7v5l3 2"),
    (Page::Usage, "usage", "M5 20v-6M10 20V9M15 20v-8M20 20V4"),
    (Page::Health, "health", "M3 12h4l3-7 4 14 3-7h4"),
];

impl Page {
    pub fn all() -> impl Iterator<Item = Self> {
        PAGES.into_iter().map(|(page, ..)| page)
    }

    /// The page that a path belongs to. A form's own path begins with its page's.
    pub fn at(path: &str) -> Option<Self> {
        Self::all().find(|page| path.starts_with(page.path()))
    }

    pub fn path(self) -> &'static str {
        let (_, path, _) = PAGES[self as usize];
        path
    }

    pub fn icon(self) -> Markup {
        let (.., outline) = PAGES[self as usize];
        icon(outline)
    }

    pub fn title(self, language: Language) -> String {
        match self {
            Self::Chat => language.page_chat(),
            Self::Activity => language.page_activity(),
            Self::Rooms => language.page_rooms(),
            Self::Approvals => language.page_approvals(),
            Self::Record => language.page_record(),
            Self::Marks => language.page_marks(),
            Self::Canvas => language.page_canvas(),
            Self::Workspace => language.page_workspace(),
            Self::Prompt => language.page_prompt(),
            Self::Jobs => language.page_jobs(),
            Self::Usage => language.page_usage(),
            Self::Health => language.page_health(),
        }
    }
}

pub fn icon(outline: &str) -> Markup {
    html! { svg.icon viewBox="0 0 24 24" aria-hidden="true" { path d=(outline) {} } }
}

pub fn document(language: Language, title: &str, head: Markup, body: Markup) -> Html<String> {
    let page = html! {
        (DOCTYPE)
        html lang=(language.code()) {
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

pub fn alert(words: &str) -> Markup {
    html! { p.notice.bad { (words) } }
}

/// An error page with no navigation. It says nothing about the bot, so anyone may be shown it.
pub fn bare_error_page(language: Language, status: StatusCode, why: &str) -> Response {
    let title =
        if status == StatusCode::UNAUTHORIZED { language.console_is_private() } else { language.did_not_work() };
    let body = html! {
        .refusal.stack { h1 { (title) } #problem { (alert(why)) } a href="" { (language.try_page_again()) } }
    };
    (status, document(language, "Pinchbot", html! {}, body)).into_response()
}
