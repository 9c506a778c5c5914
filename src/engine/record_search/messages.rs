//! A search of records alone, with no notes, for a person to read.

use std::sync::Arc;

use anyhow::Result;
use chrono::Utc;
use pinchbot_base::scope::{Scope, SessionKey};
use pinchbot_store::RecordedMessage;
use pinchbot_workspace::memory::{FilesToSearch, Hit, Place, Query, Search, coverages};

use super::find::{Picked, pick};
use crate::{agent::Agent, app::App};

/// What a search of records has found.
pub struct FoundMessages {
    /// The best comes first. A long one's text is cut to the part that matched.
    pub messages: Vec<RecordedMessage>,
    /// There are further matches, which are worse than these.
    pub has_more: bool,
}

/// The caller has checked that these chats may be read.
pub async fn search(app: &App, agent: &Agent, chats: &[SessionKey], words: &str, max: usize) -> Result<FoundMessages> {
    let query = Arc::new(Query::new(words, Utc::now().with_timezone(&agent.zone())));
    let Picked { candidates, mut messages, unindexed } = pick(&app.store.read(), chats, &query, |_| false).await?;
    unindexed.into_iter().for_each(|chat| app.queues.indexing.ask_for(chat));
    let search = Search {
        query: &query,
        scope: &Scope::Private,
        files: FilesToSearch::None,
        messages: candidates,
        is_in_a_room: chats.iter().any(|chat| !chat.is_private()),
        min_score: None,
    };
    let found = agent.memory.search(search).await?;
    let mut best = found.hits.into_iter().filter_map(|Hit { place, text }| {
        let Place::Message(id) = place else { return None };
        Some(RecordedMessage { text, ..messages.remove(&id)? })
    });
    let messages = with_the_words_first(best.by_ref().take(max).collect(), words);
    Ok(FoundMessages { messages, has_more: found.has_more || best.next().is_some() })
}

/// A search also finds the neighbours of a match, which may hold the answer. A reader looks for the match itself first.
fn with_the_words_first(messages: Vec<RecordedMessage>, words: &str) -> Vec<RecordedMessage> {
    let texts: Vec<_> = messages.iter().map(|message| message.text.clone()).collect();
    let mut scored: Vec<_> = messages.into_iter().zip(coverages(words, &texts)).collect();
    scored.sort_by_key(|(_, coverage)| *coverage <= 0.0);
    scored.into_iter().map(|(message, _)| message).collect()
}
