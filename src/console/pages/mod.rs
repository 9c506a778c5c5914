//! A file for each page. All pages share the secret path prefix, so their links are relative and never contain it.

mod activity;
mod approvals;
mod avatar;
mod canvas;
mod chat;
mod context;
mod error;
mod health;
mod jobs;
mod navigation;
mod prompt;
mod usage;
mod workspace;

use std::sync::Arc;

use axum::{
    Router,
    extract::DefaultBodyLimit,
    response::Redirect,
    routing::{get, post},
};
use pinchbot_engine::app::App;

use self::{context::PageContext, error::PageResult};
use super::layout::Page;

/// Form encoding turns one byte into as many as six.
const MAX_FORM_BYTES: usize = 7 * workspace::MAX_EDITED_BYTES;

pub fn router() -> Router<Arc<App>> {
    Router::new()
        .route("/{prefix}/", get(async || Redirect::to(Page::Chat.path())))
        .route("/{prefix}/activity", get(activity::show))
        .route("/{prefix}/approvals", get(approvals::show).post(approvals::answer))
        .route("/{prefix}/avatar", get(avatar::show))
        .route("/{prefix}/canvas", get(canvas::show).post(canvas::remove))
        .route("/{prefix}/chat", get(chat::show).post(chat::send))
        .route("/{prefix}/file", get(chat::file))
        .route("/{prefix}/frame", get(canvas::frame))
        .route("/{prefix}/health", get(health::show))
        .route("/{prefix}/jobs", get(jobs::show).post(jobs::act))
        .route("/{prefix}/press", post(chat::press))
        .route("/{prefix}/prompt", get(prompt::show))
        .route("/{prefix}/usage", get(usage::show))
        .route("/{prefix}/workspace", get(workspace::show).post(workspace::save))
        .layer(DefaultBodyLimit::max(MAX_FORM_BYTES))
}
