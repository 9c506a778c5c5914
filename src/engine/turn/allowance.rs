//! How many tokens of history a turn's requests may carry.

use pinchbot_base::scope::Scope;
use pinchbot_model::Message;

use super::Turn;
use crate::{history, prompt::Prompt};

/// However much a room's turn has just taken in, this much is left for a summary and the last exchange.
const MIN_EARLIER_TOKENS: usize = 1500;

/// The space for one turn's history.
pub(super) struct Allowance {
    /// What the model's window leaves. It shrinks with each overflow.
    pub tokens: usize,
    /// A model that will not summarise is not paid to refuse again at every step.
    pub has_failed_to_compact: bool,
    prompt_tokens: usize,
}

impl Allowance {
    pub fn of(prompt: &Prompt) -> Self {
        Self { tokens: prompt.history_allowance, has_failed_to_compact: false, prompt_tokens: prompt.tokens }
    }

    /// The owner's turn may fill the window. A room's stays small, but never by cutting what the model has yet to see.
    pub fn for_next_request(&self, turn: &Turn) -> usize {
        if turn.context.scope == Scope::Private {
            return self.tokens;
        }
        let max = turn.app.config.settings.agents.defaults.compaction.room_tokens;
        // Long persona files must not leave the conversation without room.
        let usual = max.saturating_sub(self.prompt_tokens).max(max / 2);
        let own = turn.history.since(turn.progress.start);
        let is_step = |message: &Message| matches!(message, Message::Assistant(_));
        let question = &own[..own.iter().position(is_step).unwrap_or(own.len())];
        let latest_step = &own[own.iter().rposition(is_step).unwrap_or(own.len())..];
        usual.max(history::size(question) + history::size(latest_step) + MIN_EARLIER_TOKENS).min(self.tokens)
    }
}
