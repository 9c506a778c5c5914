//! When a conversation that has fallen silent is to be summarised.

use chrono::{DateTime, TimeDelta, Utc};

use super::Turn;

/// The cache's time runs from the start of the last request, and the answer to that may have taken a minute.
const MARGIN_BEFORE_EXPIRY: TimeDelta = TimeDelta::seconds(90);

/// When the conversation is to be summarised, should no one speak after this turn.
pub(super) fn summary_time(turn: &Turn) -> Option<DateTime<Utc>> {
    // A turn that did not send the conversation, such as `/catchup`, has not renewed its cache.
    if turn.asked.is_none() {
        return turn.history.summarise_at;
    }
    let lifetime = turn.context.cache_lifetime?;
    (turn.lead.ticket.background.is_none() && turn.history.tokens() > idle_tokens(turn))
        .then(|| Utc::now() + (lifetime - MARGIN_BEFORE_EXPIRY).max(lifetime / 2))
}

/// A history of up to this many tokens is not worth summarising.
pub(super) fn idle_tokens(turn: &Turn) -> usize {
    turn.app.config.settings.agents.defaults.compaction.idle_tokens
}
