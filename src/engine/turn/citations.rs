//! Turns the messages that a summary cites into links. The model only names a message, and code makes its address.

use std::{collections::HashMap, sync::LazyLock};

use anyhow::Result;
use chrono::Utc;
use pinchbot_common::{Venue, markdown::reveal_links};
use pinchbot_store::RecordedMessage;
use regex::{Captures, Regex};
use url::Url;

use super::Turn;
use crate::reading::{Reader, parse_handle};

/// `[@12]` as the model is asked to write it, or a bare `@12`.
static CITATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\[(@[0-9]+)\]|\B(@[0-9]+)\b").expect("the pattern is valid"));

/// Any other link in the summary is shown bare, since guests may have talked the model into it.
pub(super) async fn with_links(turn: &Turn, reader: &Reader, venue: Option<&Venue>, summary: &str) -> Result<String> {
    let mut cited = HashMap::new();
    for id in CITATION.captures_iter(summary).filter_map(|found| cited_id(&found)) {
        if let Some(message) = reader.message(id).await? {
            cited.insert(id, (label(turn, &message), venue.and_then(|venue| link(turn, venue, &message))));
        }
    }
    let linked =
        CITATION.replace_all(summary, |found: &Captures| match cited_id(found).and_then(|id| cited.get(&id)) {
            Some((label, Some(link))) => format!("[{label}]({link})"),
            Some((label, None)) => format!("({label})"),
            // Someone may have written such a number themselves.
            None => found.get(2).map_or("", |bare| bare.as_str()).to_owned(),
        });
    let is_ours = |target: &str| cited.values().flat_map(|(_, link)| link).any(|link| link.as_str() == target);
    Ok(reveal_links(&linked, is_ours))
}

fn cited_id(found: &Captures) -> Option<i64> {
    parse_handle(found.get(1).or(found.get(2))?.as_str())
}

fn label(turn: &Turn, message: &RecordedMessage) -> String {
    let [time, now] = [message.said_at, Utc::now()].map(|time| time.with_timezone(&turn.context.zone));
    time.format(if time.date_naive() == now.date_naive() { "%R" } else { "%m-%d %R" }).to_string()
}

fn link(turn: &Turn, venue: &Venue, message: &RecordedMessage) -> Option<Url> {
    let platform = &turn.app.account(&message.account)?.platform;
    platform.message_link(venue, message.address.as_ref()?, message.message.as_ref()?)
}
