//! Tells a request that a provider always fails from a provider that is down, and finds a request that it will take.
//!
//! Servers word an overflow in too many ways for any list, and some answer it, or a phrase that they dislike, with
//! status 500. So the words are not read: a request that fails while others work is tried again with less in it.

use chrono::Utc;
use pinchbot_model::{Failure, FailureClass, Message};
use pinchbot_store::Setbacks;
use tracing::warn;

use super::{Halt, Turn, allowance::Allowance, budget, compaction, input, interrupt};
use crate::{burst::is_of_one_album, history, prompt::Prompt};

/// A request is blamed after this many failures while others were answered. An unsteady provider can fail a sound one
/// once or twice.
const FAILURES_ALONE_TO_BLAME: u8 = 3;
/// An overload passes, and hits large requests first, so it takes minutes of it to blame one.
const OVERLOADS_ALONE_TO_BLAME: u8 = 10;
/// Times that a request is made smaller.
const MAX_SHRINKS: usize = 4;
/// From this failure in a row on, a model that no one else is using is sent a test request.
const FAILURES_BEFORE_A_PROBE: u8 = 3;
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

/// Returns whether to ask again. `size` is the tokens of the history that was sent.
pub(super) async fn prepare_next_attempt(
    turn: &mut Turn,
    prompt: &Prompt,
    attempts: &mut Attempts,
    failure: &mut Failure,
    size: usize,
    allowance: &mut Allowance,
) -> Result<bool, Halt> {
    if failure.class == FailureClass::Unavailable && !turn.is_heartbeat() {
        if !attempts.is_blamed && !is_request_to_blame(turn, prompt, failure).await? {
            return Ok(false);
        }
        attempts.is_blamed = true;
        // Waiting will not help, so from here on it counts as a refusal.
        failure.class = FailureClass::Other;
    }
    if failure.class == FailureClass::Other && !attempts.is_guessing {
        let may_be_the_history = compaction::may_be_the_history(turn, size);
        // One refusal may be a passing fault, which is no ground for leaving anything out.
        if may_be_the_history && !attempts.is_blamed && !std::mem::replace(&mut attempts.has_repeated, true) {
            return Ok(true);
        }
        if begin_again_with_less(turn).await? {
            return Ok(true);
        }
        if !may_be_the_history {
            return Ok(false);
        }
    }
    if !matches!(failure.class, FailureClass::Overflow | FailureClass::Other)
        || attempts.shrinks == MAX_SHRINKS
        || size > allowance.tokens
    {
        return Ok(false);
    }

    attempts.shrinks += 1;
    attempts.is_guessing = failure.class == FailureClass::Other;
    allowance.has_failed_to_compact = false;
    allowance.tokens = size * 2 / 3;
    if attempts.is_guessing && attempts.shrinks == MAX_SHRINKS {
        allowance.tokens = own_tokens(turn).min(allowance.tokens);
    }
    Ok(true)
}

/// Counts a failure that looks like an outage. `true` once it is clear that the model fails only this request.
async fn is_request_to_blame(turn: &mut Turn, prompt: &Prompt, failure: &Failure) -> Result<bool, Halt> {
    let Ok(model) = turn.app.models.get(&failure.model) else { return Ok(false) };
    let Setbacks { failed_at, failures, .. } = turn.progress.setbacks;
    let failures = failures.saturating_add(1);
    let mut answers_others = failed_at.is_some_and(|at| model.has_answered_since(at));
    if !answers_others && failures >= FAILURES_BEFORE_A_PROBE {
        // With the turn's own prompt and tools, since an outage may spare requests that have none.
        let greeting = Box::pin(model.send_test_request(&prompt.system, &prompt.tools, &turn.spending.meter));
        let greeting = interrupt::unless_stopped(turn, greeting).await;
        budget::read_meter(turn, turn.cause());
        answers_others = greeting?.is_ok();
    }
    if answers_others {
        turn.app.health.models.note_answer(model.reference());
    }
    let setbacks = &mut turn.progress.setbacks;
    setbacks.failed_at = Some(Utc::now());
    setbacks.failures = failures;
    setbacks.failures_alone = setbacks.failures_alone.saturating_add(answers_others.into());
    let enough = if failure.is_overload { OVERLOADS_ALONE_TO_BLAME } else { FAILURES_ALONE_TO_BLAME };
    Ok(answers_others && setbacks.failures_alone >= enough)
}

/// After an answer, the failures before it say nothing about the next request.
pub(super) fn forget_failures(turn: &mut Turn) {
    turn.progress.setbacks = Setbacks { cut_steps: turn.progress.setbacks.cut_steps, ..Setbacks::default() };
    turn.progress.steering = None;
}

/// Begins the turn again with only its first message, and after that without ROOM.md too. The other messages go on
/// waiting, and get turns of their own. `false` if nothing is left to drop, or a step must not be taken twice.
async fn begin_again_with_less(turn: &mut Turn) -> Result<bool, Halt> {
    let own = turn.history.since(turn.progress.start);
    if own.iter().any(|message| matches!(message, Message::Assistant(_))) {
        return Ok(undo_steering(turn));
    }
    let pieces = turn.taken().skip(1).filter(|it| is_of_one_album(&turn.lead.envelope, &it.envelope));
    let album: Vec<_> = pieces.map(|it| it.id).collect();
    let is_alone = album.len() == turn.progress.joined.len() && !turn.progress.has_chatter;
    if is_alone && !turn.progress.has_room_memory {
        return Ok(false);
    }
    warn!("trying a request that always fails with less in it");
    turn.history.withdraw(turn.progress.start);
    if std::mem::take(&mut turn.progress.has_chatter) {
        turn.history.push(Message::User { text: CHATTER_LEFT_OUT.into() });
    }
    let had_room_memory = std::mem::take(&mut turn.progress.has_room_memory);
    if is_alone {
        // It goes on counting as shown, so it stays out until it changes.
        turn.history.push(Message::User { text: ROOM_MEMORY_LEFT_OUT.into() });
        turn.progress.remarks.push(turn.context.language.room_memory_refused());
    } else if had_room_memory {
        turn.history.positions.room_memory = 0;
    }
    let ids = [&[turn.lead.id], &album[..]].concat();
    turn.progress.takes_no_more |= album.len() < turn.progress.joined.len();
    turn.progress.joined = album;
    turn.progress.steering = None;
    input::add_messages(turn, &ids).await.map(|_| true)
}

/// Takes out the messages that joined after the last step. They go on waiting, and get turns of their own.
fn undo_steering(turn: &mut Turn) -> bool {
    let Some(before) = turn.progress.steering.take() else { return false };
    warn!("trying a request that always fails without the messages that have just joined it");
    turn.history.withdraw(turn.progress.start + before.own_messages);
    turn.history.positions.heard_through = before.heard_through;
    turn.history.positions.room_memory = before.room_memory;
    turn.progress.remarks.truncate(before.remarks);
    turn.progress.joined.truncate(before.joined);
    turn.progress.takes_no_more = true;
    true
}

/// The tokens of the turn's own messages, and a little for the note on what is left out.
fn own_tokens(turn: &Turn) -> usize {
    history::size(turn.history.since(turn.progress.start)) + history::size(&[history::left_out(usize::MAX)])
}
