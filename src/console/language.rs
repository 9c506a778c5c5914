//! The language in which a browser is answered.

use axum::http::{HeaderMap, header};
use pinchbot_common::{Sender, SenderKind, UserId};
use pinchbot_engine::{app::App, notice::Language};

use super::platform::CONNECTOR;
use crate::terminal::OWNER;

/// The owner as a sender. The browser's first language counts as a chat app's does.
pub fn sender(headers: &HeaderMap) -> Sender {
    let accepted = headers.get(header::ACCEPT_LANGUAGE).and_then(|value| value.to_str().ok());
    let locale = accepted.and_then(|list| list.split([',', ';']).next()).map(|first| first.trim().to_owned());
    Sender { id: UserId::new(OWNER), kind: SenderKind::Person, roles: Vec::new(), locale }
}

pub fn language(app: &App, headers: &HeaderMap) -> Language {
    app.senders_language(CONNECTOR.name, &sender(headers))
}
