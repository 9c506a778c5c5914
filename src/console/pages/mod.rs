//! A file for each page. All pages share the secret path prefix, so their links are relative and never contain it.

mod activity;
mod approvals;
mod avatar;
mod budget;
mod canvas;
mod chat;
mod context;
mod editor;
mod error;
mod health;
mod jobs;
mod marks;
mod navigation;
mod prompt;
mod record;
mod room;
mod rooms;
mod uploads;
mod usage;
mod workspace;

use std::sync::Arc;

use axum::{
    Router,
    extract::DefaultBodyLimit,
    middleware::from_fn_with_state,
    response::Redirect,
    routing::{get, post},
};
use pinchbot_engine::app::App;

use self::{context::PageContext, error::PageResult};
use super::layout::Page;

/// Form encoding turns one byte into as many as six.
const MAX_FORM_BYTES: usize = 7 * editor::MAX_EDITED_BYTES;

pub fn router(app: &Arc<App>) -> Router<Arc<App>> {
    Router::new()
        .route("/{prefix}/", get(async || Redirect::to(Page::Chat.path())))
        .route("/{prefix}/activity", get(activity::show))
        .route("/{prefix}/approvals", get(approvals::show).post(approvals::answer))
        .route("/{prefix}/approvals-file", get(approvals::file))
        .route("/{prefix}/avatar", get(avatar::show))
        .route("/{prefix}/canvas", get(canvas::show).post(canvas::remove))
        .route("/{prefix}/chat", get(chat::show).post(chat::send))
        .route("/{prefix}/file", get(uploads::serve).post(uploads::take))
        .route("/{prefix}/frame", get(canvas::frame))
        .route("/{prefix}/health", get(health::show).post(health::check))
        .route("/{prefix}/jobs", get(jobs::show).post(jobs::act))
        .route("/{prefix}/marks", get(marks::show))
        .route("/{prefix}/marks-job", post(marks::decide_on_job))
        .route("/{prefix}/marks-keep", post(marks::keep))
        .route("/{prefix}/marks-undo", post(marks::undo))
        .route("/{prefix}/navigation", get(navigation::show))
        .route("/{prefix}/picture", get(workspace::picture))
        .route("/{prefix}/press", post(chat::press))
        .route("/{prefix}/prompt", get(prompt::show))
        .route("/{prefix}/record", get(record::show))
        .route("/{prefix}/rooms", get(rooms::show))
        .route("/{prefix}/rooms-activation", post(room::forms::set_activation))
        .route("/{prefix}/rooms-budget", post(room::forms::set_budget))
        .route("/{prefix}/rooms-memory", post(room::forms::save_memory))
        .route("/{prefix}/rooms-raise", post(budget::raise))
        .route("/{prefix}/rooms-rules", post(room::forms::set_rules))
        .route("/{prefix}/usage", get(usage::show))
        .route("/{prefix}/workspace", get(workspace::show).post(workspace::save))
        .fallback(error::not_found)
        .layer(DefaultBodyLimit::max(MAX_FORM_BYTES))
        .layer(from_fn_with_state(app.clone(), error::show_as_page))
}
