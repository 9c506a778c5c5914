//! Tells a request that a provider always fails from a provider that is down, and finds a request that it will take.
//!
//! Servers word an overflow in too many ways for any list, and some answer it, or a phrase that they dislike, with
//! status 500. So the words are not read: a request that fails while others work is tried again with less in it.

use chrono::Utc;
use tracing::warn;

use super::{Halt, Turn, enclosures::is_of_one_album, ending::WITHDRAWN, history};
use crate::{
    model::{Failure, Message},
    store::Setbacks,
};

/// A provider that comes and goes can fail a sound request once or twice between its answers to others.
const FAILURES_ALONE_TO_BLAME: u8 = 3;
/// From this failure in a row on, a model that no one else is using is sent a test request.
const FAILURES_BEFORE_A_PROBE: u8 = 3;
/// A history of fewer tokens overflows no window.
const MIN_TOKENS_TO_SHRINK: usize = 500;
const CHATTER_LEFT_OUT: &str = "[What was overheard before this is not shown, since the provider refused it]";

impl Turn {
    /// Counts a failure that looks like an outage. `true` once it is clear that the model fails only this request.
    pub(super) async fn is_request_to_blame(&mut self, failure: &Failure) -> Result<bool, Halt> {
        let Ok(model) = self.app.models.get(&failure.model) else { return Ok(false) };
        let Setbacks { failed_at, failures, .. } = self.progress.setbacks;
        let failures = failures.saturating_add(1);
        let mut answers_others = failed_at.is_some_and(|at| model.has_answered_since(at));
        if !answers_others && failures >= FAILURES_BEFORE_A_PROBE {
            let greeting = self.unless_interrupted(Box::pin(model.greet(&self.meter)), false).await;
            self.read_meter(self.cause());
            answers_others = matches!(greeting?, Some(Ok(())));
        }
        let setbacks = &mut self.progress.setbacks;
        setbacks.failed_at = Some(Utc::now());
        setbacks.failures = failures;
        setbacks.failures_alone = setbacks.failures_alone.saturating_add(answers_others.into());
        Ok(answers_others && setbacks.failures_alone >= FAILURES_ALONE_TO_BLAME)
    }

    /// After an answer, the failures before it say nothing about the next request.
    pub(super) fn forget_failures(&mut self) {
        self.progress.setbacks = Setbacks { cut_steps: self.progress.setbacks.cut_steps, ..Setbacks::default() };
    }

    /// Begins the turn again with only its first message. The others go on waiting, and get turns of their own.
    /// `false` if it had no more than that, or has taken a step that must not be taken twice.
    pub(super) async fn begin_again_alone(&mut self) -> Result<bool, Halt> {
        let own = self.history.since(self.progress.start);
        if own.iter().any(|message| matches!(message, Message::Assistant(_))) {
            return Ok(false);
        }
        let pieces = self.taken().skip(1).filter(|it| is_of_one_album(&self.lead.envelope, &it.envelope));
        let album: Vec<_> = pieces.map(|it| it.id).collect();
        if album.len() == self.progress.joined.len() && !self.progress.has_chatter {
            return Ok(false);
        }
        warn!("{}: trying a request that always fails with its first message alone", self.session.as_str());
        self.history.withdraw(self.progress.start);
        self.history.marks.room_memory = 0;
        if std::mem::take(&mut self.progress.has_chatter) {
            self.history.push(Message::User { text: CHATTER_LEFT_OUT.into() });
        }
        let ids = [&[self.lead.id], &album[..]].concat();
        self.progress.joined = album;
        self.hear(&ids).await.map(|_| true)
    }

    /// Whether a refusal may be due to the request's size, or to something in the turns before this one.
    pub(super) fn may_be_the_history(&self, size: usize) -> bool {
        let earlier = &self.history.messages()[..self.history.index(self.progress.start)];
        let follows_a_refusal = matches!(earlier, [_, .., Message::User { text }] if text.starts_with(WITHDRAWN));
        size >= MIN_TOKENS_TO_SHRINK || follows_a_refusal
    }

    /// The tokens of the turn's own messages, and a little for the note on what is left out.
    pub(super) fn own_tokens(&self) -> usize {
        history::size(self.history.since(self.progress.start)) + history::size(&[history::left_out(usize::MAX)])
    }
}
