//! Tells a request that a provider always fails from a provider that is down, and finds a request that it will take.
//!
//! Servers word an overflow in too many ways for any list, and some answer it, or a phrase that they dislike, with
//! status 500. So the words are not read: a request that fails while others work is tried again with less in it.

use chrono::Utc;
use pinchbot_model::{Class, Failure, Message};
use pinchbot_store::Setbacks;
use tracing::warn;

use super::{Halt, Prompt, Turn, enclosures::is_of_one_album, ending::WITHDRAWN, history};

/// A provider that comes and goes can fail a sound request once or twice between its answers to others.
const FAILURES_ALONE_TO_BLAME: u8 = 3;
/// An overload passes, and hits large requests first, so it takes minutes of it to blame one.
const OVERLOADS_ALONE_TO_BLAME: u8 = 10;
/// Times that a request is made smaller.
const MAX_SHRINKS: usize = 4;
/// From this failure in a row on, a model that no one else is using is sent a test request.
const FAILURES_BEFORE_A_PROBE: u8 = 3;
/// A history of fewer tokens overflows no window.
const MIN_TOKENS_TO_SHRINK: usize = 500;
const CHATTER_LEFT_OUT: &str = "[What was overheard before this is not shown, since the provider refused it]";

const ROOM_MEMORY_LEFT_OUT: &str = "[ROOM.md is not shown, since the provider refused it]";

/// What has been tried in one step, to find a request that the provider takes.
#[derive(Default)]
pub(super) struct Attempts {
    /// The provider fails this request as in an outage, while it answers others.
    pub is_blamed: bool,
    /// The request has been made smaller, though no one has said that it is too long. So nothing is summarised yet.
    pub is_guessing: bool,
    has_repeated: bool,
    shrinks: usize,
}

impl Turn {
    /// Returns whether to ask again. `size` is the tokens of the history that was sent, and `room` what it may take.
    pub(super) async fn prepare_next_attempt(
        &mut self,
        prompt: &Prompt,
        attempts: &mut Attempts,
        failure: &mut Failure,
        size: usize,
        room: &mut usize,
    ) -> Result<bool, Halt> {
        if failure.class == Class::Unavailable && !self.is_beat() {
            if !attempts.is_blamed && !self.is_request_to_blame(prompt, failure).await? {
                return Ok(false);
            }
            attempts.is_blamed = true;
            // Waiting will not help, so from here on it counts as a refusal.
            failure.class = Class::Other;
        }
        if failure.class == Class::Other && !attempts.is_guessing {
            let may_be_the_history = self.may_be_the_history(size);
            // One refusal may be a passing fault, which is no ground for leaving anything out.
            if may_be_the_history && !attempts.is_blamed && !std::mem::replace(&mut attempts.has_repeated, true) {
                return Ok(true);
            }
            if self.begin_again_with_less().await? {
                return Ok(true);
            }
            if !may_be_the_history {
                return Ok(false);
            }
        }
        if !matches!(failure.class, Class::Overflow | Class::Other) || attempts.shrinks == MAX_SHRINKS || size > *room {
            return Ok(false);
        }

        attempts.shrinks += 1;
        attempts.is_guessing = failure.class == Class::Other;
        self.has_failed_to_compact = false;
        *room = size * 2 / 3;
        if attempts.is_guessing && attempts.shrinks == MAX_SHRINKS {
            *room = self.own_tokens().min(*room);
        }
        Ok(true)
    }

    /// Counts a failure that looks like an outage. `true` once it is clear that the model fails only this request.
    async fn is_request_to_blame(&mut self, prompt: &Prompt, failure: &Failure) -> Result<bool, Halt> {
        let Ok(model) = self.app.models.get(&failure.model) else { return Ok(false) };
        let Setbacks { failed_at, failures, .. } = self.progress.setbacks;
        let failures = failures.saturating_add(1);
        let mut answers_others = failed_at.is_some_and(|at| model.has_answered_since(at));
        if !answers_others && failures >= FAILURES_BEFORE_A_PROBE {
            // With the turn's own prompt and tools, since an outage may spare requests that have none.
            let greeting = Box::pin(model.greet(&prompt.system, &prompt.tools, &self.meter));
            let greeting = self.unless_interrupted(greeting, false).await;
            self.read_meter(self.cause());
            answers_others = matches!(greeting?, Some(Ok(())));
        }
        let setbacks = &mut self.progress.setbacks;
        setbacks.failed_at = Some(Utc::now());
        setbacks.failures = failures;
        setbacks.failures_alone = setbacks.failures_alone.saturating_add(answers_others.into());
        let enough = if failure.is_overload { OVERLOADS_ALONE_TO_BLAME } else { FAILURES_ALONE_TO_BLAME };
        Ok(answers_others && setbacks.failures_alone >= enough)
    }

    /// After an answer, the failures before it say nothing about the next request.
    pub(super) fn forget_failures(&mut self) {
        self.progress.setbacks = Setbacks { cut_steps: self.progress.setbacks.cut_steps, ..Setbacks::default() };
    }

    /// Begins the turn again with only its first message, and after that without ROOM.md too. The other messages go on
    /// waiting, and get turns of their own. `false` if nothing is left to drop, or a step must not be taken twice.
    async fn begin_again_with_less(&mut self) -> Result<bool, Halt> {
        let own = self.history.since(self.progress.start);
        if own.iter().any(|message| matches!(message, Message::Assistant(_))) {
            return Ok(false);
        }
        let pieces = self.taken().skip(1).filter(|it| is_of_one_album(&self.lead.envelope, &it.envelope));
        let album: Vec<_> = pieces.map(|it| it.id).collect();
        let is_alone = album.len() == self.progress.joined.len() && !self.progress.has_chatter;
        if is_alone && !self.progress.has_room_memory {
            return Ok(false);
        }
        warn!("trying a request that always fails with less in it");
        self.history.withdraw(self.progress.start);
        if std::mem::take(&mut self.progress.has_chatter) {
            self.history.push(Message::User { text: CHATTER_LEFT_OUT.into() });
        }
        let had_room_memory = std::mem::take(&mut self.progress.has_room_memory);
        if is_alone {
            // It goes on counting as shown, so it stays out until it changes.
            self.history.push(Message::User { text: ROOM_MEMORY_LEFT_OUT.into() });
            self.progress.remarks.push(self.app.language.room_memory_refused());
        } else if had_room_memory {
            self.history.positions.room_memory = 0;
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
    fn own_tokens(&self) -> usize {
        history::size(self.history.since(self.progress.start)) + history::size(&[history::left_out(usize::MAX)])
    }
}
