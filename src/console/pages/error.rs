//! How a handler fails, and the page that then says so.

use std::sync::Arc;

use axum::{
    body::to_bytes,
    extract::{FromRequestParts, Request, State},
    http::{StatusCode, Uri, header},
    middleware::Next,
    response::{IntoResponse, Redirect, Response},
};
use maud::html;
use pinchbot_base::secrets;
use pinchbot_engine::app::App;

use super::PageContext;
use crate::console::{
    language::language,
    layout::{Page, alert, bare_error_page},
};

const MAX_ERROR_BYTES: usize = 64 << 10;

/// What the handler of a page returns.
pub type PageResult = Result<Response, PageError>;

/// An error, which is shown to the owner.
pub struct PageError(anyhow::Error);

impl<E: Into<anyhow::Error>> From<E> for PageError {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for PageError {
    fn into_response(self) -> Response {
        let status = if pinchbot_store::is_database_error(&self.0) {
            StatusCode::SERVICE_UNAVAILABLE
        } else {
            StatusCode::BAD_REQUEST
        };
        (status, format!("{:#}", self.0)).into_response()
    }
}

pub async fn not_found(cx: PageContext, uri: Uri) -> Response {
    match uri.path().split('/').collect::<Vec<_>>()[..] {
        ["", _, _] | [] | [_] => (StatusCode::NOT_FOUND, cx.language.no_such_page()).into_response(),
        // From any other depth the relative links of a page would lead nowhere.
        [_, prefix, ..] => Redirect::to(&format!("/{prefix}/missing")).into_response(),
    }
}

/// Makes a page with the navigation of each error that is plain text: a handler's, or axum's refusal of a form.
pub async fn show_as_page(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let (mut parts, body) = request.into_parts();
    let response = next.run(Request::from_parts(parts.clone(), body)).await;
    let status = response.status();
    let is_a_page =
        response.headers().get(header::CONTENT_TYPE).is_some_and(|it| it.as_bytes().starts_with(b"text/html"));
    if status.as_u16() < 400 || is_a_page {
        return response;
    }
    let language = language(&app, &parts.headers);
    let bytes = to_bytes(response.into_body(), MAX_ERROR_BYTES).await.unwrap_or_default();
    let why = if bytes.is_empty() { status.to_string() } else { String::from_utf8_lossy(&bytes).into_owned() };
    let why = language.reason(&secrets::scrub(&why));
    let asked = PageContext::from_request_parts(&mut parts, &app).await;
    let Ok(cx) = asked.or_else(|_| PageContext::new(&app, &parts.headers, None)) else {
        return bare_error_page(language, status, &why);
    };
    let page = parts.uri.path().rsplit('/').next().and_then(Page::at).unwrap_or(Page::Chat);
    let content = html! {
        .empty {
            h1 { (language.did_not_work()) }
            a href=(cx.link(page, &[])) { (language.back_to_page(&page.title(language))) }
        }
    };
    (status, cx.surround(page, alert(&why), content).await).into_response()
}
